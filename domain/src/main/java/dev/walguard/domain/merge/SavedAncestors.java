package dev.walguard.domain.merge;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.history.RecordedAncestors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Finds the common ancestor for a three-way merge: a saved copy of the main file as it was when a
 * lost WAL was written on it. It also tells whether the present main file can stand in where no
 * such copy exists. It only reads.
 */
public final class SavedAncestors {
  private final RecordedAncestors recordedAncestors;
  private final BackupCatalog backupCatalog;
  private final WalInspector walInspector;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final PageFiles pageFiles;

  public SavedAncestors(
      RecordedAncestors recordedAncestors,
      BackupCatalog backupCatalog,
      WalInspector walInspector,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader,
      PageFiles pageFiles) {
    this.recordedAncestors = recordedAncestors;
    this.backupCatalog = backupCatalog;
    this.walInspector = walInspector;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.pageFiles = pageFiles;
  }

  /**
   * Looks among the files that were saved when a WAL was lost (the captures), and then in the copy
   * that an earlier merge took before it changed the database. A copy that has part of a
   * checkpointed commit is rejected: the merge would treat that part as old data, and apply only
   * the rest.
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
    try (OpenFile saved = openFiles.open(file.get(), /* writable= */ false);
        OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false)) {
      return retired.isPartlyCheckpointedInto(saved, walReader.read(wal)) ? Optional.empty() : file;
    }
  }

  Optional<Path> inHistory(MergeInput input, RetiredGeneration retired) throws IOException {
    try (OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false)) {
      return recordedAncestors.find(
          input.workspace(),
          input.db(),
          walReader.read(wal),
          retired.manifest().index().map(WalReader.WalIndex::backfilled).orElse(0L));
    }
  }

  /**
   * Returns the main file of an earlier merge's forensic copy. A copy with a journal is not used,
   * because its main file has pages that the journal would roll back.
   */
  private Optional<Path> inForensicCopy(RetiredGeneration retired) throws IOException {
    Optional<Path> copy = retired.ancestorCopy();
    return copy.isPresent()
            && backupCatalog.isWhole(copy.get())
            && lookup.size(copy.get().resolve(CopyStore.JOURNAL)) == 0
        ? Optional.of(copy.get().resolve(CopyStore.MAIN))
        : Optional.empty();
  }

  /**
   * Whether the retired generation was checkpointed into the main file, and the current WAL has
   * commits too. The generation's older rows are then in the main file, where the current WAL's
   * pages can hide them.
   */
  boolean mayBeHiddenByCurrentWal(MergeInput input, RetiredGeneration retired)
      throws Refusal, IOException {
    if (!retired.isOfFile(input.retiredGenerations().main())
        || walInspector.readAtPath(input.db()).committed().isEmpty()) {
      return false;
    }
    try (OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false);
        PageFiles.PageFile main = pageFiles.open(input.mainAlone())) {
      return CheckpointEvidence.showsLastCheckpoint(
          walReader.read(wal), retired.manifest().index(), main);
    }
  }
}
