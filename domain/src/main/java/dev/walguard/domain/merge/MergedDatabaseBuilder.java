package dev.walguard.domain.merge;

import dev.walguard.domain.check.FileOrigin;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.model.Account;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Builds the database that a rescue will install, by merging retired generations into a copy in the
 * scratch folder, and verifies it. It never changes the database itself.
 */
public final class MergedDatabaseBuilder {
  /**
   * The merged copy, with what the rescue needs to install and report it.
   *
   * @param changed false if the database already has this content
   * @param inPart the generations that hold something which could not be merged
   * @param repair the rows kept and lost by a repair, if one was needed before the merge
   * @param installedEarlier the generations that an interrupted merge has already put into the
   *     database, each with the forensic copy that the interrupted merge took
   */
  public record Result(
      Path file,
      boolean changed,
      List<RescuedGeneration> generations,
      Set<RetiredGeneration> inPart,
      Optional<Account> repair,
      Map<RetiredGeneration, Path> installedEarlier) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    MergedDatabaseBuilder create(MergeInput input);
  }

  private final MergeCopies mergeCopies;
  private final MergeCopyCheck mergeCopyCheck;
  private final CurrentSideFinder currentSideFinder;
  private final StartingCopyChooser startingCopyChooser;
  private final DisplacedGenerationMerge displacedGenerationMerge;
  private final MergeAttempts mergeAttempts;
  private final RetiredGenerationMerge retiredGenerationMerge;
  private final MergeInput input;
  private final Set<String> rebuiltIndexes = new TreeSet<>();
  private final List<RescuedGeneration> generations = new ArrayList<>();
  private final Set<RetiredGeneration> partlyMerged = new HashSet<>();
  private boolean changed;

  public MergedDatabaseBuilder(
      MergeCopies mergeCopies,
      MergeCopyCheck mergeCopyCheck,
      CurrentSideFinder currentSideFinder,
      StartingCopyChooser startingCopyChooser,
      DisplacedGenerationMerge displacedGenerationMerge,
      MergeAttempts mergeAttempts,
      RetiredGenerationMerge retiredGenerationMerge,
      MergeInput input) {
    this.mergeCopies = mergeCopies;
    this.mergeCopyCheck = mergeCopyCheck;
    this.currentSideFinder = currentSideFinder;
    this.startingCopyChooser = startingCopyChooser;
    this.displacedGenerationMerge = displacedGenerationMerge;
    this.mergeAttempts = mergeAttempts;
    this.retiredGenerationMerge = retiredGenerationMerge;
    this.input = input;
  }

  public Result build(List<RetiredGeneration> chosen) throws Refusal, IOException {
    StartingCopy startingCopy =
        startingCopyChooser.choose(
            input, StartingPoint.inOrderOfPreference(chosen, input.retiredGenerations()));
    mergeCopies.truncateToDeclaredSize(startingCopy.file());
    FileOrigin origin = mergeCopies.originOf(startingCopy.file());
    Optional<RetiredGeneration> startingGeneration = startingCopy.start().generation();
    List<RetiredGeneration> toMerge = new ArrayList<>(chosen);
    startingGeneration.ifPresent(toMerge::remove);
    Map<RetiredGeneration, Path> installedEarlier = installedEarlier(toMerge, startingCopy.file());
    toMerge.removeAll(installedEarlier.keySet());
    recreateReports(installedEarlier, chosen);
    Map<RetiredGeneration, CurrentSideFinder.CurrentSide> pending =
        currentSideFinder.currentSides(
            input, toMerge, startingCopy.file(), startingGeneration, chosen);
    changed = startingGeneration.isPresent() || startingCopy.repair().isPresent();
    if (startingGeneration.isPresent()) {
      generations.add(startingCopy.start().reportEntry(input.retiredGenerations().main()));
      displacedGenerationMerge.merge(input, startingCopy).ifPresent(generations::add);
    }
    for (Map.Entry<RetiredGeneration, CurrentSideFinder.CurrentSide> side : pending.entrySet()) {
      changed |= merge(side.getKey(), startingCopy.file(), side.getValue());
    }
    if (changed && !origin.maintainable()) {
      throw RepairErrors.mergeWouldSpoilReservedBytes(input.db().main());
    }
    mergeCopies.restoreOrigin(origin, startingCopy.file(), input.workspace().progress());
    warnAboutRebuiltIndexes(startingCopy.file());
    mergeCopyCheck.requireNoNewProblem(input, startingCopy.file(), startingCopy.problems());
    chosen.stream()
        .filter(retired -> input.retiredGenerations().damageOf(retired).isPresent())
        .forEach(partlyMerged::add);
    return new Result(
        startingCopy.file(),
        changed,
        generations,
        partlyMerged,
        startingCopy.repair(),
        installedEarlier);
  }

  /**
   * Warns of each full-text index that walguard's SQLite rebuilt, if the application's SQLite may
   * tokenize some of its texts differently.
   */
  private void warnAboutRebuiltIndexes(Path file) throws Refusal, IOException {
    int last = generations.size() - 1;
    for (String index : mergeCopyCheck.mayBeRejected(input, file, rebuiltIndexes)) {
      generations.set(
          last,
          ImmutableRescuedGeneration.builder()
              .from(generations.get(last))
              .addDoubts(MergeMessages.indexMayBeRejected(index))
              .build());
    }
  }

  private Map<RetiredGeneration, Path> installedEarlier(
      List<RetiredGeneration> toMerge, Path content) throws IOException {
    Map<RetiredGeneration, Path> installed = new LinkedHashMap<>();
    for (RetiredGeneration retired : toMerge) {
      Optional<Path> copy = retired.replacedCopy();
      if (copy.isPresent()
          && mergeAttempts.progressSince(copy.get(), content)
              == MergeAttempts.Progress.MERGE_INSTALLED) {
        installed.put(retired, copy.get());
      }
    }
    return installed;
  }

  /**
   * Recreates the report of a merge that was installed and then interrupted, by repeating that
   * merge on a copy of the content that it replaced.
   */
  private void recreateReports(
      Map<RetiredGeneration, Path> installed, List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    for (Path copy : installed.values().stream().distinct().toList()) {
      List<RetiredGeneration> merged =
          installed.keySet().stream().filter(one -> copy.equals(installed.get(one))).toList();
      Path before =
          mergeAttempts.read(
              copy,
              content -> input.workspace().scratch().copyOf(content, input.workspace().progress()));
      if (mergeCopyCheck.isSound(input, before)) {
        for (Map.Entry<RetiredGeneration, CurrentSideFinder.CurrentSide> side :
            currentSideFinder
                .currentSides(input, merged, before, Optional.empty(), chosen)
                .entrySet()) {
          merge(side.getKey(), before, side.getValue());
        }
      } else {
        for (RetiredGeneration retired : merged) {
          generations.add(
              retired
                  .reportEntry(RescuedGeneration.Action.MERGED)
                  .addDoubts(MergeMessages.INSTALLED_EARLIER)
                  .build());
          partlyMerged.add(retired);
        }
      }
      input.workspace().scratch().discard(before);
    }
  }

  /** Merges one generation into {@code result}, and returns whether that changed it. */
  private boolean merge(
      RetiredGeneration retired, Path result, CurrentSideFinder.CurrentSide current)
      throws Refusal, IOException {
    GenerationMerge.Outcome outcome = retiredGenerationMerge.merge(input, retired, result, current);
    generations.add(outcome.entry());
    rebuiltIndexes.addAll(outcome.rebuiltIndexes());
    if (!outcome.complete()) {
      partlyMerged.add(retired);
    }
    return outcome.changed();
  }
}
