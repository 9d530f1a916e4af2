package dev.walguard.domain.repair;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.ladder.RepairLadder;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Event;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.util.Optional;

/**
 * Repairs a damaged database in place. It runs the {@link RepairLadder} on a copy, and installs the
 * result only if nothing is lost or the user has consented to the loss.
 */
public final class Repair {
  private final RetiredGenerationReader retiredGenerationReader;
  private final JobFiles jobFiles;
  private final DatabaseReplacer databaseReplacer;
  private final RepairAttemptLimit.Factory repairAttemptLimitFactory;
  private final RepairRun.Factory repairRunFactory;
  private final DescriptorLeases descriptorLeases;
  private final WorkspaceOpener workspaceOpener;

  public Repair(
      RetiredGenerationReader retiredGenerationReader,
      JobFiles jobFiles,
      DatabaseReplacer databaseReplacer,
      RepairAttemptLimit.Factory repairAttemptLimitFactory,
      RepairRun.Factory repairRunFactory,
      DescriptorLeases descriptorLeases,
      WorkspaceOpener workspaceOpener) {
    this.retiredGenerationReader = retiredGenerationReader;
    this.jobFiles = jobFiles;
    this.databaseReplacer = databaseReplacer;
    this.repairAttemptLimitFactory = repairAttemptLimitFactory;
    this.repairRunFactory = repairRunFactory;
    this.descriptorLeases = descriptorLeases;
    this.workspaceOpener = workspaceOpener;
  }

  public RepairReport run(JobRequest job) throws Refusal, IOException {
    Ownership ownership = jobFiles.mainFile(job.db()).ownership();
    RepairRun run = repairRunFactory.create(job);
    run.refuseDatabaseAsSource(job.options().schemaFrom());
    if (job.dryRun()) {
      return dryRun(job, run, ownership);
    }
    RetiredGenerations retired = retiredGenerationReader.readUnverified(job.db());
    try (LockedDatabase locked = databaseReplacer.lock(job, ownership, 0);
        ExaminedSnapshot examined = run.examine(locked.workspace(), locked)) {
      RepairAttemptLimit attempts =
          repairAttemptLimitFactory.create(job.db(), locked.ownership(), locked.fileSet().main());
      boolean forceNeeded = requireRepairable(job, examined, retired, attempts);
      if (!examined.healthy()) {
        run.report().forensicCopy(databaseReplacer.forensicCopy(locked));
      }
      RepairLadder.RepairResult result =
          attempts.countingFailure(() -> run.runLadder(locked.workspace(), examined));
      RepairReport.Outcome outcome = RepairRun.outcome(result, job.options().acceptLoss());
      if (outcome == RepairReport.Outcome.NEEDS_CONSENT) {
        job.events()
            .announce(
                Event.Type.REFUSED,
                "Repairing "
                    + job.db().main()
                    + " would lose data, so it was not changed. A repair with --accept-loss goes ahead anyway.",
                Optional.of(databaseReplacer.forensicCopy(locked)));
      } else if (examined.healthy()) {
        databaseReplacer.confirmSound(locked);
      } else {
        install(job, run, locked, result, examined.mainFileAlone());
      }
      run.report().addAllFindings(locked.notes()).outcome(outcome);
      return run.finish(!result.account().lossless(), forceNeeded);
    }
  }

  /** Does the same work on a copy of the unlocked database, and refuses for the same reasons. */
  private RepairReport dryRun(JobRequest job, RepairRun run, Ownership ownership)
      throws Refusal, IOException {
    try (Workspace workspace =
            workspaceOpener.open(
                workspaceOpener.temporaryFolder(job.options().workDir()),
                3 * jobFiles.size(job.db()),
                job.options().headroom(),
                job.progress());
        ExaminedSnapshot examined = run.examineLive(workspace)) {
      RepairAttemptLimit attempts;
      try (DescriptorCache.Lease main =
          descriptorLeases.lease(job.db().main(), /* writable= */ false)) {
        attempts = repairAttemptLimitFactory.create(job.db(), ownership, main.file());
      }
      boolean forceNeeded =
          requireRepairable(
              job, examined, retiredGenerationReader.readUnverified(job.db()), attempts);
      RepairLadder.RepairResult result = run.runLadder(workspace, examined);
      run.report().outcome(RepairRun.outcome(result, job.options().acceptLoss()));
      return run.finish(!result.account().lossless(), forceNeeded);
    }
  }

  /**
   * Refuses a repair that must not be tried. Returns whether only {@code --force} lets this one go
   * ahead.
   */
  private boolean requireRepairable(
      JobRequest job,
      ExaminedSnapshot examined,
      RetiredGenerations retired,
      RepairAttemptLimit attempts)
      throws Refusal, IOException {
    examined.refuseUnlessRepairableInPlace(workspaceOpener.recoveryOutput(job.db()));
    if (examined.healthy()) {
      return false;
    }
    refuseIfRescueComesFirst(retired);
    attempts.refuseIfExhausted(job.options().force());
    return attempts.exhausted();
  }

  /**
   * Refuses if a retired WAL can be replayed or has an unfinished checkpoint. That WAL may cover
   * the damage, and a repair would destroy the proof that it belongs to this main file.
   */
  private static void refuseIfRescueComesFirst(RetiredGenerations retiredGenerations)
      throws Refusal {
    for (RetiredGeneration retired : retiredGenerations.waiting()) {
      if (retired.replayStatus() != RetiredGeneration.ReplayStatus.WAITING) {
        throw RescueMessages.blocked(retiredGenerations, retired);
      }
    }
  }

  private void install(
      JobRequest job,
      RepairRun run,
      LockedDatabase locked,
      RepairLadder.RepairResult result,
      boolean mainFileAlone)
      throws Refusal, IOException {
    if (result.rungs().contains(Rung.SET_WAL_ASIDE)) {
      run.report().walSetAside(databaseReplacer.setSidecarsAside(locked));
    }
    if (mainFileAlone) {
      databaseReplacer.installWithoutSidecars(locked, result.file());
    } else {
      databaseReplacer.install(locked, result.file());
    }
    job.events()
        .announce(
            Event.Type.REPAIRED,
            "Repaired "
                + job.db().main()
                + (result.account().lossless() ? " without loss." : " with loss."),
            Optional.of(databaseReplacer.forensicCopy(locked)));
  }
}
