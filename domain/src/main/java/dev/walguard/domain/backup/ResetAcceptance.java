package dev.walguard.domain.backup;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.BackupRotation;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.model.ResetReport;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Records that the user accepts a database's loss of data. That clears the warning about the loss,
 * and ends the hold that keeps the earlier backups out of rotation.
 */
public final class ResetAcceptance {
  private final HolderSearch holderSearch;
  private final JobLock jobLock;
  private final JobFiles jobFiles;
  private final BackupCatalog backupCatalog;
  private final EmptiedDatabase emptiedDatabase;
  private final CurrentRowCounter currentRowCounter;
  private final EmptiedCheck emptiedCheck;

  public ResetAcceptance(
      HolderSearch holderSearch,
      JobLock jobLock,
      JobFiles jobFiles,
      BackupCatalog backupCatalog,
      EmptiedDatabase emptiedDatabase,
      CurrentRowCounter currentRowCounter,
      EmptiedCheck emptiedCheck) {
    this.holderSearch = holderSearch;
    this.jobLock = jobLock;
    this.jobFiles = jobFiles;
    this.backupCatalog = backupCatalog;
    this.emptiedDatabase = emptiedDatabase;
    this.currentRowCounter = currentRowCounter;
    this.emptiedCheck = emptiedCheck;
  }

  /**
   * Accepts the loss: clears the warning and releases the held backups. No backup is removed until
   * the next rotation.
   */
  public ResetReport accept(JobRequest job) throws Refusal, IOException {
    Optional<FileFacts> sideFolder = jobFiles.sideFolder(job.db());
    Ownership ownership =
        jobFiles.isMissing(job.db()) && sideFolder.isPresent()
            ? sideFolder.get().ownership()
            : jobFiles.mainFile(job.db()).ownership();
    if (sideFolder.isEmpty()) {
      return new ResetReport(job.db().main(), /* wasEmptied= */ false, List.of(), job.dryRun());
    }
    holderSearch.refuseSplit(job.db());
    return job.dryRun()
        ? acceptLocked(job, ownership)
        : jobLock.run(
            job.db(),
            ownership,
            JobLock.Kind.JOBS,
            job.options().lockWait(),
            job.progress(),
            () -> acceptLocked(job, ownership));
  }

  private ResetReport acceptLocked(JobRequest job, Ownership ownership) throws IOException {
    Optional<Emptied> loss = unresolvedLoss(job);
    Optional<RowCounts> now = currentRowCounter.count(job);
    List<Entry> index = new ArrayList<>(backupCatalog.completeIndex(job.db(), job.progress()));
    List<Path> released = new ArrayList<>();
    for (int i = 0; i < index.size(); i++) {
      Entry entry = index.get(i);
      boolean containsLostData = loss.flatMap(Emptied::backup).equals(Optional.of(entry.name()));
      if (entry.hold() != Hold.RELEASED
          && (entry.isHeld()
              || containsLostData
              || now.filter(rows -> hasFarMoreData(entry, rows)).isPresent())) {
        index.set(i, entry.with(Hold.RELEASED));
        backupCatalog.find(job.db(), entry.name()).ifPresent(released::add);
      }
    }
    ResetReport report = new ResetReport(job.db().main(), loss.isPresent(), released, job.dryRun());
    if (!report.dryRun()) {
      if (!released.isEmpty()) {
        backupCatalog.setIndex(job.db(), index, ownership);
      }
      if (now.equals(Optional.of(RowCounts.NONE))) {
        emptiedDatabase.forgetTables(job.db());
      }
      emptiedDatabase.forget(job.db(), ownership);
      if (report.wasEmptied() || !released.isEmpty()) {
        job.events()
            .announce(
                Event.Type.RESET_ACCEPTED,
                "The loss of data in " + job.db().main() + " was accepted as deliberate.",
                Optional.empty());
      }
    }
    return report;
  }

  /**
   * The loss to accept, if there is one. An unreadable record counts as a loss, so that it is
   * removed too.
   */
  private Optional<Emptied> unresolvedLoss(JobRequest job) throws IOException {
    try {
      emptiedDatabase.recorded(job.db());
    } catch (IOException unreadable) {
      return Optional.of(emptiedDatabase.unknownLoss());
    }
    return emptiedCheck.find(job.db(), job.progress());
  }

  /**
   * Whether a backup has so much more data than the database that it would raise the warning again,
   * or be held by the next rotation.
   */
  private static boolean hasFarMoreData(Entry backup, RowCounts now) {
    return !BackupRotation.collapse(backup, now).isEmpty()
        || (now.equals(RowCounts.NONE)
            && backup.rows().filter(rows -> !rows.isEmpty()).isPresent());
  }
}
