package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.LostMainFileSaver;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Handles the deletion, replacement or overwriting of files that this process has open. It saves
 * the data that exists nowhere else, and removes its sidecars from beside a replacement main file,
 * which they would corrupt.
 */
public final class FileLossHandler {
  /** The facts that show whether a WAL has changed since it was saved. */
  private record WalState(
      long size,
      long modified,
      Optional<WalReader.WalIndex> index,
      Optional<SidecarLinkStore.Baseline> base,
      GenerationStatus status) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    FileLossHandler create(
        DatabaseFiles db, OpenGeneration held, GenerationStatus status, EventSink events);
  }

  private final CaptureLocator captureLocator;
  private final HaltMessages haltMessages;
  private final OwnSidecarRemoval ownSidecarRemoval;
  private final WalCapturer walCapturer;
  private final FileLookup lookup;
  private final DatabaseFiles db;
  private final OpenGeneration held;
  private final EventSink events;
  private final LostMainFileSaver mainSaver;
  private final List<Path> captures = new ArrayList<>();
  private final Set<Long> savedSalts = new HashSet<>();
  private GenerationStatus status;
  private boolean walIsComplete = true;
  private boolean damageHandled;

  /** The main file's state when a restored backup's WAL was last seen beside it. */
  private Optional<FileStamp> restoredMain = Optional.empty();

  private boolean walBelongsToReplacement;
  private boolean readerFailureReported;
  private Optional<WalState> savedState = Optional.empty();
  private Optional<IOException> failure = Optional.empty();
  private Optional<Path> setAsidePath = Optional.empty();

  public FileLossHandler(
      CaptureLocator captureLocator,
      LostMainFileSaver.Factory lostMainFileSaverFactory,
      HaltMessages haltMessages,
      OwnSidecarRemoval ownSidecarRemoval,
      WalCapturer walCapturer,
      FileLookup lookup,
      DatabaseFiles db,
      OpenGeneration held,
      GenerationStatus status,
      EventSink events) {
    this.captureLocator = captureLocator;
    this.haltMessages = haltMessages;
    this.ownSidecarRemoval = ownSidecarRemoval;
    this.walCapturer = walCapturer;
    this.lookup = lookup;
    this.db = db;
    this.held = held;
    this.status = status;
    this.events = events;
    this.mainSaver =
        lostMainFileSaverFactory.create(
            captureLocator.withHomeAsWorkDir(db), held.main(), held.folders());
  }

  Cause cause() {
    return status instanceof GenerationStatus.Replaced ? Cause.REPLACED : Cause.DELETED_WAL;
  }

  /** Only a sidecar that was deleted or renamed, and not overwritten, can be linked back. */
  boolean isHealable() {
    return status instanceof GenerationStatus.SidecarLost;
  }

  List<Path> captures() {
    return List.copyOf(captures);
  }

  /**
   * Returns a refusal if saving failed, so that the last connection must stay open. A database that
   * was deleted with its folder may be unwanted, and so keeps no connection open.
   */
  Optional<Refusal> reasonToStayOpen() {
    return failure
        .filter(unused -> !isFolderDeleted())
        .map(e -> GuardErrors.captureFailed(db, cause(), e));
  }

  Refusal refusal() {

    Optional<Path> newest = captures.stream().reduce((older, newer) -> newer);
    if (status instanceof GenerationStatus.Replaced replaced) {
      return haltMessages.replaced(
          db, replaced.how(), movedTo(), mainSaver.location(), newest, failure);
    }
    if (status instanceof GenerationStatus.WalDamaged) {
      return haltMessages.walDamaged(db, failure);
    }
    if (status instanceof GenerationStatus.SidecarLost && !walIsComplete && failure.isEmpty()) {
      return haltMessages.sidecarLostAndDamaged(db, newest);
    }
    if (status instanceof GenerationStatus.SidecarLost lost) {
      return haltMessages.sidecarLost(db, lost.role(), newest, failure, needsNoMerge(), hasLinks());
    }
    return haltMessages.indexDamaged(db);
  }

  /** Saves whatever is not saved yet. It can be called again after a failure. */
  void save(boolean savesDeleted) {
    try {
      if (!(status instanceof GenerationStatus.IndexDamaged)) {
        held.blockCheckpoints();
      }
      noticeReplacement();
      if (status instanceof GenerationStatus.Replaced replaced) {
        saveReplaced(replaced.how(), savesDeleted);
      } else if (status instanceof GenerationStatus.SidecarLost) {
        saveWal(held.sidecars().orElseThrow());
      } else if (!damageHandled) {
        saveDamaged(held.sidecars().orElseThrow());
        damageHandled = true;
      }
      failure = Optional.empty();
    } catch (IOException e) {
      boolean first = failure.isEmpty();
      failure = Optional.of(e);
      if (first) {
        events.announce(Event.Type.CAPTURE_FAILED, refusal());
      }
    }
  }

  /**
   * Saves a deleted database for a process that has only read, and leaves the files at the paths to
   * the processes that write. A failure is reported, but keeps no connection open.
   */
  void saveIfDeleted() {
    try {
      if (!status.equals(new GenerationStatus.Replaced(GenerationStatus.How.REMOVED))
          || held.main().facts().links() > 0) {
        return;
      }
      if (held.sidecars().isPresent()) {
        saveWal(held.sidecars().get());
      } else {
        saveMainAlone(GenerationStatus.How.REMOVED);
      }
    } catch (IOException e) {
      if (!readerFailureReported) {
        readerFailureReported = true;
        String message = haltMessages.notSavedByReader(db, e);
        events.announce(Event.Type.CAPTURE_FAILED, message, Optional.empty());
      }
    }
  }

  /** Whether everything committed so far will outlive this process. */
  boolean commitsAreSafe() throws IOException {
    return status instanceof GenerationStatus.IndexDamaged
        || (isHealable()
            && walIsComplete
            && (failure.isEmpty() || held.sidecarLinks().existingLinks().isPresent()));
  }

  /** Removes all processes' captures of this WAL, which are redundant once it is healed. */
  void removeCaptures() throws IOException {
    if (held.sidecars().isPresent()) {
      held.sidecars().get().salts().ifPresent(savedSalts::add);
    }
    for (CaptureStore.Stored capture : captureLocator.list(db, /* verify= */ false)) {
      if (!capture.hasMain()
          && capture.status().equals(CaptureStore.CaptureStatus.NEW)
          && capture
              .manifest()
              .filter(manifest -> savedSalts.contains(manifest.salts()))
              .isPresent()) {
        captureLocator.remove(capture.folder());
      }
    }
  }

  /** Checks for a replaced main file, since users often restore a backup after losing a WAL. */
  private void noticeReplacement() throws IOException {
    if (!(status instanceof GenerationStatus.Replaced)
        && held.status() instanceof GenerationStatus.Replaced replaced) {
      status = replaced;
    }
  }

  private void saveReplaced(GenerationStatus.How how, boolean savesDeleted) throws IOException {
    Optional<OpenSidecars> sidecars = held.sidecars();
    if (how == GenerationStatus.How.REMOVED && !savesDeleted && held.main().facts().links() == 0) {
      removeCaptures();
      captures.clear();
      held.sidecarLinks().abandon();
      if (sidecars.isPresent()) {
        removeFromPath(sidecars.get());
      }
    } else if (sidecars.isEmpty()) {
      saveWithoutWal(how);
    } else if (wereMovedTogether(sidecars.get())) {
      held.sidecarLinks().abandon();
    } else if (walBelongsToReplacement || walWasOverwrittenToo(how, sidecars.get())) {
      walBelongsToReplacement = true;
      if (lookup.pathRefersTo(db.wal(), sidecars.get().walId())) {
        restoredMain = Optional.of(FileStamp.of(held.main().facts()));
      }
      BestEffort.run(held.sidecarLinks()::abandon);
      if (how == GenerationStatus.How.COPIED_OVER && !held.isPinned()) {
        ownSidecarRemoval.leaveACopyAtThePath(db, held.main(), sidecars.get());
      }
      saveMainAlone(how);
      ownSidecarRemoval.removeIfOurs(db.shm(), sidecars.get().shmId());
      saveReplacementsWalIfLost(sidecars.get());
    } else {
      saveOrSetAside(sidecars.get());
      if (how == GenerationStatus.How.COPIED_OVER) {
        sidecars.get().emptyWal();
      }
      removeFromPath(sidecars.get());
    }
  }

  /** Saves the main file, and keeps our journal from being rolled back into its replacement. */
  private void saveWithoutWal(GenerationStatus.How how) throws IOException {
    saveMainAlone(how);
    if (how == GenerationStatus.How.COPIED_OVER && held.ownsJournal()) {
      ownSidecarRemoval.emptyJournal(db);
    } else if (mainSaver.isSaved() && held.ownsJournal()) {
      ownSidecarRemoval.removeJournal(db);
    }
  }

  /** Saves a restored WAL that was then deleted, because this process blocked its checkpoint. */
  private void saveReplacementsWalIfLost(OpenSidecars sidecars) throws IOException {
    if (lookup.stat(db.wal()).isEmpty() && lookup.pathRefersTo(db.main(), held.mainId())) {

      FileFacts main = held.main().facts();
      walCapturer
          .save(
              db,
              main.ownership(),
              walCapturer
                  .manifest(Cause.DELETED_WAL, held.main())
                  .base(
                      Optional.of(
                              new SidecarLinkStore.Baseline(FileStamp.of(main), Optional.empty()))
                          .filter(unused -> restoredMain.equals(Optional.of(FileStamp.of(main))))),
              sidecars.wal(),
              Optional.empty())
          .ifPresent(this::noteCapture);
    }
  }

  private void saveMainAlone(GenerationStatus.How how) throws IOException {
    FileFacts main = held.main().facts();
    if (how != GenerationStatus.How.COPIED_OVER
        && main.links() == 0
        && main.size() > 0
        && !mainSaver.isSaved()) {
      noteCapture(mainSaver.save(walCapturer.manifest(cause(), held.main()), Optional.empty()));
    }
  }

  private void saveDamaged(OpenSidecars sidecars) throws IOException {
    if (status instanceof GenerationStatus.IndexDamaged index) {
      // The WAL is undamaged and at its path, so a failure here loses nothing.
      BestEffort.run(() -> held.check().resetIndex(index.size()));
      return;
    }
    WalReader.Log log = sidecars.log();
    Optional<WalReader.WalIndex> index = sidecars.index();
    GenerationStatus.WalDamaged expected = (GenerationStatus.WalDamaged) status;
    boolean foreign = log.commits() > 0 && log.salts() != expected.salts();
    long lost = expected.frames() - (foreign ? 0 : log.committed().size());

    walCapturer
        .save(
            captureLocator.withHomeAsWorkDir(db),
            held.main().facts().ownership(),
            walCapturer
                .manifest(foreign ? Cause.REPLACED : cause(), held.main())
                .base(foreign ? Optional.empty() : held.provenBase())
                .index(index)
                .lostFrames(Math.max(1, lost)),
            sidecars.wal(),
            Optional.empty())
        .ifPresent(this::noteCapture);
    BestEffort.run(held.sidecarLinks()::abandon);
    sidecars.emptyWal();
    removeFromPath(sidecars);
  }

  private void removeFromPath(OpenSidecars sidecars) throws IOException {
    ownSidecarRemoval.removeIfOurs(setAsidePath.orElse(db.wal()), Optional.of(sidecars.walId()));
    ownSidecarRemoval.removeIfOurs(db.shm(), sidecars.shmId());
  }

  private Optional<Path> movedTo() {
    return held.main().currentPath().filter(path -> !path.equals(db.main()));
  }

  /** Whether the main file and WAL were moved together, and so are still a complete database. */
  private boolean wereMovedTogether(OpenSidecars sidecars) throws IOException {
    Optional<Path> moved = movedTo();
    return moved.isPresent()
        && lookup.pathRefersTo(new DatabaseFiles(moved.get()).wal(), sidecars.walId());
  }

  /** Saves the WAL, or else renames it (which needs no space) away from the replacement. */
  private void saveOrSetAside(OpenSidecars sidecars) throws IOException {
    try {
      saveWal(sidecars);
    } catch (IOException e) {
      if (lookup.pathRefersTo(db.wal(), sidecars.walId())) {
        setAsidePath = Optional.of(ownSidecarRemoval.renameWalAside(db));
        ownSidecarRemoval.removeIfOurs(db.shm(), sidecars.shmId());
      }
      throw e;
    }
  }

  /** Whether a backup's WAL was copied over ours with its main file, and so must stay there. */
  private boolean walWasOverwrittenToo(GenerationStatus.How how, OpenSidecars sidecars)
      throws IOException {
    if (how != GenerationStatus.How.REMOVED
        && lookup.pathRefersTo(db.wal(), sidecars.walId())
        && held.check().walWasOverwrittenByCopy()) {
      return true;
    }
    OptionalLong salts = sidecars.salts();
    Optional<Long> indexed = sidecars.index().map(WalReader.WalIndex::salts);
    return salts.isPresent()
        && indexed.isPresent()
        && salts.getAsLong() != indexed.get()
        && !held.check().lastSalts().equals(Optional.of(salts.getAsLong()));
  }

  private void saveWal(OpenSidecars sidecars) throws IOException {
    FileFacts wal = sidecars.wal().facts();
    Optional<WalReader.WalIndex> index = sidecars.index();
    Optional<SidecarLinkStore.Baseline> base =
        status instanceof GenerationStatus.Replaced ? Optional.empty() : held.provenBase();
    Optional<WalState> state =
        Optional.of(new WalState(wal.size(), wal.modified(), index, base, status));
    if (state.equals(savedState)
        && capturesExist()
        && (held.main().facts().links() > 0 || mainSaver.isSaved())) {
      return;
    }
    // If only the -wal was lost, another program may have reused the -shm for a new WAL.
    WalReader.Log log = sidecars.log();
    walIsComplete =
        index
                .filter(
                    found ->
                        found.salts() == log.salts()
                            ? found.frames() > log.committed().size()
                            : found.frames() > 0)
                .isEmpty()
            || !sidecars.index().equals(index);
    ImmutableCaptureManifest.Builder manifest =
        walCapturer
            .manifest(cause(), held.main())
            .base(base)
            .index(index)
            // A WAL that is still at its path may later be checkpointed there unnoticed.
            .witnessed(!lookup.pathRefersTo(db.wal(), sidecars.walId()));
    writeCapture(manifest, sidecars.wal(), log.commits() > 0);
    savedState = state;
  }

  /**
   * Saves the WAL, with the main file if that has left its path. A main file that was only moved is
   * saved too if the WAL has commits, because the WAL is useless without it.
   */
  private void writeCapture(
      ImmutableCaptureManifest.Builder manifest, OpenFile wal, boolean hasCommits)
      throws IOException {
    FileFacts main = held.main().facts();
    boolean lastCopy = main.links() == 0;
    Optional<IOException> mainFailure = Optional.empty();
    if (!lookup.pathRefersTo(db.main(), main.id()) && (lastCopy || hasCommits)) {
      try {
        noteCapture(mainSaver.save(manifest, Optional.of(wal)));
        return;
      } catch (IOException e) {
        // The main file may be far larger than the WAL, which may still fit.
        mainFailure = Optional.of(e).filter(unused -> lastCopy);
      }
    }
    if (mainFailure.isEmpty() || !isFolderDeleted()) {
      walCapturer
          .save(db, main.ownership(), manifest, wal, Optional.empty())
          .ifPresent(this::noteCapture);
    }
    if (mainFailure.isPresent()) {
      throw mainFailure.get();
    }
  }

  /** Whether the newest capture still exists. It may have been deleted with the folder. */
  private boolean capturesExist() throws IOException {
    return captures.isEmpty() || lookup.stat(captures.get(captures.size() - 1)).isPresent();
  }

  private boolean isFolderDeleted() {
    return isTrue(() -> lookup.stat(db.folder()).isEmpty());
  }

  /** Whether the WAL still belongs on the main file, and no second WAL has been written. */
  private boolean needsNoMerge() {
    return savedState.flatMap(WalState::base).isPresent()
        && isTrue(
            () ->
                lookup.size(db.wal()) == 0
                    || lookup.pathRefersTo(db.wal(), held.sidecars().orElseThrow().walId()));
  }

  private boolean hasLinks() {
    return isTrue(() -> held.sidecarLinks().existingLinks().isPresent());
  }

  private interface Condition {
    boolean isTrue() throws IOException;
  }

  /** A condition that cannot be checked counts as false. */
  private static boolean isTrue(Condition condition) {
    try {
      return condition.isTrue();
    } catch (IOException e) {
      return false;
    }
  }

  private void noteCapture(WalCapturer.Saved content) {
    savedSalts.add(content.salts());
    if (!captures.contains(content.folder())) {
      captures.removeIf(earlier -> isTrue(() -> lookup.stat(earlier).isEmpty()));
      captures.add(content.folder());
      String message = haltMessages.captured(db, content, mainSaver.location());
      events.announce(Event.Type.CAPTURED, message, Optional.of(content.folder()));
    }
  }
}
