package dev.walguard.domain.merge;

import dev.walguard.domain.check.FileOrigin;
import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.domain.snapshot.ChecksummedWal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Prepares the copies of a database, in the scratch folder, that a merge of retired generations
 * works on.
 */
public final class MergeCopies {
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final PageFiles pageFiles;

  public MergeCopies(OpenFiles openFiles, WalReader walReader, PageFiles pageFiles) {
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.pageFiles = pageFiles;
  }

  /** Copies a main file to the scratch folder, with a WAL's commits applied to it. */
  Path withWal(Workspace workspace, Path main, Path wal) throws IOException {
    try (PageFiles.PageFile base = pageFiles.open(main);
        OpenFile frames = openFiles.open(wal, /* writable= */ false)) {
      Optional<JournalReader.Overlay> overlay = walReader.ofWal(frames);
      Bytes content =
          overlay.isPresent()
              ? new OverlayBytes(base, ChecksummedWal.over(pageFiles, base, overlay.get()))
              : base;
      return workspace.scratch().copyOf(content, workspace.progress());
    }
  }

  /**
   * Removes the pages beyond the header's page count, which a rollback can leave. After the merge
   * they would look like lost rows.
   */
  void truncateToDeclaredSize(Path sound) throws IOException {
    try (OpenFile file = openFiles.open(sound, /* writable= */ true)) {
      FileHeader header = pageFiles.header(file);
      long declared = (long) header.pageCount() * header.pageSize();
      if (header.pageCountIsCurrent() && declared > 0 && file.size() > declared) {
        file.resize(declared);
      }
    }
  }

  /** Describes a whole database file as one side of a merge. */
  GenerationMerge.Side wholeSide(Path file) throws IOException {
    return new GenerationMerge.Side(file, GenerationMerge.schemaOf(pageFiles, file), List.of());
  }

  FileOrigin originOf(Path file) throws IOException {
    return FileOrigin.of(pageFiles, file);
  }

  /** Gives a changed copy its library version and its page checksums back. */
  void restoreOrigin(FileOrigin origin, Path file, Progress progress) throws IOException {
    origin.applyTo(pageFiles, file, progress);
  }
}
