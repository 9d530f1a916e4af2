package dev.walguard.domain.usecase;

import dev.walguard.domain.Ports;
import dev.walguard.domain.backup.Backup;
import dev.walguard.domain.backup.ResetAcceptance;
import dev.walguard.domain.backup.Restore;
import dev.walguard.domain.backup.Undo;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.Repair;
import dev.walguard.domain.rescue.Rescue;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.ResetReport;
import dev.walguard.ports.fs.DatabaseFiles;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Runs the jobs that work on one database: repair, recover, backup, restore, rescue, undo and
 * accept-reset. Each method reports a failure as a {@link Refusal}.
 */
public final class DatabaseJobs {
  private final JobContext job;

  public DatabaseJobs(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      RepairOptions options,
      Progress progress,
      Collection<Consumer<Event>> listeners) {
    this.job = new JobContext(ports, descriptorCache, db, options, progress, listeners);
  }

  public RepairReport repair() throws Refusal {
    return job.run(() -> new Repair(job).inPlace());
  }

  public RepairReport recover(Path output) throws Refusal {
    return job.run(() -> new Repair(job).into(output));
  }

  public CopyReport backup(Optional<Path> output) throws Refusal {
    return job.run(
        () ->
            output.isPresent()
                ? new Backup(job).toFile(output.get())
                : new Backup(job).toSideFolder());
  }

  public CopyReport restore(Optional<Path> backup) throws Refusal {
    return job.run(() -> new Restore(job).run(backup));
  }

  /**
   * Runs a rescue. Unless the options set a headroom, it may use all free disk space, because rows
   * that exist nowhere else matter more than spare room.
   */
  public RescueReport rescue(RescueOptions options) throws Refusal {
    JobContext withoutHeadroom = job.withDefaultHeadroom(0);
    return withoutHeadroom.run(
        () -> new ResetAcceptance(job).afterRescue(new Rescue(withoutHeadroom, options).run()));
  }

  public CopyReport undo() throws Refusal {
    return job.run(() -> new Undo(job).run());
  }

  public ResetReport acceptReset() throws Refusal {
    return job.run(() -> new ResetAcceptance(job).accept());
  }
}
