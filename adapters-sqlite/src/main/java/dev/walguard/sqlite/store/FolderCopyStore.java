package dev.walguard.sqlite.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Stores each forensic copy, backup and set-aside WAL as a {@link ChecksummedFolder}. */
public final class FolderCopyStore implements CopyStore {
  static String section(CopyKind kind) {
    return kind.code();
  }

  @Override
  public Path save(Place place, Instant time, Map<String, Bytes> files, Progress progress)
      throws IOException {
    Map<String, Bytes> sorted = new TreeMap<>(files);
    List<Path> kept = list(place.sideFolder(), place.kind());
    Optional<Path> same = find(place.kind().standIns(kept), sorted, progress);
    if (same.isPresent()) {
      return same.get();
    }
    try (ChecksummedFolder draft =
        new ChecksummedFolder(
            new SideFolder(place.sideFolder(), place.ownership()), section(place.kind()))) {
      for (Map.Entry<String, Bytes> file : sorted.entrySet()) {
        draft.add(file.getKey(), file.getValue(), progress);
      }
      draft.readBack();
      return draft.publish(time, SideFolder.newRecord());
    }
  }

  @Override
  public List<Path> list(Path sideFolder, CopyKind kind) throws IOException {
    return ChecksummedFolder.published(sideFolder.resolve(section(kind)));
  }

  @Override
  public void verify(Path copy) throws IOException {
    ChecksummedFolder.verify(copy);
  }

  @Override
  public void remove(Path copy) throws IOException {
    ChecksummedFolder.remove(copy);
  }

  /**
   * Searches for an identical copy before copying, so that a retry needs no space for a second
   * copy.
   */
  private static Optional<Path> find(List<Path> copies, Map<String, Bytes> files, Progress progress)
      throws IOException {
    if (copies.isEmpty()) {
      return Optional.empty();
    }
    List<DurableFiles.Digest> digests = new ArrayList<>();
    for (Map.Entry<String, Bytes> file : files.entrySet()) {
      digests.add(
          DurableFiles.digest(
              file.getValue(), file.getKey(), OutputStream.nullOutputStream(), progress));
    }
    return copies.stream().filter(copy -> ChecksummedFolder.holds(copy, digests)).findFirst();
  }
}
