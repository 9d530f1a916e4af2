package dev.walguard.ports.store;

import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.util.Optional;

/** Keeps the schema map in the side folder. */
public interface SchemaMaps {
  /** Empty if there is none that can be read. */
  Optional<SchemaMap> read(DatabaseFiles database);

  void write(DatabaseFiles database, Ownership ownership, SchemaMap map) throws IOException;

  /** For a database that is meant to have no tables. */
  void remove(DatabaseFiles database) throws IOException;
}
