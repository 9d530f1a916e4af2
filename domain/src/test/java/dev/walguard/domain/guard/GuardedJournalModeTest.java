package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.LockRange;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedJournalModeTest extends GuardTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyAWalIsPinned(boolean wal) throws Exception {
    App.Guarded connection = inMode(wal);

    assertThat(connection.connectionGuard().holdsWal()).isEqualTo(wal);
    assertThat(isPinned()).isEqualTo(wal);
  }

  @Test
  void anApplicationThatReadsItsOwnFilesKeepsItsWal() throws Exception {
    App.Guarded connection = inWalMode();
    dropSqlitesLocks();

    assertThat(isLocked(db.shm(), LockRange.IN_USE)).isTrue();
    world.outsideWrites(World.note("b"));
    connection.write(World.note("c"));

    assertThat(world.bodies()).containsExactly("a", "b", "c");
  }

  @Test
  void aWalThatTheConnectionSwitchesToIsKeptAtOnce() throws Exception {
    App.Guarded connection = inJournalMode();

    connection.connectionGuard().beforeJournalChange(connection.engine(), true);
    connection.commit(World.WAL);

    assertThat(world.side("links")).hasSize(1);
    assertThat(isPinned()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteFollowsAnotherProgramIntoWalMode(boolean readFirst) throws Exception {
    App.Guarded connection = inJournalMode();
    world.outsideCrashesAfter(World.WAL, World.note("b"));
    if (readFirst) {
      connection.engine().rows("notes");
    }

    connection.connectionGuard().beforeWrite(connection.engine());

    assertThat(connection.connectionGuard().holdsWal()).isTrue();
    assertThat(world.side("links")).hasSize(1);
    assertThat(callsDuring(() -> connection.write(World.note("c"))))
        .doesNotContain("OpenFileScanner.scan");
  }

  @Test
  void nothingFollowsIntoAWalThatIsDeletedAndHeld() throws Exception {
    App.Guarded connection = inJournalMode();
    Engine outsider = world.outsider();
    outsider.run(World.WAL);
    outsider.run(World.note("b"));
    world.deleteSidecars();

    assertThat(assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c"))))
        .hasMessageContaining("(outsider) still holds");
    assertRefused(
        Cause.DELETED_WAL, () -> app.get(OpenPreconditions.class).check(db.main(), OpenMode.READ));
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @Test
  void aSecondWalThatAReadStartedIsNeverWritten() throws Exception {
    App.Guarded connection = inJournalMode();
    Engine outsider = world.outsider();
    outsider.run(World.WAL);
    outsider.run(World.note("b"));
    world.deleteSidecars();
    later();
    connection.rows("notes");

    assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c")));
    assertThat(disk.read(db.wal())).isEmpty();
  }

  @Test
  void aWalThatAReadOpenedIsSavedIfItIsLostBeforeTheFirstWrite() throws Exception {
    App.Guarded connection = inJournalMode();
    world.outsideCrashesAfter(World.WAL, World.note("b"));
    connection.engine().rows("notes");
    world.deleteSidecars();

    assertThat(assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c"))))
        .hasMessageContaining("is saved in");
  }

  @ParameterizedTest
  @CsvSource({"10000000, false", "10000001, true"})
  void readsCheckForAWalEveryTenMilliseconds(long nanos, boolean held) throws Exception {
    App.Guarded connection = inJournalMode();
    AtomicLong clock = stopTheClock();
    clock.addAndGet(Duration.ofSeconds(1).toNanos());
    connection.rows("notes");
    world.outsideCrashesAfter(World.WAL, World.note("b"));
    clock.addAndGet(nanos);

    assertThat(connection.rows("notes")).containsExactly("1|a", "2|b");
    assertThat(connection.connectionGuard().holdsWal()).isEqualTo(held);
  }

  @Test
  void aFailedFileCheckDoesNotFailARead() throws Exception {
    App.Guarded connection = inJournalMode();
    later();
    app.program.fail("FileLookup.stat", BROKEN);

    assertThat(connection.rows("notes")).containsExactly("1|a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void leavingWalModeIsNoLoss(boolean likeLinux) throws Exception {
    app.program.likeLinux = likeLinux;
    App.Guarded connection = inWalMode();

    connection.connectionGuard().beforeJournalChange(connection.engine(), false);
    connection.connectionGuard().leavingWal(true);
    connection.engine().leaveWal();
    connection.connectionGuard().leavingWal(false);
    connection.connectionGuard().afterCommit(connection.engine());
    connection.write(World.note("b"));

    assertThat(world.bodies()).containsExactly("a", "b");
    assertThat(world.side("links")).isEmpty();
    assertThat(app.openFiles()).containsOnly(db.main());
    assertThat(app.events).isEmpty();
  }

  @Test
  void theWalIsHeldAgainIfSqliteCannotLeaveIt() throws Exception {
    App.Guarded connection = inWalMode();

    connection.connectionGuard().leavingWal(true);
    app.state();
    assertThat(connection.connectionGuard().holdsWal()).isFalse();
    connection.connectionGuard().leavingWal(false);

    assertThat(isPinned()).isTrue();
  }

  @Test
  void aConnectionMayLeaveWalModeAsItOpens() throws Exception {
    inWalMode().close();
    App.Guarded connection = halfOpen(new OpenMode(true, true, true, false), event -> {});
    connection.engine().joinWal(true);
    app.state();

    connection.engine().leaveWal();
    connection.connectionGuard().opened(connection.engine(), false);
    connection.write(World.note("b"));

    assertThat(world.bodies()).containsExactly("a", "b");
  }

  @Test
  void thePinIsReleasedForExclusiveLockingMode() throws Exception {
    App.Guarded connection = inWalMode();

    connection.connectionGuard().exclusive(true);
    assertThat(isPinned()).isFalse();
    assertThat(isLocked(db.shm(), LockRange.IN_USE)).isFalse();
    assertThat(connection.connectionGuard().holdsWal()).isTrue();

    connection.connectionGuard().exclusive(false);
    assertThat(isPinned()).isTrue();
  }

  @Test
  void thePinReturnsWhenTheExclusiveConnectionCloses() throws Exception {
    inWalMode();
    App.Guarded exclusive = halfOpen(OpenMode.WRITE, event -> {});
    later();
    exclusive.connectionGuard().opened(exclusive.engine(), true);
    assertThat(isPinned()).isFalse();

    exclusive.close();

    assertThat(isPinned()).isTrue();
  }

  @Test
  void aPinThatCouldNotBeTakenIsTakenAtTheNextWrite() throws Exception {
    app.program.hook(call -> call.name().equals("OpenFile.tryLock") ? false : call.proceed());
    App.Guarded connection = inWalMode();
    connection.write(World.note("b"));
    endFaults();

    connection.write(World.note("c"));

    assertThat(isPinned()).isTrue();
  }

  @Test
  void aRetiredWalStaysPinnedWhateverTheConnectionsAskFor() throws Exception {
    App.Guarded connection = inWalMode();
    connection.connectionGuard().exclusive(true);
    world.deleteSidecars();
    app.state();

    connection.connectionGuard().leavingWal(true);

    assertThat(isPinned()).isTrue();
  }
}
