package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * An open file descriptor, which keeps referring to its file whatever happens to the path.
 *
 * <p>Its locks belong to the descriptor, not to the process: they survive other descriptors being
 * closed, and they conflict with this process's own SQLite. Closing it drops every lock that this
 * process's SQLite holds on the file.
 */
public interface OpenFile extends WritableBytes, AutoCloseable {
  FileFacts facts() throws IOException;

  /**
   * When the file was created, in nanoseconds since the epoch; empty if the system will not say.
   */
  OptionalLong born();

  /** Where the file is now; empty if it has lost its name or the system will not say. */
  Optional<Path> currentPath();

  /** Takes a lock without waiting, and says whether it is now held. */
  boolean tryLock(LockRange range, Lock lock) throws IOException;

  void unlock(LockRange range) throws IOException;

  /** A lock that anyone but this descriptor holds on the range; empty if there is none. */
  Optional<Lock> lockedByAnother(LockRange range) throws IOException;

  /** Whether the lock that conflicts with the range is held by this process's own SQLite. */
  boolean lockedByThisProcess(LockRange range) throws IOException;

  /**
   * Marks the file's first page in this process's memory, without changing the file, in order to
   * detect truncation. Empty where that cannot be done.
   */
  Optional<Mark> mark();

  @Override
  void close();

  /** The two strengths of a lock. */
  enum Lock {
    READ,
    WRITE
  }

  /** A mark that the system erases when the file is cut to length zero, as {@code cp} does. */
  interface Mark extends AutoCloseable {
    boolean erased() throws IOException;

    @Override
    void close();
  }
}
