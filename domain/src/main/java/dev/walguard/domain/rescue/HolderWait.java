package dev.walguard.domain.rescue;

import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.follow.FollowerMessages;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Waits, during a rescue, for the processes that have to exit, and keeps saving the files that they
 * hold. Processes that are still running when the wait ends are added to the report.
 */
final class HolderWait {
  private static final Duration FOLLOWER_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);
  private static final int MIN_TRIES = 3;

  private final JobContext job;
  private final Ports ports;
  private final DatabaseFiles db;
  private final RescueOptions options;
  private final RetiredWalResolver resolver;
  private final HolderSearch search;
  private final ImmutableRescueReport.Builder report;
  private final Set<Long> announcedPids = new HashSet<>();
  private boolean lastSaveFailed;

  HolderWait(
      JobContext job,
      RescueOptions options,
      RetiredWalResolver resolver,
      ImmutableRescueReport.Builder report) {
    this.job = job;
    this.ports = job.ports;
    this.db = job.db;
    this.options = options;
    this.resolver = resolver;
    this.search = new HolderSearch(ports, job.descriptorCache);
    this.report = report;
  }

  /**
   * Waits for the holders to exit, and returns whether they did. In both cases, everything that
   * they have committed so far is saved.
   */
  boolean awaitExit(List<Holder> initialHolders) throws Refusal, IOException {
    List<Holder> holders = initialHolders;
    try (DeletedFileFollower follower = new DeletedFileFollower(ports, job.descriptorCache, db)) {
      try {
        follower.follow(holders);
      } catch (IOException e) {
        throw cannotSave(holders, e);
      }
      if (follower.sawSecondIndex()) {
        report.addFindings(
            Finding.problem(Finding.Kind.DELETED_WAL, GuardErrors.secondShmWarning(db)));
      }
      if (!HolderSearch.retiredWriters(holders).isEmpty()) {
        announceSaved(
            options.waitForHolders()
                ? FollowerMessages.savedAndWhatToStop(db, follower, holders)
                : FollowerMessages.savedAndWhoHoldsIt(db, follower, holders),
            holders,
            follower.saved().stream().map(WalCapturer.Saved::folder).findFirst());
      }
      for (; !HolderSearch.retiredWriters(holders).isEmpty(); holders = follower.findHolders()) {
        keepSaving(follower, holders);
        if (!pauseOrGiveUp(HolderSearch.retiredWriters(holders))) {
          try {
            follower.save();
          } catch (IOException e) {
            throw cannotSave(holders, e);
          }
          follower
              .saved()
              .forEach(
                  saved ->
                      report.addGenerations(
                          reportEntry(saved, RescuedGeneration.Action.HELD)
                              .location(saved.folder())
                              .build()));
          report.addFindings(RescueMessages.notFollowed(db, HolderSearch.retiredWriters(holders)));
          return false;
        }
      }
      finish(follower);
      follower
          .checkpointed()
          .forEach(
              saved ->
                  report.addGenerations(
                      reportEntry(saved, RescuedGeneration.Action.CHECKPOINTED).build()));
    }
    // Wait for the users of the current files too, but only while there is something to restore. A
    // program that restarts now and uses walguard replays the WAL itself.
    for (holders = currentHolders();
        !holders.isEmpty() && needsExclusiveAccess();
        holders = currentHolders()) {
      if (holders.stream()
          .filter(Holder::writable)
          .anyMatch(holder -> !announcedPids.contains(holder.pid()))) {
        announceSaved(
            db.main()
                + " is open in "
                + GuardErrors.processes(holders)
                + ". Its rows can be merged once that has stopped.",
            holders,
            Optional.empty());
      }
      if (!pauseOrGiveUp(holders)) {
        return false;
      }
    }
    return true;
  }

  /** Waits for a damaged WAL to go out of use, and returns whether it did. */
  boolean awaitExit(DamagedLiveWal damage) throws IOException {
    while (damage.exists(true)) {
      if (!pauseOrGiveUp(currentHolders())) {
        return false;
      }
    }
    return true;
  }

  /**
   * A watcher saves a program's last commits just after that program has gone. Until then, its
   * capture says that the program is still running.
   */
  void awaitOtherFollower(List<Holder> holders) throws IOException {
    if (job.options.dryRun()
        || !HolderSearch.retiredWriters(holders).isEmpty()
        || !resolver.anythingWaits()) {
      return;
    }
    long start = ports.time().nanos();
    boolean saving = true;
    while (saving
        && !job.progress.cancelled()
        && ports.time().nanos() - start < FOLLOWER_TIMEOUT.toNanos()) {
      saving = hasCaptureOfRunningProgram();
      // The watcher removes the earlier capture just after it has published the last one.
      ports.time().pause(PAUSE);
    }
  }

  private boolean hasCaptureOfRunningProgram() throws IOException {
    List<CaptureManifest> waiting =
        ports.captures().list(db, false).stream()
            .filter(capture -> capture.status().state().waits())
            .flatMap(capture -> capture.manifest().stream())
            .toList();
    return waiting.stream()
        .anyMatch(
            one ->
                one.stillHeld()
                    && waiting.stream()
                        .noneMatch(later -> !later.stillHeld() && later.salts() == one.salts()));
  }

  private List<Holder> currentHolders() throws IOException {
    return search.scanOnce(db).stream().filter(holder -> !holder.retired()).toList();
  }

  /** Whether a generation is going to be replayed or merged, which needs exclusive access. */
  private boolean needsExclusiveAccess() throws IOException {
    return resolver.anythingWaits()
        && (!options.generations().isEmpty()
            || RetiredGenerations.readUnverified(ports, job.descriptorCache, db).anyDue());
  }

  /**
   * Saves new commits, and announces a failure instead of throwing it. The wait must go on: this
   * process keeps the files open, and can still save them later.
   */
  private void keepSaving(DeletedFileFollower follower, List<Holder> holders) throws Refusal {
    try {
      follower.follow(holders);
      lastSaveFailed = false;
    } catch (IOException e) {
      if (!lastSaveFailed) {
        job.announce(
            Event.Type.CAPTURE_FAILED, cannotSave(holders, e).explanation(), Optional.empty());
      }
      lastSaveFailed = true;
    }
  }

  private Refusal cannotSave(List<Holder> holders, IOException failure) {
    return RescueMessages.cannotSave(
        db, holders, failure, ports.tools().scratchSpace().temporaryFolder());
  }

  private static ImmutableRescuedGeneration.Builder reportEntry(
      WalCapturer.Saved saved, RescuedGeneration.Action action) {
    String name =
        saved.commits() == 0
            ? String.valueOf(saved.folder().getFileName())
            : HexFormat.of().toHexDigits(saved.salts());
    return RescuedGeneration.of(name, saved.commits(), action);
  }

  /**
   * Saves the last commits, with retries. The holders have exited, so whatever is still unsaved
   * when the follower closes is lost.
   */
  private void finish(DeletedFileFollower follower) throws Refusal {
    boolean announcedFullDisk = false;
    for (int tries = 1; ; tries++) {
      try {
        follower.finish();
        return;
      } catch (IOException e) {
        boolean waits =
            Classifier.ofSystemFailure(e) == Cause.DISK_FULL
                && options.waitForHolders()
                && !job.progress.cancelled();
        if (!waits && tries >= MIN_TRIES) {
          throw RescueMessages.lastCommitsLost(db, e);
        }
        if (waits && !announcedFullDisk) {
          job.announce(
              Event.Type.CAPTURE_FAILED, RescueMessages.noRoomForLastCommits(db), Optional.empty());
          announcedFullDisk = true;
        }
        ports.time().pause(BETWEEN_TRIES);
      }
    }
  }

  private void announceSaved(String message, List<Holder> holders, Optional<Path> capture) {
    holders.forEach(holder -> announcedPids.add(holder.pid()));
    job.announce(Event.Type.SECURED, message, capture);
  }

  /**
   * Pauses and returns true if the wait should go on. Otherwise adds the holders to the report. It
   * never waits for a writer in this process, because that wait would not end.
   */
  private boolean pauseOrGiveUp(List<Holder> holders) {
    job.progress.update("waiting for " + GuardErrors.processes(holders) + " to stop", 0, 0);
    if (!options.waitForHolders()
        || job.progress.cancelled()
        || holders.stream().anyMatch(holder -> holder.own() && holder.writable())) {
      report.holders(holders);
      return false;
    }
    ports.time().pause(PAUSE);
    return true;
  }
}
