package dev.walguard.domain.merge;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Merges the rows that are now at the database's path into a merge's result, when that result
 * started from a retired generation instead.
 */
public final class DisplacedGenerationMerge {
  private final WalInspector walInspector;
  private final SnapshotRepairer snapshotRepairer;
  private final MergeCopies mergeCopies;
  private final MergeCopyCheck mergeCopyCheck;
  private final WalPageMerge walPageMerge;
  private final GenerationMerge.Factory generationMergeFactory;
  private final FileLookup lookup;

  public DisplacedGenerationMerge(
      WalInspector walInspector,
      SnapshotRepairer snapshotRepairer,
      MergeCopies mergeCopies,
      MergeCopyCheck mergeCopyCheck,
      WalPageMerge walPageMerge,
      GenerationMerge.Factory generationMergeFactory,
      FileLookup lookup) {
    this.walInspector = walInspector;
    this.snapshotRepairer = snapshotRepairer;
    this.mergeCopies = mergeCopies;
    this.mergeCopyCheck = mergeCopyCheck;
    this.walPageMerge = walPageMerge;
    this.generationMergeFactory = generationMergeFactory;
    this.lookup = lookup;
  }

  /**
   * Merges the rows of the generation that is at the database's path, after a retired generation
   * has taken its place as the starting point.
   */
  Optional<RescuedGeneration> merge(MergeInput input, StartingCopy startingCopy)
      throws Refusal, IOException {
    WalReader.Log current = walInspector.readAtPath(input.db());
    ImmutableRescuedGeneration.Builder entry =
        RescuedGeneration.of(
            "current", current.commits(), RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
    if (startingCopy.start().savedMain().isEmpty() && !current.committed().isEmpty()) {
      return Optional.of(
          walPageMerge
              .merge(
                  input, "current", input.mainAlone(), input.db().wal(), startingCopy.file(), entry)
              .entry());
    } else if (startingCopy.start().savedMain().isPresent() && lookup.size(input.db().main()) > 0) {
      try (ExaminedSnapshot examined = mergeCopyCheck.examine(input, input.copyOfContent())) {
        Path salvaged =
            snapshotRepairer
                .repair(input.workspace(), input.db(), examined, RecoverySources.NONE)
                .file();
        return Optional.of(
            generationMergeFactory
                .create(
                    input.workspace(),
                    "current",
                    startingCopy.file(),
                    mergeCopies.wholeSide(salvaged),
                    Optional.empty(),
                    /* noSharedCommits= */ false)
                .run(entry)
                .entry());
      } catch (Refusal unrepairable) {
        return Optional.of(
            entry
                .addDoubts(
                    "Nothing could be taken from the damaged file: " + unrepairable.explanation())
                .build());
      }
    }
    return Optional.empty();
  }
}
