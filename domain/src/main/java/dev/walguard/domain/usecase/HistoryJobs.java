package dev.walguard.domain.usecase;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.history.HistoryReports;
import dev.walguard.domain.history.HistoryRestore;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryListing;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.HistoryRestoreReport;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Runs the jobs that read a database's history. Each method reports a failure as a {@link Refusal}.
 */
public final class HistoryJobs {
  private final HistoryReports reports;
  private final HistoryRestore restore;

  public HistoryJobs(HistoryReports reports, HistoryRestore restore) {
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
    return job.reportingFailure(() -> restore.run(job, options, output));
  }

  private static JobRequest withoutEvents(JobRequest job) {
    return new JobRequest(job.db(), job.options(), job.progress(), EventSink.NONE);
  }
}
