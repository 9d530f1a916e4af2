package dev.walguard.domain.usecase;

import dev.walguard.domain.backup.Backup;
import dev.walguard.domain.backup.ResetAcceptance;
import dev.walguard.domain.backup.Restore;
import dev.walguard.domain.backup.Undo;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.CopyReport;
import dev.walguard.model.ResetReport;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Runs the jobs that work with a database's saved copies: backup, restore, undo and accept-reset.
 * Each method reports a failure as a {@link Refusal}, and as an event.
 */
public final class BackupJobs {
  private final Backup backup;
  private final Restore restore;
  private final Undo undo;
  private final ResetAcceptance resetAcceptance;

  public BackupJobs(Backup backup, Restore restore, Undo undo, ResetAcceptance resetAcceptance) {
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
    return job.reportingFailure(() -> restore.run(job, source));
  }

  public CopyReport undo(JobRequest job) throws Refusal {
    return job.reportingFailure(() -> undo.run(job));
  }

  public ResetReport acceptReset(JobRequest job) throws Refusal {
    return job.reportingFailure(() -> resetAcceptance.accept(job));
  }
}
