package dev.walguard.domain.watch;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.follow.FollowerMessages;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.model.Event;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the processes that hold a watched database's deleted or replaced files, and keeps saving
 * those files until the processes have exited. The copies go where {@link CaptureLocator} decides,
 * which is usually the folder {@code DB.walguard}.
 */
public final class LostFileSaver implements AutoCloseable {
  private static final Duration MAX_BETWEEN_SCANS = Duration.ofMinutes(1);

  private record Observation(Generation files, Optional<Long> folderModified) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    LostFileSaver create(DatabaseFiles db, WatchEvents events, boolean savesDeleted);
  }

  private final HolderSearch holderSearch;
  private final DeletedFileFollower.Factory deletedFileFollowerFactory;
  private final CaptureLocator captureLocator;
  private final FileLookup lookup;
  private final Time time;
  private final ScratchSpace scratchSpace;
  private final DatabaseFiles db;
  private final WatchEvents events;
  private final boolean savesDeletedMainFile;
  private final Set<String> announced = new HashSet<>();
  private volatile @Nullable DeletedFileFollower follower;
  private Optional<Observation> observed = Optional.empty();
  private volatile boolean deletedSidecarIsHeld;
  private long lastScan;

  public LostFileSaver(
      HolderSearch holderSearch,
      DeletedFileFollower.Factory deletedFileFollowerFactory,
      CaptureLocator captureLocator,
      FileLookup lookup,
      Time time,
      ScratchSpace scratchSpace,
      DatabaseFiles db,
      WatchEvents events,
      boolean savesDeleted) {
    this.holderSearch = holderSearch;
    this.deletedFileFollowerFactory = deletedFileFollowerFactory;
    this.captureLocator = captureLocator;
    this.lookup = lookup;
    this.time = time;
    this.scratchSpace = scratchSpace;
    this.db = db;
    this.events = events;
    this.savesDeletedMainFile = savesDeleted;
  }

  boolean isFollowing() {
    return follower != null;
  }

  boolean follows(FileId file) {
    DeletedFileFollower current = follower;
    return current != null && current.follows(file);
  }

  /** Whether a process held a deleted {@code -wal} or {@code -shm} in the last round. */
  boolean followsDeletedSidecar() {
    return isFollowing() && deletedSidecarIsHeld;
  }

  /**
   * Starts to follow a main file that has lost its path, and its sidecars. The next {@link
   * #runRound} saves them.
   */
  void followLostMain(
      Path descriptorPath, Optional<OpenSidecars> sidecars, List<Ownership> folderOwners)
      throws Refusal, IOException {
    startFollowing().followLostMain(descriptorPath, sidecars, folderOwners);
  }

  /** Keeps the holders' deleted WALs from being checkpointed into a file that was copied over. */
  void protectOverwrittenMain() throws Refusal, IOException {
    List<Holder> holders = holderSearch.scanOnce(db);
    if (!HolderSearch.retiredWriters(holders).isEmpty()) {
      startFollowing().noteOverwritten(holders);
    }
  }

  /**
   * Runs one round of finding holders and saving their files. Returns true if following has just
   * ended.
   */
  boolean runRound() throws Refusal, IOException {
    DeletedFileFollower current = follower;
    if (current == null && !observeAndDecideToScan()) {
      return false;
    }
    Optional<Observation> scanned = observed;
    // Cleared until this round succeeds, so that the next round scans again after a failure.
    observed = Optional.empty();
    List<Holder> holders = current == null ? scanForNewLoss() : current.findHolders();
    boolean held =
        !(current == null ? HolderSearch.retiredWriters(holders) : current.writersAmong(holders))
            .isEmpty();
    deletedSidecarIsHeld =
        HolderSearch.retiredWriters(holders).stream()
            .anyMatch(holder -> holder.role() != Holder.Role.MAIN);
    try {
      if (held) {
        save(startFollowing(), holders);
      } else if (current != null) {
        finish(current);
      }
    } catch (IOException e) {
      throw cannotSave(held ? holders : List.of(), e);
    }
    observed = scanned;
    return !held && current != null;
  }

  /** Saves what the holders have committed up to now. */
  @Override
  public void close() throws Refusal {
    try (DeletedFileFollower last = follower) {
      follower = null;
      if (last != null) {
        last.save();
      }
    } catch (IOException e) {
      throw cannotSave(List.of(), e);
    }
  }

  private List<Holder> scanForNewLoss() throws Refusal, IOException {
    List<Holder> holders = holderSearch.scanOnce(db);
    if (!HolderSearch.retiredWriters(holders).isEmpty()) {
      // Confirm the result, because a closing connection holds its deleted -shm for an instant.
      holders = holderSearch.find(db).holders();
    }
    events.setCondition(
        "unseen_split",
        HolderSearch.retiredWriters(holders).isEmpty()
            && holderSearch.locksShowDeletedSidecar(db)
            && holderSearch.find(db).unseenSplit(),
        () -> GuardErrors.hiddenHolderOfDeletedWal(db).getMessage());
    return savesDeletedMainFile || lookup.stat(db.main()).isPresent() ? holders : List.of();
  }

  /**
   * Whether this round should scan for holders. Reading the descriptors of every process is too
   * expensive to do in each round.
   */
  private boolean observeAndDecideToScan() throws IOException {
    Optional<Observation> before = observed;
    Observation now =
        new Observation(
            Generation.at(db, lookup), lookup.stat(db.folder()).map(FileFacts::modified));
    // A WAL that was created and deleted between two rounds shows only in the folder's modification
    // time and in SQLite's locks.
    boolean shouldScan =
        before.isEmpty()
            || !before.get().files.equals(now.files)
            || time.nanos() - lastScan > MAX_BETWEEN_SCANS.toNanos()
            || (!before.get().equals(now) && holderSearch.locksShowDeletedSidecar(db));
    observed = Optional.of(now);
    lastScan = shouldScan ? time.nanos() : lastScan;
    return shouldScan;
  }

  private DeletedFileFollower startFollowing() {
    DeletedFileFollower current =
        follower == null ? deletedFileFollowerFactory.create(db) : follower;
    follower = current;
    return current;
  }

  private void save(DeletedFileFollower current, List<Holder> holders) throws Refusal, IOException {
    List<WalCapturer.Saved> before = current.saved();
    current.follow(holders);
    Optional<Path> capture = newestCapture(current);
    String event = deletedSidecarIsHeld ? "deleted_wal" : "deleted_database";
    // A program that was restarted, or a file that was replaced once more, needs new advice.
    List<String> announcementKeys = new ArrayList<>(List.of(event));
    current
        .writersAmong(holders)
        .forEach(holder -> announcementKeys.add(event + " " + holder.pid()));
    if (announced.addAll(announcementKeys)) {
      String message =
          FollowerMessages.savedAndWhatToStop(db, current, holders)
              + " Then run: "
              + captureLocator.rescueCommand(db, capture.orElse(db.sideFolder()));
      events.report(event, message, capture);
      events.log(Event.Type.SECURED, message, capture);
    } else if (!current.saved().equals(before) && deletedSidecarIsHeld) {
      events.report(
          "captured",
          "Saved %s so far."
              .formatted(
                  MessageText.count(
                      current.saved().stream().mapToLong(WalCapturer.Saved::commits).sum(),
                      "commit")),
          capture);
    }
  }

  private void finish(DeletedFileFollower finishedFollower) throws IOException {
    finishedFollower.finish();
    Optional<Path> capture = newestCapture(finishedFollower);
    follower = null;
    finishedFollower.close();
    if (!announced.isEmpty()) {
      events.report(
          "released", "No process holds a deleted file of this database any more.", capture);
    }
    announced.clear();
  }

  private Refusal cannotSave(List<Holder> holders, IOException failure) {
    return holders.isEmpty()
        ? RescueMessages.onlyThisProcessHasIt(db, failure)
        : RescueMessages.cannotSave(db, holders, failure, scratchSpace.temporaryFolder());
  }

  private static Optional<Path> newestCapture(DeletedFileFollower follower) {
    return follower.saved().stream().map(WalCapturer.Saved::folder).findFirst();
  }
}
