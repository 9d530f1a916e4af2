package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OverwriteDetectorTest extends GuardTestBase {
  private static final int BLOCK = 4096;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyOfTheVerySameBytesIsNoticedByItsTruncation(boolean wal) throws Exception {
    inMode(wal);
    disk.write(db.main(), disk.read(db.main()));

    assertOverwritten(true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void newTimesAndOtherProgramsWorkAreNoCopy(boolean wal) throws Exception {
    inMode(wal);
    touch();
    assertOverwritten(false);

    Engine outsider = world.outsider();
    outsider.run(World.notes(2, 9));
    outsider.checkpoint();
    assertOverwritten(false);
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 262144, 520191})
  void aChangeToOnePageOfManyIsDamage(int offset) throws Exception {
    inWalModeAtSize(520192);
    change(offset);

    assertThat(app.state().halt()).contains(Cause.CORRUPT);
  }

  @Test
  void aChangeToManyPagesIsACopy() throws Exception {
    inWalModeAtSize(520192);
    for (int block = 2; block <= 10; block += 2) {
      change(block * BLOCK);
    }

    assertOverwritten(true);
  }

  @ParameterizedTest
  @CsvSource({"1024, 1023", "8193, 4096", "8193, 8192"})
  void aChangeInPlaceWithoutACheckpointIsNoticed(int size, int offset) throws Exception {
    inWalModeAtSize(size);
    change(offset);

    assertOverwritten(true);
  }

  @Test
  void aChangeOfSizeIsNoticedAlthoughEverySampleIsTheSame() throws Exception {
    inWalModeAtSize(127 * BLOCK);
    disk.truncate(db.main(), 128 * BLOCK);

    assertOverwritten(true);
  }

  @Test
  void anUnchangedFileIsNotReadAgain() throws Exception {
    inWalMode();

    assertThat(callsDuring(app::state)).doesNotContain("OpenFile.size", "OpenFile.mark");
  }

  @Test
  void whatARunningCheckpointWritesIsNoCopy() throws Exception {
    inWalMode();
    connectedOutsider().hold(LockRange.CHECKPOINT);
    change(1023);

    assertOverwritten(false);
  }

  @Test
  void anInterruptedCheckpointMayGoOnWithoutATrace() throws Exception {
    inWalMode().write(World.notes(2, 12));
    Engine outsider = connectedOutsider();
    outsider.checkpoint(1);
    assertOverwritten(false);

    outsider.checkpoint(2);
    assertOverwritten(false);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCheckpointThatStartsDuringTheSamplingIsNoCopy(boolean finishes) throws Exception {
    inWalMode();
    Engine outsider = connectedOutsider();
    touch();
    app.program.before(
        "OpenFile.size",
        1,
        () -> {
          if (finishes) {
            outsider.checkpoint();
          } else {
            outsider.hold(LockRange.CHECKPOINT);
            change(1023);
          }
        });

    assertOverwritten(false);
  }

  @Test
  void withoutAnIndexAChangeProvesNothing() throws Exception {
    inWalMode();
    disk.patch(db.shm(), 0, new byte[disk.read(db.shm()).length]);
    change(1023);

    assertOverwritten(false);
  }

  @Test
  void aCopyInPlaceIsNoticedAfterACheckpointedWalStartedAgain() throws Exception {
    App.Guarded connection = inWalMode();
    connection.checkpoint();
    connection.write(World.note("b"));
    change(1023);

    assertOverwritten(true);
  }

  @Test
  void aCommitCounterThatGoesBackIsACopy() throws Exception {
    goBackOneCommit();

    assertOverwritten(true);
  }

  @Test
  void aCommitCounterMayWrapAround() throws Exception {
    Tables tables = Tables.of(World.NOTES);
    tables.header = tables.header.toBuilder().changeCounter(Integer.MAX_VALUE).build();
    world.save(tables.sheets());
    app.open().write(World.note("a"));

    assertOverwritten(false);
  }

  @ParameterizedTest
  @CsvSource({"1, true, false", "0, false, false", "0, true, true"})
  void aJournalThatMayYetBeRolledBackSuspendsTheCounterCheck(
      byte first, boolean readable, boolean overwritten) throws Exception {
    goBackOneCommit();
    disk.write(db.journal(), new byte[] {first, 1});
    disk.chmod(db.journal(), readable, true);

    assertOverwritten(overwritten);
  }

  @Test
  void aCommitThatIsRolledBackIsNoCopy() throws Exception {
    inJournalMode();
    byte[] before = disk.read(db.main());
    world.outsideWrites(World.note("b"));
    OpenFile writer = world.machine.start("writer").open(db.main(), true);
    writer.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
    assertOverwritten(false);

    disk.patch(db.main(), 0, before);
    writer.close();
    assertOverwritten(false);
  }

  @Test
  void aHeaderThatChangesDuringTheCheckIsNotRemembered() throws Exception {
    inJournalMode();
    byte[] before = disk.read(db.main());
    world.outsideWrites(World.note("b"));
    app.program.before("OpenFile.lockedByAnother", 1, () -> disk.patch(db.main(), 0, before));

    assertOverwritten(false);
    assertOverwritten(false);
  }

  @Test
  void theMarkIsInForceFromTheFirstCheckUntilItIsErasedOrClosed() throws Exception {
    world.create(World.NOTES);
    OpenFile main = app.program.open(db.main(), false);
    OverwriteDetector overwriteDetector = app.build(OverwriteDetector.class, db, main);
    assertThat(overwriteDetector.isKnownNotEmptied()).isFalse();

    overwriteDetector.wasOverwrittenInJournalMode(main.facts());
    assertThat(overwriteDetector.isKnownNotEmptied()).isTrue();

    copyOver();
    assertThat(overwriteDetector.isKnownNotEmptied()).isFalse();

    overwriteDetector.close();
    assertThatThrownBy(overwriteDetector::wasEmptied).hasMessageContaining("closed");
  }

  private void inWalModeAtSize(int size) throws Exception {
    world.create(World.WAL + World.NOTES);
    disk.truncate(db.main(), size);
    app.open();
    assertOverwritten(false);
  }

  private void goBackOneCommit() throws Exception {
    App.Guarded connection = inJournalMode();
    byte[] older = disk.read(db.main());
    connection.write(World.note("b"));
    disk.patch(db.main(), 0, older);
  }

  private void change(int offset) throws IOException {
    disk.patch(db.main(), offset, new byte[] {7});
  }

  private void assertOverwritten(boolean overwritten) {
    if (overwritten) {
      assertThat(app.state().message().orElse("")).contains(db.main() + " was overwritten");
    } else {
      assertThat(app.state()).isEqualTo(DatabaseState.LIVE);
    }
  }
}
