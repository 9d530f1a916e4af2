package dev.walguard.domain.merge;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.check.StructuralDamage;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.IntegrityChecker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Checks the copies that a merge works on, and the result before it is installed. */
public final class MergeCopyCheck {
  private final SnapshotExaminer snapshotExaminer;
  private final FileAnalyzer fileAnalyzer;
  private final VersionDifferences.Factory versionDifferencesFactory;
  private final IntegrityChecker integrityChecker;

  public MergeCopyCheck(
      SnapshotExaminer snapshotExaminer,
      FileAnalyzer fileAnalyzer,
      VersionDifferences.Factory versionDifferencesFactory,
      IntegrityChecker integrityChecker) {
    this.snapshotExaminer = snapshotExaminer;
    this.fileAnalyzer = fileAnalyzer;
    this.versionDifferencesFactory = versionDifferencesFactory;
    this.integrityChecker = integrityChecker;
  }

  boolean isSound(MergeInput input, Path file) throws Refusal, IOException {
    if (!StructuralDamage.isIn(
        integrityChecker.inspect(
            file, IntegrityChecker.Reading.COPY, input.workspace().progress()))) {
      return true;
    }
    // SQLite also reports an index that another version merely computed differently, so examine the
    // file further.
    try (ExaminedSnapshot examined = examine(input, file)) {
      return examined.checked() && !StructuralDamage.isAmong(examined.findings());
    }
  }

  ExaminedSnapshot examine(MergeInput input, Path file) throws Refusal, IOException {
    return snapshotExaminer.examine(
        input.workspace(),
        input.db(),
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
        /* thorough= */ false);
  }

  /** Refuses a merged copy that has a problem which the starting copy did not have. */
  void requireNoNewProblem(MergeInput input, Path merged, List<Finding> before)
      throws Refusal, IOException {
    try (ExaminedSnapshot examined = examine(input, merged)) {
      for (Finding finding : examined.findings()) {
        if (finding.isProblem()
            && before.stream()
                .noneMatch(
                    old -> old.kind() == finding.kind() && old.object().equals(finding.object()))) {
          throw RescueMessages.unsoundResult(input.db(), finding);
        }
      }
    }
  }

  /** Returns those of the rebuilt indexes that the application's SQLite may reject. */
  List<String> mayBeRejected(MergeInput input, Path file, Set<String> rebuiltIndexes)
      throws Refusal, IOException {
    List<String> doubtful = new ArrayList<>();
    if (rebuiltIndexes.isEmpty()) {
      return doubtful;
    }
    try (FileAnalysis analysis =
        fileAnalyzer.analyze(input.workspace(), file, RecoverySources.NONE)) {
      VersionDifferences versions =
          versionDifferencesFactory.create(input.workspace(), file, analysis);
      for (String index : rebuiltIndexes) {
        if (versions.mayReject(index)) {
          doubtful.add(index);
        }
      }
      return doubtful;
    } catch (FileAnalysis.Unreadable e) {
      throw RescueMessages.unsoundResult(input.db(), e.finding());
    }
  }
}
