package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/** Decodes the fixed parts of SQLite's files. */
public interface HeaderReader {
  /** Empty if the file does not start like a SQLite database. */
  Optional<DatabaseHeader> database(Bytes main) throws IOException;

  /** Empty if the {@code -shm} is not set up, or is being rewritten this instant. */
  Optional<WalIndex> walIndex(Bytes shm) throws IOException;

  /** The salts that tie a WAL's frames together; empty if it has no header. */
  OptionalLong walSalts(Bytes wal) throws IOException;

  /**
   * Whether the WAL's header shows that it has started again after a checkpoint. False proves
   * nothing.
   */
  default boolean walWasRestarted(Bytes wal) throws IOException {
    return false;
  }

  /** Whether a journal is that of the first transaction of an empty database. */
  boolean journalOfEmptyDatabase(Bytes journal) throws IOException;

  /** What the guard needs of a database's first 100 bytes. */
  record DatabaseHeader(int pageSize, boolean wal, int changeCounter) {}

  /** How far a WAL reaches, and how far checkpoints have come and tried to come. */
  record WalIndex(long salts, long frames, long backfilled, long attempted) {}
}
