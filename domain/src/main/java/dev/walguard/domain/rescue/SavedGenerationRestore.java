package dev.walguard.domain.rescue;

import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.WalReplayer;
import dev.walguard.model.RescuedGeneration;
import java.io.IOException;
import java.util.List;

/**
 * Brings the saved generations into a database that no process holds: puts a deleted database back,
 * replays a WAL that still belongs on the main file, and merges the rest.
 */
public final class SavedGenerationRestore {
  private final WalReplayer walReplayer;
  private final RetiredWalResolver retiredWalResolver;
  private final JobFiles jobFiles;
  private final DeletedDatabaseRestore deletedDatabaseRestore;
  private final RescueMerge rescueMerge;
  private final CaptureCleanup captureCleanup;

  public SavedGenerationRestore(
      WalReplayer walReplayer,
      RetiredWalResolver retiredWalResolver,
      JobFiles jobFiles,
      DeletedDatabaseRestore deletedDatabaseRestore,
      RescueMerge rescueMerge,
      CaptureCleanup captureCleanup) {
    this.walReplayer = walReplayer;
    this.retiredWalResolver = retiredWalResolver;
    this.jobFiles = jobFiles;
    this.deletedDatabaseRestore = deletedDatabaseRestore;
    this.rescueMerge = rescueMerge;
    this.captureCleanup = captureCleanup;
  }

  void restore(RescueRun run) throws Refusal, IOException {
    if (deletedDatabaseRestore.restore(run)) {
      captureCleanup.removeExpired(run);
    }
    if (jobFiles.exists(run.db().folder())) {
      jobFiles.requireWritable(run.db());
    }
    retiredWalResolver.locked(
        run.db(),
        run.job().progress(),
        () -> {
          RetiredGenerations retiredGenerations =
              retiredWalResolver.removeApplied(run.db(), run.job().events(), /* verify= */ true);
          List<RetiredGeneration> chosen = run.selector().toBringBack(retiredGenerations);
          if (chosen.size() == 1
              && chosen.get(0).replayStatus().replayable()
              && walReplayer.replay(
                  run.db(),
                  run.job().events(),
                  retiredGenerations,
                  chosen.get(0),
                  /* checkpoint= */ true)) {
            run.report()
                .addGenerations(
                    chosen.get(0).reportEntry(RescuedGeneration.Action.REPLAYED).build());
          } else if (!chosen.isEmpty()) {
            rescueMerge.merge(run, retiredGenerations, chosen);
          }
          captureCleanup.removeMergedBeyondUndo(run);
          return true;
        });
  }
}
