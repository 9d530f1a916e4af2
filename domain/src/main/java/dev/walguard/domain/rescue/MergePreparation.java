package dev.walguard.domain.rescue;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.merge.MergeInput;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.MissingDatabaseSource;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Builds the merged content for a rescue in a workspace, and works out the space and the ownership
 * that it needs.
 */
public final class MergePreparation {
  private final JobFiles jobFiles;
  private final WorkspaceOpener workspaceOpener;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final MissingDatabaseSource.Factory missingDatabaseSourceFactory;
  private final MergedDatabaseBuilder.Factory mergedDatabaseBuilderFactory;
  private final FileLookup lookup;

  public MergePreparation(
      JobFiles jobFiles,
      WorkspaceOpener workspaceOpener,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      MissingDatabaseSource.Factory missingDatabaseSourceFactory,
      MergedDatabaseBuilder.Factory mergedDatabaseBuilderFactory,
      FileLookup lookup) {
    this.jobFiles = jobFiles;
    this.workspaceOpener = workspaceOpener;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.missingDatabaseSourceFactory = missingDatabaseSourceFactory;
    this.mergedDatabaseBuilderFactory = mergedDatabaseBuilderFactory;
    this.lookup = lookup;
  }

  /**
   * The ownership of the main file. If the main file is missing, that of a saved copy from which it
   * can be restored; refuses if there is none.
   */
  Ownership ownership(RescueRun run, List<RetiredGeneration> chosen) throws Refusal, IOException {
    Optional<RetiredGeneration.SavedMain> saved =
        chosen.stream().flatMap(retired -> retired.main().stream()).findFirst();
    return saved.isPresent() && jobFiles.isMissing(run.db())
        ? lookup.stat(saved.get().file()).orElseThrow().ownership()
        : jobFiles.mainFile(run.db()).ownership();
  }

  /**
   * Builds the merge in a temporary folder without installing it. The result's file is deleted
   * before this returns.
   */
  MergedDatabaseBuilder.Result buildOnScratch(
      RescueRun run,
      Path folder,
      RetiredGenerations retiredGenerations,
      List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    try (Workspace workspace =
        workspaceOpener.open(
            folder, spaceFor(run, chosen), run.job().options().headroom(), run.job().progress())) {
      return build(
          run,
          workspace,
          jobFiles.isMissing(run.db())
              ? missingDatabaseSourceFactory.create(run.db())
              : liveDatabaseReaderFactory.create(run.db()),
          retiredGenerations,
          chosen);
    }
  }

  MergedDatabaseBuilder.Result build(
      RescueRun run,
      Workspace workspace,
      SnapshotSource snapshots,
      RetiredGenerations retiredGenerations,
      List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    try {
      return mergedDatabaseBuilderFactory
          .create(new MergeInput(run.db(), workspace, snapshots, retiredGenerations))
          .build(chosen);
    } catch (IOException e) {
      if (Classifier.ofSystemFailure(e) == Cause.MISSING_EXTENSION) {
        throw RescueMessages.needsExtension(run.db(), e);
      }
      throw e;
    }
  }

  /**
   * The bytes that a merge needs: room for the common ancestor, the result, its journal, one
   * retired generation at a time, and the forensic copy.
   */
  long spaceFor(RescueRun run, List<RetiredGeneration> chosen) throws IOException {
    long largest = jobFiles.size(run.db());
    long wals = 0;
    for (RetiredGeneration retired : chosen) {
      largest = Math.max(largest, retired.main().map(saved -> saved.stamp().size()).orElse(0L));
      wals += lookup.size(retired.wal());
    }
    return 4 * (largest + wals) + (run.job().dryRun() ? 0 : jobFiles.size(run.db()));
  }
}
