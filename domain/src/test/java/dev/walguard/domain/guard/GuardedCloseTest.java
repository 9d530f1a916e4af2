package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.store.SchemaMaps;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedCloseTest extends GuardTestBase {
  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void theLastCleanCloseCheckpointsAndLeavesNothingBehind(boolean writable, boolean likeLinux)
      throws Exception {
    app.program.likeLinux = likeLinux;
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.note("a"));

    app.open(writable ? OpenMode.WRITE : OpenMode.READ).close();

    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
    assertThat(world.bodies()).containsExactly("a");
    assertThat(world.side("links")).isEmpty();
    assertThat(app.program.openFiles()).isEmpty();
    assertThat(app.events).isEmpty();
  }

  @Test
  void anEarlierCloseLeavesTheWalToTheOthers() throws Exception {
    App.Guarded first = inWalMode();
    App.Guarded second = app.open();
    dropSqlitesLocks();

    first.close();
    second.write(World.note("b"));

    assertThat(world.bodies()).containsExactly("a", "b");
    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);
  }

  @Test
  void aLastConnectionThatNeverMetTheWalStillCleansItUp() throws Exception {
    App.Guarded idle = inJournalMode();
    try (App.Guarded other = app.open()) {
      other.write(World.WAL);
      other.write(World.note("b"));
    }

    idle.close();

    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
    assertThat(world.bodies()).containsExactly("a", "b");
  }

  @Test
  void aLastReaderThatNeverMetTheWalStillCleansItUp() throws Exception {
    world.create(World.NOTES);
    App.Guarded idle = app.open(OpenMode.READ);
    try (App.Guarded other = app.open()) {
      other.write(World.WAL);
    }

    idle.close();

    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
  }

  @Test
  void aConnectionThatNeverMetALostWalStartsNoSecondAsItCloses() throws Exception {
    App.Guarded idle = inJournalMode();
    try (App.Guarded other = app.open()) {
      other.write(World.WAL);
    }
    world.deleteSidecars();

    idle.close();

    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingAfterTheWalWasUnlinkedKeepsTheNewerRows(boolean likeLinux) throws Exception {
    app.program.likeLinux = likeLinux;
    App.Guarded connection = inWalMode();
    world.deleteSidecars();
    world.outsideCrashesAfter(World.note("newer"));
    Map<Path, String> before = world.files();

    connection.close();

    assertThat(world.files()).isEqualTo(before);
    assertThat(world.bodies()).containsExactly("newer");
    assertThat(world.side("captures")).hasSize(1);
    assertThat(app.program.openFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theClosingConnectionIsToldOfALossAtTheLastMoment(boolean last) throws Exception {
    App.Guarded writer = inWalMode();
    List<Event> heard = new ArrayList<>();
    App.Guarded closing = halfOpen(OpenMode.WRITE, heard::add);
    if (last) {
      writer.close();
    }
    closing.connectionGuard().beforeClose(closing.engine());
    world.deleteSidecars();

    closing.connectionGuard().close(closing.engine()::close);

    assertThat(heard)
        .extracting(Event::type)
        .containsExactly(Event.Type.CAPTURED, Event.Type.HALTED);
  }

  @Test
  void theLastConnectionStaysOpenUntilItsWalIsSaved() throws Exception {
    App.Guarded first = inWalMode();
    App.Guarded last = app.open();
    world.deleteSidecars();
    app.program.fail("CaptureStore.save", BROKEN);
    first.close();

    assertThat(assertRefused(Cause.DELETED_WAL, last::close)).hasMessageContaining("kept open");
    assertThat(last.engine().rows("notes")).containsExactly("1|a");

    endFaults();
    last.close();
    assertThat(world.side("captures")).hasSize(1);
    assertThat(app.guards.isOpen(db.main())).isFalse();
  }

  @Test
  void aCloseThatCannotCheckTheFilesDoesNotCheckpoint() throws Exception {
    App.Guarded connection = inWalMode();
    byte[] main = disk.read(db.main());
    app.program.fail("FileLookup.stat", BROKEN);

    connection.close();

    assertThat(disk.read(db.main())).isEqualTo(main);
    assertThat(world.bodies()).containsExactly("a");
  }

  @Test
  void aConnectionThatFailsToCloseStaysRegistered() throws Exception {
    App.Guarded connection = inWalMode();

    assertThatThrownBy(
            () ->
                connection
                    .connectionGuard()
                    .close(
                        () -> {
                          throw BROKEN;
                        }))
        .isSameAs(BROKEN);

    connection.write(World.note("b"));
    world.deleteSidecars();
    assertThat(app.state().captures()).hasSize(1);
  }

  @Test
  void theSchemaIsRecordedAtTheFirstOpenAndTheLastCloseAlone() throws Exception {
    App.Guarded first = inWalMode();
    world.outsideWrites(World.BY_BODY);
    app.open().close();
    assertThat(recordedNames()).containsExactly("notes");

    first.close();
    assertThat(recordedNames()).containsExactly("notes", "by_body");
  }

  @Test
  void aSchemaThatIsOnRecordIsNotWrittenAgain() throws Exception {
    inWalMode().close();

    assertThat(callsDuring(() -> app.open().close())).doesNotContain("SchemaMaps.write");
  }

  @Test
  void aSchemaThatCannotBeRecordedFailsNothing() throws Exception {
    app.program.fail("SchemaMaps.write", BROKEN);

    inWalMode().close();

    assertThat(world.bodies()).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSchemaOfAHaltedDatabaseIsNotRecorded(boolean corrupt) throws Exception {
    App.Guarded connection = inWalMode();
    connection.write(World.BY_BODY);
    if (corrupt) {
      app.guards.haltAsCorrupt(db.main());
    } else {
      world.deleteSidecars();
      app.state();
    }

    connection.connectionGuard().recordSchema(connection.engine());

    assertThat(recordedNames()).containsExactly("notes");
  }

  private List<String> recordedNames() {
    return app.get(SchemaMaps.class).read(db).orElseThrow().rows().stream()
        .map(SchemaRow::name)
        .toList();
  }
}
