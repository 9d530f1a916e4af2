package dev.walguard.domain.follow;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Detects that another program's live {@code -wal} was truncated or overwritten in place, and saves
 * the database before that program's next checkpoint writes the damage into the main file.
 *
 * <p>Checkpoints are blocked only during the save. The commits that the program makes after the
 * damage can reach the main file only through its own checkpoint, so blocking that for longer could
 * lose more than it protects.
 */
public final class DamagedLiveWal {
  private final SidecarOpener sidecarOpener;
  private final CaptureLocator captureLocator;
  private final DescriptorLeases descriptorLeases;
  private final WalCapturer walCapturer;
  private final FileLookup lookup;

  public DamagedLiveWal(
      SidecarOpener sidecarOpener,
      CaptureLocator captureLocator,
      DescriptorLeases descriptorLeases,
      WalCapturer walCapturer,
      FileLookup lookup) {
    this.sidecarOpener = sidecarOpener;
    this.captureLocator = captureLocator;
    this.descriptorLeases = descriptorLeases;
    this.walCapturer = walCapturer;
    this.lookup = lookup;
  }

  /**
   * Whether the wal-index counts commits that the WAL does not have.
   *
   * @param verify whether to verify the checksums of all frames, instead of only finding the last
   *     commit
   */
  public boolean exists(DatabaseFiles db, boolean verify) throws IOException {
    if (!lookup.access(db.wal()).readable() || !sidecarOpener.inUse(db.shm())) {
      return false;
    }
    try (OpenSidecars files = openSidecars(db)) {
      return lostFrames(db, files, verify) > 0;
    } catch (NoSuchFileException closedMeanwhile) {
      return false;
    }
  }

  /**
   * Saves the main file with the commits that precede the damage, and returns the capture's folder.
   * Returns empty if it is too late: the damaged WAL was checkpointed or closed.
   */
  public Optional<Path> save(DatabaseFiles db) throws IOException {
    try (OpenSidecars files = openSidecars(db);
        DescriptorCache.Lease lease = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      files.blockCheckpoints();
      OpenFile main = lease.file();
      FileStamp before = FileStamp.of(main.facts());
      long lost = lostFrames(db, files, /* verify= */ true);
      if (lost == 0) {
        return Optional.empty();
      }
      WalReader.Log log = files.log();
      // Leave out the frames if they belong to another WAL, or are older than the last checkpoint.
      // Applying them would corrupt the copy.
      boolean framesFit =
          files
              .index()
              .filter(
                  index ->
                      index.salts() == log.salts() && index.attempted() <= log.committed().size())
              .isPresent();

      Path capture =
          walCapturer
              .save(
                  db,
                  main.facts().ownership(),
                  walCapturer.manifest(Cause.REPLACED, main).lostFrames(lost),
                  framesFit ? files.wal() : Bytes.NONE,
                  Optional.of(main))
              .orElseThrow()
              .folder();
      if (before.equals(FileStamp.of(main.facts()))) {
        return Optional.of(capture);
      }
      // The main file changed during the copy. That can happen because a closing connection
      // checkpoints without taking the checkpoint lock.
      captureLocator.remove(capture);
      return Optional.empty();
    } catch (NoSuchFileException closedMeanwhile) {
      return Optional.empty();
    }
  }

  /** The finding for a caller that has detected the damage but saved nothing. */
  public Finding finding(DatabaseFiles db) {
    return Finding.problem(
        Finding.Kind.DAMAGED_WAL,
        "%s Older rows can be damaged too when the program that uses it next writes the WAL into the database, so do not close that program yet. Save them first: %s"
            .formatted(whatHappened(db), MessageText.command("rescue", db.main())));
  }

  /** The message that says where the rows are saved, and which processes to stop. */
  public String saved(DatabaseFiles db, Path capture, List<Holder> holders) {
    List<Holder> writers = holders.stream().filter(Holder::writable).toList();
    return "%s The older rows are saved in %s. Now stop %s."
        .formatted(
            whatHappened(db),
            capture,
            writers.isEmpty() ? "the program that uses it" : GuardErrors.processes(writers));
  }

  private String whatHappened(DatabaseFiles db) {
    return "The -wal or -shm of %s was truncated or overwritten while it was in use, and recent commits may be lost."
        .formatted(db.main());
  }

  private OpenSidecars openSidecars(DatabaseFiles db) throws IOException {
    return sidecarOpener.open(db.wal(), Optional.of(db.shm()), /* writable= */ false);
  }

  private long lostFrames(DatabaseFiles db, OpenSidecars files, boolean verify) throws IOException {
    Optional<WalReader.WalIndex> index =
        files.index().filter(found -> found.frames() > found.backfilled());
    if (index.isEmpty()
        || (!verify && files.hasCommitAt(index.get().salts(), index.get().frames()))) {
      return 0;
    }
    WalReader.Log log = files.log();
    long intact = log.salts() == index.get().salts() ? log.committed().size() : 0;
    // Rule out a race with normal use by reading the state again. SQLite changes the wal-index
    // before it reuses the WAL, and checkpoints before it deletes the WAL.
    boolean unchanged =
        files
                .index()
                .filter(
                    again ->
                        again.salts() == index.get().salts() && again.frames() > again.backfilled())
                .isPresent()
            && files.isIndexInUse()
            && lookup.pathRefersTo(db.wal(), files.walId())
            && lookup.identity(db.shm()).equals(files.shmId());
    return unchanged ? Math.max(0, index.get().frames() - intact) : 0;
  }
}
