package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.ports.fs.OpenFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests how a followed generation's captures, and its sidecars at the paths, are kept or removed.
 */
class FollowedGenerationTest extends FollowerFixture {
  @Test
  void theSavedWalOfAReplacedFileIsRemovedFromItsPath() throws Exception {
    connect(gateway, "a");
    renameOver();
    other.open(db.main(), false);
    follow();
    assertThat(List.of(db.wal(), db.shm())).noneMatch(disk::exists);
    assertThat(world.bodies()).containsExactly("restored");
    assertThat(commitsSaved()).containsExactly(1L);
  }

  @Test
  void thatWalStaysWhileAProgramWritesToTheNewFileAndGoesAtTheFinish() throws Exception {
    connect(gateway, "a");
    renameOver();
    other.open(db.main(), true);
    follow();
    assertThat(disk.exists(db.wal())).isTrue();
    other.kill();
    gateway.kill();
    follower.finish();
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"true,true,false", "true,false,true", "false,true,true"})
  void withoutANewFileOnlyTheEmptyWalOfADeletedOneIsRemoved(
      boolean deleted, boolean empty, boolean stays) throws Exception {
    Engine holder = connect(gateway);
    if (!empty) {
      holder.run(World.note("a"));
    }
    disk.rename(db.main(), moved.main());
    follower.followLostMain(moved.main(), Optional.of(openSidecars()), List.of());
    if (deleted) {
      disk.delete(moved.main());
    }
    follow();
    assertThat(disk.exists(db.wal())).isEqualTo(stays);
  }

  @Test
  void aCaptureThatWasDeletedIsSavedAgain() throws Exception {
    holderOfADeletedWal();
    follow();
    disk.delete(db.sideFolder());
    follower.save();
    assertThat(onlyManifest().commits()).isEqualTo(1);
  }

  @Test
  void aLostMainFileThatIsWrittenIsSavedAgain() throws Exception {
    OpenFile main = gateway.open(db.main(), true);
    delete("main");
    follow();
    main.write(0, backup(), backup().length);
    follower.save();
    assertThat(disk.read(captures().get(0).main())).isEqualTo(backup());
  }

  @Test
  void aLostMainFileIsNotCheckpointedWhileItIsCopied() throws Exception {
    Engine holder = holderOfADeletedWal();
    delete("main");
    List<Boolean> checkpointed = new ArrayList<>();
    app.program.before("CaptureStore.save", 1, () -> checkpointed.add(holder.checkpoint()));
    follow();
    checkpointed.add(holder.checkpoint());
    assertThat(checkpointed).containsExactly(false, true);
  }

  @Test
  void theWalIsSavedAloneIfItsMainFileCannotBe() throws Exception {
    Engine holder = holderOfADeletedWal();
    delete("main");
    app.program.before(
        "CaptureStore.save",
        1,
        () -> {
          throw broken;
        });
    assertThatThrownBy(this::follow).isSameAs(broken);
    assertThat(onlyManifest().commits()).isEqualTo(1);
    assertThat(holder.checkpoint()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEmptiedWalCountsAsCheckpointedOnlyIfItsIndexSaysSo(boolean checkpointed) throws Exception {
    Engine holder = connect(gateway, "a");
    OpenFile wal = gateway.open(db.wal(), true);
    world.deleteSidecars();
    follow();
    if (checkpointed) {
      holder.checkpoint();
    }
    wal.resize(0);
    gateway.kill();
    follower.finish();
    assertThat(follower.checkpointed()).hasSize(checkpointed ? 1 : 0);
    assertThat(captures()).hasSize(checkpointed ? 0 : 1);
  }

  @Test
  void theCaptureOfAnotherWalStaysWhenTheFollowedOneIsCheckpointed() throws Exception {
    Program crashed = world.machine.start("crashed");
    connect(crashed, "x", "y");
    world.deleteSidecars();
    try (DeletedFileFollower earlier = app.get(DeletedFileFollower.Factory.class).create(db)) {
      earlier.follow(earlier.findHolders());
    }
    crashed.kill();
    Engine holder = holderOfADeletedWal();
    follow();
    holder.close();
    follower.finish();
    assertThat(onlyManifest().commits()).isEqualTo(2);
  }
}
