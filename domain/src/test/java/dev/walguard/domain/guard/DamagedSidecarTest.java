package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what a guard does after its WAL or {@code -shm} was truncated or overwritten in place. */
class DamagedSidecarTest extends RetiredWalFixture {
  private static final int INSIDE_SECOND_FRAME = 700;

  @Test
  void theRestOfATruncatedWalIsSavedAndNeverCheckpointed() throws Exception {
    App.Guarded connection = guarded("a", "b", "c");
    Engine sharer = connect(gateway);
    OpenFile wal = other.open(db.wal(), false);
    disk.truncate(db.wal(), INSIDE_SECOND_FRAME);
    later();

    assertThat(assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("d"))))
        .hasMessageContaining(db.wal() + " was truncated or overwritten")
        .hasMessageContaining("walguard rescue");

    assertThat(app.state().captures()).isEqualTo(world.side("captures"));
    assertThat(onlyManifest().lostFrames()).isEqualTo(2);
    assertThat(onlyManifest().cause()).isEqualTo(Cause.DELETED_WAL.code());
    assertThat(onlyManifest().base()).isPresent();
    assertThat(bodiesOf(db.main(), captures().get(0).wal())).containsExactly("n001", "a");
    assertThat(wal.size()).isZero();
    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
    assertThat(world.side("links")).isEmpty();
    assertThatThrownBy(sharer::checkpoint).isInstanceOf(EngineFailure.class);
  }

  @Test
  void anEmptiedWalIsRecordedAsThisDatabasesOwnLoss() throws Exception {
    guarded("a", "b");
    disk.truncate(db.wal(), 0);

    assertThat(app.state().halt()).contains(Cause.DELETED_WAL);
    assertThat(onlyManifest().cause()).isEqualTo(Cause.DELETED_WAL.code());
    assertThat(onlyManifest().lostFrames()).isEqualTo(2);
  }

  @Test
  void anotherDatabasesWalIsSavedAsNotBelongingOnTheMainFile() throws Exception {
    guarded("a", "b", "c");
    disk.write(db.wal(), walOfBackup());

    assertThat(app.state().halt()).contains(Cause.DELETED_WAL);
    assertThat(onlyManifest().cause()).isEqualTo(Cause.REPLACED.code());
    assertThat(onlyManifest().base()).isEmpty();
    assertThat(onlyManifest().lostFrames()).isEqualTo(3);
    assertThat(world.bodies()).containsExactly("n001");
  }

  @Test
  void theLastCloseVerifiesEvenWhatItsOwnCommitSeemedToExplain() throws Exception {
    App.Guarded connection = guarded("a");
    later();
    connection.connectionGuard().beforeWrite(connection.engine());
    connection.engine().run(World.note("b"));
    disk.patch(db.wal(), INSIDE_SECOND_FRAME, new byte[] {7});
    app.program.hook(call -> call.name().equals("WalReader.hasCommitAt") ? true : call.proceed());
    connection.connectionGuard().afterCommit(connection.engine());
    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);

    connection.close();

    assertThat(onlyManifest().lostFrames()).isEqualTo(1);
  }

  @Test
  void aCommitIsCheckedAtOnceWhileSpilledFramesMayBeLost() throws Exception {
    App.Guarded connection = guarded("a");
    disk.truncate(db.wal(), INSIDE_SECOND_FRAME);
    app.state();
    app.state();
    connection.connectionGuard().beforeWrite(connection.engine());
    connection.engine().run(World.note("b"));
    disk.patch(db.wal(), INSIDE_SECOND_FRAME, new byte[] {7});

    assertRefused(
        Cause.DELETED_WAL, () -> connection.connectionGuard().afterCommit(connection.engine()));
  }

  @Test
  void aTruncatedShmGetsItsLengthBackAndNoCommitIsLost() throws Exception {
    App.Guarded connection = guarded("a");
    disk.truncate(db.shm(), 4096);
    app.state();
    disk.truncate(db.shm(), 100);
    later();

    connection.connectionGuard().afterCommit(connection.engine());

    assertThat(assertRefused(Cause.DELETED_WAL, () -> connection.write(World.note("b"))))
        .hasMessageContaining(db.shm() + " was truncated or overwritten")
        .hasMessageContaining("No commit is lost");
    assertThat(disk.read(db.shm())).isEqualTo(new byte[4096]);
    assertThat(captures()).isEmpty();
    Engine next = connect(other);
    assertThat(next.checkpoint()).isTrue();
    assertThat(next.rows("notes")).containsExactly("1|n001", "2|a");
  }

  @Test
  void aShmThatWasResetIsNotLaterTakenForARestoredBackup() throws Exception {
    guarded("a");
    disk.truncate(db.shm(), 0);
    app.state();
    connect(other);
    disk.write(db.main(), backup());

    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(world.bodies()).containsExactly("restored");
  }

  @Test
  void aBackupOfThisSameWalStaysBesideItsMainFile() throws Exception {
    App.Guarded connection = guarded("a");
    byte[] main = disk.read(db.main());
    byte[] wal = disk.read(db.wal());
    connection.write(World.note("b"));
    app.state();
    disk.write(db.main(), main);
    disk.write(db.wal(), wal);

    connection.close();

    assertThat(world.bodies()).containsExactly("n001", "a");
    assertThat(world.side("links")).isEmpty();
    assertThat(captures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRestoredWalThatIsThenDeletedIsSavedWithItsBaseIfThatIsUnchanged(boolean unchanged)
      throws Exception {
    guarded("a");
    restoreWithWal();
    app.state();
    delete("wal");
    if (!unchanged) {
      touch(db.main());
    }

    assertThat(app.state().captures()).hasSize(1);
    assertThat(bodiesOf(db.main(), captures().get(0).wal()))
        .containsExactly("restored", "in its WAL");
    assertThat(onlyManifest().base().map(SidecarLinkStore.Baseline::main))
        .isEqualTo(Optional.of(stamp()).filter(unused -> unchanged));
  }

  @Test
  void aMainFileThatIsReplacedTogetherWithItsWalIsSavedAlone() throws Exception {
    guarded("a");
    renameOver();
    disk.write(db.wal(), walOfBackup());

    assertThat(app.state().captures()).hasSize(1);
    assertThat(captures().get(0).hasMain()).isTrue();
    assertThat(world.bodies()).containsExactly("restored", "in its WAL");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRestoredWalIsTakenAwayFromSqliteOnlyIfNothingStopsItsCheckpoint(boolean exclusive)
      throws Exception {
    App.Guarded connection = guarded("a");
    OpenFile openWal = other.open(db.wal(), false);
    connection.connectionGuard().exclusive(exclusive);
    if (exclusive) {
      app.program.hook(call -> call.name().equals("OpenFile.tryLock") ? false : call.proceed());
    }
    restoreWithWal();

    assertThat(app.state().halt()).contains(Cause.REPLACED);
    assertThat(openWal.size() == 0).isEqualTo(exclusive);
    assertThat(world.bodies()).containsExactly("restored", "in its WAL");
  }

  private void later() {
    pass(1000);
  }

  private void restoreWithWal() throws IOException {
    disk.write(db.main(), backup());
    disk.write(db.wal(), walOfBackup());
  }

  private byte[] walOfBackup() throws IOException {
    World elsewhere = new World();
    elsewhere.disk.write(db.main(), backup());
    elsewhere.machine.pass(Duration.ofDays(1));
    elsewhere.outsideCrashesAfter(World.note("in its WAL"));
    return elsewhere.disk.read(db.wal());
  }
}
