package dev.walguard.sqlite.files;

import com.google.gson.JsonObject;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.CaptureManifest;
import dev.walguard.ports.Captures;
import dev.walguard.ports.Copies;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Ownership;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Captures, as bundles under {@code captures/}. */
public final class CaptureFolder implements Captures {
  private static final String SECTION = "captures";
  private static final String MARK = "state.json";

  @Override
  public Path save(
      DatabaseFiles database,
      Ownership ownership,
      CaptureManifest manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    try (Bundle bundle = new Bundle(new SideFolder(database.sideFolder(), ownership), SECTION)) {
      bundle.add(Copies.WAL, wal, Watch.NONE);
      if (main.isPresent()) {
        bundle.add(Copies.MAIN, main.get(), Watch.NONE);
      }
      for (Stored older : list(database, false)) {
        if (older.mark().state().waits()
            && older.manifest().filter(other -> other.covers(manifest)).isPresent()
            && bundle.isTwinOf(older.folder())) {
          return older.folder();
        }
      }
      return bundle.publish(manifest.time(), encode(database, manifest));
    }
  }

  @Override
  public List<Stored> list(DatabaseFiles database, boolean verify) throws IOException {
    List<Stored> stored = new ArrayList<>();
    for (Path folder : Bundle.published(database.sideFolder().resolve(SECTION))) {
      Optional<CaptureManifest> manifest = Optional.empty();
      Mark mark = Mark.NEW;
      Optional<String> fault = Optional.empty();
      try {
        manifest =
            Optional.of(SideFolder.read(folder.resolve(Bundle.MANIFEST), CaptureFolder::decode));
        mark = markOf(folder);
        if (verify) {
          verify(folder);
        }
      } catch (IOException e) {
        fault = Optional.of(String.valueOf(e.getMessage()));
      }
      if (Files.exists(folder)) {
        stored.add(
            new Stored(folder, manifest, Files.exists(folder.resolve(Copies.MAIN)), mark, fault));
      }
    }
    return stored;
  }

  @Override
  public void verify(Path capture) throws IOException {
    Bundle.verify(capture);
  }

  @Override
  public void mark(Path capture, Ownership ownership, Mark mark) throws IOException {
    JsonObject record = SideFolder.newRecord();
    record.addProperty("state", mark.state().code());
    mark.replaced()
        .ifPresent(copy -> record.addProperty("replaced", capture.relativize(copy).toString()));
    mark.ancestor()
        .ifPresent(copy -> record.addProperty("ancestor", capture.relativize(copy).toString()));
    new SideFolder(capture, ownership).publish(capture.resolve(MARK), record);
  }

  @Override
  public void remove(Path capture) throws IOException {
    try {
      Bundle.remove(capture);
    } catch (NoSuchFileException e) {
      // Another process that shares the generation was quicker.
    }
  }

  private static Mark markOf(Path folder) throws IOException {
    try {
      return SideFolder.read(
          folder.resolve(MARK),
          json ->
              new Mark(
                  State.ofCode(json.get("state").getAsString()).orElseThrow(),
                  copy(folder, json, "replaced"),
                  copy(folder, json, "ancestor")));
    } catch (NoSuchFileException e) {
      return Mark.NEW;
    }
  }

  private static Optional<Path> copy(Path capture, JsonObject mark, String field) {
    return Optional.ofNullable(mark.get(field))
        .map(path -> capture.resolve(path.getAsString()).normalize());
  }

  private static JsonObject encode(DatabaseFiles database, CaptureManifest manifest) {
    JsonObject wal = new JsonObject();
    wal.addProperty("salts", HexFormat.of().toHexDigits(manifest.salts()));
    wal.addProperty("frames", manifest.frames());
    wal.addProperty("commits", manifest.commits());
    JsonObject record = SideFolder.newRecord();
    record.addProperty("database", database.main().toString());
    record.addProperty("cause", manifest.cause());
    record.addProperty("witnessed", manifest.witnessed());
    record.add("main", Stamps.encode(manifest.main()));
    manifest.base().ifPresent(base -> record.add("base", Stamps.encode(base, new JsonObject())));
    manifest.born().ifPresent(born -> record.addProperty("born", born));
    record.addProperty("stillHeld", manifest.stillHeld());
    record.add("wal", wal);
    manifest.index().ifPresent(index -> record.add("index", Stamps.encode(index)));
    return record;
  }

  private static CaptureManifest decode(JsonObject record) {
    JsonObject wal = record.getAsJsonObject("wal");
    return CaptureManifest.builder()
        .time(Instant.parse(record.get("time").getAsString()))
        .cause(record.get("cause").getAsString())
        .witnessed(record.get("witnessed").getAsBoolean())
        .main(Stamps.stamp(record, "main").orElseThrow())
        .base(Optional.ofNullable(record.getAsJsonObject("base")).map(Stamps::baseline))
        .born(
            record.has("born")
                ? OptionalLong.of(record.get("born").getAsLong())
                : OptionalLong.empty())
        .stillHeld(record.get("stillHeld").getAsBoolean())
        .salts(Stamps.salts(wal))
        .frames(wal.get("frames").getAsLong())
        .commits(wal.get("commits").getAsLong())
        .index(Stamps.index(record))
        .build();
  }
}
