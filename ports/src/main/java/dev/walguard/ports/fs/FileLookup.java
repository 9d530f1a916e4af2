package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Looks up facts about paths. No method opens a file, so no method can drop SQLite's POSIX locks.
 */
public interface FileLookup {
  /** What the path names now, following links; empty only if it names nothing. */
  Optional<FileFacts> stat(Path path) throws IOException;

  /**
   * Returns the absolute path with every link resolved, as SQLite does. The file itself need not
   * exist.
   */
  Path resolve(Path path) throws IOException;

  /**
   * Returns what this process may do with a path. A missing file counts as readable and writable,
   * because a {@code -wal} or {@code -shm} may vanish at any time.
   */
  Access access(Path path) throws IOException;

  /**
   * Returns the space on the volume that holds the path; empty if the system does not report it.
   */
  Optional<Space> space(Path path);

  default Optional<FileId> identity(Path path) throws IOException {
    return stat(path).map(FileFacts::id);
  }

  /** Whether the path names this very file now. */
  default boolean pathRefersTo(Path path, FileId file) throws IOException {
    return identity(path).equals(Optional.of(file));
  }

  /** The file's length, or zero if there is none. */
  default long size(Path path) throws IOException {
    return stat(path).map(FileFacts::size).orElse(0L);
  }

  /** The length of a database with its WAL and journal. */
  default long size(DatabaseFiles db) throws IOException {
    return size(db.main()) + size(db.wal()) + size(db.journal());
  }

  /**
   * This process's permissions on a file, and the name of its user. {@code owner} names the file's
   * owner only if a permission is missing.
   */
  record Access(boolean readable, boolean writable, String owner, String user) {}

  /** Bytes that this process can still write on a volume, and the volume's size. */
  record Space(long free, long total) {}
}
