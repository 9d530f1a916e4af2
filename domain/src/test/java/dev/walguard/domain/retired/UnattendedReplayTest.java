package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the replay that the watcher runs once no process holds a deleted WAL. */
class UnattendedReplayTest extends RetiredWalTestBase {
  private byte[] wal;

  @BeforeEach
  void writeAWal() throws IOException {
    create(TWO_TABLES);
    wal = wal(World.note("a"), World.note("b"), World.note("c"));
  }

  private void replay() throws Refusal, IOException {
    app.get(RetiredWalResolver.class).replayUnattended(db, app.sink());
  }

  @Test
  void theCommitsAreCheckpointedAndNothingIsLeft() throws Exception {
    lose(wal);
    replay();
    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
    assertThat(world.bodies()).endsWith("a", "b", "c");
    assertThat(world.side("links")).isEmpty();
    assertThat(app.eventTypes()).containsExactly(Event.Type.REPLAYED);
  }

  @Test
  void withNothingWaitingNoSideFolderIsMade() throws Exception {
    replay();
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void linksThatNeedAMergeBecomeACaptureAndOtherCapturesStayAsTheyAre() throws Exception {
    capture(wal(tag(1, "x")), seen());
    lose(wal);
    touchMain();
    replay();
    assertThat(world.side("links")).isEmpty();
    assertThat(states())
        .containsExactlyInAnyOrder(CaptureStore.State.NEW, CaptureStore.State.PASSED);
  }

  @Test
  void anOlderWalThatTheReplayHasOutdatedBecomesACapture() throws Exception {
    lose(wal(tag(1, "x")));
    lose(wal);
    replay();
    assertThat(world.side("links")).isEmpty();
    assertThat(states()).containsExactly(CaptureStore.State.PASSED);
  }

  @Test
  void linksStayWhileAReaderPreventsTheReplay() throws Exception {
    SidecarLinkStore.LinkPair links = lose(wal);
    world
        .machine
        .start("reader")
        .open(db.main(), false)
        .tryLock(LockRange.SHARED, OpenFile.Lock.READ);
    disk.write(db.wal(), new byte[0]);
    disk.write(db.shm(), new byte[0]);
    replay();
    assertThat(world.side("links")).containsExactly(links.folder());
  }

  @Test
  void aBackupThatIsCopiedOverDuringTheReplayStaysAndTheWalKeepsWaiting() throws Exception {
    lose(wal);
    app.program.before(
        "SidecarLinkStore.linkBack", 1, () -> create(World.NOTES + World.note("restored")));
    replay();
    assertThat(world.bodies()).containsExactly("restored");
    assertThat(readGenerations().waiting()).hasSize(1);
    assertThat(app.events).isEmpty();
  }

  @Test
  void aCheckpointThatFailsLeavesTheReplayedWalAtItsPath() throws Exception {
    lose(wal);
    app.program.fail("OpenFile.write", BROKEN);
    replay();
    assertThat(world.bodies()).endsWith("a", "b", "c");
    assertThat(app.eventTypes()).containsExactly(Event.Type.REPLAYED);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aDamagedWalIsKeptAfterItsReadableCommitsReachTheDatabase(boolean checkpointed)
      throws Exception {
    wal[(int) log(wal).committed().get(1).offset()] ^= 1;
    lose(wal);
    if (checkpointed) {
      backfill(wal, 0);
    }
    replay();
    assertThat(world.bodies()).endsWith("a");
    assertThat(world.side("links")).isEmpty();
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
    assertThat(eventMessages(Event.Type.CAPTURE_WAITING))
        .singleElement()
        .asString()
        .contains("2 commits behind the damage");
  }
}
