package dev.walguard.domain.merge;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableMerge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Merges one retired generation into a copy of the database, on the best basis that exists: with
 * the common ancestor, with only the generation's whole content, or with only the rows on its WAL's
 * pages.
 */
public final class RetiredGenerationMerge {
  private final MergeCopies mergeCopies;
  private final MergeCopyCheck mergeCopyCheck;
  private final SavedAncestors savedAncestors;
  private final WalPageMerge walPageMerge;
  private final MergeHistory.Factory mergeHistoryFactory;
  private final GenerationMerge.Factory generationMergeFactory;
  private final WorkspaceOpener workspaceOpener;

  public RetiredGenerationMerge(
      MergeCopies mergeCopies,
      MergeCopyCheck mergeCopyCheck,
      SavedAncestors savedAncestors,
      WalPageMerge walPageMerge,
      MergeHistory.Factory mergeHistoryFactory,
      GenerationMerge.Factory generationMergeFactory,
      WorkspaceOpener workspaceOpener) {
    this.mergeCopies = mergeCopies;
    this.mergeCopyCheck = mergeCopyCheck;
    this.savedAncestors = savedAncestors;
    this.walPageMerge = walPageMerge;
    this.mergeHistoryFactory = mergeHistoryFactory;
    this.generationMergeFactory = generationMergeFactory;
    this.workspaceOpener = workspaceOpener;
  }

  /** Merges the generation into {@code result}. */
  GenerationMerge.Outcome merge(
      MergeInput input,
      RetiredGeneration retired,
      Path result,
      CurrentSideFinder.CurrentSide current)
      throws Refusal, IOException {
    Optional<Path> ancestor =
        retired.belongsOn(input.retiredGenerations().main())
            ? Optional.of(input.mainAlone())
            : savedAncestors.find(input.retiredGenerations(), retired);
    if (ancestor.isEmpty() && retired.isOfFile(input.retiredGenerations().main())) {
      ancestor = savedAncestors.inHistory(input, retired);
    }
    Optional<Path> baseFile =
        ancestor.or(() -> retired.main().map(RetiredGeneration.SavedMain::file));
    if (baseFile.isEmpty() && savedAncestors.mayBeHiddenByCurrentWal(input, retired)) {
      baseFile = Optional.of(input.mainAlone());
    }
    if (baseFile.isEmpty()) {
      return mergeWithoutMainFile(input, retired, result);
    }
    Path retiredCopy = mergeCopies.withWal(input.workspace(), baseFile.get(), retired.wal());
    GenerationMerge.Outcome outcome =
        mergeCopyCheck.isSound(input, retiredCopy)
            ? mergeWholeContent(input, retired, retiredCopy, ancestor, result, current)
            : mergeDespiteDamage(input, retired, baseFile.get(), result);
    input.workspace().scratch().discard(retiredCopy);
    return outcome;
  }

  private GenerationMerge.Outcome mergeWholeContent(
      MergeInput input,
      RetiredGeneration retired,
      Path retiredCopy,
      Optional<Path> ancestor,
      Path result,
      CurrentSideFinder.CurrentSide current)
      throws Refusal, IOException {
    Optional<MergeHistory> history = Optional.empty();
    if (ancestor.isPresent() && mergeCopyCheck.isSound(input, ancestor.get())) {
      MergeHistory.Commits retiredCommits =
          new MergeHistory.Commits(List.of(MergeHistory.Wal.of(retired)), /* complete= */ true);
      history =
          Optional.of(
              mergeHistoryFactory.create(
                  input.workspace(), ancestor.get(), retiredCommits, current.commits()));
    }
    return generationMergeFactory
        .create(
            input.workspace(),
            retired.name(),
            result,
            mergeCopies.wholeSide(retiredCopy),
            history,
            current.noSharedCommits())
        .run(
            retired.reportEntry(
                history.isPresent()
                    ? RescuedGeneration.Action.MERGED
                    : RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR));
  }

