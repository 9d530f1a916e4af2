package dev.walguard.domain.rescue;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerationStore;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.model.Event;
import dev.walguard.model.RescuedGeneration;
import java.io.IOException;
import java.util.Optional;

/** Brings back a database that was deleted, from the newest capture that has all of it. */
public final class DeletedDatabaseRestore {
  private final HolderSearch holderSearch;
  private final RetiredGenerationReader retiredGenerationReader;
  private final RetiredGenerationStore retiredGenerationStore;
  private final RetiredWalResolver retiredWalResolver;
  private final SidecarsAtPath sidecarsAtPath;
  private final JobFiles jobFiles;
  private final SavedDatabaseWriter savedDatabaseWriter;

  public DeletedDatabaseRestore(
      HolderSearch holderSearch,
      RetiredGenerationReader retiredGenerationReader,
      RetiredGenerationStore retiredGenerationStore,
      RetiredWalResolver retiredWalResolver,
      SidecarsAtPath sidecarsAtPath,
      JobFiles jobFiles,
      SavedDatabaseWriter savedDatabaseWriter) {
    this.holderSearch = holderSearch;
    this.retiredGenerationReader = retiredGenerationReader;
    this.retiredGenerationStore = retiredGenerationStore;
    this.retiredWalResolver = retiredWalResolver;
    this.sidecarsAtPath = sidecarsAtPath;
    this.jobFiles = jobFiles;
    this.savedDatabaseWriter = savedDatabaseWriter;
  }

  /** Puts the newest saved database back if the path has none, and returns whether it did. */
  boolean restore(RescueRun run) throws Refusal, IOException {
    Optional<RetiredGeneration> newest =
        retiredGenerationReader.readUnverified(run.db()).deletedDatabaseToRestore();
    if (newest.isEmpty()) {
      return false;
    }

    savedDatabaseWriter.restoreFolders(run.db(), newest.get());
    jobFiles.requireWritable(run.db());
    return retiredWalResolver.locked(
        run.db(),
        run.job().progress(),
        () -> {
          holderSearch.refuseSplit(run.db());
          // A WAL that was left at the path may have later commits than the capture.
          sidecarsAtPath.saveAndRemove(run.db(), EventSink.NONE);
          RetiredGenerations retiredGenerations =
              retiredWalResolver.removeApplied(run.db(), run.job().events(), /* verify= */ true);
          Optional<RetiredGeneration> saved = run.selector().toPutBack(retiredGenerations);
          if (saved.isPresent()) {
            savedDatabaseWriter.write(run.job(), saved.get()).ifPresent(run.report()::addFindings);
            run.report()
                .addGenerations(
                    saved.get().reportEntry(RescuedGeneration.Action.INSTALLED).build());
            run.job()
                .events()
                .announce(
                    Event.Type.RESTORED,
                    "Put the deleted database %s back.".formatted(run.db().main()),
                    Optional.empty());
            retiredGenerationStore.removeOrKeep(
                run.db(), run.job().events(), retiredGenerations, saved.get());
          }
          return saved.isPresent();
        });
  }
}
