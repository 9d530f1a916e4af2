package dev.walguard.domain.rescue;

import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Holders;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import java.io.IOException;

/**
 * Brings the commits of a deleted WAL, or a deleted database, back to the database's path. It first
 * tries to link the WAL back while its program runs (a heal). Failing that, it saves the files that
 * the program holds, waits for the program to exit, and replays or merges what was saved.
 */
public final class Rescue {
  private final RetiredGenerationReader retiredGenerationReader;
  private final RunningPrograms runningPrograms;
  private final HolderWait holderWait;
  private final CaptureCleanup captureCleanup;
  private final SavedGenerationRestore savedGenerationRestore;
  private final RescueDryRun rescueDryRun;
  private final JobFiles jobFiles;

  public Rescue(
      RetiredGenerationReader retiredGenerationReader,
      RunningPrograms runningPrograms,
      HolderWait holderWait,
      CaptureCleanup captureCleanup,
      SavedGenerationRestore savedGenerationRestore,
      RescueDryRun rescueDryRun,
      JobFiles jobFiles) {
    this.retiredGenerationReader = retiredGenerationReader;
    this.runningPrograms = runningPrograms;
    this.holderWait = holderWait;
    this.captureCleanup = captureCleanup;
    this.savedGenerationRestore = savedGenerationRestore;
    this.rescueDryRun = rescueDryRun;
    this.jobFiles = jobFiles;
  }

  public RescueReport run(JobRequest request, RescueOptions rescueOptions)
      throws Refusal, IOException {
    RescueRun run = new RescueRun(request, rescueOptions);
    captureCleanup.removeExpired(run);
    boolean healed = runningPrograms.heal(run);
    Holders holders = runningPrograms.findHolders(run);
    holderWait.awaitOtherFollower(run, holders.holders());
    boolean held = runningPrograms.holdsLostFile(run, holders);
    if (healed && request.dryRun()) {
      return run.finish(RescueReport.Outcome.DONE);
    }
    if (!held
        && !rescueOptions.discard()
        && !holderWait.saveDamagedWalAndAwaitClose(run, holders.holders())) {
      return run.finish(
          request.dryRun()
              ? RescueReport.Outcome.DONE_WITH_DOUBT
              : RescueReport.Outcome.STILL_HELD);
    }
    if (!held && !retiredGenerationReader.anythingWaits(run.db())) {
      reportNothingWaiting(run, holders);
    } else if (request.dryRun()) {
      rescueDryRun.forecast(run, holders.holders());
    } else if (rescueOptions.discard()) {
      captureCleanup.discard(run);
    } else if (!held || holderWait.awaitExit(run, holders.holders())) {
      savedGenerationRestore.restore(run);
    }
    return run.finish();
  }

  private void reportNothingWaiting(RescueRun run, Holders holders) throws Refusal, IOException {
    runningPrograms.refuseSplit(run);
    RetiredGenerations retiredGenerations = retiredGenerationReader.readVerified(run.db(), holders);
    if (retiredGenerations.notes().isEmpty()) {
      jobFiles.mainFile(run.db());
    }
    if (!run.options().discard()) {
      run.selector().toBringBack(retiredGenerations);
    } else if (run.selector().toDiscard(retiredGenerations).isEmpty() && !run.job().dryRun()) {
      captureCleanup.removeMerged(run, capture -> true);
    }
  }
}
