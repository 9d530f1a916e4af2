package dev.walguard.ports.store;

import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.util.Optional;

/** Stores a database's {@link SchemaMap} in its side folder. */
public interface SchemaMaps {
  /** Empty if there is none that can be read. */
  Optional<SchemaMap> read(DatabaseFiles database);

  void write(DatabaseFiles database, Ownership ownership, SchemaMap map) throws IOException;

  /** Removes the map, for a database that is meant to have no tables. */
  void remove(DatabaseFiles database) throws IOException;
}
