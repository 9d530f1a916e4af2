package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Cause;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.IntegrityChecker;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests the backups of a database that only another version of SQLite could verify. */
class BackupSnapshotsTest extends RepairCase {
  @Test
  void databaseInALaterFormatIsBackedUpAsDoubtful() throws Exception {
    notes(1);
    header(header -> header.readVersion(3).writeVersion(3).libraryVersion(3_999_000));
    CopyReport report = app.jobs().backup(Optional.empty());
    assertThat(report.notes())
        .extracting(Finding::kind, Finding::isProblem)
        .containsExactly(tuple(Finding.Kind.NEWER_SQLITE, true), tuple(Finding.Kind.BACKUP, false));
    assertThat(app.get(BackupCatalog.class).isDoubtful(report.copy())).isTrue();
    assertThat(lastEvent().message()).endsWith("could not verify the copy.");
  }

  @Test
  void doubtDoesNotExcuseDamage() throws Exception {
    staleIndex("");
    stub(
        "IntegrityChecker.inspect",
        call ->
            new IntegrityChecker.Inspection(
                List.of(
                    new IntegrityChecker.Complaint(
                        IntegrityChecker.Topic.ROUNDING, "by_price", "rounded"),
                    new IntegrityChecker.Complaint(
                        IntegrityChecker.Topic.INDEX, "by_body", "wrong")),
                List.of(),
                false));
    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().backup(Optional.empty())))
        .hasMessageContaining("Index by_body");
  }
}
