package dev.walguard.domain.repair;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.ladder.RepairLadder;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Event;
import dev.walguard.model.Holder;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.model.ImmutableRepairReport;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Repairs a damaged database by running the {@link RepairLadder} on a snapshot. The result is
 * installed in place ({@code repair}) or written to a new file ({@code recover}).
 */
public final class Repair {
  private final JobContext job;
  private final ImmutableRepairReport.Builder report;
  private boolean forceNeeded;
  private boolean reservedBytesSpoiled;

  public Repair(JobContext job) {
    this.job = job;
    this.report =
        ImmutableRepairReport.builder().database(job.db.main()).dryRun(job.options.dryRun());
  }

  public RepairReport inPlace() throws Refusal, IOException {
    RepairReport done = repairInPlace();
    return withNotes(done, !done.account().lossless());
  }

  private RepairReport repairInPlace() throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    refuseItselfAsSource(job.options.schemaFrom());
    if (job.options.dryRun()) {
      return repairCopy(Optional.empty(), job.options.acceptLoss());
    }
    RetiredGenerations retiredGenerations =
        RetiredGenerations.readUnverified(job.ports, job.descriptorCache, job.db);
    return job.withLockedDatabase(
        ownership, 0, (locked, workspace) -> repairLocked(locked, workspace, retiredGenerations));
  }

  public RepairReport into(Path wanted) throws Refusal, IOException {
    job.mainFile();
    RepairReport done = repairCopy(Optional.of(job.requireUnusedPath(wanted)), true);
    return withNotes(done, reservedBytesSpoiled);
  }

  /**
   * Refuses the database itself as a source of schema or rows. The repair locks the database, so
   * reading the source would wait for that lock.
   */
  private void refuseItselfAsSource(Optional<Path> source) throws Refusal, IOException {
    if (source.isPresent() && job.ports.lookup().names(source.get(), job.mainFile().id())) {
      throw RepairErrors.isTheDatabaseItself(source.get());
    }
  }

  private RepairReport withNotes(RepairReport done, boolean consentNeeded) {
    return ImmutableRepairReport.builder()
        .from(done)
        .addAllFindings(
            IneffectiveOptions.notes(
                job.options, done, consentNeeded, forceNeeded, fillSourceIsAnotherFile()))
        .build();
  }

  /**
   * Whether {@code --fill-from} names an existing file other than the database. The repair has
   * finished by now, so a failure to find out only costs a piece of advice.
   */
  private boolean fillSourceIsAnotherFile() {
    try {
      Optional<Path> source = job.options.fillFrom();
      return source.isPresent()
          && job.ports.lookup().stat(source.get()).isPresent()
          && !job.ports.lookup().names(source.get(), job.mainFile().id());
    } catch (Refusal | IOException e) {
      return false;
    }
  }

  private RepairReport repairLocked(
      LockedDatabase locked, Workspace workspace, RetiredGenerations retiredGenerations)
      throws Refusal, IOException {
    RepairAttemptLimit attemptLimit =
        new RepairAttemptLimit(
            job.ports.tools().records(), job.db, locked.ownership(), locked.fileSet().main());
    RecoverySourceLoader sourceLoader = job.sourceLoader(workspace);
    RecoverySources sources = sourceLoader.schemas(job.options.schemaFrom());
    try (ExaminedSnapshot examined =
        ExaminedSnapshot.begin(workspace, job.db, locked, sources, false)) {
      examined.refuseUnlessRepairableInPlace(job.recoveryOutput());
      if (!examined.healthy()) {
        refuseIfRescueComesFirst(retiredGenerations);
        checkAttemptLimit(attemptLimit);
        report.forensicCopy(locked.forensicCopy(job.progress));
      }
      RepairLadder.RepairResult repairResult;
      try {
        repairResult = runLadder(workspace, examined, sourceLoader, sources);
      } catch (Refusal refusal) {
        if (refusal.setback() == Setback.FAILED) {
          attemptLimit.recordFailure();
        }
        throw refusal;
      }
      RepairReport outcome =
          report
              .addAllFindings(locked.notes())
              .outcome(outcome(repairResult, job.options.acceptLoss()))
              .build();
      if (outcome.outcome() == RepairReport.Outcome.NEEDS_CONSENT) {
        job.announce(
            Event.Type.REFUSED,
            "Repairing " + job.db.main() + " would lose data, and needs consent.",
            outcome.forensicCopy());
        return outcome;
      }
      if (!examined.healthy()) {
        install(
            locked, repairResult, outcome.forensicCopy().orElseThrow(), examined.mainFileAlone());
        job.announce(
            Event.Type.REPAIRED,
            "Repaired "
                + job.db.main()
                + (repairResult.account().lossless() ? " without loss." : " with loss."),
            outcome.forensicCopy());
      }
      job.forgetDamage(locked.ownership());
      return report.build();
    }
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
      LockedDatabase locked,
      RepairLadder.RepairResult repairResult,
      Path forensicCopy,
      boolean mainFileAlone)
      throws Refusal, IOException {
    if (repairResult.rungs().contains(Rung.SET_WAL_ASIDE)) {
      report.walSetAside(locked.setWalAside(job.progress));
    }
    if (!mainFileAlone) {
      locked.raiseHeaderCounters(repairResult.file());
    }
    locked.install(repairResult.file(), forensicCopy, !mainFileAlone, job.progress);
  }

  private RepairReport repairCopy(Optional<Path> output, boolean consent)
      throws Refusal, IOException {
    List<String> missingCommits = output.isPresent() ? missingCommitWarnings() : List.of();
    Path folder =
        output.map(path -> new DatabaseFiles(path).folder()).orElseGet(job::temporaryFolder);
    try (ScratchSpace.Scratch scratch = job.scratchIn(folder, 3 * job.size())) {
      Workspace workspace = job.workspace(scratch);
      RecoverySourceLoader sourceLoader = job.sourceLoader(workspace);
      RecoverySources sources = sourceLoader.schemas(job.options.schemaFrom());
      try (ExaminedSnapshot examined =
          ExaminedSnapshot.begin(workspace, job.db, job.liveReader(), sources, false)) {
        if (output.isEmpty()) {
          refuseAsTheRealRunWould(examined);
        } else if (!job.options.acceptLoss()) {
          examined.requireMaintainable(output.get());
        }
        RepairLadder.RepairResult repairResult =
            runLadder(workspace, examined, sourceLoader, sources);
        if (output.isPresent() && !job.options.dryRun()) {
          scratch.publish(repairResult.file(), output.get(), job.mainFile().ownership());
          job.announce(
              Event.Type.RECOVERED, "Recovered " + job.db.main() + " into a new file.", output);
        }
        return report
            .output(output)
            .account(
                ImmutableAccount.builder()
                    .from(repairResult.account())
                    .addAllDoubts(missingCommits)
                    .build())
            .outcome(
                missingCommits.isEmpty()
                    ? outcome(repairResult, consent)
                    : RepairReport.Outcome.REPAIRED_WITH_LOSS)
            .build();
      }
    }
  }

  /**
   * Warnings about commits that the files at the path lack, and that the new file will therefore
   * lack too.
   */
  private List<String> missingCommitWarnings() throws Refusal, IOException {
    List<Holder> holders =
        new HolderSearch(job.ports, job.descriptorCache).find(job.db).retiredSidecars();
    return holders.isEmpty()
        ? RetiredGenerations.readUnverified(job.ports, job.descriptorCache, job.db)
            .missingCommitWarnings()
        : List.of(
            "%s holds a deleted WAL, whose commits the new file may lack. Do not stop it yet; run: %s"
                .formatted(
                    GuardErrors.processes(holders), MessageText.command("rescue", job.db.main())));
  }

  private void refuseAsTheRealRunWould(ExaminedSnapshot examined) throws Refusal, IOException {
    examined.refuseUnlessRepairableInPlace(job.recoveryOutput());
    if (!examined.healthy()) {
      refuseIfRescueComesFirst(
          RetiredGenerations.readUnverified(job.ports, job.descriptorCache, job.db));
      try (DescriptorCache.Lease main =
          job.descriptorCache.lease(job.ports, job.db.main(), false)) {
        checkAttemptLimit(
            new RepairAttemptLimit(
                job.ports.tools().records(), job.db, job.mainFile().ownership(), main.file()));
      }
    }
  }

  private void checkAttemptLimit(RepairAttemptLimit attemptLimit) throws Refusal {
    attemptLimit.refuseIfExhausted(job.options.force());
    forceNeeded = attemptLimit.exhausted();
  }

  private RepairLadder.RepairResult runLadder(
      Workspace workspace,
      ExaminedSnapshot examined,
      RecoverySourceLoader sourceLoader,
      RecoverySources schemas)
      throws Refusal, IOException {
    if (examined.empty()) {
      throw RepairErrors.nothingToRepair(job.db);
    }
    RecoverySources sources = schemas;
    if (examined.losesRows()) {
      refuseItselfAsSource(job.options.fillFrom());
      sources = sourceLoader.withBackup(schemas, job.options.fillFrom());
    }
    SnapshotRepairer repairer = new SnapshotRepairer(workspace, job.db);
    reservedBytesSpoiled = examined.spoilsReservedBytes();
    // Only a recovery can get here with reserved bytes that it would spoil. A repair in place has
    // been refused already, even with consent.
    RepairLadder.RepairResult repairResult =
        job.options.acceptLoss()
            ? repairer.repairAtAnyCost(examined, sources)
            : repairer.repair(examined, sources);
    report
        .findings(
            Stream.concat(examined.findings().stream(), repairResult.notes().stream())
                .distinct()
                .toList())
        .rungs(repairResult.rungs())
        .account(repairResult.account());
    if (repairResult.account().tables().stream()
        .anyMatch(table -> table.rowsInBackup() + table.rowsFromBackup() > 0)) {
      report.backup(job.options.fillFrom().or(sourceLoader::newestBackup));
    }
    return repairResult;
  }

  private static RepairReport.Outcome outcome(
      RepairLadder.RepairResult repairResult, boolean consent) {
    if (repairResult.rungs().isEmpty()) {
      return RepairReport.Outcome.HEALTHY;
    }
    if (repairResult.account().lossless()) {
      return RepairReport.Outcome.REPAIRED;
    }
    return consent ? RepairReport.Outcome.REPAIRED_WITH_LOSS : RepairReport.Outcome.NEEDS_CONSENT;
  }
}
