package dev.walguard.domain.merge;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.domain.snapshot.ChecksummedWal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Prepares the copies of a database, in the scratch folder, that a merge of retired generations
 * works on.
 */
final class MergeCopies {
  private final Ports ports;

  MergeCopies(Ports ports) {
    this.ports = ports;
  }

  /** Copies a main file to the scratch folder, with a WAL's commits applied to it. */
  Path withWal(Workspace workspace, Path main, Path wal) throws IOException {
    try (PageFiles.PageFile base = ports.tools().pageFiles().open(main);
        OpenFile frames = ports.files().open(wal, false)) {
      Optional<JournalReader.Overlay> overlay = ports.walReader().ofWal(frames);
      Bytes content =
          overlay.isPresent()
              ? new OverlayBytes(
                  base, ChecksummedWal.over(ports.tools().pageFiles(), base, overlay.get()))
              : base;
      return workspace.scratch().copyOf(content, workspace.progress());
    }
  }

  /**
   * Removes the pages beyond the header's page count, which a rollback can leave. After the merge
   * they would look like lost rows.
   */
  void truncateToDeclaredSize(Path sound) throws IOException {
    try (OpenFile file = ports.files().open(sound, true)) {
      FileHeader header = ports.tools().pageFiles().header(file);
      long declared = (long) header.pageCount() * header.pageSize();
      if (header.pageCountIsCurrent() && declared > 0 && file.size() > declared) {
        file.resize(declared);
      }
    }
  }
}