  /**
   * Merges the rows on the WAL's pages, because the WAL and its main file are not sound together.
   */
  private GenerationMerge.Outcome mergeDespiteDamage(
      MergeInput input, RetiredGeneration retired, Path baseFile, Path result)
      throws Refusal, IOException {
    ImmutableRescuedGeneration.Builder entry =
        retired.reportEntry(RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
    if (retired.main().isEmpty() || retired.belongsOn(input.retiredGenerations().main())) {
      return walPageMerge.merge(input, retired.name(), baseFile, retired.wal(), result, entry);
    }
    entry.addDoubts(describeDamagedMain(input, retired.main().get().file()));
    if (retired.manifest().frames() == 0) {
      return new GenerationMerge.Outcome(
          entry.build(), /* changed= */ false, /* complete= */ false, List.of());
    }
    GenerationMerge.Outcome outcome =
        walPageMerge.merge(input, retired.name(), baseFile, retired.wal(), result, entry);
    return new GenerationMerge.Outcome(
        outcome.entry(), outcome.changed(), /* complete= */ false, outcome.rebuiltIndexes());
  }

  /** Merges the rows on the WAL's pages, because no main file is known to which the WAL applies. */
  private GenerationMerge.Outcome mergeWithoutMainFile(
      MergeInput input, RetiredGeneration retired, Path result) throws Refusal, IOException {
    ImmutableRescuedGeneration.Builder entry =
        retired.reportEntry(RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
    if (retired.manifest().cause().equals(Cause.REPLACED.code())) {
      entry.addDoubts(
          "Only the WAL of the earlier database was saved. Rows that were only in the database file itself are lost, unless a backup has them.");
    }
    GenerationMerge.Outcome outcome =
        walPageMerge.merge(input, retired.name(), result, retired.wal(), result, entry);
    return !outcome.complete() && retired.hasInodeOf(input.retiredGenerations().main())
        ? setAsideRowsBeyondWal(input, retired, result, outcome)
        : outcome;
  }

  /**
   * Sets aside the rows that the WAL has only a part of, such as the end of a long value. They are
   * read with the WAL applied to the present main file. That file may have changed since, so none
   * of those rows is applied.
   */
  private GenerationMerge.Outcome setAsideRowsBeyondWal(
      MergeInput input, RetiredGeneration retired, Path result, GenerationMerge.Outcome merged)
      throws Refusal, IOException {
    Path copy = mergeCopies.withWal(input.workspace(), input.mainAlone(), retired.wal());
    List<TableMerge> setAside =
        mergeCopyCheck.isSound(input, copy)
            ? generationMergeFactory
                .create(
                    input.workspace(),
                    retired.name(),
                    result,
                    mergeCopies.wholeSide(copy),
                    Optional.empty(),
                    /* noSharedCommits= */ false)
                .setAsideOnly(retired.reportEntry(merged.entry().action()))
            : List.of();
    input.workspace().scratch().discard(copy);
    Map<String, TableMerge> tables = new TreeMap<>();
    merged.entry().tables().forEach(table -> tables.put(table.table(), table));
    setAside.forEach(
        table -> tables.merge(table.table(), table, RetiredGenerationMerge::withConflictsOf));
    return new GenerationMerge.Outcome(
        ImmutableRescuedGeneration.builder().from(merged.entry()).tables(tables.values()).build(),
        merged.changed() || !setAside.isEmpty(),
        /* complete= */ false,
        merged.rebuiltIndexes());
  }

  /** The later comparison finds the earlier one's conflicts again, so the counts are not added. */
  private static TableMerge withConflictsOf(TableMerge earlier, TableMerge later) {
    return new TableMerge(
        earlier.table(),
        earlier.inserted(),
        earlier.updated(),
        earlier.deleted(),
        Math.max(earlier.conflicts(), later.conflicts()),
        later.sideTable(),
        earlier.insertedKeys());
  }

  private String describeDamagedMain(MergeInput input, Path saved) throws IOException {
    Path output = workspaceOpener.recoveryOutput(input.db());
    return "The saved copy of the database file is damaged, so only the rows in its WAL, if it has one, were looked at. To get the other rows into a new file, run: "
        + RepairErrors.recoverCommand(saved, output);
  }
}
