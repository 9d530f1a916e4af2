package dev.walguard.domain.retired;

import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * Decides whether a retired generation is already in the database, can be replayed, or has to wait
 * for a merge. It compares the generation with the files as they are now, and changes nothing. In
 * case of doubt the generation keeps waiting.
 */
public final class ReplayClassifier {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    ReplayClassifier create(DatabaseFiles db, Optional<FileStamp> main);
  }

  private final WalInspector walInspector;
  private final DescriptorLeases descriptorLeases;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final ContentCheck contentCheck;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final Optional<FileStamp> main;

  public ReplayClassifier(
      WalInspector walInspector,
      DescriptorLeases descriptorLeases,
      DatabaseFileSet.Factory databaseFileSetFactory,
      ContentCheck contentCheck,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader,
      DatabaseFiles db,
      Optional<FileStamp> main) {
    this.walInspector = walInspector;
    this.descriptorLeases = descriptorLeases;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.contentCheck = contentCheck;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.db = db;
    this.main = main;
  }

  RetiredGeneration.ReplayStatus classify(RetiredGeneration retired) throws IOException {
    // The database has been used since these captures were set aside. Later writes have changed its
    // pages, so the pages are no evidence about an old checkpoint.
    boolean usedSinceCapture =
        retired.links().isEmpty()
            && !retired.captures().isEmpty()
            && retired.captures().stream()
                .allMatch(capture -> capture.status().state() == CaptureStore.State.PASSED);
    if (usedSinceCapture && !retired.belongsOn(main)) {
      return RetiredGeneration.ReplayStatus.WAITING;
    }
    try (OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false)) {
      WalReader.Log log = walReader.read(wal);
      WalReader.Log current = walInspector.readAtPath(db);
      if (log.committed().size() < retired.manifest().frames()
          || retired.main().filter(saved -> !main.equals(Optional.of(saved.stamp()))).isPresent()) {
        return RetiredGeneration.ReplayStatus.WAITING;
      }
      if (CheckpointEvidence.startsWith(current, log)) {
        return RetiredGeneration.ReplayStatus.APPLIED;
      }
      boolean checkpointed =
          retired
              .manifest()
              .index()
              .filter(
                  index ->
                      CheckpointEvidence.checkpointed(log.salts(), log.committed().size(), index)
                          || hasOnlyCheckpointedFramesLeft(retired, log, index))
              .isPresent();
      if (!retired.isOfFile(main)) {
        return checkpointed && retired.captures().isEmpty()
            ? RetiredGeneration.ReplayStatus.APPLIED
            : RetiredGeneration.ReplayStatus.WAITING;
      }
      if (!checkpointed
          && retired
              .indexOf(log)
              .filter(index -> index.backfilled() > log.committed().size())
              .isPresent()) {
        // The wal-index counts more checkpointed frames than the WAL has. Either the WAL has lost
        // frames, or the wal-index belongs to a copy of the WAL that has diverged.
        return RetiredGeneration.ReplayStatus.WAITING;
      }
      if (isBackAtPartialCheckpoint(retired, log)) {
        return RetiredGeneration.ReplayStatus.UNFINISHED;
      }
      return classifyByPages(
          retired,
          log,
          checkpointed,
          !CheckpointEvidence.isEarlierState(log, current) || lookup.size(db.journal()) > 0);
    }
  }

  /**
   * Whether the WAL was truncated, and all of its remaining frames have been checkpointed.
   * Replaying them would write old pages over the newer ones that were checkpointed too.
   */
  private static boolean hasOnlyCheckpointedFramesLeft(
      RetiredGeneration retired, WalReader.Log log, WalReader.WalIndex index) {
    return index.salts() == log.salts()
        && index.backfilled() > log.committed().size()
        && retired.manifest().lostFrames() > 0
        && retired.main().isEmpty();
  }

  /**
   * Classifies a generation by comparing its frames with the pages of the main file.
   *
   * @param checkpointed whether the wal-index shows that all frames were checkpointed
   * @param writtenSince whether the WAL at the path has commits of its own, or a journal exists
   */
  private RetiredGeneration.ReplayStatus classifyByPages(
      RetiredGeneration retired, WalReader.Log log, boolean checkpointed, boolean writtenSince)
      throws IOException {
    Optional<WalReader.WalIndex> index = retired.indexOf(log);
    Set<Long> matchingCommits;
    boolean anyFrameInMain;
    try (DescriptorCache.Lease file = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      matchingCommits = CheckpointEvidence.commitsReached(log, file.file());
      anyFrameInMain =
          !matchingCommits.contains(0L)
              || CheckpointEvidence.showsLastCheckpoint(log, index, file.file());
    }
    // Matching pages prove nothing while a journal exists, because a rollback may remove them
    // again. A merge that was killed leaves such a journal.
    boolean applied =
        checkpointed
            || (matchingCommits.contains((long) log.committed().size())
                && lookup.size(db.journal()) == 0
                && !isEqualByChance(retired, log));
    // The main file can mix pages of several commits even if no process was killed: a checkpoint
    // skips pages when a reader prevents it from finishing.
    boolean mixesCommits = !applied && matchingCommits.isEmpty() && retired.wasCheckpointing(log);
    boolean mainIsBase = retired.belongsOn(main);
    if (mainIsBase && !writtenSince && !applied) {
      return mixesCommits
          ? RetiredGeneration.ReplayStatus.NEEDED
          : RetiredGeneration.ReplayStatus.REPLAYABLE;
    }
    boolean underSecondGeneration =
        retired.manifest().witnessed() && !mainIsBase && writtenSince && anyFrameInMain;
    if ((!applied
            && !mainIsBase
            && index.isPresent()
            && wasInterrupted(retired, index.get(), matchingCommits))
        || ((mixesCommits || underSecondGeneration) && hasStructuralDamage())) {
      return RetiredGeneration.ReplayStatus.UNFINISHED;
    }
    // If two generations were written concurrently, the pages of the other generation hide or
    // overwrite what this generation's checkpoint wrote, so a merge is still needed.
    return applied && !retired.manifest().concurrent()
        ? RetiredGeneration.ReplayStatus.APPLIED
        : RetiredGeneration.ReplayStatus.WAITING;
  }

  /**
   * Whether an unfinished checkpoint began after the baseline and was the last writer of the main
   * file. A second generation can write only after the WAL was unlinked, and the unlink is the last
   * change to the linked WAL's inode. So a main file that changed no later than that inode was not
   * written by a second generation.
   */
  private boolean wasInterrupted(
      RetiredGeneration retired, WalReader.WalIndex index, Set<Long> matchingCommits)
      throws IOException {
    boolean begunSince =
        retired
            .manifest()
            .base()
            .flatMap(SidecarLinkStore.Baseline::index)
            .filter(
                earlier ->
                    earlier.salts() == index.salts() && earlier.attempted() == index.attempted())
            .isEmpty();
    Optional<FileFacts> link =
        retired.links().isPresent()
            ? lookup.stat(retired.links().get().walLink())
            : Optional.empty();
    return begunSince
        && index.attempted() > index.backfilled()
        && (matchingCommits.isEmpty() || matchingCommits.contains(index.attempted()))
        && link.filter(wal -> main.orElseThrow().changed() <= wal.changed()).isPresent();
  }

  /**
   * Whether the main file is back in the partly checkpointed state in which an earlier rescue found
   * it, because that rescue was killed or undone.
   */
  private boolean isBackAtPartialCheckpoint(RetiredGeneration retired, WalReader.Log log)
      throws IOException {
    Optional<Path> copy = retired.ancestorCopy();
    if (copy.isEmpty()
        || lookup.size(copy.get().resolve(CopyStore.MAIN)) == 0
        || !retired.wasCheckpointing(log)) {
      return false;
    }
    try (OpenFile saved =
            openFiles.open(copy.get().resolve(CopyStore.MAIN), /* writable= */ false);
        DatabaseFileSet earlier = databaseFileSetFactory.ofCopy(saved, copy.get());
        DescriptorCache.Lease file = descriptorLeases.lease(db.main(), /* writable= */ false);
        DatabaseFileSet now = databaseFileSetFactory.create(file.file(), db.wal(), db.journal())) {
      Bytes found = earlier.mainAlone();
      return retired.isPartlyCheckpointedInto(found, log) && now.hasContent(found);
    }
  }

  /** Whether the database has structural damage. This may copy and check the whole database. */
  boolean hasStructuralDamage() throws IOException {
    return contentCheck
        .check(db, Progress.NONE, /* split= */ true, Optional.empty())
        .structuralDamage();
  }

  /**
   * Whether the main file may match the WAL's pages although the WAL was never checkpointed. A
   * second generation can write identical pages, for example by recording two equal payments. Only
   * a merge can decide that case.
   */
  private boolean isEqualByChance(RetiredGeneration retired, WalReader.Log log) {
    return retired.manifest().witnessed()
        && !retired.manifest().stillHeld()
        && !retired.belongsOn(main)
        && retired.indexOf(log).filter(index -> index.attempted() == 0).isPresent();
  }
}
