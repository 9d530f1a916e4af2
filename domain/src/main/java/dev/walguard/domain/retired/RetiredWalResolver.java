package dev.walguard.domain.retired;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Replays, captures or removes retired WALs, before an open and for a rescue or a watcher. It never
 * merges rows, and writes to the main file only to checkpoint a WAL that it has replayed.
 */
public final class RetiredWalResolver {
  private static final Duration LOCK_WAIT = Duration.ofSeconds(60);

  private final RetiredGenerationReader retiredGenerationReader;
  private final RetiredGenerationStore retiredGenerationStore;
  private final WalReplayer walReplayer;
  private final JobLock jobLock;
  private final HolderSearch holderSearch;
  private final FileLookup lookup;

  public RetiredWalResolver(
      RetiredGenerationReader retiredGenerationReader,
      RetiredGenerationStore retiredGenerationStore,
      WalReplayer walReplayer,
      JobLock jobLock,
      HolderSearch holderSearch,
      FileLookup lookup) {
    this.retiredGenerationReader = retiredGenerationReader;
    this.retiredGenerationStore = retiredGenerationStore;
    this.walReplayer = walReplayer;
    this.jobLock = jobLock;
    this.holderSearch = holderSearch;
    this.lookup = lookup;
  }

  /**
   * Whether any retired link or waiting capture exists. If none does, an open has nothing to
   * resolve or report.
   */
  public boolean anythingWaits(DatabaseFiles db) {
    return retiredGenerationReader.anythingWaits(db);
  }

