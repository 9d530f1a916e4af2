package dev.walguard.domain.generation;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether an open WAL's frames still belong on the main file in its current state. They do
 * not if the main file was overwritten, or if another WAL was checkpointed into it.
 */
public final class WalBaseProof {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WalBaseProof create(DatabaseFiles db, OpenFile main, OpenSidecars sidecars);
  }

  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final OpenSidecars sidecars;

  public WalBaseProof(
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader,
      DatabaseFiles db,
      OpenFile main,
      OpenSidecars sidecars) {
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.db = db;
    this.main = main;
    this.sidecars = sidecars;
  }

  /**
   * Returns the main file's current state if the WAL belongs on it, and empty if that is in doubt.
   *
   * @param recorded an earlier state that the WAL is known to belong on
   * @param knownNotOverwritten whether the main file is known not to have been copied over;
   *     otherwise it must not have changed since the WAL's last write
   */
  public Optional<SidecarLinkStore.Baseline> prove(
      Optional<SidecarLinkStore.Baseline> recorded, boolean knownNotOverwritten)
      throws IOException {
    FileStamp now = FileStamp.of(main.facts());
    if (recorded.filter(baseline -> baseline.main().equals(now)).isPresent()) {
      return recorded;
    }
    Optional<WalReader.WalIndex> index = sidecars.index();
    boolean proven =
        (knownNotOverwritten
                && recorded.filter(then -> hasSameContent(then.main(), now)).isPresent())
            || now.changed() <= sidecars.wal().born().orElse(Long.MIN_VALUE)
            || ((knownNotOverwritten || now.changed() <= sidecars.wal().facts().modified())
                && !sidecars.checkpointRunning()
                && noSecondGenerationBy(now.changed())
                && fitsLastCheckpoint(index));
    return proven && FileStamp.of(main.facts()).equals(now)
        ? Optional.of(new SidecarLinkStore.Baseline(now, index))
        : Optional.empty();
  }

  /**
   * Like {@link #prove}, for a caller that proved {@code recent} a moment ago and has seen no copy
   * over the main file since. Only a checkpoint can then have changed the file, so this checks that
   * the checkpoint was of this WAL.
   */
  public Optional<SidecarLinkStore.Baseline> proveSince(SidecarLinkStore.Baseline recent)
      throws IOException {
    Optional<WalReader.WalIndex> before = sidecars.index();
    FileStamp now = FileStamp.of(main.facts());
    if (now.equals(recent.main())) {
      return Optional.of(recent);
    }
    boolean explained =
        hasSameContent(recent.main(), now)
            || (now.inode() == recent.main().inode()
                && mayHaveCheckpointedSince(recent)
                && !secondGenerationMayHaveWritten());
    return explained ? Optional.of(new SidecarLinkStore.Baseline(now, before)) : Optional.empty();
  }

  /**
   * Whether there is evidence that something other than this WAL's checkpoints has written to the
   * main file.
   */
  public boolean isContradicted() throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    if (index.isEmpty()
        || index.get().frames() == 0
        || index.get().attempted() != index.get().backfilled()) {
      return false;
    }
    WalReader.Log log = sidecars.log();
    boolean contradicted =
        (index.get().attempted() == 0
                && main.facts().modified() > sidecars.wal().facts().modified())
            || (!CheckpointEvidence.framesOfLastCheckpoint(log, index).isEmpty()
                && !CheckpointEvidence.showsLastCheckpoint(log, index, main));
    return contradicted
        && sidecars
            .index()
            .map(WalBaseProof::checkpointCounters)
            .equals(index.map(WalBaseProof::checkpointCounters));
  }

  /**
   * Whether this WAL was checkpointed after another program had created a second WAL at the path,
   * and that second WAL has commits.
   */
  public boolean wasCheckpointedUnderSecondGeneration() throws IOException {
    if (sidecars.index().filter(index -> index.backfilled() > 0).isEmpty()
        || lookup
            .stat(db.wal())
            .filter(wal -> wal.size() > 0 && !wal.id().equals(sidecars.walId()))
            .isEmpty()
        || sidecars.shm().isEmpty()) {
      return false;
    }
    try (OpenFile secondWal = openFiles.open(db.wal(), /* writable= */ false)) {
      long secondWalCreated = secondWal.born().orElse(Long.MAX_VALUE);
      WalReader.Log secondLog = walReader.read(secondWal);
      // If none of the second WAL's frames is in the main file, then a checkpoint of the first WAL
      // made the change.
      return main.facts().modified() > secondWalCreated
          && (sidecars.wal().facts().modified() > secondWalCreated
              || CheckpointEvidence.commitsReached(secondLog, main).contains(0L))
          && !CheckpointEvidence.isEarlierState(sidecars.log(), secondLog);
    } catch (NoSuchFileException closedMeanwhile) {
      return false;
    }
  }

  private static boolean hasSameContent(FileStamp then, FileStamp now) {
    return then.inode() == now.inode()
        && then.size() == now.size()
        && then.modified() == now.modified();
  }

  /**
   * Whether a checkpoint of this WAL may have run since {@code recent}. Without a wal-index that is
   * assumed: a connection in exclusive locking mode has no {@code -shm}, and keeps all other
   * connections out.
   */
  private boolean mayHaveCheckpointedSince(SidecarLinkStore.Baseline recent) throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    if (index.isPresent() && !sidecars.isIndexInUse() && !describesWal(index.get())) {
      return false;
    }
    return index.isEmpty()
        || index.get().attempted() != index.get().backfilled()
        || !index
            .map(WalBaseProof::checkpointCounters)
            .equals(recent.index().map(WalBaseProof::checkpointCounters));
  }

  /**
   * Whether the wal-index is that of this WAL and covers all its commits. A connection in exclusive
   * locking mode can take over an unused WAL, checkpoint it and delete it without touching the
   * {@code -shm}. The next connection then uses that {@code -shm} for another WAL. After either
   * step, the wal-index is no evidence about this WAL.
   */
  private boolean describesWal(WalReader.WalIndex index) throws IOException {
    WalReader.Log log = sidecars.log();
    return log.committed().isEmpty()
        || (index.salts() == log.salts() && index.frames() >= log.committed().size());
  }

  private static List<Long> checkpointCounters(WalReader.WalIndex index) {
    return List.of(index.salts(), index.attempted(), index.backfilled());
  }

  /**
   * Whether the main file fits this WAL's last checkpoint. A TRUNCATE checkpoint leaves no frames
   * to compare, so in that case the main file must be long enough to have every page that the WAL
   * lacks.
   */
  private boolean fitsLastCheckpoint(Optional<WalReader.WalIndex> index) throws IOException {
    WalReader.Log log = sidecars.log();
    if (!CheckpointEvidence.framesOfLastCheckpoint(log, index).isEmpty()) {
      return CheckpointEvidence.showsLastCheckpoint(log, index, main);
    }
    Optional<JournalReader.Overlay> pages = walReader.ofWal(sidecars.wal());
    if (pages.isEmpty() || !walReader.walWasRestarted(sidecars.wal())) {
      return false;
    }
    long pagesInMainFile = main.size() / log.pageSize();
    return pagesInMainFile + pages.get().pages().tailSet(pagesInMainFile, false).size()
        >= pages.get().size() / log.pageSize();
  }

  /**
   * Whether no second WAL can have been checkpointed into the main file by {@code time}.
   *
   * <p>A second generation can start only after a sidecar was lost, and it must create its own
   * sidecars before it writes. Those stay while the first generation is open, unless they are
   * deleted too, which updates the folder's modification time.
   *
   * <p>A lost sidecar's ctime is the time of its loss only until it is written again. If a holder
   * kept committing, that time is unknown, but the holder's own checkpoints then explain a change
   * to the main file.
   */
  private boolean noSecondGenerationBy(long time) throws IOException {
    Generation atPath = Generation.at(db, lookup);
    FileFacts wal = sidecars.wal().facts();
    List<FileFacts> lost = new ArrayList<>();
    if (!atPath.wal().equals(Optional.of(sidecars.walId()))) {
      lost.add(wal);
    }
    if (sidecars.shm().isPresent() && !atPath.shm().equals(sidecars.shmId())) {
      lost.add(sidecars.shm().get().facts());
    }
    // An unlink updates only ctime, whereas a later write updates both ctime and mtime.
    if (lost.stream()
        .anyMatch(file -> file.changed() > file.modified() && time <= file.changed())) {
      return true;
    }
    boolean keptCommitting = wal.changed() == wal.modified() && time <= wal.modified();
    if (keptCommitting && wasSecondWalCreatedAfter(time)) {
      return true;
    }
    return !secondGenerationMayHaveWritten()
        && (keptCommitting
            || lookup.stat(db.folder()).filter(folder -> folder.modified() < time).isPresent());
  }

  /**
   * Whether other sidecars at the paths suggest that another program has written. A program that
   * only reads creates sidecars too, but its WAL has never been written.
   */
  private boolean secondGenerationMayHaveWritten() throws IOException {
    Generation atPath = Generation.at(db, lookup);
    if (atPath.wal().filter(wal -> !wal.equals(sidecars.walId())).isEmpty()) {
      return atPath.shm().isPresent() && !atPath.shm().equals(sidecars.shmId());
    }
    try (OpenFile other = openFiles.open(db.wal(), /* writable= */ false)) {
      FileFacts facts = other.facts();
      return facts.size() > 0 || facts.modified() > other.born().orElse(Long.MIN_VALUE);
    } catch (IOException e) {
      return true;
    }
  }

  private boolean wasSecondWalCreatedAfter(long time) {
    try (OpenFile other = openFiles.open(db.wal(), /* writable= */ false)) {
      return !other.facts().id().equals(sidecars.walId())
          && other.born().orElse(Long.MIN_VALUE) > time;
    } catch (IOException e) {
      return false;
    }
  }
}
