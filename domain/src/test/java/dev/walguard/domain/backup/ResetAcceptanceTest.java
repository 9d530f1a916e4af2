package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.ResetReport;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests what changes when the user accepts a database's loss of data. */
class ResetAcceptanceTest extends RepairCase {
  private final BackupRecords records = app.get(BackupRecords.class);

  private Path backUpNotes(int count) throws Exception {
    notes(count);
    return backUp();
  }

  private ResetReport report(boolean wasEmptied, Path... released) {
    return new ResetReport(db.main(), wasEmptied, List.of(released), /* dryRun= */ false);
  }

  @Test
  void databaseWithoutASideFolderHasNothingToAccept() throws Exception {
    notes(1);
    assertThat(app.jobs().acceptReset()).isEqualTo(report(false));
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void databaseThatLostNothingKeepsItsBackupsAndItsSchemaMap() throws Exception {
    backUpNotes(2);
    rememberSchema();
    assertThat(app.jobs().acceptReset()).isEqualTo(report(false));
    assertThat(app.get(SchemaMaps.class).read(db)).isPresent();
    assertThat(app.events).isEmpty();
  }

  @Test
  void heldBackupIsReleasedOnceEvenIfTheRowsHaveGrownAgain() throws Exception {
    Path held = backUpNotes(4);
    backUpNotes(1);
    notes(4);
    assertThat(app.jobs().acceptReset()).isEqualTo(report(false, held));
    assertThat(records.index(db)).extracting(Entry::hold).containsExactly(Hold.RELEASED, Hold.NONE);
    assertThat(app.jobs().acceptReset()).isEqualTo(report(false));
    assertThat(app.eventTypes()).containsExactly(Event.Type.RESET_ACCEPTED);
  }

  @Test
  void backupThatTheNextRotationWouldHoldIsReleased() throws Exception {
    Path full = backUpNotes(4);
    notes(1);
    assertThat(app.jobs().acceptReset()).isEqualTo(report(false, full));
  }

  @Test
  void deletedDatabaseReleasesEveryBackupWithTablesAndIsNoLongerEmptied() throws Exception {
    world.create("PRAGMA user_version = 1");
    backUp();
    Path withoutRows = backUpNotes(0);
    Path withRows = backUpNotes(2);
    rememberSchema();
    disk.delete(db.main());
    assertThat(app.jobs().acceptReset()).isEqualTo(report(true, withoutRows, withRows));
    assertThat(app.get(EmptiedCheck.class).find(db, Progress.NONE)).isEmpty();
  }

  @Test
  void recordedLossIsClearedAndItsBackupReleased() throws Exception {
    Path backup = backUpNotes(2);
    records.setEmptied(
        db,
        Disk.OWNER,
        Optional.of(
            new Emptied(
                Instant.EPOCH, List.of("notes"), Optional.of(BackupCatalog.nameOf(backup)))));
    assertThat(app.jobs().acceptReset()).isEqualTo(report(true, backup));
    assertThat(records.emptied(db)).isEmpty();
  }

  @Test
  void recordThatCannotBeReadCountsAsALoss() throws Exception {
    backUpNotes(2);
    failOnce("BackupRecords.emptied", new IOException("not JSON"));
    assertThat(app.jobs().acceptReset()).isEqualTo(report(true));
    assertThat(app.eventTypes()).containsExactly(Event.Type.RESET_ACCEPTED);
  }

  @Test
  void dryRunTakesNoLockAndChangesNothing() throws Exception {
    Path backup = backUpNotes(2);
    disk.truncate(db.main(), 0);
    disk.delete(db.sideFolder().resolve("lock"));
    Map<Path, String> before = disk.snapshot(Path.of("/"));
    assertThat(dryRun().acceptReset().released()).containsExactly(backup);
    assertThat(disk.snapshot(Path.of("/"))).isEqualTo(before);
  }

  @Test
  void resetIsNotAcceptedWhileAProgramHoldsADeletedWal() throws Exception {
    world.create(World.WAL + World.NOTES);
    backUp();
    world.outsider().run(World.note("held"));
    world.deleteSidecars();
    refusedUnchanged(Cause.DELETED_WAL, () -> app.jobs().acceptReset());
  }
}
