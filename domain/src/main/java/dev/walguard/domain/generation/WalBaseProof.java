package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides whether a WAL that is held open still belongs on the main file as that is now. */
public final class WalBaseProof {
  private final Ports ports;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final OpenSidecars sidecars;

  public WalBaseProof(Ports ports, DatabaseFiles db, OpenFile main, OpenSidecars sidecars) {
    this.ports = ports;
    this.db = db;
    this.main = main;
    this.sidecars = sidecars;
  }

  /**
   * Returns the main file's state if the WAL belongs on it, and nothing if that is in doubt.
   *
   * @param knownNotOverwritten whether the file is known not to have been copied over; otherwise it
   *     must not have changed since the WAL's last write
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
   * The same for a caller that proved {@code recent} a moment ago, and has seen no copy over the
   * file since. Only a checkpoint can have changed the file then, and the question is whose it was.
   */
  public Optional<SidecarLinkStore.Baseline> follow(SidecarLinkStore.Baseline recent)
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
   * Whether there is evidence that something else than this WAL's checkpoints has written the file.
   */
  public boolean isContradicted() throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    if (index.isEmpty()
        || index.get().frames() == 0
        || index.get().attempted() != index.get().backfilled()) {
      return false;
    }
    WalReader.Log log = ports.frames().read(sidecars.wal());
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
   * Whether this WAL was checkpointed after another program had begun one at the path, which has
   * commits.
   */
  public boolean wasCheckpointedUnderSecondGeneration() throws IOException {
    if (sidecars.index().filter(index -> index.backfilled() > 0).isEmpty()
        || ports
            .lookup()
            .stat(db.wal())
            .filter(wal -> wal.size() > 0 && !wal.id().equals(sidecars.walId()))
            .isEmpty()
        || sidecars.shm().isEmpty()) {
      return false;
    }
    try (OpenFile secondWal = ports.files().open(db.wal(), false)) {
      long secondWalCreated = secondWal.born().orElse(Long.MAX_VALUE);
      WalReader.Log secondLog = ports.frames().read(secondWal);
      // If none of the second WAL's frames is in the main file, this one's checkpoint has written
      // it.
      return main.facts().modified() > secondWalCreated
          && (sidecars.wal().facts().modified() > secondWalCreated
              || CheckpointEvidence.commitsReached(secondLog, main).contains(0L))
          && !CheckpointEvidence.isEarlierState(ports.frames().read(sidecars.wal()), secondLog);
    } catch (NoSuchFileException closedMeanwhile) {
      return false;
    }
  }

  private static boolean hasSameContent(FileStamp then, FileStamp now) {
    return then.inode() == now.inode()
        && then.size() == now.size()
        && then.modified() == now.modified();
  }

  /** A connection in exclusive locking mode has no {@code -shm}, and keeps all others out. */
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
   * A connection in exclusive locking mode can take over a WAL that nobody uses, checkpoint it and
   * delete it, without touching the {@code -shm}. The next connection then uses that {@code -shm}
   * for another WAL. What the wal-index says after either is no evidence about this WAL.
   */
  private boolean describesWal(WalReader.WalIndex index) throws IOException {
    WalReader.Log log = ports.frames().read(sidecars.wal());
    return log.committed().isEmpty()
        || (index.salts() == log.salts() && index.frames() >= log.committed().size());
  }

  private static List<Long> checkpointCounters(WalReader.WalIndex index) {
    return List.of(index.salts(), index.attempted(), index.backfilled());
  }

  /**
   * A TRUNCATE checkpoint leaves no frames to compare. The file must then have every page that the
   * WAL lacks.
   */
  private boolean fitsLastCheckpoint(Optional<WalReader.WalIndex> index) throws IOException {
    WalReader.Log log = ports.frames().read(sidecars.wal());
    if (!CheckpointEvidence.framesOfLastCheckpoint(log, index).isEmpty()) {
      return CheckpointEvidence.showsLastCheckpoint(log, index, main);
    }
    Optional<JournalReader.Overlay> pages = ports.frames().ofWal(sidecars.wal());
    if (pages.isEmpty() || !ports.frames().walWasRestarted(sidecars.wal())) {
      return false;
    }
    long pagesInMainFile = main.size() / log.pageSize();
    return pagesInMainFile + pages.get().pages().tailSet(pagesInMainFile, false).size()
        >= pages.get().size() / log.pageSize();
  }

  /**
   * A second generation can only follow the loss. It has to make sidecars before it writes, and
   * while this one is held they stay, unless they too are deleted, which changes the folder again.
   *
   * <p>A sidecar's ctime is the time of its loss only until it is written again. A holder that has
   * gone on committing has wiped that time out, and has had every reason to checkpoint by itself.
   */
  private boolean noSecondGenerationBy(long time) throws IOException {
    Generation atPath = Generation.at(db, ports.lookup());
    FileFacts wal = sidecars.wal().facts();
    List<FileFacts> lost = new ArrayList<>();
    if (!atPath.wal().equals(Optional.of(sidecars.walId()))) {
      lost.add(wal);
    }
    if (sidecars.shm().isPresent() && !atPath.shm().equals(sidecars.shmId())) {
      lost.add(sidecars.shm().get().facts());
    }
    // An unlink changes a file without modifying it, and a later write does both.
    if (lost.stream()
        .anyMatch(file -> file.changed() > file.modified() && time <= file.changed())) {
      return true;
    }
    boolean keptCommitting = wal.changed() == wal.modified() && time <= wal.modified();
    return !secondGenerationMayHaveWritten()
        && (keptCommitting
            || ports
                .lookup()
                .stat(db.folder())
                .filter(folder -> folder.modified() < time)
                .isPresent());
  }

  /** A program that only reads leaves sidecars too, but its WAL has never been written. */
  private boolean secondGenerationMayHaveWritten() throws IOException {
    Generation atPath = Generation.at(db, ports.lookup());
    if (atPath.wal().filter(wal -> !wal.equals(sidecars.walId())).isEmpty()) {
      return atPath.shm().isPresent() && !atPath.shm().equals(sidecars.shmId());
    }
    try (OpenFile other = ports.files().open(db.wal(), false)) {
      FileFacts facts = other.facts();
      return facts.size() > 0 || facts.modified() > other.born().orElse(Long.MIN_VALUE);
    } catch (IOException e) {
      return true;
    }
  }
}
