package dev.walguard.domain.retired;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.ExclusiveLock;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Replays, captures or removes retired WALs, before an open and for a rescue or a watcher. It never
 * merges rows, and writes to the main file only to checkpoint a WAL that it has replayed.
 */
public final class RetiredWalResolver {
  private static final Duration LOCK_WAIT = Duration.ofSeconds(60);
  private static final Duration READER_TIMEOUT = Duration.ofMillis(500);

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Consumer<Event> eventSink;

  public RetiredWalResolver(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Consumer<Event> eventSink) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.eventSink = eventSink;
  }

  /** Throws the refusal that {@link #beforeOpen} would throw, but changes nothing. */
  public void check(boolean writable) throws Refusal, IOException {
    if (anythingWaits()) {
      RetiredGenerations retiredGenerations =
          read(RetiredGenerations.retiredLinks(ports, db), false);
      for (RetiredGeneration retired : retiredGenerations.waiting()) {
        if (retired.replayStatus().blocksUse()
            && !(writable && retired.replayStatus().replayable())) {
          throw RescueMessages.blocked(retiredGenerations, retired);
        }
      }
    }
  }

  /**
   * Prepares the database for an open. For a writable open, replays the newest WAL that can be
   * replayed, and leaves the other waiting generations in captures.
   */
  public void beforeOpen(boolean writable) throws Refusal, IOException {
    if (!writable) {
      check(false);
    }
    if (!writable || !anythingWaits() || ports.lookup().stat(db.main()).isEmpty()) {
      return;
    }
    locked(
        Progress.NONE,
        () -> {
          RetiredGenerations retiredGenerations = removeApplied(false);
          Optional<RetiredGeneration> newest = newestReplayable(retiredGenerations);
          if (newest.isPresent() && replay(retiredGenerations, newest.get(), false)) {
            retiredGenerations = removeApplied(false);
          }
          refuseBlocking(retiredGenerations);
          retiredGenerations.waiting().forEach(this::leaveInCapture);
          return true;
        });
  }

  /**
   * Writes a retired WAL's commits to the database if no merge is needed. The watcher calls this
   * once no process holds the WAL.
   */
  public void replayUnattended() throws Refusal, IOException {
    if (anythingWaits() && ports.lookup().stat(db.main()).isPresent()) {
      JobLock.acquire(
              ports, db, ownership(), JobLock.Kind.GENERATIONS, Duration.ZERO, Progress.NONE)
          .runAndRelease(
              () -> {
                RetiredGenerations retiredGenerations = removeApplied(false);
                Optional<RetiredGeneration> newest = newestReplayable(retiredGenerations);
                if (newest.isPresent() && replay(retiredGenerations, newest.get(), true)) {
                  retiredGenerations = removeApplied(false);
                }
                // Copy the rest into captures. The next program may reuse a linked -shm, which
                // would then be false evidence about this WAL.
                retiredGenerations.waiting().stream()
                    .filter(
                        retired ->
                            retired.links().isPresent()
                                && retired.replayStatus() == RetiredGeneration.ReplayStatus.WAITING)
                    .forEach(this::leaveInCapture);
                return true;
              });
    }
  }

  private static Optional<RetiredGeneration> newestReplayable(
      RetiredGenerations retiredGenerations) {
    return retiredGenerations.waiting().stream()
        .filter(retired -> retired.replayStatus().replayable())
        .reduce((older, newer) -> newer);
  }

  /**
   * Publishes an event for each generation that is still waiting after an open, and for each
   * untrusted capture. Returns whether there was any.
   */
  public boolean reportWaiting() {
    try {
      if (!anythingWaits()) {
        return false;
      }
      RetiredGenerations retiredGenerations =
          read(RetiredGenerations.retiredLinks(ports, db), false);
      for (RetiredGeneration retired : retiredGenerations.waiting()) {
        publish(
            Event.Type.CAPTURE_WAITING,
            retiredGenerations.describeWithAdvice(retired),
            retired.folder());
      }
      retiredGenerations
          .untrusted()
          .forEach(
              capture ->
                  publish(
                      Event.Type.CAPTURE_WAITING,
                      RescueMessages.untrusted(capture),
                      capture.folder()));
      return !retiredGenerations.waiting().isEmpty() || !retiredGenerations.untrusted().isEmpty();
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Refuses if any of these links, which were retired during an open, has commits that the new
   * connection cannot see.
   */
  public void refuseMissed(List<SidecarLinkStore.LinkPair> links) throws Refusal, IOException {
    if (!links.isEmpty()
        && read(links, false).waiting().stream().anyMatch(retired -> retired.links().isPresent())) {
      throw GuardErrors.lostWhileOpening(db);
    }
  }

  /**
   * Runs work under the generations lock, so that two opens or rescues never resolve the same
   * generation at once.
   */
  public <T> T locked(Progress progress, JobLock.Work<T> work) throws Refusal, IOException {
    if (ports.lookup().stat(db.folder()).isEmpty()) {
      // Nothing can open a database whose folder is gone, and there is no place for a lock.
      return work.run();
    }
    Ownership ownership = ownership();
    return JobLock.acquire(ports, db, ownership, JobLock.Kind.GENERATIONS, LOCK_WAIT, progress)
        .runAndRelease(work);
  }

  /**
   * Removes the generations whose commits are all in the database. The caller must hold the lock of
   * {@link #locked}.
   *
   * @return the generations as they were classified before the removal
   */
  public RetiredGenerations removeApplied(boolean verify) throws Refusal, IOException {
    List<SidecarLinkStore.LinkPair> links =
        new ArrayList<>(RetiredGenerations.retiredLinks(ports, db));
    // Search again: a WAL that was deleted after the caller's search may still have a holder.
    new HolderSearch(ports, descriptorCache).refuseSplit(db);
    links.retainAll(RetiredGenerations.retiredLinks(ports, db));
    RetiredGenerations retiredGenerations = read(links, verify);
    for (RetiredGeneration applied : retiredGenerations.applied()) {
      if (!verify && retiredGenerations.stoppedUnobserved(applied)) {
        // Only a rescue can report this doubt with its exit code.
        leaveInCapture(applied);
      } else {
        removeOrKeep(retiredGenerations, applied);
      }
    }
    return retiredGenerations;
  }

  /**
   * Removes a generation whose commits are all in the database. If there is any doubt about that,
   * its captures are kept.
   */
  public void removeOrKeep(RetiredGenerations retiredGenerations, RetiredGeneration applied)
      throws IOException {
    Optional<Finding> damage = retiredGenerations.damageOf(applied);
    if (damage.isPresent()) {
      keepUntilDiscarded(capture(applied), damage.get());
      dropLinks(applied);
    } else {
      remove(applied);
    }
  }

  /**
   * Puts the WAL back at its path, where any SQLite will recover it. The caller must hold the lock
   * of {@link #locked}. After a crash the WAL is at its path, or is still waiting, or both.
   *
   * @param checkpoint whether to checkpoint the WAL too, because no connection is about to open
   * @return false if a process is connected, or if the replay is no longer safe
   */
  public boolean replay(
      RetiredGenerations retiredGenerations, RetiredGeneration retired, boolean checkpoint)
      throws IOException {
    Optional<Finding> damage = retiredGenerations.damageOf(retired);
    // Capture a damaged WAL first, because SQLite will overwrite the frames after the damage.
    List<Path> damageCaptures = damage.isPresent() ? capture(retired) : List.of();
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), true)) {
      if (!ExclusiveLock.tryAcquire(READER_TIMEOUT, ports, main.file())) {
        return false;
      }
      try (WalCheckpoint writer = new WalCheckpoint(ports, db, main.file())) {
        FileFacts facts = main.file().facts();
        if (!retired.belongsOn(Optional.of(FileStamp.of(facts)))
            || hasOtherCommitsAtPath(retired)
            || WalCapturer.commitsBehindDamage(ports, db.wal()) > 0
            || !isTrusted(retired)) {
          return false;
        }
        ports.paths().remove(db.shm());
        ports.paths().remove(db.wal());
        try {
          putBack(retired, facts.ownership());
        } catch (IOException e) {
          // Once the WAL is at its path its commits are restored, even if syncing the folder
          // failed.
          if (ports.lookup().stat(db.wal()).isEmpty()) {
            throw e;
          }
        }
        if (checkpoint && !checkpoint(writer, retired)) {
          return false;
        }
      } finally {
        ExclusiveLock.release(main.file());
      }
    }
    if (damage.isPresent()) {
      BestEffort.run(() -> keepUntilDiscarded(damageCaptures, damage.get()));
    } else {
      for (CaptureStore.Stored capture : retired.captures()) {
        BestEffort.run(() -> ports.captures().remove(capture.folder()));
      }
    }
    publish(
        Event.Type.REPLAYED,
        "Replayed %s from the retired WAL of %s."
            .formatted(MessageText.count(retired.manifest().commits(), "commit"), db.main()),
        db.wal());
    return true;
  }

  /**
   * Whether the WAL at the path has commits that a replay would destroy. An older copy of the
   * retired WAL has none.
   */
  private boolean hasOtherCommitsAtPath(RetiredGeneration retired) throws IOException {
    try (OpenFile wal = ports.files().open(retired.wal(), false)) {
      return !CheckpointEvidence.isEarlierState(
          ports.walReader().read(wal), ReplayClassifier.readWalAtPath(ports, db));
    }
  }

  /**
   * Checkpoints the replayed WAL. Returns false if the main file was copied over meanwhile; the WAL
   * is then removed from its path, and the generation keeps waiting.
   */
  private boolean checkpoint(WalCheckpoint writer, RetiredGeneration retired) throws IOException {
    try {
      if (writer.run()) {
        dropLinks(retired);
        return true;
      }
    } catch (IOException e) {
      // The WAL is either still at its path or fully checkpointed, so its commits are restored.
      return true;
    }
    ports.paths().remove(db.wal());
    return false;
  }

  /**
   * Saves a capture of the generation if it has hard links, and returns the folders of all its
   * captures.
   */
  public List<Path> capture(RetiredGeneration retired) throws IOException {
    Set<Path> folders = new LinkedHashSet<>();
    retired.captures().forEach(capture -> folders.add(capture.folder()));
    if (retired.links().isPresent()) {
      try (OpenFile wal = ports.files().open(retired.wal(), false)) {
        new WalCapturer(ports, db)
            .save(
                ownership(),
                CaptureManifest.builder().from(retired.manifest()),
                wal,
                Optional.empty())
            .ifPresent(saved -> folders.add(saved.folder()));
      }
    }
    return List.copyOf(folders);
  }

  public void remove(RetiredGeneration retired) throws IOException {
    for (CaptureStore.Stored capture : retired.captures()) {
      ports.captures().remove(capture.folder());
    }
    dropLinks(retired);
  }

  public void dropLinks(RetiredGeneration retired) throws IOException {
    if (retired.links().isPresent()) {
      ports.links().remove(retired.links().get());
    }
  }

  /** The links whose WAL has lost its path, or an empty list if they cannot be listed. */
  public List<SidecarLinkStore.LinkPair> retiredLinks() {
    try {
      return RetiredGenerations.retiredLinks(ports, db);
    } catch (IOException e) {
      return List.of();
    }
  }

  /**
   * Whether any retired link or waiting capture exists. Returns false if the side folder cannot be
   * read: doctor reports that, and it must not block an open.
   */
  public boolean anythingWaits() {
    try {
      return !RetiredGenerations.retiredLinks(ports, db).isEmpty()
          || ports.captures().list(db, false).stream()
              .anyMatch(capture -> capture.status().state().waits());
    } catch (IOException e) {
      return false;
    }
  }

  /** Marks captures so that they stop waiting, but stay until the user discards them. */
  private void keepUntilDiscarded(List<Path> captures, Finding damage) throws IOException {
    for (Path capture : captures) {
      ports
          .captures()
          .setStatus(
              capture,
              ownership(),
              CaptureStore.CaptureStatus.NEW.with(CaptureStore.State.MERGED_IN_PART));
      publish(Event.Type.CAPTURE_WAITING, damage.message(), capture);
    }
  }

  private void putBack(RetiredGeneration retired, Ownership ownership) throws IOException {
    if (retired.links().filter(links -> links.walLink().equals(retired.wal())).isPresent()) {
      ports.links().linkBack(retired.wal(), db.wal());
      return;
    }
    try (OpenFile wal = ports.files().open(retired.wal(), false);
        JournalWriter.Draft draft = ports.tools().journalWriter().draftCopy(db, ownership, wal)) {
      draft.publish(db.wal());
    }
  }

  private boolean isTrusted(RetiredGeneration retired) {
    try {
      if (retired.captures().stream().anyMatch(capture -> capture.wal().equals(retired.wal()))) {
        ports.captures().verify(retired.folder());
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Replaces the generation's links by a capture, and records that the database was used without
   * it.
   */
  private void leaveInCapture(RetiredGeneration retired) {
    try {
      List<Path> captures = capture(retired);
      dropLinks(retired);
      CaptureStore.CaptureStatus passed =
          new CaptureStore.CaptureStatus(
              CaptureStore.State.PASSED, retired.replacedCopy(), retired.ancestorCopy());
      for (Path capture : captures) {
        if (retired.captures().stream()
            .noneMatch(known -> known.folder().equals(capture) && known.status().equals(passed))) {
          ports.captures().setStatus(capture, ownership(), passed);
        }
      }
    } catch (IOException e) {
      // The generation keeps waiting where it is, and the next open classifies it again.
    }
  }

  private void refuseBlocking(RetiredGenerations retiredGenerations) throws Refusal {
    for (RetiredGeneration retired : retiredGenerations.waiting()) {
      if (retired.replayStatus().blocksUse()) {
        throw RescueMessages.blocked(retiredGenerations, retired);
      }
    }
  }

  private RetiredGenerations read(List<SidecarLinkStore.LinkPair> links, boolean verify)
      throws IOException {
    return RetiredGenerations.read(ports, descriptorCache, db, links, List.of(), verify);
  }

  private Ownership ownership() throws IOException {
    Optional<FileFacts> main = ports.lookup().stat(db.main());
    if (main.isPresent()) {
      return main.get().ownership();
    }
    Optional<Ownership> sideFolderOwner =
        ports.lookup().stat(db.sideFolder()).map(FileFacts::ownership);
    return ports.captures().list(db, false).stream()
        .flatMap(capture -> capture.manifest().flatMap(CaptureManifest::owner).stream())
        .findFirst()
        .or(() -> sideFolderOwner)
        .orElse(Ownership.PRIVATE);
  }

  private void publish(Event.Type type, String message, Path location) {
    eventSink.accept(new EventPublisher(ports).of(type, db.main(), message, Optional.of(location)));
  }
}
