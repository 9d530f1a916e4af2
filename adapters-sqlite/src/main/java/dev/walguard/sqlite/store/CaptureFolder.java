package dev.walguard.sqlite.store;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.sqlite.io.DurableFiles;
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
import java.util.function.Predicate;

/** Stores each capture as a {@link ChecksummedFolder} under {@code captures/}. */
public final class CaptureFolder implements CaptureStore {
  private static final String SECTION = "captures";
  private static final String STATUS_FILE = "state.json";
  private static final String OTHER_ROOTS = "elsewhere.json";

  @Override
  public Path save(
      Path root,
      DatabaseFiles database,
      Ownership ownership,
      CaptureManifest manifest,
      Bytes wal,
      Optional<Bytes> main,
      Predicate<Stored> mayStandIn)
      throws IOException {
    try (ChecksummedFolder draft =
        new ChecksummedFolder(new SideFolder(root, ownership), SECTION)) {
      draft.add(CopyStore.WAL, wal, Progress.NONE);
      if (main.isPresent()) {
        draft.add(CopyStore.MAIN, main.get(), Progress.NONE);
      }
      for (Stored older : list(root, /* verify= */ false)) {
        if (mayStandIn.test(older) && draft.hasSameFilesAs(older.folder())) {
          return older.folder();
        }
      }
      return draft.publish(manifest.time(), encode(database, manifest));
    }
  }

  @Override
  public List<Stored> list(Path root, boolean verify) throws IOException {
    List<Stored> stored = new ArrayList<>();
    for (Path folder : ChecksummedFolder.published(root.resolve(SECTION))) {
      Optional<CaptureManifest> manifest = Optional.empty();
      CaptureStatus status = CaptureStatus.NEW;
      Optional<String> fault = Optional.empty();
      try {
        manifest =
            Optional.of(
                SideFolder.read(folder.resolve(ChecksummedFolder.MANIFEST), CaptureFolder::decode));
        status = readStatus(folder);
        if (verify) {
          verify(folder);
        }
      } catch (IOException e) {
        fault = Optional.of(String.valueOf(e.getMessage()));
      }
      if (Files.exists(folder)) {
        stored.add(
            new Stored(
                folder, manifest, Files.exists(folder.resolve(CopyStore.MAIN)), status, fault));
      }
    }
    return stored;
  }

  @Override
  public List<Path> roots(Path folder) throws IOException {
    return ChecksummedFolder.published(folder);
  }

  @Override
  public void setOtherRoots(Path root, List<Path> others) throws IOException {
    JsonArray folders = new JsonArray();
    others.forEach(other -> folders.add(other.toString()));
    JsonObject record = SideFolder.newRecord();
    record.add("folders", folders);
    new SideFolder(root, Ownership.PRIVATE)
        .set(OTHER_ROOTS, others.isEmpty() ? Optional.empty() : Optional.of(record));
  }

  @Override
  public List<Path> otherRoots(Path root) throws IOException {
    Path file = root.resolve(OTHER_ROOTS);
    return Files.exists(file)
        ? SideFolder.read(
            file,
            record ->
                record.getAsJsonArray("folders").asList().stream()
                    .map(folder -> Path.of(folder.getAsString()))
                    .toList())
        : List.of();
  }

  @Override
  public void tidy(Path root, Instant before) throws IOException {
    Path section = root.resolve(SECTION);
    for (Path entry : DurableFiles.list(section)) {
      if (SideFolder.isDraft(entry)
          && Files.getLastModifiedTime(entry).toInstant().isBefore(before)) {
        DurableFiles.removeTree(entry);
      }
    }
    for (Path folder : List.of(section, root)) {
      if (DurableFiles.list(folder).isEmpty()) {
        Files.deleteIfExists(folder);
      }
    }
  }

  @Override
  public Path databaseOf(Path capture) throws IOException {
    return SideFolder.read(
        capture.resolve(ChecksummedFolder.MANIFEST),
        record -> Path.of(record.get("database").getAsString()));
  }

  @Override
  public void verify(Path capture) throws IOException {
    ChecksummedFolder.verify(capture);
  }

