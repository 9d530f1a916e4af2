package dev.walguard.domain.rescue;

import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.fs.DatabaseFiles;

/** The arguments of one rescue, and the report that its steps fill in. */
final class RescueRun {
  private final JobRequest job;
  private final RescueOptions options;
  private final ImmutableRescueReport.Builder report;
  private final GenerationSelector selector;
  private boolean needsConsent;

  RescueRun(JobRequest job, RescueOptions options) {
    this.job = job;
    this.options = options;
    this.report = ImmutableRescueReport.builder().database(job.db().main()).dryRun(job.dryRun());
    this.selector = new GenerationSelector(job.db(), options, report);
  }

  JobRequest job() {
    return job;
  }

  DatabaseFiles db() {
    return job.db();
  }

  RescueOptions options() {
    return options;
  }

  ImmutableRescueReport.Builder report() {
    return report;
  }

  GenerationSelector selector() {
    return selector;
  }

  /** Adds a merge's result to the report. */
  void addToReport(MergedDatabaseBuilder.Result result) {
    report.addAllGenerations(result.generations()).repair(result.repair());
    needsConsent = lacksConsent(result);
  }

  /** Whether the merge needs a repair that loses data, and the user has not accepted that. */
  boolean lacksConsent(MergedDatabaseBuilder.Result result) {
    return result.repair().filter(account -> !account.lossless()).isPresent()
        && !job.options().acceptLoss();
  }

  RescueReport finish(RescueReport.Outcome outcome) {
    return report.outcome(outcome).build();
  }

  /** Builds the report, with the outcome that its entries add up to. */
  RescueReport finish() {
    return finish(outcome(finish(RescueReport.Outcome.NOTHING_WAITS)));
  }

  private RescueReport.Outcome outcome(RescueReport done) {
    if (needsConsent) {
      return RescueReport.Outcome.NEEDS_CONSENT;
    }
    if (!done.holders().isEmpty() && !done.dryRun()) {
      return RescueReport.Outcome.STILL_HELD;
    }
    if (done.findings().stream().anyMatch(Finding::isProblem)
        || done.generations().stream().anyMatch(generation -> !generation.certain())
        || done.repair().filter(account -> !account.lossless()).isPresent()) {
      return RescueReport.Outcome.DONE_WITH_DOUBT;
    }
    return done.generations().isEmpty()
        ? RescueReport.Outcome.NOTHING_WAITS
        : RescueReport.Outcome.DONE;
  }
}
