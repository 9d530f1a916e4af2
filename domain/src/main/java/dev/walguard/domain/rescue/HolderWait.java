package dev.walguard.domain.rescue;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.follow.FollowerMessages;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.ScratchSpace;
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
public final class HolderWait {
  private static final Duration FOLLOWER_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);
  private static final int MIN_TRIES = 3;

  private final DeletedFileFollower.Factory deletedFileFollowerFactory;
  private final DamagedLiveWal damagedLiveWal;
  private final RetiredGenerationReader retiredGenerationReader;
  private final CaptureLocator captureLocator;
  private final HolderSearch holderSearch;
  private final Time time;
  private final ScratchSpace scratchSpace;

  public HolderWait(
      DeletedFileFollower.Factory deletedFileFollowerFactory,
      DamagedLiveWal damagedLiveWal,
      RetiredGenerationReader retiredGenerationReader,
      CaptureLocator captureLocator,
      HolderSearch holderSearch,
      Time time,
      ScratchSpace scratchSpace) {
    this.deletedFileFollowerFactory = deletedFileFollowerFactory;
    this.damagedLiveWal = damagedLiveWal;
    this.retiredGenerationReader = retiredGenerationReader;
    this.captureLocator = captureLocator;
    this.holderSearch = holderSearch;
    this.time = time;
    this.scratchSpace = scratchSpace;
  }

  /**
   * Waits for the holders to exit, and returns whether they did. In both cases, everything that
   * they have committed so far is saved.
   */
  boolean awaitExit(RescueRun run, List<Holder> initialHolders) throws Refusal, IOException {
    List<Holder> holders = initialHolders;
    Set<Long> announcedPids = new HashSet<>();
    boolean lastSaveFailed = false;
    try (DeletedFileFollower follower = deletedFileFollowerFactory.create(run.db())) {
      try {
        follower.follow(holders);
      } catch (IOException e) {
        throw cannotSave(run, holders, e);
      }
      if (follower.sawSecondIndex()) {
        run.report()
            .addFindings(
                Finding.problem(Finding.Kind.DELETED_WAL, GuardErrors.secondShmWarning(run.db())));
      }
      if (!HolderSearch.retiredWriters(holders).isEmpty()) {
        announceSaved(
            run,
            announcedPids,
            run.options().waitForHolders()
                ? FollowerMessages.savedAndWhatToStop(run.db(), follower, holders)
                : FollowerMessages.savedAndWhoHoldsIt(run.db(), follower, holders),
            holders,
            follower.saved().stream().map(WalCapturer.Saved::folder).findFirst());
      }
      for (; !HolderSearch.retiredWriters(holders).isEmpty(); holders = follower.findHolders()) {
        lastSaveFailed = !keepSaving(run, follower, holders, lastSaveFailed);
        if (!pauseOrGiveUp(run, HolderSearch.retiredWriters(holders))) {
          try {
            follower.save();
          } catch (IOException e) {
            throw cannotSave(run, holders, e);
          }
          follower
              .saved()
              .forEach(
                  saved ->
                      run.report()
                          .addGenerations(
                              reportEntry(saved, RescuedGeneration.Action.HELD)
                                  .location(saved.folder())
                                  .build()));
          run.report()
              .addFindings(
                  RescueMessages.notFollowed(run.db(), HolderSearch.retiredWriters(holders)));
          return false;
        }
      }
      finish(run, follower);
      follower
          .checkpointed()
          .forEach(
              saved ->
                  run.report()
                      .addGenerations(
                          reportEntry(saved, RescuedGeneration.Action.CHECKPOINTED).build()));
    }
    return awaitCurrentHolders(run, announcedPids);
  }

  /**
   * Waits for the users of the current files, but only while there is something to restore. A
   * program that restarts now and uses walguard replays the WAL itself.
   */
  private boolean awaitCurrentHolders(RescueRun run, Set<Long> announcedPids) throws IOException {
    for (List<Holder> holders = currentHolders(run);
        !holders.isEmpty() && needsExclusiveAccess(run);
        holders = currentHolders(run)) {
      if (holders.stream()
          .filter(Holder::writable)
          .anyMatch(holder -> !announcedPids.contains(holder.pid()))) {
        announceSaved(
            run,
            announcedPids,
            run.db().main()
                + " is open in "
                + GuardErrors.processes(holders)
                + ". Stop that program now, so that the saved rows can be added to the database.",
            holders,
            Optional.empty());
      }
      if (!pauseOrGiveUp(run, holders)) {
        return false;
      }
    }
    return true;
  }

  /**
   * If the live WAL is damaged, saves the database and waits for the WAL to be closed. Returns
   * false if a damaged WAL is still in use.
   */
  boolean saveDamagedWalAndAwaitClose(RescueRun run, List<Holder> holders) throws IOException {

    if (!damagedLiveWal.exists(run.db(), /* verify= */ true)) {
      return true;
    }
    if (run.job().dryRun()) {
      run.report().addFindings(damagedLiveWal.finding(run.db()));
      return false;
    }
    damagedLiveWal
        .save(run.db())
        .ifPresent(
            capture ->
                run.job()
                    .events()
                    .announce(
                        Event.Type.SECURED,
                        damagedLiveWal.saved(run.db(), capture, holders),
                        Optional.of(capture)));
    return awaitDamagedWalClose(run);
  }

  /** Waits for a damaged WAL to go out of use, and returns whether it did. */
  private boolean awaitDamagedWalClose(RescueRun run) throws IOException {
    while (damagedLiveWal.exists(run.db(), /* verify= */ true)) {
      if (!pauseOrGiveUp(run, currentHolders(run))) {
        return false;
      }
    }
    return true;
  }

  /**
   * A watcher saves a program's last commits just after that program has gone. Until then, its
   * capture says that the program is still running.
   */
  void awaitOtherFollower(RescueRun run, List<Holder> holders) throws IOException {
    if (run.job().dryRun()
        || !HolderSearch.retiredWriters(holders).isEmpty()
        || !retiredGenerationReader.anythingWaits(run.db())) {
      return;
    }
    long start = time.nanos();
    boolean saving = true;
    while (saving
        && !run.job().progress().cancelled()
        && time.nanos() - start < FOLLOWER_TIMEOUT.toNanos()) {
      saving = hasCaptureOfRunningProgram(run);
      // The watcher removes the earlier capture just after it has published the last one.
      time.pause(PAUSE);
    }
  }

  private boolean hasCaptureOfRunningProgram(RescueRun run) throws IOException {
    List<CaptureManifest> waiting =
        captureLocator.list(run.db(), /* verify= */ false).stream()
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

  private List<Holder> currentHolders(RescueRun run) throws IOException {
    return holderSearch.scanOnce(run.db()).stream().filter(holder -> !holder.retired()).toList();
  }

  /** Whether a generation is going to be replayed or merged, which needs exclusive access. */
  private boolean needsExclusiveAccess(RescueRun run) throws IOException {
    return retiredGenerationReader.anythingWaits(run.db())
        && (!run.options().generations().isEmpty()
            || retiredGenerationReader.readUnverified(run.db()).anyDue());
  }

  /**
   * Saves new commits, and returns whether that worked. It announces a first failure instead of
   * throwing it. The wait must go on: this process keeps the files open, and can still save them
   * later.
   */
  private boolean keepSaving(
      RescueRun run, DeletedFileFollower follower, List<Holder> holders, boolean lastSaveFailed)
      throws Refusal {
    try {
      follower.follow(holders);
      return true;
    } catch (IOException e) {
      if (!lastSaveFailed) {
        run.job()
            .events()
            .announce(
                Event.Type.CAPTURE_FAILED,
                cannotSave(run, holders, e).explanation(),
                Optional.empty());
      }
      return false;
    }
  }

  private Refusal cannotSave(RescueRun run, List<Holder> holders, IOException failure) {
    return RescueMessages.cannotSave(run.db(), holders, failure, scratchSpace.temporaryFolder());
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
  private void finish(RescueRun run, DeletedFileFollower follower) throws Refusal {
    boolean announcedFullDisk = false;
    for (int tries = 1; ; tries++) {
      try {
        follower.finish();
        return;
      } catch (IOException e) {
        boolean waits =
            Classifier.ofSystemFailure(e) == Cause.DISK_FULL
                && run.options().waitForHolders()
                && !run.job().progress().cancelled();
        if (!waits && tries >= MIN_TRIES) {
          throw RescueMessages.lastCommitsLost(run.db(), e);
        }
        if (waits && !announcedFullDisk) {
          run.job()
              .events()
              .announce(
                  Event.Type.CAPTURE_FAILED,
                  RescueMessages.noRoomForLastCommits(run.db()),
                  Optional.empty());
          announcedFullDisk = true;
        }
        time.pause(BETWEEN_TRIES);
      }
    }
  }

  private void announceSaved(
      RescueRun run,
      Set<Long> announcedPids,
      String message,
      List<Holder> holders,
      Optional<Path> capture) {
    holders.forEach(holder -> announcedPids.add(holder.pid()));
    run.job().events().announce(Event.Type.SECURED, message, capture);
  }

  /**
   * Pauses and returns true if the wait should go on. Otherwise adds the holders to the report. It
   * never waits for a writer in this process, because that wait would not end.
   */
  private boolean pauseOrGiveUp(RescueRun run, List<Holder> holders) {
    run.job().progress().update("waiting for " + GuardErrors.processes(holders) + " to stop", 0, 0);
    if (!run.options().waitForHolders()
        || run.job().progress().cancelled()
        || holders.stream().anyMatch(holder -> holder.own() && holder.writable())) {
      run.report().holders(holders);
      return false;
    }
    time.pause(PAUSE);
    return true;
  }
}
