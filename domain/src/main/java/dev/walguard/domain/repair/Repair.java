package dev.walguard.domain.repair;

import dev.walguard.domain.Bench;
import dev.walguard.domain.Words;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.Refusals;
import dev.walguard.domain.rescue.Backlog;
import dev.walguard.domain.rescue.RescueWords;
import dev.walguard.domain.rescue.Retired;
import dev.walguard.domain.salvage.Sources;
import dev.walguard.model.Event;
import dev.walguard.model.Holder;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.model.ImmutableRepairReport;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.Setback;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Ownership;
import dev.walguard.ports.Scratches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The ladder, in place or into a new file. */
final class Repair {
  private final Job job;
  private final ImmutableRepairReport.Builder report;
  private boolean forceNeeded;
  private boolean reservedBytesSpoiled;

  Repair(Job job) {
    this.job = job;
    this.report =
        ImmutableRepairReport.builder().database(job.db.main()).dryRun(job.options.dryRun());
  }

  RepairReport inPlace() throws Refusal, IOException {
    RepairReport done = repairInPlace();
    return withNotes(done, !done.account().lossless());
  }

  private RepairReport repairInPlace() throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    refuseItselfAsSource(job.options.schemaFrom());
    if (job.options.dryRun()) {
      return onCopy(Optional.empty(), job.options.acceptLoss());
    }
    Backlog backlog = Backlog.unheld(job.ports, job.keeper, job.db);
    return job.inCustody(ownership, 0, (custody, bench) -> treat(custody, bench, backlog));
  }

  RepairReport into(Path wanted) throws Refusal, IOException {
    job.mainFile();
    RepairReport done = onCopy(Optional.of(job.vacant(wanted)), true);
    return withNotes(done, reservedBytesSpoiled);
  }

  /** The repair locks the database, and would then wait for itself. */
  private void refuseItselfAsSource(Optional<Path> source) throws Refusal, IOException {
    if (source.isPresent() && job.ports.lookup().names(source.get(), job.mainFile().id())) {
      throw RepairRefusals.isTheDatabaseItself(source.get());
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

  /** The repair is done by now, so a failure to look only costs a piece of advice. */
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

  private RepairReport treat(Custody custody, Bench bench, Backlog backlog)
      throws Refusal, IOException {
    Ledger ledger =
        new Ledger(
            job.ports.tools().records(), job.db, custody.ownership(), custody.parts().main());
    Outside outside = job.outside(bench);
    Sources sources = outside.schemas(job.options.schemaFrom());
    try (Treatment treatment = Treatment.begin(bench, job.db, custody, sources, false)) {
      treatment.refuseUnlessRepairableInPlace(job.recoveryOutput());
      if (!treatment.healthy()) {
        refuseBeforeRescue(backlog);
        admit(ledger);
        report.forensicCopy(custody.forensicCopy(job.watch));
      }
      Ladder.Climb climb;
      try {
        climb = climb(treatment, outside, sources);
      } catch (Refusal refusal) {
        if (refusal.setback() == Setback.FAILED) {
          ledger.recordFailure();
        }
        throw refusal;
      }
      RepairReport outcome =
          report
              .addAllFindings(custody.notes())
              .outcome(outcome(climb, job.options.acceptLoss()))
              .build();
      if (outcome.outcome() == RepairReport.Outcome.NEEDS_CONSENT) {
        job.announce(
            Event.Type.REFUSED,
            "Repairing " + job.db.main() + " would lose data, and needs consent.",
            outcome.forensicCopy());
        return outcome;
      }
      if (!treatment.healthy()) {
        install(custody, climb, outcome.forensicCopy().orElseThrow(), treatment.mainFileAlone());
        job.announce(
            Event.Type.REPAIRED,
            "Repaired "
                + job.db.main()
                + (climb.account().lossless() ? " without loss." : " with loss."),
            outcome.forensicCopy());
      }
      job.forgetDamage(custody.ownership());
      return report.build();
    }
  }

  /**
   * The damage may be only what a retired WAL covers, and a repair would end all proof that it
   * belongs here.
   */
  private static void refuseBeforeRescue(Backlog backlog) throws Refusal {
    for (Retired retired : backlog.waiting()) {
      if (retired.fate() != Retired.Fate.WAITING) {
        throw RescueWords.blocked(backlog, retired);
      }
    }
  }

  private void install(
      Custody custody, Ladder.Climb climb, Path forensicCopy, boolean mainFileAlone)
      throws Refusal, IOException {
    if (climb.rungs().contains(Rung.SET_WAL_ASIDE)) {
      report.walSetAside(custody.setWalAside(job.watch));
    }
    if (!mainFileAlone) {
      custody.stamp(climb.file());
    }
    custody.install(climb.file(), forensicCopy, !mainFileAlone, job.watch);
  }

  private RepairReport onCopy(Optional<Path> output, boolean consent) throws Refusal, IOException {
    List<String> lacking = output.isPresent() ? lacking() : List.of();
    Path folder =
        output.map(path -> new DatabaseFiles(path).folder()).orElseGet(job::temporaryFolder);
    try (Scratches.Scratch scratch = job.scratchIn(folder, 3 * job.size())) {
      Bench bench = job.bench(scratch);
      Outside outside = job.outside(bench);
      Sources sources = outside.schemas(job.options.schemaFrom());
      try (Treatment treatment = Treatment.begin(bench, job.db, job.reading(), sources, false)) {
        if (output.isEmpty()) {
          refuseAsTheRealRunWould(treatment);
        } else if (!job.options.acceptLoss()) {
          treatment.requireMaintainable(output.get());
        }
        Ladder.Climb climb = climb(treatment, outside, sources);
        if (output.isPresent() && !job.options.dryRun()) {
          scratch.publish(climb.file(), output.get(), job.mainFile().ownership());
          job.announce(
              Event.Type.RECOVERED, "Recovered " + job.db.main() + " into a new file.", output);
        }
        return report
            .output(output)
            .account(ImmutableAccount.builder().from(climb.account()).addAllDoubts(lacking).build())
            .outcome(
                lacking.isEmpty()
                    ? outcome(climb, consent)
                    : RepairReport.Outcome.REPAIRED_WITH_LOSS)
            .build();
      }
    }
  }

  /** The commits that the files at the path are without, and so the new file too. */
  private List<String> lacking() throws Refusal, IOException {
    List<Holder> holders = new HolderSearch(job.ports, job.keeper).find(job.db).retiredSidecars();
    return holders.isEmpty()
        ? Backlog.unheld(job.ports, job.keeper, job.db).lacking()
        : List.of(
            "%s holds a deleted WAL, whose commits the new file may lack. Do not stop it yet; run: %s"
                .formatted(Refusals.processes(holders), Words.command("rescue", job.db.main())));
  }

  private void refuseAsTheRealRunWould(Treatment treatment) throws Refusal, IOException {
    treatment.refuseUnlessRepairableInPlace(job.recoveryOutput());
    if (!treatment.healthy()) {
      refuseBeforeRescue(Backlog.unheld(job.ports, job.keeper, job.db));
      try (Keeper.Lease main = job.keeper.lease(job.ports, job.db.main(), false)) {
        admit(
            new Ledger(
                job.ports.tools().records(), job.db, job.mainFile().ownership(), main.file()));
      }
    }
  }

  private void admit(Ledger ledger) throws Refusal {
    ledger.admit(job.options.force());
    forceNeeded = ledger.exhausted();
  }

  private Ladder.Climb climb(Treatment treatment, Outside outside, Sources schemas)
      throws Refusal, IOException {
    if (treatment.empty()) {
      throw RepairRefusals.nothingInIt(job.db);
    }
    Sources sources = schemas;
    if (treatment.losesRows()) {
      refuseItselfAsSource(job.options.fillFrom());
      sources = outside.withBackup(schemas, job.options.fillFrom());
    }
    reservedBytesSpoiled = treatment.spoilsReservedBytes();
    // A repair in place has been refused by now, with consent or without.
    Ladder.Climb climb =
        job.options.acceptLoss() ? treatment.climbAtAnyCost(sources) : treatment.climb(sources);
    report
        .findings(
            Stream.concat(treatment.findings().stream(), climb.notes().stream())
                .distinct()
                .toList())
        .rungs(climb.rungs())
        .account(climb.account());
    if (climb.account().tables().stream()
        .anyMatch(table -> table.rowsInBackup() + table.rowsFromBackup() > 0)) {
      report.backup(job.options.fillFrom().or(outside::newestBackup));
    }
    return climb;
  }

  private static RepairReport.Outcome outcome(Ladder.Climb climb, boolean consent) {
    if (climb.rungs().isEmpty()) {
      return RepairReport.Outcome.HEALTHY;
    }
    if (climb.account().lossless()) {
      return RepairReport.Outcome.REPAIRED;
    }
    return consent ? RepairReport.Outcome.REPAIRED_WITH_LOSS : RepairReport.Outcome.NEEDS_CONSENT;
  }
}
