package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.Jobs;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.store.CopyStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackupTest extends RepairCase {
  private Path backUpKeeping(int count) throws Refusal {
    return app.jobs(options().keepBackups(count).build()).backup(Optional.empty()).copy();
  }

  @Test
  void backupOfALiveDatabaseHoldsTheCommitsOfItsWal() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 2));
    world.outsider().run(World.notes(3, 6));
    Map<Path, String> before = world.files();

    CopyReport report = app.jobs().backup(Optional.empty());

    assertThat(world.side("backups")).containsExactly(report.copy());
    assertThat(Tables.at(disk, report.copy().resolve(CopyStore.MAIN)).rows("notes")).hasSize(6);
    assertThat(world.files()).isEqualTo(before);
    assertThat(app.eventTypes()).containsExactly(Event.Type.BACKED_UP);
    assertThat(lastEvent().location()).contains(report.copy());
  }

  @Test
  void oldestBackupsGoBeyondTheNumberToKeep() throws Exception {
    List<Path> made = new ArrayList<>();
    for (int count = 1; count <= 4; count++) {
      notes(count);
      made.add(backUpKeeping(2));
    }

    assertThat(world.side("backups")).isEqualTo(made.subList(2, 4));
    assertThat(app.get(BackupCatalog.class).newest(db)).contains(made.get(3));
  }

  @Test
  void noBackupGoesWhileARescueIsDue() throws Exception {
    world.create(World.WAL + World.NOTES);
    backUp();
    world.outsideWrites(World.note("later"));
    retireGeneration();

    backUpKeeping(1);

    assertThat(world.side("backups")).hasSize(2);
  }

  @Test
  void damagedDatabaseDisplacesNoBackup() throws Exception {
    notes(1);
    Path good = backUp();
    staleIndex("");

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> backUpKeeping(1)))
        .hasMessageContainingAll(
            "did not pass walguard's checks, so no backup was made",
            "Index by_body",
            "walguard doctor");
    assertThat(world.side("backups")).containsExactly(good);
  }

  @ParameterizedTest
  @CsvSource({"0, is empty", "2048, not a SQLite database"})
  void fileWithoutADatabaseIsNotBackedUp(int size, String words) throws Exception {
    disk.write(db.main(), new byte[size]);

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> backUpKeeping(1))).hasMessageContaining(words);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void splitDatabaseIsNotBackedUp(boolean toFile) throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsider().run(World.note("held"));
    world.deleteSidecars();

    refusedUnchanged(
        Cause.DELETED_WAL, () -> app.jobs().backup(Optional.of(NEW).filter(path -> toFile)));
  }

  @Test
  void backupIntoANewFileNeedsNoSideFolderAndSaysWhatWasNotChecked() throws Exception {
    world.create(World.NOTES + "CREATE VIRTUAL TABLE vectors USING vec0(a)");

    CopyReport report = app.jobs().backup(Optional.of(NEW));

    assertThat(report.copy()).isEqualTo(NEW);
    assertThat(report.notes()).extracting(Finding::kind).containsExactly(Finding.Kind.UNCHECKED);
    assertThat(disk.read(NEW)).isEqualTo(content());
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void dryBackupKeepsNothing(boolean toFile) throws Exception {
    notes(1);
    Map<Path, String> before = disk.snapshot(Path.of("/"));

    assertThat(dryRun().backup(Optional.of(NEW).filter(path -> toFile)).dryRun()).isTrue();
    assertThat(disk.snapshot(Path.of("/"))).isEqualTo(before);
    assertThat(app.events).isEmpty();
  }

  @Test
  void backupFolderThatCannotBeReadHasNoNewestBackup() throws Exception {
    notes(1);
    disk.chmod(backUp().getParent(), false, false);

    assertThat(app.get(BackupCatalog.class).newest(db)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void emptiedFileIsRefusedWithTheCommandThatRestoresIt(boolean dry) throws Exception {
    notes(1);
    Path backup = backUp();
    disk.truncate(db.main(), 0);
    assertThat(
            refusedUnchanged(
                Cause.CORRUPT, () -> (dry ? dryRun() : app.jobs()).backup(Optional.empty())))
        .hasMessageContaining(MessageText.command("restore", db.main(), "--from", backup));
  }

  @Test
  void lossOfAllTablesIsAnnouncedOnceAndItsBackupIsSpared() throws Exception {
    notes(0);
    Path before = backUp();
    world.outsideWrites("DROP TABLE notes");
    Path after = backUpKeeping(1);
    assertThat(app.jobs().backup(Optional.empty()).notes())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.EMPTIED);
    assertThat(world.side("backups")).containsExactly(before, after);
    assertThat(app.eventTypes())
        .containsExactly(Event.Type.EMPTIED, Event.Type.BACKED_UP, Event.Type.BACKED_UP);
  }

  @Test
  void backupNeedsRoomForTheSnapshotAndItsCopy() throws Exception {
    notes(1);
    Jobs jobs = app.jobs(options().headroom(0).build());
    freeSpace(2L * content().length - 1);
    refusedUnchanged(Cause.DISK_FULL, () -> jobs.backup(Optional.empty()));
    freeSpace(2L * content().length);
    assertThat(jobs.backup(Optional.empty()).copy()).isIn(world.side("backups"));
    assertThat(lastEvent().message()).isEqualTo("Backed up " + db.main() + ".");
  }
}