  @Override
  public void setStatus(Path capture, Ownership ownership, CaptureStatus status)
      throws IOException {
    JsonObject record = SideFolder.newRecord();
    record.addProperty("state", status.state().code());
    status
        .replaced()
        .ifPresent(copy -> record.addProperty("replaced", capture.relativize(copy).toString()));
    status
        .ancestor()
        .ifPresent(copy -> record.addProperty("ancestor", capture.relativize(copy).toString()));
    new SideFolder(capture, ownership).publish(capture.resolve(STATUS_FILE), record);
  }

  @Override
  public void remove(Path capture) throws IOException {
    try {
      ChecksummedFolder.remove(capture);
    } catch (NoSuchFileException e) {
      // Another process that uses the same generation has just removed it.
    }
  }

  private static CaptureStatus readStatus(Path folder) throws IOException {
    try {
      return SideFolder.read(
          folder.resolve(STATUS_FILE),
          json ->
              new CaptureStatus(
                  State.ofCode(json.get("state").getAsString()).orElseThrow(),
                  copy(folder, json, "replaced"),
                  copy(folder, json, "ancestor")));
    } catch (NoSuchFileException e) {
      return CaptureStatus.NEW;
    }
  }

  private static Optional<Path> copy(Path capture, JsonObject status, String field) {
    return Optional.ofNullable(status.get(field))
        .map(path -> capture.resolve(path.getAsString()).normalize());
  }

  private static JsonObject encode(DatabaseFiles database, CaptureManifest manifest) {
    JsonObject wal = new JsonObject();
    wal.addProperty("salts", HexFormat.of().toHexDigits(manifest.salts()));
    wal.addProperty("frames", manifest.frames());
    wal.addProperty("commits", manifest.commits());
    wal.addProperty("lostFrames", manifest.lostFrames());
    JsonObject record = SideFolder.newRecord();
    record.addProperty("database", database.main().toString());
    record.addProperty("cause", manifest.cause());
    record.addProperty("witnessed", manifest.witnessed());
    record.add("main", StampJson.encode(manifest.main()));
    manifest.base().ifPresent(base -> record.add("base", StampJson.encode(base, new JsonObject())));
    manifest.born().ifPresent(born -> record.addProperty("born", born));
    record.addProperty("stillHeld", manifest.stillHeld());
    record.addProperty("concurrent", manifest.concurrent());
    record.add("wal", wal);
    manifest.index().ifPresent(index -> record.add("index", StampJson.encode(index)));
    manifest.owner().ifPresent(owner -> record.add("owner", StampJson.encode(owner)));
    JsonArray folders = new JsonArray();
    manifest.folders().forEach(folder -> folders.add(StampJson.encode(folder)));
    record.add("folders", folders);
    manifest.expires().ifPresent(time -> record.addProperty("expires", time.toString()));
    return record;
  }

  private static CaptureManifest decode(JsonObject record) {
    JsonObject wal = record.getAsJsonObject("wal");
    return CaptureManifest.builder()
        .time(Instant.parse(record.get("time").getAsString()))
        .cause(record.get("cause").getAsString())
        .witnessed(record.get("witnessed").getAsBoolean())
        .main(StampJson.stamp(record, "main").orElseThrow())
        .base(Optional.ofNullable(record.getAsJsonObject("base")).map(StampJson::baseline))
        .born(
            record.has("born")
                ? OptionalLong.of(record.get("born").getAsLong())
                : OptionalLong.empty())
        .stillHeld(record.get("stillHeld").getAsBoolean())
        .concurrent(record.has("concurrent") && record.get("concurrent").getAsBoolean())
        .salts(StampJson.salts(wal))
        .frames(wal.get("frames").getAsLong())
        .commits(wal.get("commits").getAsLong())
        .lostFrames(wal.has("lostFrames") ? wal.get("lostFrames").getAsLong() : 0)
        .index(StampJson.index(record))
        .owner(Optional.ofNullable(record.get("owner")).map(StampJson::ownership))
        .folders(
            record.has("folders")
                ? record.getAsJsonArray("folders").asList().stream()
                    .map(StampJson::ownership)
                    .toList()
                : List.of())
        .expires(
            Optional.ofNullable(record.get("expires"))
                .map(time -> Instant.parse(time.getAsString())))
        .build();
  }
}
