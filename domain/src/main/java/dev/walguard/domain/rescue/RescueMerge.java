package dev.walguard.domain.rescue;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerationStore;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Merges retired generations into the database: locks it, builds the merged content, and installs
 * that unless it needs the user's consent.
 */
public final class RescueMerge {

  private final DiskSpaceCheck diskSpaceCheck;
  private final JobFiles jobFiles;
  private final MergePreparation mergePreparation;
  private final MergeInstallation mergeInstallation;
  private final RetiredGenerationStore retiredGenerationStore;
  private final DatabaseReplacer databaseReplacer;

  public RescueMerge(
      DiskSpaceCheck diskSpaceCheck,
      JobFiles jobFiles,
      MergePreparation mergePreparation,
      MergeInstallation mergeInstallation,
      RetiredGenerationStore retiredGenerationStore,
      DatabaseReplacer databaseReplacer) {
    this.diskSpaceCheck = diskSpaceCheck;
    this.jobFiles = jobFiles;
    this.mergePreparation = mergePreparation;
    this.mergeInstallation = mergeInstallation;
    this.retiredGenerationStore = retiredGenerationStore;
    this.databaseReplacer = databaseReplacer;
  }

  void merge(RescueRun run, RetiredGenerations retiredGenerations, List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    Ownership ownership = mergePreparation.ownership(run, chosen);
    if (jobFiles.isMissing(run.db())) {
      // Try the merge on a scratch copy first. A real merge creates an empty main file, which a
      // refusal or failure would leave behind.
      MergedDatabaseBuilder.Result trial =
          mergePreparation.buildOnScratch(
              run,
              run.job().options().workDir().orElse(run.db().folder()),
              retiredGenerations,
              chosen);
      if (run.lacksConsent(trial)) {
        run.addToReport(trial);
        return;
      }
    }
    Optional<FileStamp> classifiedMain = retiredGenerations.main();
    try (LockedDatabase locked = lock(run, ownership, chosen)) {
      Workspace workspace = locked.workspace();
      if (classifiedMain.isPresent()
          && !classifiedMain.get().equals(FileStamp.of(jobFiles.mainFile(run.db())))) {
        throw RepairErrors.changedMeanwhile(run.db());
      }
      diskSpaceCheck.require(
          Map.of(workspace.scratch().folder(), mergePreparation.spaceFor(run, chosen)),
          run.job().options().headroom());
      MergedDatabaseBuilder.Result result =
          mergePreparation.build(run, workspace, locked, retiredGenerations, chosen);
      run.addToReport(result);
      if (run.lacksConsent(result)) {
        return;
      }
      Optional<Path> replaced =
          mergeInstallation.install(run, locked, retiredGenerations, chosen, result);
      run.report().forensicCopy(replaced);
      run.job()
          .events()
          .announce(
              Event.Type.MERGED,
              "Merged %s into %s."
                  .formatted(
                      MessageText.count(chosen.size(), "saved WAL or database file"),
                      run.db().main()),
              replaced);
    }
  }

  /**
   * Locks the database. If a program has it open, the user is told to stop that program, so the
   * common ancestor is saved first.
   */
  private LockedDatabase lock(RescueRun run, Ownership ownership, List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    try {
      return databaseReplacer.lockCreating(run.job(), ownership, 0);
    } catch (Refusal refusal) {
      if (refusal.kind() == Cause.LOCKED) {
        chosen.forEach(
            retired ->
                BestEffort.run(() -> retiredGenerationStore.saveWithAncestor(run.db(), retired)));
      }
      throw refusal;
    }
  }
}
