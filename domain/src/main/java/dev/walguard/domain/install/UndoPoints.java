package dev.walguard.domain.install;

import dev.walguard.domain.Ports;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;

/** Chooses the forensic copy that {@code undo} puts back. */
public final class UndoPoints {
  private UndoPoints() {}

  /**
   * Returns the copy to put back. If the last installation was killed and the database still has
   * the content that it would have replaced, that installation is ignored and the earlier copy is
   * chosen.
   */
  public static Path chosen(
      Ports ports, RepairRecords.UndoPoint point, DatabaseFileSet currentFiles) throws IOException {
    Path copy = point.copy();
    if (point.earlier().isEmpty() || ports.lookup().stat(copy).isEmpty()) {
      return copy;
    }
    try (PageFiles.PageFile saved = ports.tools().pageFiles().open(copy.resolve(CopyStore.MAIN));
        DatabaseFileSet savedFiles = DatabaseFileSet.ofCopy(ports, saved, copy)) {
      return currentFiles.hasContent(savedFiles.content(true)) ? point.earlier().get() : copy;
    }
  }
}
