package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what the watcher saves and reports when a main file is deleted, moved or overwritten. */
class MainFileResponseTest extends WatchFixture {
  private final DatabaseFiles moved = new DatabaseFiles(Path.of("/data/moved.db"));

  private List<String> savedBodies() throws IOException {
    CaptureStore.Stored capture = captures().get(0);
    return bodiesOf(capture.main(), capture.wal());
  }

  @Test
  void aDeletedDatabaseThatNobodyHeldIsSaved() throws Exception {
    Watcher watcher = started();
    delete("main");
    assertRound(watcher, false, "capture_waiting", "missing");
    assertThat(savedBodies()).containsExactly("n001");
    assertThat(references.files()).isEmpty();
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aDatabaseThatIsDeletedAfterItsProgramDiedIsSavedWithItsWal() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    gateway.kill();
    delete("main wal shm");
    assertThat(round(watcher)).contains("capture_waiting");
    assertThat(savedBodies()).containsExactly("n001", "a");
    assertThat(references.files()).isEmpty();
  }

  @Test
  void aDeletedDatabaseIsSavedAgainWhileItsProgramRunsAndNamesThatProgram() throws Exception {
    Engine holder = connect(gateway, "a");
    Watcher watcher = started();
    delete("main");
    assertRound(watcher, true, "deleted_database", "missing");
    assertThat(messages.get("deleted_database"))
        .startsWith("Saved the deleted, moved or replaced database /data/app.db. Now stop pid 101");
    assertThat(watcher.gauges().deletedWalHeld()).isFalse();
    assertThat(watcher.gauges().healthy()).contains(false);
    holder.run(World.note("b"));
    pass(1000);
    assertRound(watcher, true);
    assertThat(manifests()).extracting(CaptureManifest::commits).contains(2L);
  }

  @Test
  void aDeletedDatabaseIsLetGoIfTheUserSaidSo() throws Exception {
    savesDeleted = false;
    connect(gateway, "a");
    Watcher watcher = started();
    delete("main wal shm");
    assertRound(watcher, false, "missing");
    assertThat(captures()).isEmpty();
    assertThat(links()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReplacedDatabaseIsSavedWhetherOrNotDeletedOnesAre(boolean saves) throws Exception {
    savesDeleted = saves;
    Watcher watcher = started();
    renameOver();
    assertThat(round(watcher)).startsWith("replaced");
    assertThat(messages.get("replaced"))
        .isEqualTo(
            "/data/app.db was replaced by another file. If you did not intend that, doctor says whether the earlier data was saved.");
    assertThat(savedBodies()).containsExactly("n001");
    assertRound(watcher, false);
  }

  @ParameterizedTest
  @CsvSource({"replaced,1", "written,2", "in use,2", "deleted,2"})
  void aReplacementIsSavedInTurnUnlessItIsOnlySwappedOutUnused(String fate, int saved)
      throws Exception {
    Watcher watcher = started();
    renameOver();
    round(watcher);
    if (fate.equals("written")) {
      world.outsideWrites(World.note("a"));
    } else if (fate.equals("in use")) {
      connect(gateway, "a");
      round(watcher);
      gateway.kill();
    }
    delete("main");
    if (!fate.equals("deleted")) {
      renameOver();
    }
    round(watcher);
    assertThat(captures()).filteredOn(CaptureStore.Stored::hasMain).hasSize(saved);
  }

  @Test
  void anEmptyFileThatIsReplacedIsNeitherSavedNorMentioned() throws Exception {
    disk.truncate(db.main(), 0);
    Watcher watcher = started();
    renameOver();
    assertRound(watcher, false);
    assertThat(captures()).isEmpty();
  }

  @Test
  void aMovedDatabaseWithoutAWalIsNotSaved() throws Exception {
    Watcher watcher = started();
    disk.rename(db.main(), moved.main());
    assertRound(watcher, false, "missing");
    assertThat(captures()).isEmpty();
  }

  @Test
  void aDatabaseWhoseWalIsMovedRightAfterItIsNotSaved() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    gateway.kill();
    disk.rename(db.main(), moved.main());
    world.machine.after(Duration.ofMillis(10), () -> disk.rename(db.wal(), moved.wal()));
    assertRound(watcher, false, "missing");
    assertThat(captures()).isEmpty();
    assertThat(links()).isEmpty();
  }

  @Test
  void aDatabaseThatIsMovedWithoutItsWalIsSavedWithIt() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    disk.rename(db.main(), moved.main());
    assertThat(watcher.runRound()).isTrue();
    assertThat(savedBodies()).containsExactly("n001", "a");
  }

