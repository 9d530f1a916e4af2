package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.repair.HistoryRepair;
import dev.walguard.domain.repair.RepairForecast;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Tries the repair of a damaged database on a copy, so that a diagnosis can say what a repair will
 * do.
 */
public final class TrialRepair {
  private final WorkspaceOpener workspaceOpener;
  private final HistoryRepair historyRepair;
  private final RecoverySourceLoader recoverySourceLoader;
  private final SnapshotRepairer snapshotRepairer;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final FileLookup lookup;

  public TrialRepair(
      WorkspaceOpener workspaceOpener,
      HistoryRepair historyRepair,
      RecoverySourceLoader recoverySourceLoader,
      SnapshotRepairer snapshotRepairer,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      FileLookup lookup) {
    this.workspaceOpener = workspaceOpener;
    this.historyRepair = historyRepair;
    this.recoverySourceLoader = recoverySourceLoader;
    this.snapshotRepairer = snapshotRepairer;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.lookup = lookup;
  }

  /** Returns the result with the remedies that the trial repair has confirmed. */
  ContentCheck.Result addTo(
      DatabaseFiles db, Progress progress, ContentCheck.Result found, Optional<Path> workDir)
      throws IOException {
    if (found.findings().stream().allMatch(finding -> finding.remedy() == Finding.Remedy.NONE)) {
      return found;
    }
    RepairForecast forecast =
        forecast(db, progress, found.findings(), workspaceOpener.temporaryFolder(workDir));
    return new ContentCheck.Result(
        found.checked(),
        forecast.findings(),
        found
            .nextCommand()
            .or(
                () ->
                    forecast
                        .backup()
                        .map(
                            backup ->
                                MessageText.command(
                                    "repair", db.main(), "--accept-loss", "--fill-from", backup))),
        forecast.fails());
  }

  private RepairForecast forecast(
      DatabaseFiles db, Progress progress, List<Finding> findings, Path folder)
      throws InterruptedIOException {
    try (Workspace workspace =
        workspaceOpener.open(
            folder, 3 * lookup.size(db), /* headroom= */ OptionalLong.of(0), progress)) {
      return repairCopy(db, workspace, findings);
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      return RepairForecast.unknown(findings, MessageText.reason(e) + ".");
    } catch (Refusal e) {
      return RepairForecast.unknown(findings, e.explanation());
    }
  }

  /** Runs the same steps as a repair without options. */
  private RepairForecast repairCopy(DatabaseFiles db, Workspace workspace, List<Finding> findings)
      throws Refusal, IOException {
    Path recoverTo = workspaceOpener.recoveryOutput(db);
    RecoverySources schemas = recoverySourceLoader.schemas(workspace, db, Optional.empty());
    try (ExaminedSnapshot examined =
        historyRepair.examine(workspace, db, liveDatabaseReaderFactory.create(db), schemas)) {
      try {
        examined.refuseUnlessRepairableInPlace(recoverTo);
        if (examined.empty()) {
          throw RepairErrors.nothingToRepair(db);
        }
        RecoverySources sources =
            examined.losesRows()
                ? recoverySourceLoader.withBackup(workspace, db, schemas, Optional.empty())
                : schemas;
        return RepairForecast.ofAccount(
            withRowsNamed(findings, examined.findings()),
            snapshotRepairer.repair(workspace, db, examined, sources).account(),
            recoverySourceLoader.newestBackup(db));
      } catch (Refusal refusal) {
        return RepairForecast.ofRefusal(findings, refusal);
      }
    }
  }

  /** Only the repair has the recorded pages, with which the rows that differ can be found. */
  private static List<Finding> withRowsNamed(List<Finding> findings, List<Finding> ofRepair) {
    return findings.stream()
        .map(
            finding ->
                ofRepair.stream()
                    .filter(
                        fuller ->
                            fuller.kind() == Finding.Kind.ROT
                                && fuller.message().startsWith(finding.message()))
                    .findFirst()
                    .orElse(finding))
        .toList();
  }
}
