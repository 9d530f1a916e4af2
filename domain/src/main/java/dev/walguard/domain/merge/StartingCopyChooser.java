package dev.walguard.domain.merge;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.StructuralDamage;
import dev.walguard.domain.ladder.RepairLadder;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.model.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Chooses the content that a merge starts from, and copies it into the workspace. */
public final class StartingCopyChooser {
  private final SnapshotRepairer snapshotRepairer;
  private final MergeCopyCheck mergeCopyCheck;
  private final MergeCopies mergeCopies;

  public StartingCopyChooser(
      SnapshotRepairer snapshotRepairer, MergeCopyCheck mergeCopyCheck, MergeCopies mergeCopies) {
    this.snapshotRepairer = snapshotRepairer;
    this.mergeCopyCheck = mergeCopyCheck;
    this.mergeCopies = mergeCopies;
  }

  /**
   * Copies the first starting point that is sound or, if none is, repairs one. A database without
   * tables is skipped if a saved main file can take its place.
   */
  StartingCopy choose(MergeInput input, List<StartingPoint> starts) throws Refusal, IOException {
    boolean hasSavedMain = starts.stream().anyMatch(start -> start.savedMain().isPresent());
    for (StartingPoint start : starts) {
      Path file = copyOf(input, start);
      try (ExaminedSnapshot examined = mergeCopyCheck.examine(input, file)) {
        if (examined.checked()
            && !examined.empty()
            && !(hasSavedMain && start.savedMain().isEmpty() && examined.hasNoTables())
            && examined.findings().stream()
                .noneMatch(finding -> finding.kind() == Finding.Kind.RESERVED_BYTES)
            && !StructuralDamage.isAmong(examined.findings())) {
          return new StartingCopy(start, file, examined.findings(), Optional.empty());
        }
      }
      input.workspace().scratch().discard(file);
    }
    for (StartingPoint start : starts) {
      if (start.equals(starts.get(0)) || start.savedMain().isPresent()) {
        try (ExaminedSnapshot examined = mergeCopyCheck.examine(input, copyOf(input, start))) {
          if (!examined.empty()) {
            RepairLadder.RepairResult repairResult =
                snapshotRepairer.repair(
                    input.workspace(), input.db(), examined, RecoverySources.NONE);
            return new StartingCopy(
                start, repairResult.file(), List.of(), Optional.of(repairResult.account()));
          }
        }
      }
    }
    throw RepairErrors.nothingToRepair(input.db());
  }

  private Path copyOf(MergeInput input, StartingPoint start) throws Refusal, IOException {
    if (start.generation().isEmpty()) {
      return input.copyOfContent();
    }
    return mergeCopies.withWal(
        input.workspace(),
        start.savedMain().isPresent() ? start.savedMain().get() : input.mainAlone(),
        start.generation().get().wal());
  }
}
