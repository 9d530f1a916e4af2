package dev.walguard.domain.usecase;

import dev.walguard.domain.backup.LossResolution;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.Recovery;
import dev.walguard.domain.repair.Repair;
import dev.walguard.domain.rescue.Rescue;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import java.nio.file.Path;

/**
 * Runs the jobs that bring a database's rows back: repair, recover and rescue. Each method reports
 * a failure as a {@link Refusal}, and as an event.
 */
public final class RepairJobs {
  private final Repair repair;
  private final Recovery recovery;
  private final LossResolution lossResolution;
  private final Rescue rescue;

  public RepairJobs(
      Repair repair, Recovery recovery, LossResolution lossResolution, Rescue rescue) {
    this.repair = repair;
    this.recovery = recovery;
    this.lossResolution = lossResolution;
    this.rescue = rescue;
  }

  public RepairReport repair(JobRequest job) throws Refusal {
    return job.reportingFailure(() -> repair.run(job));
  }

  public RepairReport recover(JobRequest job, Path output) throws Refusal {
    return job.reportingFailure(() -> recovery.run(job, output));
  }

  /**
   * Runs a rescue. Unless the options set a headroom, it may use all free disk space, because rows
   * that exist nowhere else matter more than spare room.
   */
  public RescueReport rescue(JobRequest job, RescueOptions options) throws Refusal {
    return job.reportingFailure(
        () -> lossResolution.afterRescue(job, rescue.run(job.withDefaultHeadroom(0), options)));
  }
}
