package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheet;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatcherTest extends WatchFixture {
  @Test
  void aQuietDatabaseIsNeitherMentionedNorHeld() throws Exception {
    connect(gateway, "a");
    try (Watcher watcher = watcher(0, 0)) {
      assertRound(watcher, false);
      assertWorkAfter(HOUR, watcher);
      assertThat(app.program.openFiles()).isEmpty();
      assertThat(watcher.gauges())
          .isEqualTo(
              new Watcher.Gauges(
                  false,
                  facts(db.wal()).size(),
                  OptionalLong.of(disk.capacity - disk.used()),
                  Optional.empty(),
                  Optional.empty(),
                  Optional.empty()));
    }
    assertReported();
  }

  @Test
  void aDeletedWalIsSavedAsItGrowsUntilItsLoneHolderCheckpointsIt() throws Exception {
    Engine holder = connect(gateway, "a");
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    world.deleteSidecars();
    assertRound(watcher, true, "deleted_wal");
    assertThat(last.message())
        .isEqualTo(
            "Saved 1 commit from the deleted WAL of /data/app.db. Now stop pid 101 (gateway). Then run: walguard rescue /data/app.db");
    assertThat(last.location()).contains(captures().get(0).folder());
    assertThat(world.machine.log).containsExactly("secured: " + last.message());
    assertThat(watcher.gauges().deletedWalHeld()).isTrue();
    assertRound(watcher, true);

    holder.run(World.note("b"));
    pass(1000);
    assertRound(watcher, true, "captured");
    assertThat(last.message()).isEqualTo("Saved 2 commits so far.");

    holder.run(World.note("c"));
    holder.close();
    assertRound(watcher, false, "released");
    assertThat(captures()).isEmpty();
    assertThat(app.program.openFiles()).isEmpty();
    assertThat(world.bodies()).containsExactly("n001", "a", "b", "c");
  }

  @Test
  void aHealLeavesNothingToRescueAndTheNextLossIsReportedAgain() throws Exception {
    App holder = world.app();
    holder.open().write(World.note("a"));
    Watcher watcher = watcher(0, 0);
    world.deleteSidecars();
    assertRound(watcher, true, "deleted_wal");
    holder.guards.heal(db.main());
    assertRound(watcher, false, "released");

    assertThat(captures()).isEmpty();
    world.deleteSidecars();
    assertRound(watcher, true, "deleted_wal");
  }

  @Test
  void aConnectionThatIsClosingRaisesNoAlarm() throws Exception {
    connect(gateway, "a");
    delete("shm");
    world.machine.after(Duration.ofMillis(10), gateway::kill);
    assertRound(watcher(0, 0), false);
  }

  @Test
  void stoppingSavesWhatTheHolderHasCommittedSinceTheLastCopy() throws Exception {
    Engine holder = connect(gateway, "a");
    world.deleteSidecars();
    try (Watcher watcher = watcher(0, 0)) {
      assertRound(watcher, true, "deleted_wal");
      holder.run(World.note("b"));
    }
    assertThat(onlyManifest().commits()).isEqualTo(2);
    assertThat(app.program.openFiles()).isEmpty();
  }

  @Test
  void aLastSaveThatIsRefusedIsReported() throws Exception {
    connect(gateway, "a");
    world.deleteSidecars();
    try (Watcher watcher = watcher(0, 0)) {
      assertRound(watcher, true, "deleted_wal");
      connect(other, "b");
      disk.capacity = disk.used();
    }
    assertReported("failed");
    assertThat(last.message()).startsWith("[disk_full]");
  }

  @Test
  void unchangedFilesAreScannedOnlyOnceAMinute() throws Exception {
    connect(gateway, "a");
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    app.program.hook(
        call -> {
          if (call.name().equals("OpenFileScanner.scan")) {
            throw new AssertionError("scanned");
          }
          return call.proceed();
        });
    disk.write(Path.of("/data/unrelated"), new byte[0]);
    assertRound(watcher, false);
    pass(MINUTE - 1000);
    assertRound(watcher, false);
    pass(2000);
    assertThatThrownBy(watcher::runRound).hasMessage("scanned");
  }

  @Test
  void aWalThatCameAndWentBetweenTwoRoundsIsFound() throws Exception {
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    connect(gateway, "a");
    world.deleteSidecars();
    assertRound(watcher, true, "deleted_wal");
  }

  @Test
  void aSplitThatOnlyTheLocksShowIsReportedUntilItEnds() throws Exception {
    gateway.hidden = true;
    connect(gateway, "a");
    world.deleteSidecars();
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false, "unseen_split");
    assertThat(last.message()).contains("run as root");
    gateway.kill();
    pass(MINUTE);
    assertRound(watcher, false, "cleared");
  }

  @Test
  void aConnectionThatIsOpeningIsNoSplit() throws Exception {
    Engine opening = gateway.connect(db.main());
    opening.lockShared();
    world.machine.after(Duration.ofMillis(10), () -> opening.rows("notes"));
    assertRound(watcher(0, 0), false);
  }

  @Test
  void aRoundThatFailsIsReportedOnceAndCleared() throws Exception {
    Watcher watcher = watcher(0, 0);
    app.program.fail("FileLookup.stat", broken);
    assertRound(watcher, false, "failed");
    assertThat(last.message()).contains("could not be checked (Input/output error)");
    assertRound(watcher, false);
    app.program.hook(Program.Call::proceed);
    assertRound(watcher, false, "cleared");
    assertThat(last.message()).isEqualTo("No longer: failed.");
  }

  @Test
  void aDeletedWalThatCannotBeReadIsAFailure() throws Exception {
    connect(gateway, "a");
    disk.chmod(db.wal(), false, false);
    world.deleteSidecars();
    assertRound(watcher(0, 0), true, "failed");
    assertThat(last.message()).startsWith("[deleted_wal] pid 101 (gateway) holds a deleted");
  }

  @Test
  void aMissingDatabaseIsWatchedFromWhenItExists() throws Exception {
    delete("main");
    Watcher watcher = watcher(HOUR, HOUR);
    assertRound(watcher, false, "missing");
    assertThat(last.message()).startsWith("/data/app.db does not exist");
    assertWorkAfter(0, watcher);
    createDatabase();
    assertRound(watcher, false, "cleared");
    assertWorkAfter(0, watcher, "checked", "backed_up");
  }

  @Test
  void aWalAboveTheLimitIsReportedOnce() throws Exception {
    Engine writer = connect(gateway, "a");
    largeWal = facts(db.wal()).size();
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    writer.run(World.note("b"));
    assertRound(watcher, false, "large_wal");
    assertThat(last.message()).startsWith("The WAL is 1.1 KiB.");
    assertRound(watcher, false);
    writer.close();
    assertRound(watcher, false, "cleared");
  }

  @Test
  void freeSpaceBelowTheLimitIsReportedButUnknownSpaceIsNot() throws Exception {
    lowSpace = 1000;
    Watcher watcher = watcher(0, 0);
    disk.capacity = -1;
    assertRound(watcher, false);
    disk.capacity = disk.used() + 1000;
    assertRound(watcher, false);
    disk.capacity--;
    assertRound(watcher, false, "low_space");
    assertThat(last.message()).startsWith("Only 999 bytes are free");
  }

  @Test
  void noLongWorkIsDoneWhileADeletedWalIsHeld() throws Exception {
    connect(gateway, "a");
    world.deleteSidecars();
    Watcher watcher = watcher(HOUR, HOUR);
    assertRound(watcher, true, "deleted_wal");
    assertWorkAfter(0, watcher);
  }

  @Test
  void checksComeAtTheStartAndThenOnSchedule() throws Exception {
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "checked");
    assertThat(last.message()).isEqualTo("Nothing is wrong.");
    assertWorkAfter(HOUR - 1000, watcher);
    Instant before = world.machine.now();
    assertWorkAfter(1000, watcher, "checked");
    assertThat(watcher.gauges().healthy()).contains(true);
    assertThat(watcher.gauges().lastCheck().orElseThrow())
        .isBetween(before.plusSeconds(1), last.time());
  }

  @Test
  void aHealthyDatabasesNotesAreReported() throws Exception {
    disk.mount = Optional.empty();
    assertWorkAfter(0, watcher(HOUR, 0), "checked");
    assertThat(last.message())
        .isEqualTo("Nothing is wrong. Could not find out the type of the file system.");
  }

  @Test
  void damageIsReportedWithTheNextCommandAndWithoutTheNotes() throws Exception {
    disk.mount = Optional.empty();
    world.save(world.sheets().set(2, Sheet.ZEROED));
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "damage_found");
    assertThat(last.message())
        .contains("notes", " Run: walguard repair /data/app.db")
        .doesNotContain("Nothing is wrong", "file system");
    assertThat(watcher.gauges().healthy()).contains(false);
  }

  @Test
  void aDatabaseThatCouldNotBeCheckedIsNotCalledHealthy() throws Exception {
    gateway.open(db.main(), true).tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "not_checked");
    assertThat(last.message()).startsWith("Could not check the content");
    assertThat(watcher.gauges().healthy()).isEmpty();
  }

  @Test
  void aCheckThatFailsIsReported() throws Exception {
    Watcher watcher = watcher(HOUR, 0);
    app.program.fail("OpenFiles.open", broken);
    assertWorkAfter(0, watcher, "not_checked");
    assertThat(last.message()).contains("Input/output error");
    assertThat(watcher.gauges().lastCheck()).isEmpty();
  }

  @Test
  void workThatIsStoppedIsNoFailureAndStartsNoBackup() throws Exception {
    stopping = true;
    assertWorkAfter(0, watcher(HOUR, HOUR));
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void backupsComeAtTheStartAndThenOnSchedule() throws Exception {
    Watcher watcher = watcher(0, HOUR);
    assertWorkAfter(0, watcher, "backed_up");
    assertThat(last.location()).contains(world.side("backups").get(0));
    world.outsideWrites(World.note("a"));
    assertWorkAfter(HOUR - 1000, watcher);
    Instant before = world.machine.now();
    assertWorkAfter(1000, watcher, "backed_up");
    assertThat(world.side("backups")).hasSize(2);
    assertThat(watcher.gauges().lastBackup().orElseThrow())
        .isBetween(before.plusSeconds(1), last.time());
  }

  @Test
  void aRestartWaitsUntilTheNewestBackupIsOldEnough() throws Exception {
    Instant before = world.machine.now();
    assertWorkAfter(0, watcher(0, HOUR), "backed_up");
    pass(40 * MINUTE);
    Watcher restarted = watcher(0, HOUR);
    assertThat(restarted.gauges().lastBackup().orElseThrow()).isBetween(before, last.time());
    assertWorkAfter(19 * MINUTE, restarted);
    assertWorkAfter(MINUTE, restarted, "backed_up");
  }

  @ParameterizedTest
  @CsvSource({"60,5", "2,2"})
  void aFailedBackupIsTriedAgainWithinFiveMinutes(long every, long retry) throws Exception {
    Watcher watcher = watcher(0, every * MINUTE);
    app.program.fail("CopyStore.save", broken);
    assertWorkAfter(0, watcher, "backup_failed");
    assertThat(last.message()).contains("Input/output error");
    assertThat(watcher.gauges().lastBackup()).isEmpty();
    app.program.hook(Program.Call::proceed);
    assertWorkAfter(retry * MINUTE - 1000, watcher);
    assertWorkAfter(1000, watcher, "backed_up");
  }

  @Test
  void aScanThatFailsIsMadeAgainInTheNextRound() throws Exception {
    connect(gateway, "a");
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    world.deleteSidecars();
    app.program.before(
        "FileLookup.identity",
        4,
        () -> {
          throw new IOException("passing");
        });
    assertRound(watcher, false, "failed");
    assertThat(watcher.runRound()).isTrue();
  }
}
