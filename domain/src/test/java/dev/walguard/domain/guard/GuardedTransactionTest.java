package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.OpenFile;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedTransactionTest extends GuardTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionCommitsIfNobodyGotInWithOrWithoutItsLock(boolean wal) throws Exception {
    App.Guarded connection = begin(inMode(wal));
    connection.connectionGuard().lock().beforeCommit();
    dropSqlitesLocks();

    connection.connectionGuard().lock().beforeCommit();
    assertThat(connection.connectionGuard().lock().hasStaleCache()).isFalse();
    connection.commit(World.note("b"));

    assertThat(world.bodies()).containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aTransactionThatLostItsLockToAnotherWriterIsRefused(boolean wal, boolean committed)
      throws Exception {
    App.Guarded connection = begin(inMode(wal));
    dropSqlitesLocks();
    if (committed) {
      world.outsideWrites(World.note("other"));
    } else {
      world.outsider().begin();
    }
    claim(connection, WriteLockTracker.Claim.POSSIBLE);

    assertThat(assertRefused(Cause.LOCKED, connection.connectionGuard().lock()::beforeCommit))
        .hasMessageContaining("another writer got in");
    assertThat(connection.connectionGuard().lock().hasStaleCache()).isEqualTo(wal);
  }

  @Test
  void theRefusalConcernsNoOtherConnectionAndNoLaterTransaction() throws Exception {
    App.Guarded connection = begin(inWalMode());
    App.Guarded other = app.open();
    dropSqlitesLocks();
    world.outsideWrites(World.note("other"));

    assertThatCode(other.connectionGuard().lock()::beforeCommit).doesNotThrowAnyException();
    connection.connectionGuard().lock().end();
    assertThatCode(connection.connectionGuard().lock()::beforeCommit).doesNotThrowAnyException();
  }

  @Test
  void aTransactionThatNeverHadTheLockCannotLoseIt() throws Exception {
    App.Guarded connection = inWalMode();
    claim(connection, WriteLockTracker.Claim.POSSIBLE);
    world.outsideWrites(World.note("other"));

    assertThatCode(connection.connectionGuard().lock()::beforeCommit).doesNotThrowAnyException();
  }

  @Test
  void theFramesOfTheWalAreCounted() throws Exception {
    App.Guarded connection = inJournalMode();
    assertThat(connection.connectionGuard().walFrames()).isZero();

    connection.write(World.WAL);
    connection.write(World.note("b"));
    connection.write(World.note("c"));
    assertThat(connection.connectionGuard().walFrames()).as("one leaf in each commit").isEqualTo(2);

    app.program.fail("WalReader.walIndex", BROKEN);
    assertThat(connection.connectionGuard().walFrames()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSyncedWalSurvivesAPowerCutEvenIfTheConnectionHadClosed(boolean closed) throws Exception {
    App.Guarded connection = inWalMode();
    connectedOutsider();
    if (closed) {
      connection.close();
    }
    OpenFile wal = world.machine.start("writer").open(db.wal(), true);
    byte[] content = disk.read(db.wal());
    wal.resize(0);
    wal.sync();
    wal.write(0, content, content.length);

    connection.connectionGuard().syncWal();
    world.machine.losePower(
        new Random() {
          private static final long serialVersionUID = 1;

          @Override
          public boolean nextBoolean() {
            return false;
          }
        });

    assertThat(world.bodies()).containsExactly("a");
  }

  @Test
  void aHeldWalIsSyncedOnceAndNotByItsPath() throws Exception {
    App.Guarded connection = inWalMode();

    assertThat(callsDuring(connection.connectionGuard()::syncWal)).containsExactly("OpenFile.sync");
  }

  @Test
  void aSyncAfterTheCloseFailsOnlyIfThereIsStillAWal() throws Exception {
    App.Guarded connection = inWalMode();
    Engine outsider = connectedOutsider();
    connection.close();
    app.program.fail("OpenFile.sync", BROKEN);
    assertThatThrownBy(connection.connectionGuard()::syncWal).isSameAs(BROKEN);

    outsider.close();
    assertThatCode(connection.connectionGuard()::syncWal).doesNotThrowAnyException();
  }

  private static App.Guarded begin(App.Guarded connection) throws Exception {
    connection.engine().begin();
    claim(connection, WriteLockTracker.Claim.POSSIBLE);
    return connection;
  }

  @Test
  void aFileCheckThatFailsAfterTheCommitDoesNotClaimThatNothingWasDone() throws Exception {
    App.Guarded connection = inJournalMode();
    connection.connectionGuard().beforeWrite(connection.engine());
    app.program.fail("FileLookup.stat", BROKEN);

    Refusal refusal = assertRefused(Cause.IO, () -> connection.commit(World.note("b")));

    assertThat(refusal.inDoubt()).isTrue();
    assertThat(refusal)
        .hasMessageContaining("may be committed")
        .hasMessageNotContaining("nothing was done");
    assertThat(world.bodies()).containsExactly("a", "b");
  }

  @Test
  void aCommitThatIsNeitherHealedNorSavedIsInDoubtAndNotToBeRetried() throws Exception {
    world.create(World.WAL + World.NOTES);
    app.program.fail("SidecarLinkStore.createLinks", BROKEN);
    app.program.fail("CaptureStore.save", BROKEN);
    App.Guarded connection = app.openHealing();
    connection.connectionGuard().beforeWrite(connection.engine());
    world.deleteSidecars();

    Refusal refusal = assertRefused(Cause.DELETED_WAL, () -> connection.commit(World.note("b")));

    assertThat(refusal.inDoubt()).isTrue();
    assertThat(refusal).hasMessageContaining("Do not stop the process");
    assertThat(Classifier.classify(refusal.getMessage()).retryable()).isFalse();
    assertThat(assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("c"))).inDoubt())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "CERTAIN, true, true",
    "ON_SOME_FILE, false, true",
    "ON_SOME_FILE, true, false",
    "POSSIBLE, false, false"
  })
  void besideAnotherContenderTheLockIsWatchedOnlyIfItMustBeOurs(
      WriteLockTracker.Claim claim, boolean otherFiles, boolean watched) throws Exception {
    App.Guarded connection = inWalMode();
    app.open().connectionGuard().lock().beforeLocking();
    connection.engine().hasOtherFiles = otherFiles;
    connection.engine().begin();
    claim(connection, claim);
    dropSqlitesLocks();
    world.outsideWrites(World.note("other"));

    assertThat(connection.connectionGuard().lock().hasStaleCache()).isEqualTo(watched);
  }

  @Test
  void aContenderThatHasEndedOrClosedIsOutOfTheWay() throws Exception {
    App.Guarded connection = inWalMode();
    App.Guarded ended = app.open();
    App.Guarded closed = app.open();
    ended.connectionGuard().lock().beforeLocking();
    closed.connectionGuard().lock().beforeLocking();
    ended.connectionGuard().lock().end();
    closed.close();
    begin(connection);
    dropSqlitesLocks();
    world.outsideWrites(World.note("other"));

    assertRefused(Cause.LOCKED, connection.connectionGuard().lock()::beforeCommit);
  }

  @Test
  void aFurtherWriteOfAnOvertakenTransactionIsRefusedAfterAMillisecond() throws Exception {
    WriteLockTracker lock = begin(inWalMode()).connectionGuard().lock();
    assertThat(callsDuring(lock::beforeFurtherWrite))
        .doesNotContain("OpenFile.lockedByThisProcess");
    dropSqlitesLocks();
    world.outsideWrites(World.note("other"));
    world.machine.pass(Duration.ofMillis(2));

    assertRefused(Cause.LOCKED, lock::beforeFurtherWrite);
    assertRefused(Cause.LOCKED, lock::beforeFurtherWrite);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJournalThatComesAfterTheLockIsOnesOwnAndMustStay(boolean seenAgain) throws Exception {
    App.Guarded connection = begin(inJournalMode());
    disk.write(db.journal(), new byte[1]);
    if (seenAgain) {
      world.machine.pass(Duration.ofMillis(2));
      claim(connection, WriteLockTracker.Claim.POSSIBLE);
    }
    dropSqlitesLocks();
    connection.connectionGuard().lock().beforeCommit();
    disk.delete(db.journal());

    assertThat(catchThrowable(connection.connectionGuard().lock()::beforeCommit) != null)
        .isEqualTo(seenAgain);
  }

  @Test
  void aReaderNeverHasTheLock() throws Exception {
    App.Guarded writer = inWalMode();
    App.Guarded reader = app.open(OpenMode.READ);
    writer.engine().begin();
    claim(reader, WriteLockTracker.Claim.CERTAIN);
    writer.commit(World.note("b"));

    assertThat(reader.connectionGuard().lock().hasStaleCache()).isFalse();
  }

  private static void claim(App.Guarded connection, WriteLockTracker.Claim claim) {
    connection.connectionGuard().lock().beforeLocking();
    connection.connectionGuard().lock().afterLocking(claim, connection.engine());
  }
}
