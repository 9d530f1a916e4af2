package dev.walguard.sqlite.store;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.sessions.Spool;
import dev.walguard.sqlite.io.DiskChanges;
import dev.walguard.sqlite.io.DurableFiles;
import dev.walguard.sqlite.session.SessionJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Stores the spool as one JSON file for each batch, under {@code spool/}. */
public final class SpoolFolder implements Spool {
  private static final String SECTION = "spool";

  @Override
  public Path add(DatabaseFiles store, Ownership ownership, Batch batch) throws IOException {
    JsonArray entries = new JsonArray();
    batch.sessions().forEach(session -> entries.add(SessionJson.of(session)));
    batch.messages().forEach(message -> entries.add(SessionJson.of(message)));
    JsonObject record = SideFolder.newRecord();
    record.addProperty("time", batch.time().toString());
    record.add("entries", entries);
    // The spool holds the only copy of an append, so it recreates the store's folder if that was
    // deleted.
    Files.createDirectories(store.folder());
    SideFolder side = new SideFolder(store.sideFolder(), ownership);
    Path file =
        side.section(SECTION)
            .resolve(
                "%s%06d-%s.json"
                    .formatted(
                        SideFolder.stamp(batch.time()),
                        batch.time().get(java.time.temporal.ChronoField.NANO_OF_SECOND) % 1_000_000,
                        UUID.randomUUID()));
    side.publish(file, record);
    return file;
  }

  @Override
  public List<Path> list(DatabaseFiles store) throws IOException {
    Path section = store.sideFolder().resolve(SECTION);
    return section.toFile().isDirectory()
        ? DurableFiles.list(section).stream()
            .filter(file -> file.toString().endsWith(".json") && !SideFolder.isDraft(file))
            .toList()
        : List.of();
  }

  @Override
  public Batch read(Path file) throws IOException {
    return SideFolder.read(
        file,
        record -> {
          Batch batch =
              new Batch(
                  Instant.parse(record.get("time").getAsString()),
                  new ArrayList<>(),
                  new ArrayList<>());
          record
              .getAsJsonArray("entries")
              .forEach(
                  entry ->
                      SessionJson.read(
                          entry.getAsJsonObject(), batch.sessions()::add, batch.messages()::add));
          return batch;
        });
  }

  @Override
  public void remove(Path file) throws IOException {
    new DiskChanges().remove(file);
  }
}
