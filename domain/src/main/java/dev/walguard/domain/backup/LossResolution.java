package dev.walguard.domain.backup;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.BackupRotation;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.catalog.TableCounter;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.model.Progress;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Clears the warning that a database has lost its data, and the holds on its backups, once a
 * restore or a rescue has brought that data back.
 */
public final class LossResolution {
  private final TableCounter tableCounter;
  private final CurrentRowCounter currentRowCounter;
  private final BackupCatalog backupCatalog;
  private final EmptiedDatabase emptiedDatabase;
  private final FileLookup lookup;

  public LossResolution(
      TableCounter tableCounter,
      CurrentRowCounter currentRowCounter,
      BackupCatalog backupCatalog,
      EmptiedDatabase emptiedDatabase,
      FileLookup lookup) {
    this.tableCounter = tableCounter;
    this.currentRowCounter = currentRowCounter;
    this.backupCatalog = backupCatalog;
    this.emptiedDatabase = emptiedDatabase;
    this.lookup = lookup;
  }

  /**
   * Clears the warning if a restore has brought the data back. The restore has already succeeded,
   * so a failure here only leaves the warning for the user to clear.
   */
  void afterRestore(JobRequest job, Path restored, Ownership ownership) {
    BestEffort.run(
        () -> {
          if (hasUnresolvedLoss(job)) {
            Optional<RowCounts> rows = tableCounter.countCopy(restored, Progress.NONE);
            if (rows.isPresent()) {
              resolveIfDataIsBack(job, rows.get(), ownership);
            }
          }
        });
  }

  /** Clears the warning if a rescue has brought the data back. Returns the report unchanged. */
  public RescueReport afterRescue(JobRequest job, RescueReport report) {
    Set<RescuedGeneration.Action> nothingCameBack =
        Set.of(
            RescuedGeneration.Action.HELD,
            RescuedGeneration.Action.LEFT,
            RescuedGeneration.Action.DISCARDED);
    if (!report.dryRun()
        && (report.outcome() == RescueReport.Outcome.DONE
            || report.outcome() == RescueReport.Outcome.DONE_WITH_DOUBT)
        && report.generations().stream()
            .anyMatch(each -> !nothingCameBack.contains(each.action()))) {
      BestEffort.run(
          () -> {
            Optional<FileFacts> main = lookup.stat(job.db().main());
            Optional<RowCounts> rows =
                main.isPresent() && hasUnresolvedLoss(job)
                    ? currentRowCounter.count(job)
                    : Optional.empty();
            if (rows.isPresent()) {
              resolveIfDataIsBack(job, rows.get(), main.get().ownership());
            }
          });
    }
    return report;
  }

  private boolean hasUnresolvedLoss(JobRequest job) throws IOException {
    return emptiedDatabase.recorded(job.db()).isPresent()
        || backupCatalog.storedIndex(job.db()).stream().anyMatch(Entry::isHeld);
  }

  private void resolveIfDataIsBack(JobRequest job, RowCounts now, Ownership ownership)
      throws IOException {
    List<Entry> index = backupCatalog.storedIndex(job.db());
    List<Entry> after =
        index.stream()
            .map(
                entry ->
                    entry.isHeld() && BackupRotation.collapse(entry, now).isEmpty()
                        ? entry.with(Hold.RESTORED)
                        : entry)
            .toList();
    if (!after.equals(index)) {
      backupCatalog.setIndex(job.db(), after, ownership);
    }
    Optional<Emptied> loss = emptiedDatabase.recorded(job.db());
    if (loss.isPresent() && emptiedDatabase.isRestored(job.db(), loss.get(), now, Progress.NONE)) {
      emptiedDatabase.forget(job.db(), ownership);
    }
  }
}
