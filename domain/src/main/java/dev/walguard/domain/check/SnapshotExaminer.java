package dev.walguard.domain.check;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;

/**
 * Takes a temporary copy of a database and finds out what is wrong with it. It never changes the
 * database.
 */
public final class SnapshotExaminer {
  private final FileAnalyzer fileAnalyzer;
  private final DamageAssessor damageAssessor;
  private final PageFiles pageFiles;

  public SnapshotExaminer(
      FileAnalyzer fileAnalyzer, DamageAssessor damageAssessor, PageFiles pageFiles) {
    this.fileAnalyzer = fileAnalyzer;
    this.damageAssessor = damageAssessor;
    this.pageFiles = pageFiles;
  }

  /**
   * Takes a snapshot and examines it.
   *
   * @param thorough whether to report all damage, instead of only what must be repaired first
   */
  public ExaminedSnapshot examine(
      Workspace workspace,
      DatabaseFiles db,
      SnapshotSource snapshots,
      RecoverySources sources,
      boolean thorough)
      throws Refusal, IOException {
    ExaminedSnapshot examined =
        new ExaminedSnapshot(
            damageAssessor,
            fileAnalyzer,
            pageFiles,
            workspace,
            db,
            snapshots.take(workspace, /* withSidecars= */ true));
    try {
      examined.examine(
          snapshots,
          sources,
          thorough ? DamageAssessment.Depth.THOROUGH : DamageAssessment.Depth.AS_NEEDED);
      return examined;
    } catch (Refusal | IOException | RuntimeException e) {
      examined.close();
      throw e;
    }
  }
}
