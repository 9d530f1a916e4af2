package dev.walguard.domain.usecase;

import dev.walguard.domain.backup.HistoryRestore;
import dev.walguard.domain.changes.Diff;
import dev.walguard.domain.changes.LossForecast;
import dev.walguard.domain.changes.Revert;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.history.HistoryReports;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.DiffReport;
import dev.walguard.model.DiffVisitor;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryListing;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.HistoryRestoreReport;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Runs the jobs that read a database's history. Each method reports a failure as a {@link Refusal}.
 */
public final class HistoryJobs {
  private final Diff diff;
  private final Revert revert;
  private final LossForecast lossForecast;
  private final HistoryReports reports;
  private final HistoryRestore restore;

  public HistoryJobs(
      Diff diff,
      Revert revert,
      LossForecast lossForecast,
      HistoryReports reports,
      HistoryRestore restore) {
    this.diff = diff;
    this.revert = revert;
    this.lossForecast = lossForecast;
    this.reports = reports;
    this.restore = restore;
  }

  public HistoryListing list(JobRequest job, HistoryOptions options) throws Refusal {
    return withoutEvents(job).reportingFailure(() -> reports.list(job, options));
  }

  public HistoryCheck verify(JobRequest job, HistoryOptions options) throws Refusal {
    return withoutEvents(job).reportingFailure(() -> reports.verify(job, options));
  }

  public HistoryRestoreReport restore(JobRequest job, HistoryOptions options, Optional<Path> output)
      throws Refusal {
    return job.reportingFailure(() -> restore.run(job, options, output, lossForecast));
  }

  public DiffReport diff(JobRequest job, DiffOptions options, Optional<DiffVisitor> visitor)
      throws Refusal {
    return withoutEvents(job).reportingFailure(() -> diff.run(job, options, visitor));
  }

  public RevertReport revert(JobRequest job, RevertOptions options) throws Refusal {
    return job.reportingFailure(() -> revert.run(job, options));
  }

  private static JobRequest withoutEvents(JobRequest job) {
    return new JobRequest(job.db(), job.options(), job.progress(), EventSink.NONE);
  }
}
