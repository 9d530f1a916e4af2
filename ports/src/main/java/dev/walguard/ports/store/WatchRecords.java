package dev.walguard.ports.store;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** Keeps in the side folder which process watches a database, and what its last check found. */
public interface WatchRecords {
  /** The result of a full check. {@code problem} is empty if it found none. */
  record Check(Instant time, Optional<String> problem) {}

  /** What is recorded. {@code running} says whether the process that recorded it is still alive. */
  record Watch(boolean running, Optional<Check> lastCheck) {}

  /** Empty if there is no record that can be read. */
  Optional<Watch> read(DatabaseFiles database);

  /** Records that this process watches the database. */
  void write(DatabaseFiles database, Ownership ownership, Optional<Check> lastCheck)
      throws IOException;
}
