package dev.walguard.domain.rescue;

import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Holder;
import dev.walguard.model.RescuedGeneration;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Reports what a rescue would do. It builds any merge in a temporary folder, and saves and changes
 * nothing.
 */
public final class RescueDryRun {
  private final WorkspaceOpener workspaceOpener;
  private final RetiredGenerationReader retiredGenerationReader;
  private final MergePreparation mergePreparation;
  private final DeletedFileFollower.Factory deletedFileFollowerFactory;

  public RescueDryRun(
      WorkspaceOpener workspaceOpener,
      RetiredGenerationReader retiredGenerationReader,
      MergePreparation mergePreparation,
      DeletedFileFollower.Factory deletedFileFollowerFactory) {
    this.workspaceOpener = workspaceOpener;
    this.retiredGenerationReader = retiredGenerationReader;
    this.mergePreparation = mergePreparation;
    this.deletedFileFollowerFactory = deletedFileFollowerFactory;
  }

  void forecast(RescueRun run, List<Holder> holders) throws Refusal, IOException {
    try (DeletedFileFollower follower = deletedFileFollowerFactory.create(run.db())) {
      RetiredGenerations retiredGenerations =
          retiredGenerationReader.read(
              run.db(),
              retiredGenerationReader.retiredLinks(run.db()),
              follower.describeWithoutSaving(holders),
              /* verify= */ true);
      run.report().holders(HolderSearch.retiredWriters(holders));
      if (!HolderSearch.retiredWriters(holders).isEmpty()) {
        run.selector().assumeHoldersAreFollowed();
      }
      if (run.options().discard()) {
        run.selector().toDiscard(retiredGenerations);
        return;
      }
      Optional<RetiredGeneration> saved = run.selector().toPutBack(retiredGenerations);
      saved.ifPresent(
          retired ->
              run.report()
                  .addGenerations(retired.reportEntry(RescuedGeneration.Action.INSTALLED).build()));
      List<RetiredGeneration> chosen = run.selector().toBringBack(retiredGenerations);
      if (!chosen.isEmpty() && saved.isEmpty()) {
        // As in the real run, a missing file is refused unless one was saved.
        mergePreparation.ownership(run, chosen);
        run.addToReport(
            mergePreparation.buildOnScratch(
                run,
                workspaceOpener.temporaryFolder(run.job().options().workDir()),
                retiredGenerations,
                chosen));
      }
    }
  }
}