  /** Throws the refusal that {@link #beforeOpen} would throw, but changes nothing. */
  public void check(DatabaseFiles db, boolean writable) throws Refusal, IOException {
    if (retiredGenerationReader.anythingWaits(db)) {
      RetiredGenerations retiredGenerations =
          read(db, retiredGenerationReader.retiredLinks(db), /* verify= */ false);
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
  public void beforeOpen(DatabaseFiles db, EventSink events, boolean writable)
      throws Refusal, IOException {
    if (!writable) {
      check(db, /* writable= */ false);
    }
    if (!writable
        || !retiredGenerationReader.anythingWaits(db)
        || lookup.stat(db.main()).isEmpty()) {
      return;
    }
    locked(
        db,
        Progress.NONE,
        () -> {
          RetiredGenerations retiredGenerations = removeApplied(db, events, /* verify= */ false);
          Optional<RetiredGeneration> newest = newestReplayable(retiredGenerations);
          if (newest.isPresent()
              && walReplayer.replay(
                  db, events, retiredGenerations, newest.get(), /* checkpoint= */ false)) {
            retiredGenerations = removeApplied(db, events, /* verify= */ false);
          }
          refuseBlocking(retiredGenerations);
          retiredGenerations
              .waiting()
              .forEach(each -> retiredGenerationStore.leaveInCapture(db, each));
          return true;
        });
  }

  /**
   * Writes a retired WAL's commits to the database if no merge is needed. The watcher calls this
   * once no process holds the WAL.
   */
  public void replayUnattended(DatabaseFiles db, EventSink events) throws Refusal, IOException {
    if (retiredGenerationReader.anythingWaits(db) && lookup.stat(db.main()).isPresent()) {
      jobLock.run(
          db,
          retiredGenerationStore.ownership(db),
          JobLock.Kind.GENERATIONS,
          Duration.ZERO,
          Progress.NONE,
          () -> {
            RetiredGenerations retiredGenerations = removeApplied(db, events, /* verify= */ false);
            Optional<RetiredGeneration> newest = newestReplayable(retiredGenerations);
            if (newest.isPresent()
                && walReplayer.replay(
                    db, events, retiredGenerations, newest.get(), /* checkpoint= */ true)) {
              retiredGenerations = removeApplied(db, events, /* verify= */ false);
            }
            // Copy the rest into captures. The next program may reuse a linked -shm, which
            // would then be false evidence about this WAL.
            retiredGenerations.waiting().stream()
                .filter(
                    retired ->
                        retired.links().isPresent()
                            && retired.replayStatus() == RetiredGeneration.ReplayStatus.WAITING)
                .forEach(each -> retiredGenerationStore.leaveInCapture(db, each));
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
  public boolean reportWaiting(DatabaseFiles db, EventSink events) {
    try {
      if (!retiredGenerationReader.anythingWaits(db)) {
        return false;
      }
      RetiredGenerations retiredGenerations =
          read(db, retiredGenerationReader.retiredLinks(db), /* verify= */ false);
      for (RetiredGeneration retired : retiredGenerations.waiting()) {
        events.announce(
            Event.Type.CAPTURE_WAITING,
            retiredGenerations.describeWithAdvice(retired),
            Optional.of(retired.folder()));
      }
      retiredGenerations
          .untrusted()
          .forEach(
              capture ->
                  events.announce(
                      Event.Type.CAPTURE_WAITING,
                      RescueMessages.untrusted(capture),
                      Optional.of(capture.folder())));
      return !retiredGenerations.waiting().isEmpty() || !retiredGenerations.untrusted().isEmpty();
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Refuses if any of these links, which were retired during an open, has commits that the new
   * connection cannot see.
   */
  public void refuseMissed(DatabaseFiles db, List<SidecarLinkStore.LinkPair> links)
      throws Refusal, IOException {
    if (!links.isEmpty()
        && read(db, links, /* verify= */ false).waiting().stream()
            .anyMatch(retired -> retired.links().isPresent())) {
      throw GuardErrors.lostWhileOpening(db);
    }
  }

  /**
   * Runs work under the generations lock, so that two opens or rescues never resolve the same
   * generation at once.
   */
  public <T> T locked(DatabaseFiles db, Progress progress, JobLock.Work<T> work)
      throws Refusal, IOException {
    if (lookup.stat(db.folder()).isEmpty()) {
      // Nothing can open a database whose folder is gone, and there is no place for a lock.
      return work.run();
    }
    Ownership ownership = retiredGenerationStore.ownership(db);
    return jobLock.run(db, ownership, JobLock.Kind.GENERATIONS, LOCK_WAIT, progress, work);
  }

  /**
   * Removes the generations whose commits are all in the database. The caller must hold the lock of
   * {@link #locked}.
   *
   * @return the generations as they were classified before the removal
   */
  public RetiredGenerations removeApplied(DatabaseFiles db, EventSink events, boolean verify)
      throws Refusal, IOException {
    List<SidecarLinkStore.LinkPair> links =
        new ArrayList<>(retiredGenerationReader.retiredLinks(db));
    // Search again: a WAL that was deleted after the caller's search may still have a holder.
    holderSearch.refuseSplit(db);
    links.retainAll(retiredGenerationReader.retiredLinks(db));
    RetiredGenerations retiredGenerations = read(db, links, verify);
    for (RetiredGeneration applied : retiredGenerations.applied()) {
      if (!verify && retiredGenerations.stoppedUnobserved(applied)) {
        // Only a rescue can report this doubt with its exit code.
        retiredGenerationStore.leaveInCapture(db, applied);
      } else {
        retiredGenerationStore.removeOrKeep(db, events, retiredGenerations, applied);
      }
    }
    return retiredGenerations;
  }

  /** The links whose WAL has lost its path, or an empty list if they cannot be listed. */
  public List<SidecarLinkStore.LinkPair> retiredLinks(DatabaseFiles db) {
    try {
      return retiredGenerationReader.retiredLinks(db);
    } catch (IOException e) {
      return List.of();
    }
  }

  private void refuseBlocking(RetiredGenerations retiredGenerations) throws Refusal {
    for (RetiredGeneration retired : retiredGenerations.waiting()) {
      if (retired.replayStatus().blocksUse()) {
        throw RescueMessages.blocked(retiredGenerations, retired);
      }
    }
  }

  private RetiredGenerations read(
      DatabaseFiles db, List<SidecarLinkStore.LinkPair> links, boolean verify) throws IOException {
    return retiredGenerationReader.read(db, links, List.of(), verify);
  }
}
