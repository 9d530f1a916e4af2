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

/**
 * Finds a saved copy of the main file that a retired generation's WAL was written on, to serve as
 * the ancestor in a merge.
 */
final class SavedAncestors {
  private final Ports ports;

  SavedAncestors(Ports ports) {
    this.ports = ports;
  }

  /**
   * Looks in the captures, and then in the forensic copy of an earlier merge. A copy that has part
   * of a checkpointed commit is rejected: the merge would treat that part as old data, and apply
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
      return retired.isPartlyCheckpointedInto(saved, ports.walReader().read(wal))
          ? Optional.empty()
          : file;
    }
  }

  /**
   * Returns the main file of an earlier merge's forensic copy. A copy with a journal is not used,
   * because its main file has pages that the journal would roll back.
   */
  private Optional<Path> inForensicCopy(RetiredGeneration retired) throws IOException {
    Optional<Path> copy = retired.ancestorCopy();
    return copy.isPresent()
            && BackupCatalog.isWhole(ports, copy.get())
            && ports.lookup().size(copy.get().resolve(CopyStore.JOURNAL)) == 0
        ? Optional.of(copy.get().resolve(CopyStore.MAIN))
        : Optional.empty();
  }
}
