package dev.walguard.domain.backup;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.rot.AuditResult;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes the verified private copy of a database that a backup keeps, or that a restore installs.
 */
public final class BackupSnapshots {
  private static final Set<Finding.Kind> DOUBTFUL =
      Set.of(Finding.Kind.OTHER_SQLITE, Finding.Kind.NEWER_SQLITE);

  private final PageAudit pageAudit;
  private final SnapshotExaminer snapshotExaminer;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;

  public BackupSnapshots(
      PageAudit pageAudit,
      SnapshotExaminer snapshotExaminer,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory) {
    this.pageAudit = pageAudit;
    this.snapshotExaminer = snapshotExaminer;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
  }

  /**
   * Copies a database and examines the copy. Refuses if it is damaged. A finding that only another
   * version of SQLite could confirm makes the copy doubtful instead.
   *
   * @param consequence what a refusal means, such as "it was not restored"
   */
  BackupSnapshot take(Workspace workspace, DatabaseFiles db, String consequence)
      throws Refusal, IOException {
    try (ExaminedSnapshot examined =
        snapshotExaminer.examine(
            workspace,
            db,
            liveDatabaseReaderFactory.create(db),
            RecoverySources.NONE,
            /* thorough= */ false)) {
      List<Finding> found = examined.findings();
      if (found.stream().anyMatch(Finding::isProblem)
          || found.stream().noneMatch(finding -> DOUBTFUL.contains(finding.kind()))) {
        examined.requireSound(consequence);
      }
      return new BackupSnapshot(
          examined.snapshot(), found.stream().map(BackupSnapshots::raiseDoubtToProblem).toList());
    }
  }

  /**
   * Like {@link #take}, for a database that is backed up. Pages that differ from its history
   * without a commit are damage too. Damage that the application has since rewritten makes the copy
   * doubtful.
   */
  BackupSnapshot takeAudited(Workspace workspace, DatabaseFiles db, String consequence)
      throws Refusal, IOException {
    BackupSnapshot snapshot = take(workspace, db, consequence);
    Optional<AuditResult> audit = pageAudit.ofLive(db, workspace.progress());
    if (audit.isEmpty()) {
      return snapshot;
    }
    if (!audit.get().damaged().isEmpty()) {
      throw RepairErrors.notSound(db.main(), audit.get().damageFindings(), consequence);
    }
    return new BackupSnapshot(
        snapshot.file(),
        Stream.concat(snapshot.findings().stream(), audit.get().otherFindings(db.main()).stream())
            .toList());
  }

  private static Finding raiseDoubtToProblem(Finding finding) {
    return DOUBTFUL.contains(finding.kind())
        ? new Finding(
            Finding.Severity.PROBLEM,
            finding.kind(),
            finding.object(),
            finding.message(),
            Finding.Remedy.NONE)
        : finding;
  }
}
