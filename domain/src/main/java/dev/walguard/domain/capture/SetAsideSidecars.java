package dev.walguard.domain.capture;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Keeps a plain copy of a WAL or journal in the side folder, before that sidecar is removed from
 * its path. Such a copy is never removed automatically.
 */
public final class SetAsideSidecars {
  private final Time time;
  private final CopyStore copyStore;

  public SetAsideSidecars(Time time, CopyStore copyStore) {
    this.time = time;
    this.copyStore = copyStore;
  }

  /** Saves the file under the given name, and returns the copy's folder. */
  public Path save(DatabaseFiles db, String name, OpenFile sidecar) throws IOException {
    return copyStore.save(
        new CopyStore.Place(
            db.sideFolder(), CopyStore.CopyKind.SET_ASIDE, sidecar.facts().ownership()),
        time.now(),
        Map.of(name, sidecar),
        Progress.NONE);
  }
}
