package dev.walguard.sqlite.store;

import com.google.gson.JsonObject;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.sqlite.io.DiskChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/** Records that a database was found corrupt, as {@code damaged.json} in its side folder. */
public final class DamageFile implements DamageRecords {
  private static final String NAME = "damaged.json";

  @Override
  public boolean exists(DatabaseFiles database) {
    return file(database).toFile().exists();
  }

  @Override
  public void write(DatabaseFiles database, Ownership ownership, Instant time) throws IOException {

    JsonObject record = SideFolder.newRecord();
    record.addProperty("time", time.toString());
    new SideFolder(database.sideFolder(), ownership).set(NAME, Optional.of(record));
  }

  @Override
  public void clear(DatabaseFiles database) throws IOException {
    new DiskChanges().remove(file(database));
  }

  private static Path file(DatabaseFiles database) {
    return database.sideFolder().resolve(NAME);
  }
}
