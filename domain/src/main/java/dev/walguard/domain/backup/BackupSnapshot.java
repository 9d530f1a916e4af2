package dev.walguard.domain.backup;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * A verified private copy of a database, which can be kept as a backup or restored from.
 *
 * @param findings problems for the reasons to doubt the copy, and notes for what could not be
 *     checked
 */
record BackupSnapshot(Path file, List<Finding> findings) {
  private static final Set<Finding.Kind> DOUBTFUL =
      Set.of(Finding.Kind.OTHER_SQLITE, Finding.Kind.NEWER_SQLITE);

  /**
   * Copies a database and examines the copy. Refuses if it is damaged. A finding that only another
   * version of SQLite could confirm makes the copy doubtful instead.
   *
   * @param consequence what a refusal means, such as "it was not restored"
   */
  static BackupSnapshot take(
      Workspace workspace, DatabaseFiles db, LiveDatabaseReader reader, String consequence)
      throws Refusal, IOException {
    try (ExaminedSnapshot examined =
        ExaminedSnapshot.begin(workspace, db, reader, RecoverySources.NONE, false)) {
      List<Finding> found = examined.findings();
      if (found.stream().anyMatch(Finding::isProblem)
          || found.stream().noneMatch(finding -> DOUBTFUL.contains(finding.kind()))) {
        examined.requireSound(consequence);
      }
      return new BackupSnapshot(
          examined.snapshot(), found.stream().map(BackupSnapshot::raiseDoubtToProblem).toList());
    }
  }

  List<Finding> doubts() {
    return findings.stream().filter(Finding::isProblem).toList();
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
