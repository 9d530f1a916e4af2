package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileLossHandlerTest extends RetiredWalFixture {
  private String message() {
    return app.state().message().orElseThrow();
  }

  private List<Path> sidecarState() {
    return world.files().keySet().stream().filter(path -> !path.equals(db.folder())).toList();
  }

  private Path strayCapture(long salts, boolean withMain, int content) throws IOException {
    Bytes bytes = new ArrayBytes(new byte[] {(byte) content});
    CaptureManifest manifest =
        CaptureManifest.builder().from(manifests().get(0)).salts(salts).build();
    return app.get(CaptureLocator.class)
        .save(db, Disk.OWNER, manifest, bytes, Optional.of(bytes).filter(unused -> withMain));
  }

  @ParameterizedTest
  @CsvSource({"wal,wal,true", "wal shm,wal,true", "shm,shm,false"})
  void theCommitsOfALostSidecarAreSavedAndTheRefusalSaysWhere(
      String lost, String named, boolean witnessed) throws Exception {
    App.Guarded connection = guarded("a", "b");
    long salts = log(db.wal()).salts();
    delete(lost);
    Refusal refusal =
        World.assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c")));
    CaptureStore.Stored capture = captures().get(0);
    assertThat(refusal)
        .hasMessageContaining(path(named) + " was deleted or renamed")
        .hasMessageContaining("saved in " + capture.folder() + ". ");
    assertThat(bodiesOf(db.main(), capture.wal())).containsExactly("n001", "a", "b");
    assertThat(capture.hasMain()).isFalse();
    assertThat(onlyManifest().witnessed()).isEqualTo(witnessed);
    assertThat(onlyManifest().base().map(SidecarLinkStore.Baseline::main)).contains(stamp());
    assertThat(onlyManifest().index()).contains(new WalReader.WalIndex(salts, 2, 0, 0));
    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURED, Event.Type.HALTED);
    assertThat(app.events.get(0))
        .extracting(Event::message, Event::location)
        .containsExactly(
            "Saved 2 commits from the deleted WAL of /data/app.db.", Optional.of(capture.folder()));
  }

  @Test
  void aDeletedDatabaseIsSavedEvenIfItsWalHasNoCommits() throws Exception {
    guarded();
    delete("main wal shm");

    assertThat(message()).contains("The whole database is saved in");
    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal())).containsExactly("n001");
  }

  @Test
  void aWalWithoutCommitsLeavesNoCapture() throws Exception {
    guarded();
    delete("wal");
    assertThat(message()).doesNotContain("saved");
    assertThat(captures()).isEmpty();
  }

  @Test
  void aWalIsCopiedAgainOnlyWhenItHasGrown() throws Exception {
    guarded("a");
    Engine sharer = connect(gateway);
    world.deleteSidecars();
    app.state();
    app.program.fail("CaptureStore.save", broken);
    assertThat(message()).contains("is saved in");
    app.program.hook(Program.Call::proceed);
    sharer.run(World.note("b"));
    assertThat(app.state().captures()).isEqualTo(world.side("captures"));
    assertThat(manifests()).extracting(CaptureManifest::commits).containsExactly(1L, 2L);
    assertThat(message()).contains("saved in " + captures().get(1).folder());
  }

  @Test
  void aCheckpointThatWasUnderWayAtTheLossIsTheLast() throws Exception {
    guarded("a");
    Engine sharer = connect(gateway);
    sharer.hold(LockRange.CHECKPOINT);
    world.deleteSidecars();
    app.state();
    sharer.release(LockRange.CHECKPOINT);
    app.state();
    assertThat(sharer.checkpoint()).isFalse();
  }

  @Test
  void aCaptureThatFailsIsToldOnceAndKeepsTheConnectionOpenUntilItSucceeds() throws Exception {
    App.Guarded connection = guarded("a");
    world.deleteSidecars();
    app.program.fail("CaptureStore.save", broken);
    assertThat(message()).as("its links keep the WAL").contains("No commit is lost");
    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURE_FAILED, Event.Type.HALTED);
    assertThat(World.assertRefused(Cause.DELETED_WAL, connection::close))
        .hasMessageContaining("kept open");
    app.program.hook(Program.Call::proceed);
    connection.close();
    assertThat(app.eventTypes())
        .containsExactly(Event.Type.CAPTURE_FAILED, Event.Type.HALTED, Event.Type.CAPTURED);
    assertThat(onlyManifest().commits()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SidecarLinkStore.createLinks", "CaptureStore.save"})
  void aCommitThatRacesTheLossIsAcknowledgedIfALinkOrACaptureKeepsIt(String failing)
      throws Exception {
    app.program.fail(failing, broken);
    App.Guarded connection = guarded("a");
    world.deleteSidecars();
    connection.commit(World.note("b"));
    app.program.kill();
    world.app().open().close();
    assertThat(world.bodies()).containsExactly("n001", "a", "b");
  }

  @Test
  void aCommitThatNothingKeepsIsNotAcknowledged() throws Exception {
    app.program.fail("SidecarLinkStore.createLinks", broken);
    app.program.fail("CaptureStore.save", broken);
    App.Guarded connection = guarded("a");
    world.deleteSidecars();
    assertThat(World.assertRefused(Cause.DELETED_WAL, () -> connection.commit(World.note("b"))))
        .hasMessageContaining("Do not stop the process");
  }

  @Test
  void aCommitThatRacesAReplacementIsNotAcknowledged() throws Exception {
    App.Guarded connection = guarded("a");
    renameOver();
    World.assertRefused(Cause.REPLACED, () -> connection.commit(World.note("b")));
    assertThat(world.bodies()).containsExactly("restored");
  }

  @ParameterizedTest
  @CsvSource({"0,1,true", "0,0,true", "0,2,false", "1,0,true", "1,1,false"})
  void aCommitIsAcknowledgedOnlyIfTheWalHasAllThatTheIndexCounts(
      long otherSalts, long frames, boolean kept) throws Exception {
    App.Guarded connection = guarded("a");
    disk.patch(
        db.shm(),
        0,
        FakeFormats.index(
            new WalReader.WalIndex(log(db.wal()).salts() + otherSalts, frames, 0, 0)));
    delete("wal");
    Throwable thrown =
        org.assertj.core.api.Assertions.catchThrowable(
            () -> connection.connectionGuard().afterCommit(connection.engine()));
    assertThat(thrown).matches(found -> kept ? found == null : found instanceof Refusal);
  }

  @Test
  void aHealRemovesOnlyTheCapturesThatHoldNothingElse() throws Exception {
    guarded("a");
    world.deleteSidecars();
    app.state();
    long salts = onlyManifest().salts();
    strayCapture(salts, false, 1);
    Path ofAnotherWal = strayCapture(salts + 1, false, 2);
    Path withMain = strayCapture(salts, true, 3);
    Path merged = strayCapture(salts, false, 4);
    app.get(CaptureLocator.class)
        .setStatus(
            merged,
            Disk.OWNER,
            new CaptureStore.CaptureStatus(CaptureStore.State.MERGED, Optional.empty()));
    app.guards.heal(db.main());
    assertThat(world.side("captures")).containsExactlyInAnyOrder(ofAnotherWal, withMain, merged);
  }

  @Test
  void aHealRemovesAnotherProcessesCaptureOfTheSameWal() throws Exception {
    guarded("a");
    App second = world.app();
    second.open();
    world.deleteSidecars();
    assertThat(second.state().captures()).hasSize(1);
    app.guards.heal(db.main());
    assertThat(captures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMainFileThatLostItsLastNameIsSavedWithTheWal(boolean replaced) throws Exception {
    guarded("a");
    if (replaced) {
      renameOver();
    } else {
      delete("main");
    }
    assertThat(message())
        .startsWith(
            "[replaced] /data/app.db was " + (replaced ? "replaced by another file" : "deleted"));
    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal()))
        .containsExactly("n001", "a");
    assertThat(onlyManifest().cause()).isEqualTo("replaced");
    assertThat(onlyManifest().base()).isEmpty();
    assertThat(sidecarState()).doesNotContain(db.wal(), db.shm());
  }

  @Test
  void theWalAloneIsSavedIfItsMainFileDoesNotFit() throws Exception {
    guarded("a");
    renameOver();
    disk.capacity = disk.used() + facts(db.wal()).size() + 100;
    assertThat(message()).contains("Do not stop the process");
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(false);
  }

  @Test
  void aMainFileThatWasMovedWithoutItsWalIsSavedWithIt() throws Exception {
    guarded("a");
    Path moved = Path.of("/data/moved.db");
    disk.rename(db.main(), moved);
    app.state();
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(true);
    assertThat(bodiesOf(moved, captures().get(0).wal())).containsExactly("n001", "a");
  }

  @Test
  void filesThatWereMovedTogetherAreLeftAsAWholeDatabase() throws Exception {
    guarded("a");
    DatabaseFiles moved = new DatabaseFiles(Path.of("/data/moved.db"));
    disk.rename(db.main(), moved.main());
    disk.rename(db.wal(), moved.wal());
    disk.rename(db.shm(), moved.shm());
    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(captures()).isEmpty();
    assertThat(world.side("links")).isEmpty();
    assertThat(bodiesOf(moved.main(), moved.wal())).containsExactly("n001", "a");
  }

  @Test
  void theSidecarsOfAReplacementAreLeftAlone() throws Exception {
    guarded("a");
    world.deleteSidecars();
    assertThat(app.state().halt()).contains(Cause.DELETED_WAL);
    renameOver();
    connect(other, "b");
    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(sidecarState()).containsExactly(db.main(), db.shm(), db.wal());
    assertThat(world.bodies()).containsExactly("restored", "b");
  }

  @Test
  void aWalIsEmptiedForGoodOnceSavedWhenItsMainFileWasOverwritten() throws Exception {
    guarded("a");
    Path link = world.side("links").get(0).resolve("wal");
    disk.write(db.main(), backup());
    assertThat(message()).startsWith("[replaced] /data/app.db was overwritten");
    assertThat(sidecarState()).containsExactly(db.main());
    assertThat(onlyManifest().commits()).isEqualTo(1);
    for (int seed = 0; seed < 8; seed++) {
      world.machine.losePower(new Random(seed * 7919L + 4096));
    }
    assertThat(disk.read(link)).isEmpty();
    assertThat(world.bodies()).containsExactly("restored");
  }

  @Test
  void aWalIsNotEmptiedWhileItsOwnMainFileStillExists() throws Exception {
    guarded("a");
    Engine sharer = connect(gateway);
    renameOver();
    app.state();
    assertThat(sharer.rows("notes")).containsExactly("1|n001", "2|a");
  }

  @Test
  void aWalThatCannotBeSavedIsMovedAwayFromTheReplacementUntilItCanBe() throws Exception {
    guarded("a");
    renameOver();
    app.program.fail("CaptureStore.save", broken);
    assertThat(message()).contains("Do not stop the process");
    assertThat(message()).contains("(Input/output error)");
    assertThat(sidecarState())
        .containsExactly(
            db.main(), Path.of("/data/app.db-wal.retired-" + world.machine.now().toEpochMilli()));
    assertThat(world.bodies()).containsExactly("restored");
    app.program.hook(Program.Call::proceed);
    assertThat(app.state().captures()).hasSize(1);
    assertThat(sidecarState()).containsExactly(db.main());
  }

  @Test
  void aBackupsOwnWalThatWasCopiedOverOursStays() throws Exception {
    World elsewhere = new World();
    elsewhere.disk.write(db.main(), backup());
    elsewhere.machine.pass(Duration.ofDays(1));
    elsewhere.outsideCrashesAfter(World.note("in its WAL"));
    guarded("a");
    disk.write(db.main(), backup());
    disk.write(db.wal(), elsewhere.disk.read(db.wal()));
    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(sidecarState()).containsExactly(db.main(), db.wal());
    assertThat(captures()).isEmpty();
    assertThat(world.bodies()).containsExactly("restored", "in its WAL");
  }

  @Test
  void ourWalIsStillRemovedFromItsPathWhenOnlyTheShmWasCopiedOver() throws Exception {
    guarded("a");
    disk.write(db.main(), backup());
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(1, 1, 0, 0)));
    assertThat(app.state().captures()).hasSize(1);
    assertThat(world.bodies()).containsExactly("restored");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ourJournalIsNotLeftToBeRolledBackIntoNewContent(boolean copiedOver) throws Exception {
    world.create(World.NOTES);
    guarded("a");
    disk.write(db.journal(), new byte[] {1});
    app.program.open(db.journal(), true);
    if (copiedOver) {
      disk.write(db.main(), backup());
    } else {
      delete("main");
    }
    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(app.get(FileLookup.class).size(db.journal())).isZero();
  }
}
