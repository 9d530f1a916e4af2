package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which connections save a database that is deleted while they have it open. */
class SavingOnDeletionTest extends RetiredWalFixture {
  private App.Guarded open(boolean writable, boolean savesDeleted) throws Exception {
    return app.open(new OpenMode(writable, true, false, false, savesDeleted));
  }

  private void useMode(boolean wal) throws IOException {
    world.create((wal ? World.WAL : "") + World.NOTES);
    world.outsideCrashesAfter(World.note("a"));
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aReaderSavesADeletedDatabaseUnlessItHasOptedOut(boolean wal, boolean saves)
      throws Exception {
    useMode(wal);
    open(false, saves);
    delete("main");

    app.state();

    assertThat(captures()).hasSize(saves ? 1 : 0);
    for (CaptureStore.Stored capture : captures()) {
      assertThat(bodiesOf(capture.main(), capture.wal())).containsExactly("a");
    }
    assertThat(disk.exists(db.wal())).isEqualTo(wal);
  }

  @Test
  void aReaderDoesNotSaveADatabaseThatWasOnlyMoved() throws Exception {
    useMode(true);
    open(false, true);
    disk.rename(db.main(), Path.of("/data/moved.db"));

    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(captures()).isEmpty();
  }

  @Test
  void aReaderThatCannotSaveSaysSoOnceAndMayClose() throws Exception {
    useMode(true);
    App.Guarded reader = open(false, true);
    app.program.fail("CaptureStore.save", broken);
    delete("main");
    app.state();

    reader.close();

    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURE_FAILED, Event.Type.HALTED);
    assertThat(app.events.get(0).message())
        .contains("was deleted while this process was reading it", broken.getMessage());
  }

  @ParameterizedTest
  @CsvSource({
    "true, false, true, true, true",
    "true, true, true, false, true",
    "true, false, true, false, false",
    "false, true, true, false, false",
    "true, false, false, true, false",
    "false, false, false, true, true"
  })
  void oneConnectionsWishToSaveIsEnoughButWritersOverruleReaders(
      boolean firstWrites,
      boolean firstSaves,
      boolean secondWrites,
      boolean secondSaves,
      boolean saved)
      throws Exception {
    open(firstWrites, firstSaves);
    open(secondWrites, secondSaves);
    delete("main");

    assertThat(app.state().captures()).hasSize(saved ? 1 : 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriterThatHasOptedOutLeavesNothingOfADeletedDatabase(boolean wal) throws Exception {
    useMode(wal);
    open(true, false);
    delete("wal");
    assertThat(app.state().captures()).hasSize(wal ? 1 : 0);
    delete("main");

    assertThat(app.state().captures()).isEmpty();
    assertThat(captures()).isEmpty();
    assertThat(world.side("links")).isEmpty();
    assertThat(world.files()).containsOnlyKeys(db.folder());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void optingOutDoesNotCoverADatabaseThatIsMovedOrReplaced(boolean moved) throws Exception {
    open(true, false).write(World.note("a"));
    if (moved) {
      disk.rename(db.main(), Path.of("/data/moved.db"));
    } else {
      renameOver();
    }

    assertThat(app.state().captures()).hasSize(1);
  }

  @Test
  void anEmptyDatabaseIsNotSaved() throws Exception {
    disk.write(db.main(), new byte[0]);
    app.open();
    delete("main");

    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(captures()).isEmpty();
  }

  @Test
  void aMovedDatabaseIsSavedOnceItIsDeletedInItsNewPlace() throws Exception {
    guarded();
    Path moved = Path.of("/data/moved.db");
    disk.rename(db.main(), moved);
    assertThat(app.state().captures()).isEmpty();
    disk.delete(moved);

    assertThat(app.state().captures()).hasSize(1);
  }

  @Test
  void aMovedMainFileThatDoesNotFitIsNoFailureBecauseItStillExists() throws Exception {
    App.Guarded connection = guarded("a");
    disk.rename(db.main(), Path.of("/data/moved.db"));
    disk.capacity = disk.used() + facts(db.wal()).size() + 100;

    connection.close();

    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(false);
  }

  @Test
  void aCaptureThatWasDeletedIsMadeAgain() throws Exception {
    guarded("a");
    world.deleteSidecars();
    disk.delete(app.state().captures().get(0));
    pass(1000);

    assertThat(app.state().captures()).hasSize(1).isEqualTo(world.side("captures"));
  }

  @Test
  void aDatabaseThatWasDeletedWithItsFolderKeepsNoConnectionOpen() throws Exception {
    App.Guarded connection = guarded("a");
    disk.delete(db.folder());
    disk.capacity = disk.used() + 700;

    connection.close();

    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURE_FAILED, Event.Type.HALTED);
    assertThat(app.guards.isOpen(db.main())).isFalse();
  }

  @Test
  void theCopyRecordsTheFoldersAsTheyWereAtTheOpen() throws Exception {
    guarded("a");
    delete("main");
    app.state();

    assertThat(onlyManifest().folders()).containsExactly(Disk.OWNER, Disk.OWNER);
  }

  @Test
  void whatClosingChangesInADeletedFileIsSavedToo() throws Exception {
    useMode(false);
    App.Guarded connection = app.open();
    delete("main");

    connection.connectionGuard().close(() -> connection.engine().run(World.note("b")));

    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal()))
        .containsExactly("a", "b");
  }

  @Test
  void aWriterSavesTheWalOfADeletedDatabaseAndStartsANewOne() throws Exception {
    useMode(true);
    delete("main");

    app.open().write(World.NOTES + World.note("new"));

    assertThat(onlyManifest().commits()).isEqualTo(1);
    assertThat(world.bodies()).containsExactly("new");
  }

  @Test
  void theWalOfADeletedDatabaseIsLeftToTheProgramThatHoldsIt() throws Exception {
    connect(other, "a");
    delete("main");
    Map<Path, String> before = world.files();

    assertThatThrownBy(app::open).isInstanceOf(Refusal.class).hasMessageContaining("(other)");
    assertThat(world.files()).isEqualTo(before);
  }
}
