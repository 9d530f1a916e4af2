package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.App;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletedFileFollowerTest extends RetiredWalFixture {
  private final DeletedFileFollower follower =
      app.get(DeletedFileFollower.Factory.class).create(db);

  private Engine holderOfADeletedWal() throws IOException {
    Engine holder = connect(gateway, "a");
    world.deleteSidecars();
    return holder;
  }

  private List<Holder> holders() throws IOException {
    return app.get(HolderSearch.class).scanOnce(db);
  }

  private List<Long> follow() throws Refusal, IOException {
    follower.follow(holders());
    return follower.saved().stream().map(WalCapturer.Saved::commits).toList();
  }

  private void denyOtherProcessesDescriptors() {
    app.program.hook(
        call -> {
          if (call.name().equals("OpenFiles.open")
              && ((Path) call.arguments().get(0)).startsWith("/proc")) {
            throw new AccessDeniedException("descriptor");
          }
          return call.proceed();
        });
  }

  @Test
  void capturesBesideAReplacedMainFileDoNotPileUp() throws Exception {
    Engine holder = holderOfADeletedWal();
    renameOver();
    for (String body : List.of("b", "c", "d", "e")) {
      follow();
      holder.run(World.note(body));
      pass(1000);
    }
    follower.finish();
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(true, false);
    assertThat(bodiesOf(captures().get(0).main(), captures().get(1).wal()))
        .containsExactly("n001", "a", "b", "c", "d", "e");
  }

  @Test
  void aCaptureFromBeforeTheWalStartedAgainInAReplacedFileStays() throws Exception {
    Engine holder = holderOfADeletedWal();
    renameOver();
    follow();
    holder.run(World.note("b"));
    follower.save();
    gateway.open(holders().get(1).descriptor(), true).resize(0);

    follower.finish();

    assertThat(manifests()).extracting(CaptureManifest::commits).containsExactly(1L, 2L);
  }

  @Test
  void anEarlierCaptureThatAnotherFollowerHasRemovedIsNoFailure() throws Exception {
    Engine holder = holderOfADeletedWal();
    renameOver();
    follow();
    holder.run(World.note("b"));
    follower.save();
    app.get(CaptureLocator.class).remove(follower.saved().get(0).folder());
    holder.run(World.note("c"));

    follower.finish();

    assertThat(bodiesOf(captures().get(0).main(), captures().get(1).wal()))
        .containsExactly("n001", "a", "b", "c");
  }

  @Test
  void onlyWritableDescriptorsOnLostFilesAreWriters() throws IOException {
    connect(gateway, "a");
    other.open(db.wal(), false);
    delete("main wal");
    assertThat(HolderSearch.retiredWriters(holders()))
        .extracting(Holder::pid, Holder::role)
        .containsExactly(tuple(gateway.pid, Holder.Role.MAIN), tuple(gateway.pid, Holder.Role.WAL));
  }

  @Test
  void aDeletedWalIsSavedWithTheFileThatItBelongsOn() throws Exception {
    holderOfADeletedWal();
    assertThat(follow()).containsExactly(1L);
    assertThat(bodiesOf(db.main(), captures().get(0).wal())).containsExactly("n001", "a");
    assertThat(onlyManifest())
        .extracting(CaptureManifest::cause, CaptureManifest::stillHeld, CaptureManifest::main)
        .containsExactly("deleted_wal", true, stamp());
    assertThat(onlyManifest().base().map(SidecarLinkStore.Baseline::main)).contains(stamp());
    assertThat(onlyManifest().index().map(WalReader.WalIndex::frames)).contains(1L);
  }

  @Test
  void neitherGenerationCanCheckpointEvenAtItsExit() throws Exception {
    Engine holder = holderOfADeletedWal();
    Engine second = connect(other, "b");
    FileStamp before = stamp();
    follow();
    assertThat(List.of(holder.checkpoint(), second.checkpoint())).containsOnly(false);
    second.close();
    holder.close();
    assertThat(stamp()).isEqualTo(before);
    assertThat(world.bodies()).containsExactly("n001", "b");
  }

  @Test
  void closingReleasesEveryLockAlthoughADescriptorMustStayOpen() throws Exception {
    Engine holder = holderOfADeletedWal();
    Engine second = connect(other);
    app.program.open(db.main(), false);
    follow();
    follower.close();
    assertThat(follower.saved()).isEmpty();
    assertThat(List.of(holder.checkpoint(), second.checkpoint())).containsOnly(true);
    second.close();
    holder.close();
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(app.program.openFiles()).containsOnly(db.main());
  }

  @Test
  void aGrowingWalIsCopiedOnceASecondAndOnlyTheLatestCopyKept() throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    holder.run(World.note("b"));
    pass(900);
    assertThat(follow()).containsExactly(1L);
    pass(100);
    assertThat(follow()).containsExactly(2L);
    assertThat(onlyManifest().commits()).isEqualTo(2);
  }

  @Test
  void slowCopiesTakeATenthOfTheTimeAtMost() throws Exception {
    Engine holder = holderOfADeletedWal();
    app.program.before("CaptureStore.save", 1, () -> pass(1000));
    follow();
    holder.run(World.note("b"));
    pass(8900);
    assertThat(follow()).containsExactly(1L);
    pass(200);
    assertThat(follow()).containsExactly(2L);
  }

  @Test
  void aWalThatHasNotChangedIsNotCopiedAgain() throws Exception {
    holderOfADeletedWal();
    follow();
    app.program.fail("CaptureStore.save", broken);
    pass(2000);
    assertThat(follow()).containsExactly(1L);
  }

  @Test
  void aWriteWithoutACommitDoesNotCostTheCapture() throws Exception {
    connect(gateway, "a");
    OpenFile wal = gateway.open(db.wal(), true);
    world.deleteSidecars();
    follow();
    wal.write(wal.size(), new byte[10], 10);
    follower.save();
    assertThat(onlyManifest().commits()).isEqualTo(1);
  }

  @Test
  void aSecondDeletedWalIsSavedAtOnceWithItsOwnIndex() throws Exception {
    holderOfADeletedWal();
    follow();
    connect(other, "b", "c");
    world.deleteSidecars();
    assertThat(follow()).containsExactly(1L, 2L);
    assertThat(manifests())
        .allSatisfy(
            manifest ->
                assertThat(manifest.index().map(WalReader.WalIndex::salts))
                    .contains(manifest.salts()));
  }

  @Test
  void aProcessWithBothGenerationsHasItsRetiredOneSaved() throws Exception {
    holderOfADeletedWal();
    connect(gateway);
    assertThat(follow()).containsExactly(1L);
    assertThat(onlyManifest().index().map(WalReader.WalIndex::frames)).contains(1L);
  }

  @Test
  void theLastCommitsAreSavedAfterTheHolderWasKilled() throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    holder.run(World.note("b"));
    gateway.kill();
    follower.finish();
    assertThat(onlyManifest().stillHeld()).isFalse();
    assertThat(bodiesOf(db.main(), captures().get(0).wal())).containsExactly("n001", "a", "b");
  }

  @Test
  void theCopyOfAWalThatIsBackAtItsPathIsRemoved() throws Exception {
    connect(gateway, "a");
    disk.link(db.wal(), Path.of("/data/aside"));
    delete("wal");
    assertThat(follow()).containsExactly(1L);
    disk.link(Path.of("/data/aside"), db.wal());
    follower.finish();
    assertThat(follower.saved()).isEmpty();
    assertThat(captures()).isEmpty();
  }

  @Test
  void theCopyOfADeletedMainFileStaysAlthoughItsWalIsBackAtItsPath() throws Exception {
    connect(gateway, "a");
    disk.link(db.wal(), Path.of("/data/aside"));
    delete("main wal");
    follow();
    disk.link(Path.of("/data/aside"), db.wal());

    follower.finish();

    assertThat(captures()).anyMatch(CaptureStore.Stored::hasMain);
  }

  @Test
  void theGenerationAtThePathIsSavedUntilTheHolderHasGoneWithoutHarm() throws Exception {
    Engine holder = holderOfADeletedWal();
    connect(other, "b");
    follow();
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(false, true);
    assertThat(bodiesOf(captures().get(1).main(), captures().get(1).wal()))
        .containsExactly("n001", "b");
    holder.close();
    follower.finish();
    assertThat(onlyManifest().salts()).isEqualTo(follower.saved().get(0).salts());
  }

  @Test
  void aMainFileThatIsNotTheAncestorIsSavedToo() throws Exception {
    holderOfADeletedWal();
    disk.patch(db.main(), 0, backup());
    follow();
    assertThat(manifests()).hasSize(2).allMatch(manifest -> manifest.base().isEmpty());
    assertThat(disk.read(captures().get(1).main())).isEqualTo(backup());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMainFileWithoutANameIsInTheFirstCaptureWhichStays(boolean replaced) throws Exception {
    FileId original = facts(db.main()).id();
    Engine holder = holderOfADeletedWal();
    delete("main");
    if (replaced) {
      renameOver();
    }
    follow();
    holder.run(World.note("b"));
    follower.finish();
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(true, false);
    assertThat(bodiesOf(captures().get(0).main(), captures().get(1).wal()))
        .containsExactly("n001", "a", "b");
    assertThat(manifests())
        .extracting(
            CaptureManifest::cause, CaptureManifest::base, manifest -> manifest.main().inode())
        .containsOnly(tuple("replaced", Optional.empty(), original.inode()));
    follower.close();
    assertThat(app.program.openFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMainFileThatLosesItsNameWhileFollowedIsSavedAndStays(boolean followedSince)
      throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    delete("main");
    if (followedSince) {
      pass(1000);
      follow();
      assertThat(manifests()).extracting(CaptureManifest::cause).containsExactly("replaced");
    }
    holder.run(World.note("b"));
    gateway.kill();

    follower.finish();
    follower.close();

    List<CaptureStore.Stored> captures = captures();
    assertThat(captures.get(0).hasMain()).isTrue();
    assertThat(bodiesOf(captures.get(0).main(), captures.get(captures.size() - 1).wal()))
        .containsExactly("n001", "a", "b");
    assertThat(app.program.openFiles()).isEmpty();
  }

  @Test
  void withoutRoomForSuchAMainFileTheWalIsStillSavedAndTheMainFileOnceThereIsRoom()
      throws Exception {
    Engine holder = holderOfADeletedWal();
    follow();
    delete("main");
    holder.run(World.note("b"));
    app.program.hook(
        call ->
            call.name().equals("FileLookup.space")
                ? Optional.of(new FileLookup.Space(2000, 1L << 30))
                : call.proceed());

    assertThatThrownBy(follower::save).hasMessageContaining("no space left");
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(false);
    app.program.hook(Program.Call::proceed);
    follower.save();

    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal()))
        .containsExactly("n001", "a", "b");
  }

  @Test
  void aWalIsSavedEvenIfNobodyHasItsMainFile() throws Exception {
    connect(gateway, "a");
    other.open(db.wal(), true);
    gateway.kill();
    delete("main wal shm");
    assertThat(follow()).containsExactly(1L);
    assertThat(onlyManifest().cause()).isEqualTo("replaced");
  }

  @Test
  void aDescriptorThatCannotBeReadIsRefusedWithTheWayOut() throws Exception {
    holderOfADeletedWal();
    denyOtherProcessesDescriptors();
    assertThat(World.assertRefused(Cause.DELETED_WAL, this::follow))
        .hasMessageContaining(
            "pid 101 (gateway) holds a deleted /data/app.db-wal that cannot be read from here");
  }

  @Test
  void aGuardedHoldersWalIsReadThroughItsLinksAndItsRecordBelieved() throws Exception {
    App.Guarded holder = world.app().open();
    holder.write(World.note("a"));
    holder.checkpoint();
    world.deleteSidecars();
    denyOtherProcessesDescriptors();
    assertThat(follow()).containsExactly(1L);
    assertThat(onlyManifest().base().map(SidecarLinkStore.Baseline::main)).contains(stamp());
  }

  @Test
  void theLinksOfAnotherWalAreNotTakenForTheHolders() throws Exception {
    guarded("x", "y");
    App rescuer = world.app();
    app.program.kill();
    world.deleteSidecars();
    holderOfADeletedWal();
    try (DeletedFileFollower own = rescuer.get(DeletedFileFollower.Factory.class).create(db)) {
      own.follow(rescuer.get(HolderSearch.class).scanOnce(db));
    }
    assertThat(onlyManifest().commits()).isEqualTo(1);
  }

  @Test
  void aHolderThatHasJustGoneIsNoFailure() throws Exception {
    holderOfADeletedWal();
    List<Holder> seen = holders();
    gateway.kill();
    follower.follow(seen);
    assertThat(follower.saved()).isEmpty();
  }

  @Test
  void aDescriptorNumberThatIsAnotherFilesByNowIsLeftAlone() throws Exception {
    connect(gateway, "a");
    follower.follow(
        List.of(
            new Holder(
                gateway.pid,
                "gateway",
                false,
                true,
                Holder.Role.WAL,
                true,
                Optional.of("1:999"),
                holders().get(1).descriptor())));
    assertThat(captures()).isEmpty();
    assertThat(app.program.openFiles()).doesNotContain(db.wal());
  }

  @Test
  void aDryRunDescribesTheWalWithoutSavingOrLockingAnything() throws Exception {
    Engine holder = holderOfADeletedWal();
    List<RetiredGeneration> found = follower.describeWithoutSaving(holders());
    assertThat(found)
        .extracting(retired -> retired.manifest().commits(), RetiredGeneration::replayStatus)
        .containsExactly(tuple(1L, RetiredGeneration.ReplayStatus.WAITING));
    assertThat(bodiesOf(db.main(), found.get(0).wal())).containsExactly("n001", "a");
    assertThat(disk.exists(db.sideFolder())).isFalse();
    assertThat(holder.checkpoint()).isTrue();
  }
}
