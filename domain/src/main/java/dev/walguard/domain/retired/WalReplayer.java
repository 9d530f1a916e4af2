package dev.walguard.domain.retired;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.ExclusiveLock;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Replays a retired WAL, by putting it back at the {@code -wal} path of the main file that it is
 * proven to belong on.
 */
public final class WalReplayer {
  private static final Duration READER_TIMEOUT = Duration.ofMillis(500);

  private final DescriptorLeases descriptorLeases;
  private final WalInspector walInspector;
  private final RetiredGenerationStore retiredGenerationStore;
  private final WalCheckpoint.Factory walCheckpointFactory;
  private final FileLookup lookup;
  private final PathChanges pathChanges;
  private final Time time;

  public WalReplayer(
      DescriptorLeases descriptorLeases,
      WalInspector walInspector,
      RetiredGenerationStore retiredGenerationStore,
      WalCheckpoint.Factory walCheckpointFactory,
      FileLookup lookup,
      PathChanges pathChanges,
      Time time) {
    this.descriptorLeases = descriptorLeases;
    this.walInspector = walInspector;
    this.retiredGenerationStore = retiredGenerationStore;
    this.walCheckpointFactory = walCheckpointFactory;
    this.lookup = lookup;
    this.pathChanges = pathChanges;
    this.time = time;
  }

  /**
   * Puts the WAL back at its path, where any SQLite will recover it. The caller must hold the lock
   * of {@link RetiredWalResolver#locked}. After a crash the WAL is at its path, or is still
   * waiting, or both.
   *
   * @param checkpoint whether to checkpoint the WAL too, because no connection is about to open
   * @return false if a process is connected, or if the replay is no longer safe
   */
  public boolean replay(
      DatabaseFiles db,
      EventSink events,
      RetiredGenerations retiredGenerations,
      RetiredGeneration retired,
      boolean checkpoint)
      throws IOException {
    Optional<Finding> damage = retiredGenerations.damageOf(retired);
    // Capture a damaged WAL first, because SQLite will overwrite the frames after the damage.
    List<Path> damageCaptures =
        damage.isPresent() ? retiredGenerationStore.capture(db, retired) : List.of();
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ true)) {
      if (!ExclusiveLock.tryAcquire(time, READER_TIMEOUT, main.file())) {
        return false;
      }
      try (WalCheckpoint writer = walCheckpointFactory.create(db, main.file())) {
        FileFacts facts = main.file().facts();
        if (!retired.belongsOn(Optional.of(FileStamp.of(facts)))
            || hasOtherCommitsAtPath(db, retired)
            || walInspector.commitsBehindDamage(db.wal()) > 0
            || !retiredGenerationStore.isTrusted(retired)) {
          return false;
        }
        pathChanges.remove(db.shm());
        pathChanges.remove(db.wal());
        try {
          retiredGenerationStore.putBack(db, retired, facts.ownership());
        } catch (IOException e) {
          // Once the WAL is at its path its commits are restored, even if syncing the folder
          // failed.
          if (lookup.stat(db.wal()).isEmpty()) {
            throw e;
          }
        }
        if (checkpoint && !checkpoint(db, writer, retired)) {
          return false;
        }
      } finally {
        ExclusiveLock.release(main.file());
      }
    }
    if (damage.isPresent()) {
      BestEffort.run(
          () ->
              retiredGenerationStore.keepUntilDiscarded(db, events, damageCaptures, damage.get()));
    } else {
      retiredGenerationStore.removeCapturesIfPossible(retired);
    }
    events.announce(
        Event.Type.REPLAYED,
        "Brought back %s from the deleted WAL of %s."
            .formatted(MessageText.count(retired.manifest().commits(), "commit"), db.main()),
        Optional.of(db.wal()));
    return true;
  }

  /**
   * Whether the WAL at the path has commits that a replay would destroy. An older copy of the
   * retired WAL has none.
   */
  private boolean hasOtherCommitsAtPath(DatabaseFiles db, RetiredGeneration retired)
      throws IOException {
    return !CheckpointEvidence.isEarlierState(
        walInspector.read(retired.wal()), walInspector.readAtPath(db));
  }

  /**
   * Checkpoints the replayed WAL. Returns false if the main file was copied over meanwhile; the WAL
   * is then removed from its path, and the generation keeps waiting.
   */
  private boolean checkpoint(DatabaseFiles db, WalCheckpoint writer, RetiredGeneration retired)
      throws IOException {
    try {
      if (writer.run()) {
        retiredGenerationStore.dropLinks(retired);
        return true;
      }
    } catch (IOException e) {
      // The WAL is either still at its path or fully checkpointed, so its commits are restored.
      return true;
    }
    pathChanges.remove(db.wal());
    return false;
  }
}
