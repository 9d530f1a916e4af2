package dev.walguard.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Progress;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which databases count as emptied, given a backup with twelve notes. */
class EmptiedCheckTest extends RepairCase {
  private final EmptiedCheck check = app.get(EmptiedCheck.class);
  private Path backup;

  @BeforeEach
  void backUpTwelveNotes() throws Exception {
    notes(12);
    backup = backUp();
  }

  private boolean isEmptied() throws IOException {
    return check.find(db, Progress.NONE).isPresent();
  }

  @Test
  void fileCutToNothingIsEmptiedAndIsRecordedOnce() throws Exception {
    disk.truncate(db.main(), 0);
    EmptiedCheck.Warning warning = check.warning(db, Progress.NONE).orElseThrow();
    assertThat(warning.backup()).contains(backup);
    assertThat(check.rows(db, Progress.NONE)).contains(RowCounts.NONE);
    assertThat(check.remember(db, warning, Disk.OWNER)).isTrue();
    assertThat(check.remember(db, warning, Disk.OWNER)).isFalse();
  }

  @Test
  void databaseWithoutTablesIsEmptied() throws Exception {
    world.outsideWrites("DROP TABLE notes");
    assertThat(isEmptied()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1, true",
    "'', 8, false",
    "CREATE TABLE gone(a); DROP TABLE gone;, 1, false",
    "PRAGMA auto_vacuum = FULL;, 1, false"
  })
  void smallerFileWithFarFewerRowsIsRecreatedUnlessAVacuumExplainsIt(
      String first, int rows, boolean recreated) throws Exception {
    world.create(first + World.NOTES + World.notes(1, rows));
    assertThat(isEmptied()).isEqualTo(recreated);
  }

  @Test
  void fileThatKeptItsSizeIsNotRecreated() throws Exception {
    long size = content().length;
    notes(1);
    disk.truncate(db.main(), size);
    assertThat(isEmptied()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void contentInstalledSinceTheBackupIsNotRecreated(boolean since) throws Exception {
    notes(1);
    Path copy =
        db.sideFolder()
            .resolve("forensic")
            .resolve(BackupCatalog.nameOf(backup) + (since ? "1" : ""));
    app.get(RepairRecords.class)
        .setUndoPoint(
            db, Disk.OWNER, Optional.of(new RepairRecords.UndoPoint(copy, Optional.empty())));
    assertThat(isEmptied()).isEqualTo(!since);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void databaseWhoseWalNobodyHoldsIsNotOpened(boolean mainFileEmpty) throws Exception {
    world.create(World.WAL);
    world.outsideCrashesAfter(World.NOTES + World.notes(1, 12));
    if (mainFileEmpty) {
      disk.truncate(db.main(), 0);
    }
    assertThat(check.rows(db, Progress.NONE)).isEmpty();
    assertThat(isEmptied()).isFalse();
  }
}
