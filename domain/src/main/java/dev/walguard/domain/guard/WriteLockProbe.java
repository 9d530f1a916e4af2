package dev.walguard.domain.guard;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads whether this process holds SQLite's write lock on a database, and whether another writer
 * has come in since it took that lock. {@code sidecars} is empty outside WAL mode.
 */
public final class WriteLockProbe {
  private final FileLookup lookup;
  private final OpenFileScanner openFileScanner;
  private final HeaderReader headerReader;

  public WriteLockProbe(
      FileLookup lookup, OpenFileScanner openFileScanner, HeaderReader headerReader) {
    this.lookup = lookup;
    this.openFileScanner = openFileScanner;
    this.headerReader = headerReader;
  }

  /**
   * Returns the state that this process's write transaction builds on; empty if the process has no
   * write lock.
   */
  Optional<WritePosition> writePosition(
      DatabaseFiles db, OpenFile main, Optional<OpenSidecars> sidecars) throws IOException {
    return holdsWriteLock(main, sidecars)
        ? Optional.of(currentWritePosition(db, main, sidecars))
        : Optional.empty();
  }

  /**
   * Whether this process has lost its write lock and another writer has taken it or has written
   * since {@code position}. Closing any descriptor on the file drops SQLite's write lock, and the
   * guard cannot hold that lock on SQLite's behalf. The loss is harmless unless another writer came
   * in.
   */
  boolean wasOvertaken(
      DatabaseFiles db, OpenFile main, Optional<OpenSidecars> sidecars, WritePosition position)
      throws IOException {
    return !holdsWriteLock(main, sidecars)
        && (lockFile(main, sidecars).lockedByAnother(writeLock(sidecars)).isPresent()
            || !currentWritePosition(db, main, sidecars).isUnchangedSince(position));
  }

  /** Whether the journal at the path is that of this process's transaction. */
  boolean ownsJournal(DatabaseFiles db) throws IOException {
    Optional<FileId> journal = lookup.identity(db.journal());
    return journal.isPresent() && openFileScanner.countOwn(journal.get()).orElse(0) > 0;
  }

  private boolean holdsWriteLock(OpenFile main, Optional<OpenSidecars> sidecars)
      throws IOException {
    return lockFile(main, sidecars).lockedByThisProcess(writeLock(sidecars));
  }

  private OpenFile lockFile(OpenFile main, Optional<OpenSidecars> sidecars) {
    return sidecars.flatMap(OpenSidecars::shm).orElse(main);
  }

  private LockRange writeLock(Optional<OpenSidecars> sidecars) {
    return sidecars.flatMap(OpenSidecars::shm).isPresent() ? LockRange.WRITER : LockRange.RESERVED;
  }

  private WritePosition currentWritePosition(
      DatabaseFiles db, OpenFile main, Optional<OpenSidecars> sidecars) throws IOException {
    return sidecars.isPresent()
        ? WritePosition.inWalMode(sidecars.get().index())
        : WritePosition.inJournalMode(headerReader.database(main), lookup.identity(db.journal()));
  }
}
