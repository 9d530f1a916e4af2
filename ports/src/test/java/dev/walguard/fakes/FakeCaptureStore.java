package dev.walguard.fakes;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Captures. */
public final class FakeCaptureStore implements CaptureStore {
  private final Disk disk;
  private final Map<Path, Path> databases = new HashMap<>();

  FakeCaptureStore(Disk disk) {
    this.disk = disk;
  }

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
    disk.require(root.getParent());
    Map<String, ByteBuffer> files =
        Bundles.read(
            main.isPresent()
                ? Map.of(CopyStore.WAL, wal, CopyStore.MAIN, main.get())
                : Map.of(CopyStore.WAL, wal));
    for (Stored older : list(root, false)) {
      if (mayStandIn.test(older) && Bundles.holds(disk, older.folder(), files)) {
        return older.folder();
      }
    }
    Path folder =
        Bundles.publish(disk, root.resolve("captures"), manifest.time(), ownership, files);
    disk.require(folder).record = manifest;
    databases.put(folder, database.main());
    return folder;
  }

  @Override
  public List<Stored> list(Path root, boolean verify) throws IOException {
    List<Stored> stored = new ArrayList<>();
    for (Path folder : disk.list(root.resolve("captures"))) {
      Optional<String> fault = Optional.empty();
      try {
        disk.require(folder.resolve("manifest.json"));
        if (verify) {
          verify(folder);
        }
      } catch (IOException e) {
        fault = Optional.of(e.getMessage());
      }
      stored.add(
          new Stored(
              folder,
              disk.record(folder, CaptureManifest.class)
                  .filter(unused -> disk.exists(folder.resolve("manifest.json"))),
              disk.exists(folder.resolve(CopyStore.MAIN)),
              disk.record(folder.resolve("state.json"), CaptureStatus.class)
                  .orElse(CaptureStatus.NEW),
              fault));
    }
    return stored;
  }

  @Override
  public List<Path> roots(Path folder) throws IOException {
    return disk.list(folder);
  }

  @Override
  public void setOtherRoots(Path root, List<Path> others) throws IOException {
    disk.record(
        root.resolve("elsewhere.json"),
        Ownership.PRIVATE,
        Optional.of(others.toArray(Path[]::new)).filter(all -> all.length > 0));
  }

  @Override
  public List<Path> otherRoots(Path root) {
    return disk.record(root.resolve("elsewhere.json"), Path[].class)
        .map(List::of)
        .orElse(List.of());
  }

  @Override
  public void tidy(Path root, Instant before) throws IOException {
    for (Path folder : List.of(root.resolve("captures"), root)) {
      if (disk.list(folder).isEmpty()) {
        disk.delete(folder);
      }
    }
  }

  @Override
  public Path databaseOf(Path capture) throws IOException {
    disk.require(capture.resolve("manifest.json"));
    return Objects.requireNonNull(databases.get(capture));
  }

  @Override
  public void verify(Path capture) throws IOException {
    Bundles.verify(disk, capture);
  }

  @Override
  public void setStatus(Path capture, Ownership ownership, CaptureStatus mark) throws IOException {
    disk.require(capture);
    disk.record(capture.resolve("state.json"), ownership, Optional.of(mark));
  }

  @Override
  public void remove(Path capture) {
    disk.delete(capture);
  }
}
