package dev.walguard.domain.merge;

import dev.walguard.domain.Ports;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.FileOrigin;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.ladder.RepairLadder;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.refusal.RecoveryOutput;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.ReplayClassifier;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.salvage.WalRowExtractor;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Account;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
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
import org.jspecify.annotations.Nullable;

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

  /**
   * A copy of the chosen starting point, with the problems that it already had or the repair that
   * it needed.
   */
  private record StartingCopy(
      StartingPoint start, Path file, List<Finding> problems, Optional<Account> repair) {}

  private final Ports ports;
  private final DatabaseFiles db;
  private final Workspace workspace;
  private final SnapshotSource snapshots;
  private final RetiredGenerations retiredGenerations;
  private final MergeAttempts attempts;
  private final CurrentSideFinder sides;
  private final MergeCopies copies;
  private final Set<String> rebuiltIndexes = new TreeSet<>();
  private final List<RescuedGeneration> generations = new ArrayList<>();
  private final Set<RetiredGeneration> partlyMerged = new HashSet<>();
  private @Nullable Path mainAlone;
  private boolean changed;

  public MergedDatabaseBuilder(
      Ports ports,
      DatabaseFiles db,
      Workspace workspace,
      SnapshotSource snapshots,
      RetiredGenerations retiredGenerations) {
    this.ports = ports;
    this.db = db;
    this.workspace = workspace;
    this.snapshots = snapshots;
    this.retiredGenerations = retiredGenerations;
    this.attempts =
        new MergeAttempts(
            ports.lookup(),
            ports.files(),
            ports.walReader(),
            ports.tools().journalReader(),
            ports.tools().pageFiles());
    this.copies = new MergeCopies(ports);
    this.sides =
        new CurrentSideFinder(
            ports.lookup(),
            ports.files(),
            ports.walReader(),
            attempts,
            db.wal(),
            retiredGenerations.main());
  }

  public Result build(List<RetiredGeneration> chosen) throws Refusal, IOException {
    StartingCopy startingCopy =
        prepareStartingCopy(StartingPoint.inOrderOfPreference(chosen, retiredGenerations));
    copies.truncateToDeclaredSize(startingCopy.file);
    FileOrigin origin = FileOrigin.of(ports.tools().pageFiles(), startingCopy.file);
    Optional<RetiredGeneration> startingGeneration = startingCopy.start.generation();
    List<RetiredGeneration> toMerge = new ArrayList<>(chosen);
    startingGeneration.ifPresent(toMerge::remove);
    Map<RetiredGeneration, Path> installedEarlier = installedEarlier(toMerge, startingCopy.file);
    toMerge.removeAll(installedEarlier.keySet());
    recreateReports(installedEarlier, chosen);
    Map<RetiredGeneration, CurrentSideFinder.CurrentSide> pending =
        sides.currentSides(toMerge, startingCopy.file, startingGeneration, chosen);
    changed = startingGeneration.isPresent() || startingCopy.repair.isPresent();
    if (startingGeneration.isPresent()) {
      generations.add(startingCopy.start.reportEntry(retiredGenerations.main()));
      mergeDisplacedGeneration(startingCopy);
    }
    for (Map.Entry<RetiredGeneration, CurrentSideFinder.CurrentSide> side : pending.entrySet()) {
      changed |= merge(side.getKey(), startingCopy.file, side.getValue());
    }
    if (changed && !origin.maintainable()) {
      throw RepairErrors.mergeWouldSpoilReservedBytes(db.main());
    }
    origin.applyTo(ports.tools().pageFiles(), startingCopy.file, workspace.progress());
    warnAboutRebuiltIndexes(startingCopy.file);
    try (ExaminedSnapshot examined = examine(startingCopy.file)) {
      for (Finding finding : examined.findings()) {
        if (finding.isProblem()
            && startingCopy.problems.stream()
                .noneMatch(
                    old -> old.kind() == finding.kind() && old.object().equals(finding.object()))) {
          throw RescueMessages.unsoundResult(db, finding);
        }
      }
    }
    chosen.stream()
        .filter(retired -> retiredGenerations.damageOf(retired).isPresent())
        .forEach(partlyMerged::add);
    return new Result(
        startingCopy.file,
        changed,
        generations,
        partlyMerged,
        startingCopy.repair,
        installedEarlier);
  }

  /**
   * Copies the first starting point that is sound or, if none is, repairs one. A database without
   * tables is skipped if a saved main file can take its place.
   */
  private StartingCopy prepareStartingCopy(List<StartingPoint> starts) throws Refusal, IOException {
    boolean hasSavedMain = starts.stream().anyMatch(start -> start.savedMain().isPresent());
    for (StartingPoint start : starts) {
      Path file = copyOf(start);
      try (ExaminedSnapshot examined = examine(file)) {
        if (examined.checked()
            && !examined.empty()
            && !(hasSavedMain && start.savedMain().isEmpty() && examined.hasNoTables())
            && examined.findings().stream()
                .noneMatch(finding -> finding.kind() == Finding.Kind.RESERVED_BYTES)
            && !new ContentCheck.Result(true, examined.findings()).structuralDamage()) {
          return new StartingCopy(start, file, examined.findings(), Optional.empty());
        }
      }
      workspace.scratch().discard(file);
    }
    for (StartingPoint start : starts) {
      if (start.equals(starts.get(0)) || start.savedMain().isPresent()) {
        try (ExaminedSnapshot examined = examine(copyOf(start))) {
          if (!examined.empty()) {
            RepairLadder.RepairResult repairResult =
                new SnapshotRepairer(workspace, db).repair(examined, RecoverySources.NONE);
            return new StartingCopy(
                start, repairResult.file(), List.of(), Optional.of(repairResult.account()));
          }
        }
      }
    }
    throw RepairErrors.nothingToRepair(db);
  }

  /**
   * Merges the rows of the generation that is at the database's path, after a retired generation
   * has taken its place as the starting point.
   */
  private void mergeDisplacedGeneration(StartingCopy startingCopy) throws Refusal, IOException {
    WalReader.Log current = ReplayClassifier.readWalAtPath(ports, db);
    ImmutableRescuedGeneration.Builder entry =
        RescuedGeneration.of(
            "current", current.commits(), RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
    if (startingCopy.start.savedMain().isEmpty() && !current.committed().isEmpty()) {
      generations.add(
          mergeWalPages("current", mainAlone(), db.wal(), startingCopy.file, entry).entry());
    } else if (startingCopy.start.savedMain().isPresent() && ports.lookup().size(db.main()) > 0) {
      try (ExaminedSnapshot examined = examine(snapshots.take(workspace, true))) {
        Path salvaged =
            new SnapshotRepairer(workspace, db).repair(examined, RecoverySources.NONE).file();
        generations.add(
            new GenerationMerge(
                    workspace,
                    "current",
                    startingCopy.file,
                    GenerationMerge.Side.whole(workspace, salvaged),
                    Optional.empty(),
                    false)
                .run(entry)
                .entry());
      } catch (Refusal unrepairable) {
        generations.add(
            entry
                .addDoubts(
                    "Nothing could be taken from the damaged file: " + unrepairable.explanation())
                .build());
      }
    }
  }

  /**
   * Warns of each full-text index that walguard's SQLite rebuilt, if the application's SQLite may
   * tokenize some of its texts differently.
   */
  private void warnAboutRebuiltIndexes(Path file) throws Refusal, IOException {
    if (rebuiltIndexes.isEmpty()) {
      return;
    }
    try (FileAnalysis analysis = FileAnalysis.of(workspace, file, RecoverySources.NONE)) {
      VersionDifferences versions = new VersionDifferences(workspace, file, analysis);
      int last = generations.size() - 1;
      for (String index : rebuiltIndexes) {
        if (versions.mayReject(index)) {
          generations.set(
              last,
              ImmutableRescuedGeneration.builder()
                  .from(generations.get(last))
                  .addDoubts(MergeMessages.indexMayBeRejected(index))
                  .build());
        }
      }
    } catch (FileAnalysis.Unreadable e) {
      throw RescueMessages.unsoundResult(db, e.finding());
    }
  }

  private Map<RetiredGeneration, Path> installedEarlier(
      List<RetiredGeneration> toMerge, Path content) throws IOException {
    Map<RetiredGeneration, Path> installed = new LinkedHashMap<>();
    for (RetiredGeneration retired : toMerge) {
      Optional<Path> copy = retired.replacedCopy();
      if (copy.isPresent()
          && attempts.progressSince(copy.get(), content)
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
          attempts.read(copy, content -> workspace.scratch().copyOf(content, workspace.progress()));
      if (isSound(before)) {
        for (Map.Entry<RetiredGeneration, CurrentSideFinder.CurrentSide> side :
            sides.currentSides(merged, before, Optional.empty(), chosen).entrySet()) {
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
      workspace.scratch().discard(before);
    }
  }

  /** Merges one generation into {@code result}, and returns whether that changed it. */
  private boolean merge(
      RetiredGeneration retired, Path result, CurrentSideFinder.CurrentSide current)
      throws Refusal, IOException {
    boolean untouched = retired.belongsOn(retiredGenerations.main());
    Optional<Path> ancestor =
        untouched
            ? Optional.of(mainAlone())
            : new SavedAncestors(ports).find(retiredGenerations, retired);
    Optional<Path> baseFile =
        ancestor.or(() -> retired.main().map(RetiredGeneration.SavedMain::file));
    if (baseFile.isEmpty() && checkpointedUnderCurrent(retired)) {
      baseFile = Optional.of(mainAlone());
    }
    Optional<Path> retiredCopy =
        baseFile.isPresent()
            ? Optional.of(copies.withWal(workspace, baseFile.get(), retired.wal()))
            : Optional.empty();
    GenerationMerge.Outcome outcome;
    if (retiredCopy.isPresent() && isSound(retiredCopy.get())) {
      if (ancestor.isPresent() && !isSound(ancestor.get())) {
        ancestor = Optional.empty();
      }
      MergeHistory.Commits retiredCommits =
          new MergeHistory.Commits(List.of(MergeHistory.Wal.of(retired)), true);
      Optional<MergeHistory> history =
          ancestor.map(
              file ->
                  new MergeHistory(
                      ports.files(),
                      ports.walReader(),
                      workspace,
                      file,
                      retiredCommits,
                      current.commits()));
      outcome =
          new GenerationMerge(
                  workspace,
                  retired.name(),
                  result,
                  GenerationMerge.Side.whole(workspace, retiredCopy.get()),
                  history,
                  current.noSharedCommits())
              .run(
                  retired.reportEntry(
                      ancestor.isPresent()
                          ? RescuedGeneration.Action.MERGED
                          : RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR));
    } else {
      ImmutableRescuedGeneration.Builder entry =
          retired.reportEntry(RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
      if (retired.main().isPresent() && !untouched) {
        entry.addDoubts(describeDamagedMain(retired.main().get().file()));
        partlyMerged.add(retired);
      } else if (retired.main().isEmpty()
          && retired.manifest().cause().equals(Cause.REPLACED.code())) {
        entry.addDoubts(
            "Only the WAL of the earlier database was saved. Rows that were only in its main file are lost, unless a backup has them.");
      }
      outcome =
          mergeWalPages(retired.name(), baseFile.orElse(result), retired.wal(), result, entry);
    }
    if (retiredCopy.isPresent()) {
      workspace.scratch().discard(retiredCopy.get());
    }
    generations.add(outcome.entry());
    rebuiltIndexes.addAll(outcome.rebuiltIndexes());
    if (!outcome.complete()) {
      partlyMerged.add(retired);
    }
    return outcome.changed();
  }

  /**
   * Whether the retired generation was checkpointed into the main file, and the current WAL has
   * commits too. The generation's older rows are then in the main file, where the current WAL's
   * pages can hide them.
   */
  private boolean checkpointedUnderCurrent(RetiredGeneration retired) throws Refusal, IOException {
    if (!retired.isOfFile(retiredGenerations.main())
        || ReplayClassifier.readWalAtPath(ports, db).committed().isEmpty()) {
      return false;
    }
    try (OpenFile wal = ports.files().open(retired.wal(), false);
        PageFiles.PageFile main = ports.tools().pageFiles().open(mainAlone())) {
      return CheckpointEvidence.showsLastCheckpoint(
          ports.walReader().read(wal), retired.manifest().index(), main);
    }
  }

  /**
   * Merges only the rows on a WAL's own pages, for when there is no sound main file to apply it to.
   */
  private GenerationMerge.Outcome mergeWalPages(
      String name, Path baseFile, Path wal, Path result, ImmutableRescuedGeneration.Builder entry)
      throws Refusal, IOException {
    WalRowExtractor.ExtractedRows found;
    Path mainWithWal = copies.withWal(workspace, baseFile, wal);
    try (OpenFile frames = ports.files().open(wal, false);
        FileAnalysis current = FileAnalysis.of(workspace, result, RecoverySources.NONE)) {
      found = WalRowExtractor.read(workspace, mainWithWal, ports.walReader().read(frames), current);
    } catch (FileAnalysis.Unreadable e) {
      throw RescueMessages.unsoundResult(db, e.finding());
    }
    workspace.scratch().discard(mainWithWal);
    GenerationMerge.Outcome outcome =
        new GenerationMerge(
                workspace,
                name,
                result,
                new GenerationMerge.Side(found.file(), found.schema(), found.doubts()),
                Optional.empty(),
                false)
            .run(entry);
    workspace.scratch().discard(found.file());
    outcome.entry().tables().stream()
        .map(TableMerge::table)
        .filter(found.ambiguousTables()::contains)
        .forEach(table -> entry.addDoubts(MergeMessages.sameShape(table)));
    return new GenerationMerge.Outcome(
        entry.build(), outcome.changed(), outcome.complete(), outcome.rebuiltIndexes());
  }

  private Path copyOf(StartingPoint start) throws Refusal, IOException {
    if (start.generation().isEmpty()) {
      return snapshots.take(workspace, true);
    }
    return copies.withWal(
        workspace,
        start.savedMain().isPresent() ? start.savedMain().get() : mainAlone(),
        start.generation().get().wal());
  }

  private Path mainAlone() throws Refusal, IOException {
    if (mainAlone == null) {
      mainAlone = snapshots.take(workspace, false);
    }
    return mainAlone;
  }

  private boolean isSound(Path file) throws Refusal, IOException {
    if (!ports
        .tools()
        .integrityChecker()
        .inspect(file, IntegrityChecker.Reading.COPY, workspace.progress())
        .structuralDamage()) {
      return true;
    }
    // SQLite also reports an index that another version merely computed differently, so examine the
    // file further.
    try (ExaminedSnapshot examined = examine(file)) {
      return examined.checked()
          && !new ContentCheck.Result(true, examined.findings()).structuralDamage();
    }
  }

  private ExaminedSnapshot examine(Path file) throws Refusal, IOException {
    return ExaminedSnapshot.begin(
        workspace,
        db,
        new SnapshotSource() {
          @Override
          public Path take(Workspace unused, boolean withSidecars) {
            return file;
          }

          @Override
          public SidecarState sidecarState() {
            return SidecarState.NOTHING;
          }
        },
        RecoverySources.NONE,
        false);
  }

  private String describeDamagedMain(Path saved) throws IOException {
    Path output =
        RecoveryOutput.suggest(ports.lookup(), db, ports.tools().scratchSpace().temporaryFolder());
    return "The main file that was saved with it is damaged, so only the rows on the WAL's pages were looked at. For the others, run: "
        + RepairErrors.recoverCommand(saved, output);
  }
}
