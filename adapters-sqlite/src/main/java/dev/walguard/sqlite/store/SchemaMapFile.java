package dev.walguard.sqlite.store;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.sqlite.io.DiskChanges;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Stores the schema map as {@code schema.json} in the side folder. */
public final class SchemaMapFile implements SchemaMaps {
  private static final String NAME = "schema.json";

  @Override
  public Optional<SchemaMap> read(DatabaseFiles database) {
    try {
      return Optional.of(
          SideFolder.read(database.sideFolder().resolve(NAME), SchemaMapFile::decode));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public void write(DatabaseFiles database, Ownership ownership, SchemaMap map) throws IOException {
    JsonArray objects = new JsonArray();
    for (SchemaRow row : map.rows()) {
      JsonObject object = new JsonObject();
      object.addProperty("type", row.type());
      object.addProperty("name", row.name());
      object.addProperty("table", row.table());
      object.addProperty("root", row.root());
      row.sql().ifPresent(sql -> object.addProperty("sql", sql));
      objects.add(object);
    }
    JsonObject record = SideFolder.newRecord();
    record.addProperty("cookie", map.cookie());
    record.addProperty("encoding", map.encoding());
    record.addProperty("userVersion", map.userVersion());
    record.addProperty("applicationId", map.applicationId());
    record.addProperty("wal", map.wal());
    record.add("objects", objects);
    new SideFolder(database.sideFolder(), ownership).set(NAME, Optional.of(record));
  }

  @Override
  public void remove(DatabaseFiles database) throws IOException {
    new DiskChanges().remove(database.sideFolder().resolve(NAME));
  }

  private static SchemaMap decode(JsonObject record) {
    List<SchemaRow> rows =
        record.getAsJsonArray("objects").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .map(
                row ->
                    new SchemaRow(
                        row.get("type").getAsString(),
                        row.get("name").getAsString(),
                        row.get("table").getAsString(),
                        row.get("root").getAsInt(),
                        Optional.ofNullable(row.get("sql")).map(JsonElement::getAsString)))
            .toList();
    return new SchemaMap(
        record.get("cookie").getAsInt(),
        record.get("encoding").getAsInt(),
        record.get("userVersion").getAsInt(),
        record.get("applicationId").getAsInt(),
        record.get("wal").getAsBoolean(),
        rows);
  }
}
