package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which WAL a follower pairs with a main file that was deleted, moved or replaced. */
class FollowedFilesTest extends FollowerFixture {
  private static final List<Ownership> FOLDERS = List.of(new Ownership(7, 7, 0750));

  /** Moves the main file away, and hands it to the follower with these sidecars. */
  private void followMoved(Optional<OpenSidecars> sidecars) throws Refusal, IOException {
    disk.rename(db.main(), moved.main());
    follower.followLostMain(moved.main(), sidecars, FOLDERS);
    follower.save();
  }

  @Test
  void aMainFileWithoutAWalIsSavedAlone() throws Exception {
    FileId main = facts(db.main()).id();
    assertThat(follower.follows(main)).isFalse();
    followMoved(Optional.empty());
    assertThat(follower.follows(main)).isTrue();
    assertThat(follower.hasSavedMainFile()).isTrue();
    assertThat(disk.read(captures().get(0).main())).isEqualTo(disk.read(moved.main()));
    assertThat(onlyManifest().folders()).containsExactly(Disk.OWNER, Disk.OWNER);
  }

  @Test
  void theOwnersOfFoldersThatAreGoneAreSavedAsTheyWereLastSeen() throws Exception {
    Path outside = Path.of("/outside.db");
    disk.rename(db.main(), outside);
    disk.delete(db.folder());
    follower.followLostMain(outside, Optional.empty(), FOLDERS);
    follower.save();
    CaptureStore.Stored capture = app.get(CaptureLocator.class).list(db, true).get(0);
    assertThat(capture.manifest().orElseThrow().folders()).isEqualTo(FOLDERS);
  }

