package dev.walguard.domain;

import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.usecase.BackupJobs;
import dev.walguard.domain.usecase.RepairJobs;
import dev.walguard.model.CopyReport;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.ResetReport;
import java.nio.file.Path;
import java.util.Optional;

/** The jobs on one database, with one set of options. */
public record Jobs(RepairJobs repairs, BackupJobs backups, JobRequest job) {
  public RepairReport repair() throws Refusal {
    return repairs.repair(job);
  }

  public RepairReport recover(Path output) throws Refusal {
    return repairs.recover(job, output);
  }

  public RescueReport rescue(RescueOptions options) throws Refusal {
    return repairs.rescue(job, options);
  }

  public CopyReport backup(Optional<Path> output) throws Refusal {
    return backups.backup(job, output);
  }

  public CopyReport restore(Optional<Path> source) throws Refusal {
    return backups.restore(job, source);
  }

  public CopyReport undo() throws Refusal {
    return backups.undo(job);
  }

  public ResetReport acceptReset() throws Refusal {
    return backups.acceptReset(job);
  }
}
