package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.ports.store.SidecarLinkStore;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Tests how the watcher links a deleted WAL back, or replays it once its program has gone. */
class WalLossResponseTest extends WatchFixture {
  @Test
  void aDeletedWalIsLinkedBackAndCheckpointedWhenItsProgramDies() throws Exception {
    heals = true;
    Engine holder = connect(gateway, "a");
    Watcher watcher = started();
    assertThat(watcher.needsFrequentRounds()).isFalse();
    world.deleteSidecars();
    assertRound(watcher, false, "healed");
    assertThat(world.machine.log).containsExactly("healed: " + last.message());
    assertThat(watcher.needsFrequentRounds()).isTrue();
    holder.run(World.note("b"));
    gateway.kill();
    assertRound(watcher, false, "replayed");
    assertThat(watcher.needsFrequentRounds()).isFalse();
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(world.bodies()).containsExactly("n001", "a", "b");
  }

  @Test
  void aWalIsNotLinkedBackInTheMiddleOfDeletingTheDatabase() throws Exception {
    heals = true;
    connect(gateway, "a");
    Watcher watcher = started();
    world.deleteSidecars();
    world.machine.after(Duration.ofMillis(10), () -> delete("main"));
    assertThat(round(watcher)).doesNotContain("healed");
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @Test
  void aWalWhoseProgramDiedBeforeTheNextRoundIsReplayed() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    world.deleteSidecars();
    gateway.kill();
    assertRound(watcher, false, "replayed");
    assertThat(world.bodies()).containsExactly("n001", "a");
  }

  @Test
  void aSavedWalIsReplayedWhenItsProgramDies() throws Exception {
    connect(gateway, "a");
    world.deleteSidecars();
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, true, "deleted_wal");
    assertThat(watcher.gauges().healthy()).contains(false);
    gateway.kill();
    assertRound(watcher, false, "released", "replayed");
    assertThat(world.bodies()).containsExactly("n001", "a");
    assertThat(watcher.gauges().deletedWalHeld()).isFalse();
  }

  @Test
  void aWalWhoseShmTheNextProgramHasTakenOverIsNotForgotten() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    delete("wal");
    gateway.kill();
    connect(other, "b");
    assertRound(watcher, false, "capture_waiting");
    assertRound(watcher, false);
    assertThat(links()).extracting(SidecarLinkStore.LinkPair::wal).contains(facts(db.wal()).id());
  }

  @Test
  void theWalOfAReplacedDatabaseIsNotLinkedToTheReplacement() throws Exception {
    connect(gateway, "a");
    renameOver();
    references.offerTo(app.program);
    assertThat(round(watcher(0, 0))).containsExactly("deleted_database");
    assertThat(links()).isEmpty();
  }

  @Test
  void aFollowedWalIsNotLinkedToAReplacementThatIsInUse() throws Exception {
    connect(gateway, "a");
    renameOver();
    other.connect(db.main()).lockShared();
    references.offerTo(app.program);
    Watcher watcher = watcher(0, 0);
    disk.rename(db.shm(), Path.of("/data/aside"));
    assertThat(watcher.runRound()).isTrue();
    disk.rename(Path.of("/data/aside"), db.shm());
    assertThat(watcher.runRound()).isTrue();
    assertThat(links()).isEmpty();
  }

  @Test
  void aSecondWalIsLinkedWhileTheFirstIsFollowed() throws Exception {
    connect(gateway, "a");
    world.deleteSidecars();
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, true, "deleted_wal");
    connect(other, "b");
    round(watcher);
    assertThat(links())
        .extracting(SidecarLinkStore.LinkPair::wal)
        .containsExactly(facts(db.wal()).id());
  }

  @Test
  void eachFurtherHolderOfADeletedWalIsAnnounced() throws Exception {
    connect(gateway, "a");
    world.deleteSidecars();
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, true, "deleted_wal");
    connect(other, "b");
    world.deleteSidecars();
    assertRound(watcher, true, "deleted_wal");
    assertThat(last.message()).contains("Saved 2 commits", "(gateway)", "(other)");
  }

  @Test
  void aFailureToSaveNamesTheHolderThatMustKeepRunning() throws Exception {
    connect(gateway, "a");
    world.deleteSidecars();
    Watcher watcher = watcher(0, 0);
    app.program.fail("CaptureStore.save", broken);
    assertRound(watcher, true, "failed");
    assertThat(last.message()).contains("pid 101 (gateway)");
    gateway.kill();
    assertRound(watcher, true);
    app.program.hook(Program.Call::proceed);
    assertThat(round(watcher)).contains("replayed", "cleared");
    assertThat(world.bodies()).containsExactly("n001", "a");
  }

  @Test
  void aWaitingCaptureIsReportedUntilASecondAfterItIsRemoved() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    world.deleteSidecars();
    gateway.kill();
    world.outsideWrites(World.note("b"));
    assertRound(watcher, false, "capture_waiting");
    assertThat(last.message()).contains("walguard rescue /data/app.db");
    assertThat(watcher.gauges().healthy()).contains(false);
    disk.delete(db.sideFolder());
    pass(900);
    assertRound(watcher, false);
    pass(100);
    assertRound(watcher, false, "cleared");
  }

  @Test
  void aCaptureThatAnotherProcessSavedIsReportedAndReadOnlyOnce() throws Exception {
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    connect(gateway, "a");
    world.deleteSidecars();
    App rescuer = world.app();
    try (DeletedFileFollower follower = rescuer.get(DeletedFileFollower.Factory.class).create(db)) {
      follower.follow(follower.findHolders());
    }
    gateway.kill();
    pass(1000);
    assertRound(watcher, false, "capture_waiting");
    app.program.fail("OpenFiles.open", broken);
    pass(1000);
    assertRound(watcher, false);
  }

  @Test
  void theDatabaseIsCheckedAheadOfScheduleOnlyOnceAHolderHasGone() throws Exception {
    Engine holder = connect(gateway, "a");
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "checked");
    assertRound(watcher, false);
    assertWorkAfter(0, watcher);
    world.deleteSidecars();
    assertRound(watcher, true, "deleted_wal");
    holder.close();
    assertRound(watcher, false, "released");
    assertWorkAfter(0, watcher, "checked");
  }

  @Test
  void closingReleasesTheFilesAndRemovesTheLinks() throws Exception {
    connect(gateway, "a");
    started().close();
    assertThat(references.files()).isEmpty();
    assertThat(links()).isEmpty();
  }

  @Test
  void aCheckpointWhileTheLinksAreMadeDoesNotPreventAHeal() throws Exception {
    heals = true;
    Watcher watcher = started();
    Engine holder = connect(gateway, "a");
    app.program.before("SidecarLinkStore.createLinks", 1, holder::checkpoint);
    round(watcher);
    round(watcher);
    world.deleteSidecars();
    assertThat(round(watcher)).containsExactly("healed");
  }
}
