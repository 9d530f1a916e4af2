package dev.walguard.fakes;

import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.util.Optional;

/** The schema map. */
public final class FakeSchemaMaps implements SchemaMaps {
  private final Disk disk;

  FakeSchemaMaps(Disk disk) {
    this.disk = disk;
  }

  @Override
  public Optional<SchemaMap> read(DatabaseFiles database) {
    return disk.record(database.sideFolder().resolve("schema.json"), SchemaMap.class);
  }

  @Override
  public void write(DatabaseFiles database, Ownership ownership, SchemaMap map) throws IOException {
    disk.record(database.sideFolder().resolve("schema.json"), ownership, Optional.of(map));
  }

  @Override
  public void remove(DatabaseFiles database) throws IOException {
    disk.delete(database.sideFolder().resolve("schema.json"));
  }
}