  @Test
  void theWalOfADeadProgramIsSavedWithItsMainFile() throws Exception {
    world.outsideCrashesAfter(World.note("a"));
    followMoved(Optional.of(openSidecars()));
    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal()))
        .containsExactly("n001", "a");
  }

  @Test
  void aWalThatWasCheckpointedAndClosedIsLeftOut() throws Exception {
    Engine holder = connect(gateway, "a");
    Path link = Path.of("/data/link");
    disk.link(db.wal(), link);
    OpenSidecars sidecars = app.get(SidecarOpener.class).open(link, Optional.empty(), false);
    holder.close();
    followMoved(Optional.of(sidecars));
    assertThat(commitsSaved()).containsExactly(0L);
    assertThat(app.openFiles()).doesNotContain(link);
  }

  @Test
  void aCheckpointedWalThatIsStillInUseIsFollowed() throws Exception {
    gateway.hidden = true;
    Engine holder = connect(gateway, "a");
    holder.checkpoint();
    followMoved(Optional.of(openSidecars()));
    holder.run(World.note("b"));
    follower.save();
    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal()))
        .containsExactly("n001", "a", "b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWalIsLeftOutOnlyIfItHasEveryPageOfANewDatabaseAtThePath(boolean everyPage)
      throws Exception {
    disk.rename(db.main(), moved.main());
    createDatabase();
    connect(gateway).run((everyPage ? World.BY_BODY : "") + World.note("a"));
    follower.followLostMain(moved.main(), Optional.of(openSidecars()), FOLDERS);
    assertThat(follower.follows(facts(db.wal()).id())).isEqualTo(!everyPage);
  }

  @Test
  void aFollowedWalIsPairedWithTheMainFileThatIsLostLater() throws Exception {
    connect(gateway, "a");
    OpenSidecars sidecars = app.get(SidecarOpener.class).open(db.wal(), Optional.empty(), false);
    other.open(db.wal(), true);
    gateway.kill();
    world.deleteSidecars();
    followMoved(Optional.of(sidecars));
    assertThat(commitsSaved()).containsExactly(1L);
    assertThat(follower.hasSavedMainFile()).isTrue();
  }

  @Test
  void aFollowedWalOfAnotherGenerationIsNotPairedWithTheLostMainFile() throws Exception {
    world.outsideCrashesAfter(World.note("a"));
    other.open(db.wal(), true);
    world.deleteSidecars();
    world.outsideCrashesAfter(World.note("b"), World.note("c"));
    followMoved(Optional.of(openSidecars()));
    assertThat(commitsSaved()).containsExactly(1L, 2L);
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(false, true);
  }

  @Test
  void theHolderOfAMovedFileIsFoundInEveryRoundWithTheWalThatItLeftBehind() throws Exception {
    connect(gateway, "a");
    followMoved(Optional.of(openSidecars()));
    assertThat(commitsSaved()).containsExactly(1L);
    other.open(db.wal(), false);
    assertThat(follower.writersAmong(follower.findHolders()))
        .extracting(Holder::pid, Holder::role)
        .contains(tuple(gateway.pid, Holder.Role.WAL))
        .doesNotContain(tuple(other.pid, Holder.Role.WAL));
  }

  @Test
  void theHolderOfAFileInARenamedFolderIsStillFound() throws Exception {
    connect(gateway, "a");
    disk.rename(db.folder(), Path.of("/moved"));
    follower.followLostMain(Path.of("/moved/app.db"), Optional.empty(), FOLDERS);
    assertThat(follower.writersAmong(follower.findHolders())).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileThatIsMovedBackNeedsNoCaptureOfItsOwn(boolean withWal) throws Exception {
    if (withWal) {
      holderOfADeletedWal();
    }
    followMoved(Optional.empty());
    disk.rename(moved.main(), db.main());
    follow();
    assertThat(follower.followsNothing()).isEqualTo(!withWal);
    assertThat(captures())
        .filteredOn(CaptureStore.Stored::hasMain)
        .noneMatch(capture -> capture.manifest().orElseThrow().cause().equals("replaced"));
  }

  @Test
  void aMainFileThatIsReplacedWhileFollowedIsSavedAtOnce() throws Exception {
    holderOfADeletedWal();
    follow();
    assertThat(follower.hasSavedMainFile()).isFalse();
    renameOver();
    follow();
    assertThat(follower.hasSavedMainFile()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"true,true,1", "false,true,0", "false,false,1"})
  void aMainFileIsSavedUnlessItWasOnlySwappedUnderAReader(
      boolean writable, boolean replaced, int saved) throws Exception {
    gateway.open(db.main(), writable);
    delete("main");
    if (replaced) {
      renameOver();
    }
    follow();
    assertThat(captures()).hasSize(saved);
  }

  @Test
  void aDeletedWalThatOnlyAReaderHoldsIsSaved() throws Exception {
    world.outsideCrashesAfter(World.note("a"));
    other.open(db.wal(), false);
    world.deleteSidecars();
    follow();
    assertThat(commitsSaved()).containsExactly(1L);
  }

  @Test
  void bothWalsOfASplitAreSavedWithTheirDeletedMainFile() throws Exception {
    holderOfADeletedWal();
    connect(other, "b", "c");
    delete("main");
    follow();
    follow();
    assertThat(commitsSaved()).containsExactly(1L, 2L);
  }

  @Test
  void theWalOfAProgramThatHasAlsoOpenedTheNewFileIsNotPairedWithTheOldOne() throws Exception {
    gateway.open(db.main(), true);
    renameOver();
    connect(gateway, "new");
    follow();
    follow();
    assertThat(commitsSaved()).containsExactly(0L);
  }

  @Test
  void theWalOfAnotherProgramIsNotPairedWithAReplacedFile() throws Exception {
    gateway.open(db.main(), true);
    renameOver();
    world.outsideCrashesAfter(World.note("new"));
    other.open(db.wal(), true);
    follow();
    follow();
    assertThat(commitsSaved()).containsExactly(0L);
  }

  @Test
  void aDryRunDescribesADeletedDatabaseWithoutAWal() throws Exception {
    byte[] content = disk.read(db.main());
    gateway.open(db.main(), true);
    delete("main");
    RetiredGeneration found = follower.describeWithoutSaving(follower.findHolders()).get(0);
    assertThat(disk.read(found.main().orElseThrow().file())).isEqualTo(content);
    assertThat(found.manifest().commits()).isZero();
    assertThat(follower.hasSavedMainFile()).isFalse();
  }
}
