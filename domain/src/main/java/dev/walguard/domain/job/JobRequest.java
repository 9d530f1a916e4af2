package dev.walguard.domain.job;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;

/**
 * The arguments of one job: a repair, recovery, backup, restore, undo, rescue or acceptance of a
 * reset.
 *
 * @param db the database, which gets the options' work folder
 * @param events receives what the job does
 */
public record JobRequest(
    DatabaseFiles db, RepairOptions options, Progress progress, EventSink events) {
  public JobRequest {
    db = db.withWorkDir(options.workDir());
  }

  public boolean dryRun() {
    return options.dryRun();
  }

  /**
   * Returns a request that leaves this many bytes of disk space free, unless the options set a
   * headroom.
   */
  public JobRequest withDefaultHeadroom(long bytes) {
    return new JobRequest(
        db,
        RepairOptions.builder().from(options).headroom(options.headroom().orElse(bytes)).build(),
        progress,
        events);
  }

  /**
   * Runs the work, and converts an I/O failure to a {@link Refusal}. Announces each refusal or
   * failure, except for bad input and in a dry run.
   */
  public <T> T reportingFailure(JobLock.Work<T> work) throws Refusal {
    try {
      return work.run();
    } catch (Refusal | IOException e) {
      Refusal refusal =
          e instanceof IOException failure ? RepairErrors.failed(db.main(), failure) : (Refusal) e;
      if (refusal.setback() != Setback.BAD_INPUT && !dryRun()) {
        events.announce(
            refusal.setback() == Setback.FAILED ? Event.Type.FAILED : Event.Type.REFUSED, refusal);
      }
      throw refusal;
    }
  }
}
