package dev.walguard.domain.merge;

import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Finds a saved copy of the main file that a retired generation's frames belong on. */
final class SavedAncestors {
  private final Ports ports;

  SavedAncestors(Ports ports) {
    this.ports = ports;
  }

  /**
   * A copy that has part of a commit will not do: a merge would take that part for old, and repeat
   * only the rest.
   */
  Optional<Path> find(RetiredGenerations generations, RetiredGeneration retired)
      throws IOException {
    Optional<Path> file = generations.capturedAncestor(retired);
    if (file.isEmpty()) {
      file = inForensicCopy(retired);
    }
    if (file.isEmpty()) {
      return file;
    }
    try (OpenFile saved = ports.files().open(file.get(), false);
        OpenFile wal = ports.files().open(retired.wal(), false)) {
      return retired.isHalfIn(saved, ports.frames().read(wal)) ? Optional.empty() : file;
    }
  }

  /** A copy with a journal holds pages that the journal takes out again. */
  private Optional<Path> inForensicCopy(RetiredGeneration retired) throws IOException {
    Optional<Path> copy = retired.ancestorCopy();
    return copy.isPresent()
            && BackupCatalog.isWhole(ports, copy.get())
            && ports.lookup().size(copy.get().resolve(CopyStore.JOURNAL)) == 0
        ? Optional.of(copy.get().resolve(CopyStore.MAIN))
        : Optional.empty();
  }
}
