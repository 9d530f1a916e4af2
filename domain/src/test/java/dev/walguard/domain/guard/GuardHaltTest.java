package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardHaltTest extends GuardTestBase {
  @ParameterizedTest
  @CsvSource({"-wal, -wal", "-shm, -shm", "-wal -shm, -wal"})
  void aLostSidecarHaltsEveryConnectionAndIsAnnouncedOnce(String lost, String named)
      throws Exception {
    App.Guarded first = inWalMode();
    App.Guarded second = app.open();
    delete(lost);

    Refusal refusal = assertRefused(Cause.DELETED_WAL, () -> first.write(World.note("b")));
    assertRefused(Cause.DELETED_WAL, () -> second.rows("notes"));

    assertThat(refusal).hasMessageContaining(sidecarState(named) + " was deleted or renamed");
    assertThat(first.engine().rows("notes")).containsExactly("1|a");
    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURED, Event.Type.HALTED);
    assertThat(app.state())
        .isEqualTo(
            new DatabaseState(
                Optional.of(Cause.DELETED_WAL),
                Optional.of(refusal.getMessage()),
                world.side("captures")));
  }

  @ParameterizedTest
  @CsvSource({
    "true, deleted",
    "true, replaced by another file",
    "true, overwritten",
    "false, deleted",
    "false, replaced by another file",
    "false, overwritten"
  })
  void aWriteToAReplacedDatabaseIsRefused(boolean wal, String how) throws Exception {
    App.Guarded connection = inMode(wal);
    switch (how) {
      case "overwritten" -> copyOver();
      case "deleted" -> disk.delete(db.main());
      default -> renameOver();
    }

    assertThat(assertRefused(Cause.REPLACED, () -> connection.write(World.note("b"))))
        .hasMessageContaining(db.main() + " was " + how);
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(world.side("captures")).hasSize(wal || !how.equals("overwritten") ? 1 : 0);
  }

  @Test
  void aRestoreThatDeletesTheSidecarsFirstIsAReplacement() throws Exception {
    inWalMode();
    world.deleteSidecars();
    copyOver();

    assertThat(app.state().halt()).contains(Cause.REPLACED);
  }

  @Test
  void ourWalIsSavedAlthoughABackupsIndexWasCopiedOverOurs() throws Exception {
    inWalMode();
    copyOver();
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(99, 0, 0, 0)));

    assertThat(app.state().captures()).hasSize(1);
    assertThat(world.bodies()).containsExactly("backup");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyOurOwnJournalIsKeptFromRollingBackIntoACopy(boolean own) throws Exception {
    inJournalMode();
    disk.write(db.journal(), new byte[] {1});
    (own ? app.program : world.machine.start("outsider")).open(db.journal(), true);
    copyOver();

    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(disk.read(db.journal())).hasSize(own ? 0 : 1);
  }

  @Test
  void eachListenerIsToldOfAHaltOnceWhoeverNoticesIt() throws Exception {
    App.Guarded writer = inWalMode();
    List<Event> heard = new ArrayList<>();
    Consumer<Event> listener = heard::add;
    halfOpen(OpenMode.READ, listener);
    halfOpen(OpenMode.READ, listener);
    world.deleteSidecars();

    assertRefused(Cause.DELETED_WAL, () -> writer.write(World.note("b")));

    assertThat(heard).hasSize(2).isEqualTo(app.events);
  }

  @Test
  void anOpenThatNoticesTheLossAnnouncesTheHaltBeforeItsOwnRefusal() throws Exception {
    inWalMode();
    world.deleteSidecars();

    assertThat(assertRefused(Cause.DELETED_WAL, app::open))
        .hasMessageContaining("while this process was using it");
    assertThat(app.eventTypes())
        .containsExactly(Event.Type.CAPTURED, Event.Type.HALTED, Event.Type.REFUSED);
  }

  @Test
  void aLossThatNobodyNoticedIsSavedBeforeTheProcessExits() throws Exception {
    inWalMode();
    world.deleteSidecars();

    app.guards.beforeExit();

    assertThat(world.side("captures")).hasSize(1);
    assertThat(app.eventTypes()).contains(Event.Type.HALTED);
  }

  @Test
  void noOtherProcessCanCheckpointARetiredWal() throws Exception {
    inWalMode();
    Engine outsider = connectedOutsider();
    world.deleteSidecars();
    app.state();

    assertThat(outsider.checkpoint()).isFalse();
  }

  @Test
  void aReaderIsHaltedButSavesNothing() throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.note("a"));
    app.open(OpenMode.READ);
    world.deleteSidecars();

    assertThat(app.state().halt()).contains(Cause.DELETED_WAL);
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void readersWithoutAWalMayHaveTheirFileSwapped() throws Exception {
    world.create(World.NOTES);
    App.Guarded reader = app.open(OpenMode.READ);
    renameOver();
    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);

    Path link = db.folder().resolve("link.db");
    disk.link(db.main(), link);
    assertThat(assertRefused(Cause.DELETED_WAL, () -> app.open(link, OpenMode.READ)))
        .hasMessageContaining("another name");
    reader.close();
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aSwapHaltsAReaderThatHasMeanwhileOpenedAWal() throws Exception {
    world.create(World.NOTES);
    App.Guarded reader = app.open(OpenMode.READ);
    world.outsideCrashesAfter(World.WAL, World.note("a"));
    reader.engine().rows("notes");
    renameOver();

    assertRefused(Cause.REPLACED, () -> reader.failed(Cause.IO));
  }

  @Test
  void aCommitThatOverlapsTheLossIsSavedAndAcknowledged() throws Exception {
    App.Guarded connection = inWalMode();
    connection.connectionGuard().beforeWrite(connection.engine());
    world.deleteSidecars();

    connection.commit(World.note("b"));

    assertThat(world.side("captures")).hasSize(1);
    connection.close();
    assertThat(app.open().rows("notes")).containsExactly("1|a", "2|b");
  }

  @Test
  void aCommitThatOverlapsAReplacementIsNotAcknowledged() throws Exception {
    App.Guarded connection = inWalMode();
    connection.connectionGuard().beforeWrite(connection.engine());
    renameOver();

    assertRefused(Cause.REPLACED, () -> connection.commit(World.note("b")));
    assertThat(world.bodies()).containsExactly("backup");
  }

  @Test
  void aCommitThatNothingKeepsIsNotAcknowledged() throws Exception {
    app.program.fail("SidecarLinkStore.createLinks", BROKEN);
    app.program.fail("CaptureStore.save", BROKEN);
    App.Guarded connection = inWalMode();
    world.deleteSidecars();

    assertThat(assertRefused(Cause.DELETED_WAL, () -> connection.commit(World.note("b"))))
        .hasMessageContaining("Do not stop the process");
  }

  @ParameterizedTest
  @CsvSource({"1000000, true", "1000001, false"})
  void aStatementOfOverAMillisecondIsNotFollowedByAnUncheckedCheckpoint(
      long nanos, boolean checkpoints) throws Exception {
    App.Guarded connection = inWalMode();
    AtomicLong clock = stopTheClock();
    app.state();
    world.deleteSidecars();
    clock.addAndGet(nanos);

    connection.connectionGuard().committing();

    assertThat(connection.engine().checkpoint()).isEqualTo(checkpoints);
  }

  @Test
  void aFileCheckThatFailsInsideACommitIsLeftToTheCheckAfterIt() throws Exception {
    App.Guarded connection = inWalMode();
    later();
    app.program.fail("FileLookup.stat", BROKEN);

    connection.connectionGuard().committing();

    assertThat(
            assertRefused(
                Cause.IO, () -> connection.connectionGuard().afterCommit(connection.engine())))
        .hasCause(BROKEN);
  }

  @Test
  void writesInsideATransactionCheckTheFilesOnlyNowAndThen() throws Exception {
    App.Guarded connection = inWalMode();
    world.deleteSidecars();
    connection.connectionGuard().beforeUncommittedWrite(connection.engine());

    later();
    assertRefused(
        Cause.DELETED_WAL,
        () -> connection.connectionGuard().beforeUncommittedWrite(connection.engine()));
    assertRefused(
        Cause.DELETED_WAL,
        () -> connection.connectionGuard().beforeUncommittedWrite(connection.engine()));
  }

  @Test
  void aReadWithoutAWalNoticesAReplacement() throws Exception {
    App.Guarded connection = inJournalMode();
    renameOver();
    later();

    assertRefused(Cause.REPLACED, () -> connection.rows("notes"));
  }

  @Test
  void writesInQuickSuccessionRelyOnTheChangeNotifier() throws Exception {
    App.Guarded connection = inWalMode();
    touch();
    app.state();
    app.state();

    assertThat(callsDuring(() -> connection.write(World.note("b"))))
        .doesNotContain("FileLookup.stat");
    disk.delete(db.wal());
    assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c")));
  }

  @Test
  void aChangeThatTheNotifierMissesIsFoundALittleLater() throws Exception {
    List<String> closed = new ArrayList<>();
    FileChangeNotifier.Subscription deaf =
        new FileChangeNotifier.Subscription() {
          @Override
          public boolean hasChanged() {
            return false;
          }

          @Override
          public void close() {
            closed.add("subscription");
          }
        };
    app.program.hook(
        call ->
            call.name().equals("FileChangeNotifier.watch") ? Optional.of(deaf) : call.proceed());
    App.Guarded connection = inWalMode();
    connection.write(World.note("b"));
    world.deleteSidecars();
    later();

    assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c")));
    connection.close();
    assertThat(closed).containsExactly("subscription");
  }
}
