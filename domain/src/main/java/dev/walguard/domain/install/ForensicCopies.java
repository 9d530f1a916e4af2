package dev.walguard.domain.install;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Saves the exact bytes of a locked database's files before its content is replaced. */
public final class ForensicCopies {
  private static final int MAX_FORENSIC_COPIES = 3;

  private final UndoPoints undoPoints;
  private final ReplacementSpace replacementSpace;
  private final Time time;
  private final CopyStore copyStore;

  public ForensicCopies(
      UndoPoints undoPoints, ReplacementSpace replacementSpace, Time time, CopyStore copyStore) {
    this.undoPoints = undoPoints;
    this.replacementSpace = replacementSpace;
    this.time = time;
    this.copyStore = copyStore;
  }

  /**
   * Saves the main file and its sidecars. Then removes the oldest forensic copies, except those
   * that an undo may need.
   */
  Path save(LockedDatabase locked) throws IOException {
    Path folder = replacementSpace.copiesFolder(locked.job().db());
    Path copy = save(locked, CopyStore.CopyKind.FORENSIC, locked.fileSet().files());
    List<Path> removable = new ArrayList<>(copyStore.list(folder, CopyStore.CopyKind.FORENSIC));
    int surplus = removable.size() - MAX_FORENSIC_COPIES;
    removable.remove(copy);
    undoPoints
        .recordedIfReadable(locked.job().db())
        .ifPresent(
            point -> {
              removable.remove(point.copy());
              point.earlier().ifPresent(removable::remove);
            });
    for (Path old : removable.subList(0, Math.max(0, surplus))) {
      copyStore.remove(old);
    }
    return copy;
  }

  /** Saves the sidecars alone. Unlike a forensic copy, this copy is never removed automatically. */
  Path saveSidecars(LockedDatabase locked) throws IOException {
    Map<String, Bytes> sidecars = locked.fileSet().files();
    sidecars.remove(CopyStore.MAIN);
    return save(locked, CopyStore.CopyKind.SET_ASIDE, sidecars);
  }

  private Path save(LockedDatabase locked, CopyStore.CopyKind kind, Map<String, Bytes> files)
      throws IOException {
    return copyStore.save(
        new CopyStore.Place(
            replacementSpace.copiesFolder(locked.job().db()), kind, locked.ownership()),
        time.now(),
        files,
        locked.job().progress());
  }
}
