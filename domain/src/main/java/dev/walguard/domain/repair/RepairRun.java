package dev.walguard.domain.repair;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.ladder.RepairLadder;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.ImmutableRepairReport;
import dev.walguard.model.RepairReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The steps that a repair and a recovery share, and the report that those steps fill in. It works
 * only on copies, and never changes the database.
 */
public final class RepairRun {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    RepairRun create(JobRequest job);
  }

  private final HistoryRepair historyRepair;
  private final RecoverySourceLoader recoverySourceLoader;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final SnapshotRepairer snapshotRepairer;
  private final JobFiles jobFiles;
  private final JobRequest job;
  private final ImmutableRepairReport.Builder report;
  private RecoverySources schemas = RecoverySources.NONE;
  private boolean reservedBytesSpoiled;

  public RepairRun(
      HistoryRepair historyRepair,
      RecoverySourceLoader recoverySourceLoader,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      SnapshotRepairer snapshotRepairer,
      JobFiles jobFiles,
      JobRequest job) {
    this.historyRepair = historyRepair;
    this.recoverySourceLoader = recoverySourceLoader;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.snapshotRepairer = snapshotRepairer;
    this.jobFiles = jobFiles;
    this.job = job;
    this.report = ImmutableRepairReport.builder().database(job.db().main()).dryRun(job.dryRun());
  }

  ImmutableRepairReport.Builder report() {
    return report;
  }

  /**
   * Copies the database from this source, and examines the copy with the help of every known
   * schema.
   */
  ExaminedSnapshot examine(Workspace workspace, SnapshotSource source) throws Refusal, IOException {
    schemas = recoverySourceLoader.schemas(workspace, job.db(), job.options().schemaFrom());
    return historyRepair.examine(workspace, job.db(), source, schemas);
  }

  /** Like {@link #examine}, for a database that is not locked and may be in use. */
  ExaminedSnapshot examineLive(Workspace workspace) throws Refusal, IOException {
    return examine(workspace, liveDatabaseReaderFactory.create(job.db()));
  }

  /**
   * Repairs the examined copy, and adds the findings, the steps and the account of rows to the
   * report.
   */
  RepairLadder.RepairResult runLadder(Workspace workspace, ExaminedSnapshot examined)
      throws Refusal, IOException {
    if (examined.empty()) {
      throw RepairErrors.nothingToRepair(job.db());
    }
    RecoverySources sources = schemas;
    if (examined.losesRows()) {
      refuseDatabaseAsSource(job.options().fillFrom());
      sources =
          recoverySourceLoader.withBackup(workspace, job.db(), schemas, job.options().fillFrom());
    }
    reservedBytesSpoiled = examined.spoilsReservedBytes();
    // Only a recovery can get here with reserved bytes that it would spoil. A repair in place has
    // been refused already, even with consent.
    RepairLadder.RepairResult result =
        job.options().acceptLoss()
            ? snapshotRepairer.repairAtAnyCost(workspace, job.db(), examined, sources)
            : snapshotRepairer.repair(workspace, job.db(), examined, sources);
    report
        .findings(
            Stream.concat(examined.findings().stream(), result.notes().stream())
                .distinct()
                .toList())
        .rungs(result.rungs())
        .account(result.account());
    if (result.account().tables().stream()
        .anyMatch(table -> table.rowsInBackup() + table.rowsFromBackup() > 0)) {
      report.backup(job.options().fillFrom().or(() -> recoverySourceLoader.newestBackup(job.db())));
    }
    return result;
  }

  /** Whether the ladder has written pages whose reserved bytes it cannot compute. */
  boolean reservedBytesSpoiled() {
    return reservedBytesSpoiled;
  }

  /**
   * Refuses the database itself as a source of schema or rows. The repair locks the database, so
   * reading the source would wait for that lock.
   */
  void refuseDatabaseAsSource(Optional<Path> source) throws Refusal, IOException {
    if (source.isPresent() && jobFiles.isMainFile(job.db(), source.get())) {
      throw RepairErrors.isTheDatabaseItself(source.get());
    }
  }

  /** Builds the report, with a note for each option that had no effect. */
  RepairReport finish(boolean consentNeeded, boolean forceNeeded) {
    RepairReport done = report.build();
    return report
        .addAllFindings(
            IneffectiveOptions.notes(
                job.options(), done, consentNeeded, forceNeeded, fillSourceIsAnotherFile()))
        .build();
  }

  static RepairReport.Outcome outcome(RepairLadder.RepairResult repairResult, boolean consent) {
    if (repairResult.rungs().isEmpty()) {
      return RepairReport.Outcome.HEALTHY;
    }
    if (repairResult.account().lossless()) {
      return RepairReport.Outcome.REPAIRED;
    }
    return consent ? RepairReport.Outcome.REPAIRED_WITH_LOSS : RepairReport.Outcome.NEEDS_CONSENT;
  }

  /**
   * Whether {@code --fill-from} names an existing file other than the database. The repair has
   * finished by now, so a failure to find out only costs a piece of advice.
   */
  private boolean fillSourceIsAnotherFile() {
    try {
      Optional<Path> source = job.options().fillFrom();
      return source.isPresent()
          && jobFiles.exists(source.get())
          && !jobFiles.isMainFile(job.db(), source.get());
    } catch (Refusal | IOException e) {
      return false;
    }
  }
}
