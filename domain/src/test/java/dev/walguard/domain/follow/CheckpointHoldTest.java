package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests when a follower blocks the checkpoints of a deleted WAL, and when it allows them. */
class CheckpointHoldTest extends FollowerFixture {
  @Test
  void aLoneHolderMayCheckpointAndThenNeedsNoCapture() throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    assertThat(follower.sawSecondIndex()).isFalse();
    holder.close();
    follower.finish();
    assertThat(world.bodies()).containsExactly("n001", "a");
    assertThat(captures()).isEmpty();
    assertThat(follower.checkpointed()).extracting(WalCapturer.Saved::commits).containsExactly(1L);
  }

  @Test
  void aSecondProgramThatOnlyReadBlocksCheckpointsOnlyWhileItRuns() throws Exception {
    Engine holder = holderOfADeletedWal();
    connect(other);
    follow();
    assertThat(holder.checkpoint()).isFalse();
    other.kill();
    Program copier = world.machine.start("copier");
    copier.open(db.wal(), false);
    follow();
    assertThat(copier.open(db.shm(), false).lockedByAnother(LockRange.CHECKPOINT)).isEmpty();
    assertThat(holder.checkpoint()).isTrue();
    holder.close();
    assertThat(disk.exists(db.wal())).as("the holder closed as the last connection").isFalse();
  }

  @Test
  void theCommitsOfASecondProgramThatHasDiedAreProtectedAndSavedAtOnce() throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    world.outsideCrashesAfter(World.note("b"));
    follow();
    assertThat(holder.checkpoint()).isFalse();
    assertThat(captures()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWalWithoutAProvenBaseIsBlockedOnlyBesideASecondWal(boolean second) throws Exception {
    Engine holder = holderOfADeletedWal();
    touch(db.main());
    holder.run(World.note("b"));
    if (second) {
      disk.write(db.wal(), new byte[0]);
    }
    follow();
    assertThat(holder.checkpoint()).isEqualTo(!second);
  }

  @Test
  void neitherOfTwoDeletedWalsMayBeCheckpointed() throws Exception {
    Engine first = holderOfADeletedWal();
    Engine second = connect(other, "b");
    world.deleteSidecars();
    follow();
    assertThat(List.of(first.checkpoint(), second.checkpoint())).containsOnly(false);
  }

  @Test
  void aWalThatIsBackAtItsPathIsNoSecondWal() throws Exception {
    Engine holder = connect(gateway, "a");
    disk.link(db.wal(), moved.wal());
    delete("wal");
    follow();
    disk.link(moved.wal(), db.wal());
    follow();
    assertThat(holder.checkpoint()).isTrue();
  }

  @Test
  void aMainFileThatSomethingElseHasWrittenIsProtected() throws Exception {
    Engine holder = holderOfADeletedWal();
    disk.patch(db.main(), 0, backup());
    follow();
    assertThat(holder.checkpoint()).isFalse();
  }

  @Test
  void aMainFileThatIsCopiedOverWhileFollowedIsProtectedAtOnce() throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    disk.write(db.main(), backup());
    holder.run(World.note("b"));
    follow();
    assertThat(holder.checkpoint()).isFalse();
    assertThat(manifests().get(0).cause()).isEqualTo("replaced");
  }

  @Test
  void aMainFileThatIsKnownToHaveBeenCopiedOverIsProtected() throws Exception {
    Engine holder = holderOfADeletedWal();
    follower.noteOverwritten(follower.findHolders());
    follow();
    assertThat(holder.checkpoint()).isFalse();
  }

  @Test
  void aWalThatWasCheckpointedUnderASecondOneIsRecordedAsConcurrentAndKept() throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    connect(other, "b");
    holder.run(World.note("c"));
    holder.checkpoint();
    follower.save();
    assertThat(manifests().get(0).concurrent()).isTrue();
    assertThat(manifests().get(0).base()).isEmpty();
    gateway.kill();
    follower.finish();
    assertThat(commitsSaved()).containsExactly(2L);
  }

  @Test
  void theLastCaptureHasNoBaseIfTheMainFileWasWrittenSinceTheLastRound() throws Exception {
    holderOfADeletedWal();
    follow();
    gateway.kill();
    disk.patch(db.main(), 0, backup());
    follower.finish();
    assertThat(onlyManifest().base()).isEmpty();
  }

  @Test
  void aDeletedShmBlocksCheckpointsOnceAnotherProgramHasCreatedASecond() throws Exception {
    connect(gateway, "a");
    delete("shm");
    follow();
    assertThat(follower.sawSecondIndex()).isFalse();
    Engine second = connect(other);
    follow();
    assertThat(follower.sawSecondIndex()).isTrue();
    assertThat(second.checkpoint()).isFalse();
    gateway.kill();
    follow();
    assertThat(second.checkpoint()).isTrue();
  }

  @Test
  void aDeletedWalWhoseHolderHasNotBeenOpenedYetIsNoSecondIndex() throws Exception {
    connect(gateway, "a");
    delete("wal");
    CheckpointHold hold =
        new CheckpointHold(
            app.get(FileLookup.class),
            db,
            app.get(CurrentGenerationSaver.Factory.class).create(db));
    assertThat(hold.update(Optional.empty(), List.of(), follower.findHolders())).isFalse();
    assertThat(hold.isHeld()).isFalse();
  }

  @Test
  void theHolderOfAReplacedDatabaseDoesNotHoldTheNewOneUp() throws Exception {
    Engine holder = holderOfADeletedWal();
    renameOver();
    Engine second = connect(other, "b");
    follow();
    assertThat(List.of(holder.checkpoint(), second.checkpoint())).containsOnly(true);
    assertThat(captures()).hasSize(1);
    assertThat(disk.exists(db.wal())).isTrue();
  }
}
