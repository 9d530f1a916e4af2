package dev.walguard.domain.retired;

import dev.walguard.domain.Ports;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * Decides a retired generation's fate from the files as they are now. Any doubt means that it
 * waits.
 */
public final class ReplayClassifier {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Optional<FileStamp> main;

  ReplayClassifier(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Optional<FileStamp> main) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.main = main;
  }

  RetiredGeneration.ReplayStatus classify(RetiredGeneration retired) throws IOException {
    // What the database's later use does to its pages says nothing about an old checkpoint.
    boolean passed =
        retired.links().isEmpty()
            && !retired.captures().isEmpty()
            && retired.captures().stream()
                .allMatch(capture -> capture.status().state() == CaptureStore.State.PASSED);
    if (passed && !retired.belongsOn(main)) {
      return RetiredGeneration.ReplayStatus.WAITING;
    }
    try (OpenFile wal = ports.files().open(retired.wal(), false)) {
      WalReader.Log log = ports.frames().read(wal);
      WalReader.Log current = current(ports, db);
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
      if (!retired.isOf(main)) {
        return checkpointed && retired.captures().isEmpty()
            ? RetiredGeneration.ReplayStatus.APPLIED
            : RetiredGeneration.ReplayStatus.WAITING;
      }
      if (!checkpointed
          && retired
              .indexOf(log)
              .filter(index -> index.backfilled() > log.committed().size())
              .isPresent()) {
        // Either the WAL has lost frames, or the wal-index is that of a copy of it that went its
        // own way.
        return RetiredGeneration.ReplayStatus.WAITING;
      }
      if (isBackAtUnfinished(retired, log)) {
        return RetiredGeneration.ReplayStatus.UNFINISHED;
      }
      return byPages(
          retired,
          log,
          checkpointed,
          !CheckpointEvidence.isEarlierState(log, current)
              || ports.lookup().size(db.journal()) > 0);
    }
  }

  /**
   * Replaying the start of a truncated WAL would put old pages over the newer ones that were
   * checkpointed.
   */
  private static boolean hasOnlyCheckpointedFramesLeft(
      RetiredGeneration retired, WalReader.Log log, WalReader.WalIndex index) {
    return index.salts() == log.salts()
        && index.backfilled() > log.committed().size()
        && retired.manifest().lostFrames() > 0
        && retired.main().isEmpty();
  }

  /** The frames of the WAL at the path. Its pages cannot be read through the result. */
  public static WalReader.Log current(Ports ports, DatabaseFiles db) throws IOException {
    try (OpenFile wal = ports.files().open(db.wal(), false)) {
      return ports.frames().read(wal);
    } catch (IOException e) {
      if (ports.lookup().size(db.wal()) > 0) {
        throw e;
      }
      return ports.frames().read(Bytes.NONE);
    }
  }

  private RetiredGeneration.ReplayStatus byPages(
      RetiredGeneration retired, WalReader.Log log, boolean checkpointed, boolean writtenSince)
      throws IOException {
    Optional<WalReader.WalIndex> index = retired.indexOf(log);
    Set<Long> reached;
    boolean anyFrameInMain;
    try (DescriptorCache.Lease file = descriptorCache.lease(ports, db.main(), false)) {
      reached = CheckpointEvidence.commitsReached(log, file.file());
      anyFrameInMain =
          !reached.contains(0L) || CheckpointEvidence.showsLastCheckpoint(log, index, file.file());
    }
    // A journal may take the pages out again, as that of a merge which was killed does.
    boolean applied =
        checkpointed
            || (reached.contains((long) log.committed().size())
                && ports.lookup().size(db.journal()) == 0
                && !isEqualByChance(retired, log));
    // A checkpoint that a reader holds back skips pages, so it need not be killed to leave a mix.
    boolean mixed = !applied && reached.isEmpty() && retired.wasCheckpointing(log);
    boolean untouched = retired.belongsOn(main);
    if (untouched && !writtenSince && !applied) {
      return mixed
          ? RetiredGeneration.ReplayStatus.NEEDED
          : RetiredGeneration.ReplayStatus.REPLAYABLE;
    }
    boolean underSecondGeneration =
        retired.manifest().witnessed() && !untouched && writtenSince && anyFrameInMain;
    if ((!applied
            && !untouched
            && index.isPresent()
            && wasInterrupted(retired, index.get(), reached))
        || ((mixed || underSecondGeneration) && isUnsound())) {
      return RetiredGeneration.ReplayStatus.UNFINISHED;
    }
    // The other generation's pages hide or overwrite what a checkpoint has written beneath it.
    return applied && !retired.manifest().concurrent()
        ? RetiredGeneration.ReplayStatus.APPLIED
        : RetiredGeneration.ReplayStatus.WAITING;
  }

  /**
   * Whether a checkpoint began after the baseline and is the last thing that wrote to the file. A
   * second generation can write only after the unlink, which is the last change to the kept WAL.
   */
  private boolean wasInterrupted(
      RetiredGeneration retired, WalReader.WalIndex index, Set<Long> reached) throws IOException {
    boolean begunSince =
        retired
            .manifest()
            .base()
            .flatMap(SidecarLinkStore.Baseline::index)
            .filter(then -> then.salts() == index.salts() && then.attempted() == index.attempted())
            .isEmpty();
    Optional<FileFacts> link =
        retired.links().isPresent()
            ? ports.lookup().stat(retired.links().get().walLink())
            : Optional.empty();
    return begunSince
        && index.attempted() > index.backfilled()
        && (reached.isEmpty() || reached.contains(index.attempted()))
        && link.filter(wal -> main.orElseThrow().changed() <= wal.changed()).isPresent();
  }

  /** Whether a kill or an undo has left the half a checkpoint that a rescue had found. */
  private boolean isBackAtUnfinished(RetiredGeneration retired, WalReader.Log log)
      throws IOException {
    Optional<Path> copy = retired.ancestorCopy();
    if (copy.isEmpty()
        || ports.lookup().size(copy.get().resolve(CopyStore.MAIN)) == 0
        || !retired.wasCheckpointing(log)) {
      return false;
    }
    try (OpenFile saved = ports.files().open(copy.get().resolve(CopyStore.MAIN), false);
        DatabaseFileSet then = DatabaseFileSet.ofCopy(ports, saved, copy.get());
        DescriptorCache.Lease file = descriptorCache.lease(ports, db.main(), false);
        DatabaseFileSet now = new DatabaseFileSet(ports, file.file(), db.wal(), db.journal())) {
      Bytes found = then.mainAlone();
      return retired.isHalfIn(found, log) && now.holds(found);
    }
  }

  boolean isUnsound() throws IOException {
    return new ContentCheck(ports, descriptorCache, db, Progress.NONE, true)
        .check(Optional.empty())
        .structuralDamage();
  }

  /**
   * A second generation can write the same pages, as two equal payments do. That is for a merge to
   * judge.
   */
  private boolean isEqualByChance(RetiredGeneration retired, WalReader.Log log) {
    return retired.manifest().witnessed()
        && !retired.manifest().stillHeld()
        && !retired.belongsOn(main)
        && retired.indexOf(log).filter(index -> index.attempted() == 0).isPresent();
  }
}
