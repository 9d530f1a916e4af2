package dev.walguard.domain.ladder;

import dev.walguard.domain.check.DamageAssessor;
import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.util.List;

/**
 * Repairs a snapshot of a database in the scratch folder, by running a {@link RepairLadder} on it.
 * It never changes the database itself.
 */
public final class SnapshotRepairer {
  private final DamageAssessor damageAssessor;
  private final PageFiles pageFiles;
  private final IntegrityChecker integrityChecker;
  private final SqlRepairs sqlRepairs;

  public SnapshotRepairer(
      DamageAssessor damageAssessor,
      PageFiles pageFiles,
      IntegrityChecker integrityChecker,
      SqlRepairs sqlRepairs) {
    this.damageAssessor = damageAssessor;
    this.pageFiles = pageFiles;
    this.integrityChecker = integrityChecker;
    this.sqlRepairs = sqlRepairs;
  }

  /**
   * Returns the verified result, which for a healthy snapshot is the snapshot itself. Refuses if
   * the repair would invalidate reserved bytes that an extension of SQLite maintains.
   */
  public RepairLadder.RepairResult repair(
      Workspace workspace, DatabaseFiles db, ExaminedSnapshot examined, RecoverySources sources)
      throws Refusal, IOException {
    if (examined.spoilsReservedBytes()) {
      throw RepairErrors.unknownReservedBytes(db.main(), "Its files are as they were.");
    }
    return repairAtAnyCost(workspace, db, examined, sources);
  }

  /**
   * Like {@link #repair}, but reports invalidated reserved bytes as a doubt instead of refusing.
   */
  public RepairLadder.RepairResult repairAtAnyCost(
      Workspace workspace, DatabaseFiles db, ExaminedSnapshot examined, RecoverySources sources)
      throws Refusal, IOException {
    examined.refuseIfUnreadable();
    if (examined.healthy()) {
      return new RepairLadder.RepairResult(
          examined.snapshot(),
          List.of(),
          ImmutableAccount.builder().rowsBack(examined.rows()).build(),
          List.of());
    }
    boolean spoilsReservedBytes = examined.spoilsReservedBytes();
    ExaminedSnapshot.RepairInput input = examined.handOver(sources);
    RepairLadder ladder =
        new RepairLadder(
            damageAssessor, pageFiles, integrityChecker, sqlRepairs, workspace, db.main());
    if (input.pagesRestored()) {
      ladder.recordRestoredPages();
    }
    input.unfittingSidecar().ifPresent(ladder::recordSidecarSetAside);
    if (input.extracted()) {
      ladder.recordExtraction();
    }
    input.doubts().forEach(ladder::addDoubt);
    if (spoilsReservedBytes) {
      ladder.addDoubt(
          "The reserved bytes of the new file's pages are not maintained. Plain SQLite ignores them; the extension that wrote them may reject the file.");
    }
    return ladder.repair(input.assessment());
  }
}