  @Test
  void aFileThatIsMovedBackAtOnceIsNeitherMentionedNorChecked() throws Exception {
    references.offerTo(app.program);
    Watcher watcher = watcher(HOUR, 0);
    assertRound(watcher, false);
    assertWorkAfter(0, watcher, "checked");
    disk.rename(db.main(), moved.main());
    world.machine.after(Duration.ofMillis(10), () -> disk.rename(moved.main(), db.main()));
    assertRound(watcher, false);
    assertWorkAfter(0, watcher);
  }

  @Test
  void anOverwrittenDatabaseIsReportedAndCheckedAheadOfSchedule() throws Exception {
    references.offerTo(app.program);
    Watcher watcher = watcher(HOUR, 0);
    assertRound(watcher, false);
    assertWorkAfter(0, watcher, "checked");
    copyOver();
    assertRound(watcher, false, "replaced");
    assertThat(last.message()).startsWith("/data/app.db was overwritten.");
    assertWorkAfter(0, watcher, "checked");
    assertWorkAfter(0, watcher);
  }

  @Test
  void theOldWalIsSavedAndKeptFromAFileThatWasCopiedOver() throws Exception {
    Engine holder = connect(gateway, "a");
    Watcher watcher = started();
    copyOver();
    assertThat(round(watcher)).startsWith("captured", "replaced");
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(references.files()).containsExactly(db.main());
    assertThat(holder.checkpoint()).isFalse();
    assertThat(world.bodies()).containsExactly("restored");
  }

  @Test
  void aDeletedWalCannotBeCheckpointedIntoAFileThatWasCopiedOver() throws Exception {
    Engine holder = connect(gateway, "a");
    Watcher watcher = started();
    world.deleteSidecars();
    copyOver();
    holder.run(World.note("b"));
    assertThat(round(watcher)).contains("replaced", "deleted_wal");
    assertThat(holder.checkpoint()).isFalse();
    assertThat(links()).hasSize(1);
  }

  @Test
  void aWalThatWasCopiedWithTheBackupStaysAndLosesTheOldLinks() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    gateway.kill();
    copyOver();
    touch(db.wal());
    assertRound(watcher, false, "replaced");
    assertThat(disk.exists(db.wal())).isTrue();
    assertThat(links()).isEmpty();
  }

  @Test
  void aTruncatedDatabaseIsReportedOnceWithTheNextCommand() throws Exception {
    Watcher watcher = started();
    disk.truncate(db.main(), 512);
    assertRound(watcher, false, "damage_found");
    assertThat(last.message())
        .startsWith("/data/app.db was truncated.")
        .endsWith("Run: walguard doctor /data/app.db");
    assertRound(watcher, false);
  }

  @Test
  void theCopyOfADatabaseDeletedWithItsFolderWaitsOnlyUntilThereIsANewDatabase() throws Exception {
    Watcher watcher = started();
    disk.delete(db.folder());
    assertRound(watcher, false, "capture_waiting", "missing");
    disk.folder(db.folder());
    createDatabase();
    pass(1000);
    assertRound(watcher, false, "cleared", "cleared");
  }

  @Test
  void anExpiredCopyIsRemovedWithTheScheduledJobs() throws Exception {
    Watcher watcher = started();
    disk.delete(db.folder());
    round(watcher);
    assertThat(app.get(CaptureLocator.class).list(db, false)).hasSize(1);
    assertWorkAfter(CaptureLocator.RETENTION.toMillis() + HOUR, watcher);
    assertThat(app.get(CaptureLocator.class).list(db, false)).isEmpty();
  }

  @Test
  void aMainFileMayBeMovedAwayAndBackWhileADeletedWalIsFollowed() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    world.deleteSidecars();
    round(watcher);
    disk.rename(db.main(), moved.main());
    round(watcher);
    disk.rename(moved.main(), db.main());
    round(watcher);
    assertThat(bodiesOf(db.main(), captures().get(0).wal())).containsExactly("n001", "a");
  }

  @Test
  void aWalThatWasClosedCleanlyIsNotLaidOverLaterCommits() throws Exception {
    Engine holder = connect(gateway, "a");
    Watcher watcher = started();
    holder.close();
    world.outsideWrites(World.note("b"));
    delete("main");
    round(watcher);
    world.app().rescue();
    assertThat(world.bodies()).containsExactly("n001", "a", "b");
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "512, 1"})
  void aMovedDatabaseIsSavedIfItLeftAJournalBehind(int journalSize, int saved) throws Exception {
    Watcher watcher = started();
    disk.write(db.journal(), new byte[journalSize]);
    disk.rename(db.main(), moved.main());
    round(watcher);
    assertThat(captures()).hasSize(saved);
  }
}
