package dev.walguard.sqlite.store;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Stores the index of the backups as {@code backups.json}, and the record of an emptied database as
 * {@code emptied.json}.
 */
public final class BackupRecordFiles implements BackupRecords {
  private static final String INDEX = "backups.json";
  private static final String FOLDERS = "backup-folders.json";
  private static final String EMPTIED = "emptied.json";
  private static final Map<Hold, String> HOLD_CODES =
      Map.of(
          Hold.NONE,
          "none",
          Hold.HELD,
          "held",
          Hold.RESTORED,
          "restored",
          Hold.RELEASED,
          "released");

  @Override
  public List<Entry> index(DatabaseFiles database) {
    try {
      return SideFolder.read(
          database.sideFolder().resolve(INDEX),
          record ->
              record.getAsJsonArray("backups").asList().stream()
                  .map(entry -> decodeEntry(entry.getAsJsonObject()))
                  .toList());
    } catch (IOException e) {
      return List.of();
    }
  }

  @Override
  public void setIndex(DatabaseFiles database, Ownership ownership, List<Entry> entries)
      throws IOException {
    JsonArray backups = new JsonArray();
    entries.forEach(entry -> backups.add(encode(entry)));
    JsonObject record = SideFolder.newRecord();
    record.add("backups", backups);
    new SideFolder(database.sideFolder(), ownership).set(INDEX, Optional.of(record));
  }

  @Override
  public Optional<Emptied> emptied(DatabaseFiles database) throws IOException {
    Path file = database.sideFolder().resolve(EMPTIED);
    return file.toFile().exists()
        ? Optional.of(SideFolder.read(file, BackupRecordFiles::decodeEmptied))
        : Optional.empty();
  }

  @Override
  public void setEmptied(DatabaseFiles database, Ownership ownership, Optional<Emptied> record)
      throws IOException {
    new SideFolder(database.sideFolder(), ownership)
        .set(EMPTIED, record.map(BackupRecordFiles::encode));
  }

  @Override
  public List<Path> folders(DatabaseFiles database) {
    try {
      return SideFolder.read(
          database.sideFolder().resolve(FOLDERS),
          record ->
              record.getAsJsonArray("folders").asList().stream()
                  .map(folder -> Path.of(folder.getAsString()))
                  .toList());
    } catch (IOException e) {
      return List.of();
    }
  }

  @Override
  public void setFolders(DatabaseFiles database, Ownership ownership, List<Path> folders)
      throws IOException {
    JsonArray names = new JsonArray();
    folders.forEach(folder -> names.add(folder.toString()));
    JsonObject record = SideFolder.newRecord();
    record.add("folders", names);
    new SideFolder(database.sideFolder(), ownership).set(FOLDERS, Optional.of(record));
  }

  private static JsonObject encode(Entry entry) {
    JsonObject object = new JsonObject();
    object.addProperty("name", entry.name());
    if (entry.rows().isPresent()) {
      JsonObject rows = new JsonObject();
      entry.rows().get().forEach(rows::addProperty);
      object.add("rows", rows);
    }
    object.addProperty("hold", HOLD_CODES.get(entry.hold()));
    object.addProperty("rowsLost", entry.rowsLost());
    object.addProperty("reason", entry.reason());
    return object;
  }

  private static Entry decodeEntry(JsonObject object) {
    String code = object.get("hold").getAsString();
    return new Entry(
        object.get("name").getAsString(),
        Optional.ofNullable(object.getAsJsonObject("rows")).map(BackupRecordFiles::decodeRows),
        Arrays.stream(Hold.values())
            .filter(hold -> code.equals(HOLD_CODES.get(hold)))
            .findFirst()
            .orElse(Hold.HELD),
        object.get("rowsLost").getAsLong(),
        object.get("reason").getAsString());
  }

  private static Map<String, Long> decodeRows(JsonObject rows) {
    return rows.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, table -> table.getValue().getAsLong()));
  }

  private static JsonObject encode(Emptied emptied) {
    JsonArray tables = new JsonArray();
    emptied.tables().forEach(tables::add);
    JsonObject record = SideFolder.newRecord();
    record.addProperty("noticed", emptied.noticed().toString());
    record.add("tables", tables);
    emptied.backup().ifPresent(backup -> record.addProperty("backup", backup));
    return record;
  }

  private static Emptied decodeEmptied(JsonObject record) {
    return new Emptied(
        Instant.parse(record.get("noticed").getAsString()),
        record.getAsJsonArray("tables").asList().stream().map(JsonElement::getAsString).toList(),
        Optional.ofNullable(record.get("backup")).map(JsonElement::getAsString));
  }
}
