package dev.walguard.domain.usecase;

import dev.walguard.domain.backup.Backup;
import dev.walguard.domain.backup.ResetAcceptance;
import dev.walguard.domain.backup.Restore;
import dev.walguard.domain.backup.Undo;
import dev.walguard.domain.changes.LossForecast;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Finding;
import dev.walguard.model.ResetReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Runs the jobs that work with a database's saved copies: backup, restore, undo and accept-reset.
 * Each method reports a failure as a {@link Refusal}, and as an event.
 */
public final class BackupJobs {
  private final LossForecast lossForecast;
  private final Backup backup;
  private final Restore restore;
  private final Undo undo;
  private final ResetAcceptance resetAcceptance;

  public BackupJobs(
      LossForecast lossForecast,
      Backup backup,
      Restore restore,
      Undo undo,
      ResetAcceptance resetAcceptance) {
    this.lossForecast = lossForecast;
    this.backup = backup;
    this.restore = restore;
    this.undo = undo;
    this.resetAcceptance = resetAcceptance;
  }

  public CopyReport backup(JobRequest job, Optional<Path> output) throws Refusal {
    return job.reportingFailure(
        () -> output.isPresent() ? backup.toFile(job, output.get()) : backup.toSideFolder(job));
  }

  public CopyReport restore(JobRequest job, Optional<Path> source) throws Refusal {
    return job.reportingFailure(() -> withForecast(job, restore.run(job, source)));
  }

  public CopyReport undo(JobRequest job) throws Refusal {
    return job.reportingFailure(() -> withForecast(job, undo.run(job)));
  }

  public ResetReport acceptReset(JobRequest job) throws Refusal {
    return job.reportingFailure(() -> resetAcceptance.accept(job));
  }

  private CopyReport withForecast(JobRequest job, CopyReport report) throws IOException {
    if (!job.dryRun()) {
      return report;
    }
    List<Finding> notes = new ArrayList<>(report.notes());
    notes.addAll(lossForecast.ofReplacingWith(job, report.copy()));
    return new CopyReport(
        report.database(), report.copy(), report.replaced(), /* dryRun= */ true, notes);
  }
}
