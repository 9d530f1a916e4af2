package dev.walguard.ports.store;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.time.Instant;

/** Remembers across restarts that a database was found corrupt. */
public interface DamageRecords {
  boolean exists(DatabaseFiles database) throws IOException;

  void write(DatabaseFiles database, Ownership ownership, Instant time) throws IOException;

  void clear(DatabaseFiles database) throws IOException;
}
