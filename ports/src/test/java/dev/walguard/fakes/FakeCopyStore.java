package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Keeps backups, forensic copies and set-aside sidecars on the fake disk. */
public final class FakeCopyStore implements CopyStore {
  private final Disk disk;

  FakeCopyStore(Disk disk) {
    this.disk = disk;
  }

  @Override
  public Path save(Place place, Instant time, Map<String, Bytes> files, Progress progress)
      throws IOException {
    progress.step("copying", 0, 0);
    Map<String, ByteBuffer> content = Bundles.read(files);
    List<Path> kept = list(place.sideFolder(), place.kind());
    for (Path older : place.kind().standIns(kept)) {
      if (Bundles.holds(disk, older, content)) {
        return older;
      }
    }
    return Bundles.publish(
        disk, section(place.sideFolder(), place.kind()), time, place.ownership(), content);
  }

  @Override
  public List<Path> list(Path sideFolder, CopyKind kind) throws IOException {
    return disk.list(section(sideFolder, kind));
  }

  @Override
  public void verify(Path copy) throws IOException {
    Bundles.verify(disk, copy);
  }

  @Override
  public void remove(Path copy) throws IOException {
    disk.require(copy);
    disk.delete(copy);
  }

  private static Path section(Path sideFolder, CopyKind kind) {
    return sideFolder.resolve(kind.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }
}
