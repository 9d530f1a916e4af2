package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WalHealerTest extends RetiredWalFixture {
  private void heal() throws Refusal {
    app.guards.heal(db.main());
  }

  private void assertNotYet(String why) throws Exception {
    assertThat(millisOf(() -> assertObstacle(true, "yet: " + why))).isBetween(200L, 250L);
  }

  private void assertNever(String why) throws Exception {
    assertThat(millisOf(() -> assertObstacle(false, "back: " + why))).isZero();
  }

  private void assertObstacle(boolean retryable, String words) {
    Map<Path, String> before = world.files();
    Refusal refusal = World.assertRefused(Cause.DELETED_WAL, this::heal);
    assertThat(refusal).hasMessageContaining(words);
    assertThat(refusal.retryable()).isEqualTo(retryable);
    assertThat(world.files()).isEqualTo(before);
    assertThat(app.state().halt()).contains(Cause.DELETED_WAL);
  }

  private void assertHeals() throws Exception {
    heal();
    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);
    assertThat(world.bodies()).containsExactly("n001", "a");
  }

  /** With only the -wal lost, its index is still at the path. */
  private void index(long salts, long frames) throws IOException {
    disk.patch(db.shm(), 0, FakeFormats.index(new WalReader.WalIndex(salts, frames, 0, 0)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm", "wal shm"})
  void theSameInodesGoBackAndTheSameConnectionCarriesOn(String lost) throws Exception {
    App.Guarded connection = guarded("a");
    Generation before = Generation.at(db, app.get(FileLookup.class));
    delete(lost);
    assertThat(app.state().captures()).hasSize(1);
    assertHeals();
    assertThat(Generation.at(db, app.get(FileLookup.class))).isEqualTo(before);
    assertThat(captures()).isEmpty();
    connection.write(World.note("b"));
    assertThat(connect(other).rows("notes")).containsExactly("1|n001", "2|a", "3|b");
  }

  @Test
  void aGenerationWithoutAShmIsHealedToo() throws Exception {
    connect(gateway, "a");
    gateway.kill();
    delete("shm");
    try (OpenGeneration held = app.get(OpenGeneration.Factory.class).create(db)) {
      held.adoptWal();
      held.status();
      held.maintainLinks(SidecarLinks.Timing.SYNCED);
      delete("wal");
      assertThat(app.get(WalHealer.class).attempt(db, held, held.sidecars().orElseThrow()))
          .isEmpty();
    }
    assertThat(world.bodies()).containsExactly("n001", "a");
    assertThat(disk.exists(db.shm())).isFalse();
  }

  @Test
  void withoutKeptLinksThereIsNoHeal() throws Exception {
    app.program.fail("SidecarLinkStore.createLinks", broken);
    guarded("a");
    world.deleteSidecars();
    assertNever("no link in /data/app.db.walguard keeps it");
  }

  @Test
  void newConnectionsAreLockedOutForThatMoment() throws Exception {
    guarded("a");
    world.deleteSidecars();
    Engine late = other.connect(db.main());
    List<Boolean> joined = new ArrayList<>();
    app.program.before("SidecarLinkStore.linkBack", 1, () -> joined.add(late.joinWal(false)));
    assertHeals();
    joined.add(late.joinWal(false));
    assertThat(joined).containsExactly(false, true);
  }

  @Test
  void aLockOnTheDatabaseIsWaitedForBriefly() throws Exception {
    guarded("a");
    world.deleteSidecars();
    other.open(db.main(), true).tryLock(LockRange.PENDING, OpenFile.Lock.READ);
    assertNotYet("another process has the database locked");
    world.machine.after(Duration.ofMillis(100), other::kill);
    assertHeals();
  }

  @Test
  void aReaderOfNewSidecarsIsAnObstacleUntilItHasClosed() throws Exception {
    guarded("a");
    world.deleteSidecars();
    Engine reader = connect(other);
    assertNotYet("pid 102 (other) has opened the database since");
    reader.close();
    gateway.open(db.wal(), false);
    assertHeals();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitToANewWalRulesOutAHeal(boolean stillThere) throws Exception {
    guarded("a");
    world.deleteSidecars();
    connect(other, "b");
    if (!stillThere) {
      other.kill();
    }
    assertNever("another program has written to a new WAL since");
    assertThat(world.bodies()).containsExactly("n001", "b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConnectionThatHasItsLockButNoSidecarsYetIsAnObstacle(boolean lockersAreKnown)
      throws Exception {
    app.program.likeLinux = lockersAreKnown;
    connect(gateway);
    guarded("a");
    world.deleteSidecars();
    other.connect(db.main()).lockShared();
    assertNotYet("pid 102 is opening the database");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void processesThatShareTheGenerationOrOnlyCopyTheFileAreNoObstacle(boolean lockersAreKnown)
      throws Exception {
    app.program.likeLinux = lockersAreKnown;
    Engine sharer = connect(gateway);
    guarded("a");
    other.open(db.main(), false);
    world.deleteSidecars();
    assertHeals();
    sharer.run(World.note("b"));
    assertThat(world.bodies()).containsExactly("n001", "a", "b");
  }

  @Test
  void thisProcessesOwnConnectionThatIsOpeningIsNoObstacle() throws Exception {
    guarded("a");
    // Closing a descriptor on the -shm drops the locks that would show it as a sharer.
    app.program.open(db.shm(), false).close();
    world.deleteSidecars();
    assertHeals();
  }

  @Test
  void aHiddenReaderShowsInTheLocksOfItsShm() throws Exception {
    app.program.likeLinux = false;
    other.hidden = true;
    guarded("a");
    world.deleteSidecars();
    connect(other);
    assertNotYet("a process that cannot be seen from here has opened the database since");
  }

  @Test
  void aCheckpointUnderWayIsWaitedForAndTheNextHeldBackUntilTheHealIsDone() throws Exception {
    guarded("a");
    Engine sharer = connect(gateway);
    sharer.hold(LockRange.CHECKPOINT);
    world.deleteSidecars();
    assertNotYet("a checkpoint is under way");
    world.machine.after(Duration.ofMillis(50), () -> sharer.release(LockRange.CHECKPOINT));
    List<Boolean> checkpointed = new ArrayList<>();
    app.program.before("SidecarLinkStore.linkBack", 1, () -> checkpointed.add(sharer.checkpoint()));
    assertHeals();
    checkpointed.add(sharer.checkpoint());
    assertThat(checkpointed).containsExactly(false, true);
  }

  @Test
  void aMainFileThatWasWrittenSinceIsNotHealed() throws Exception {
    guarded("a");
    world.deleteSidecars();
    disk.patch(db.main(), 0, backup());
    assertNever("the database file has changed since");
  }

  @Test
  void aChangeOfRightsIsNoChangeOfTheFile() throws Exception {
    guarded("a");
    world.deleteSidecars();
    disk.chmod(db.main(), true, true);
    assertHeals();
  }

  @ParameterizedTest
  @CsvSource({"0,0", "0,2", "1,1"})
  void aWalThatItsIndexNoLongerDescribesIsNotHealed(long otherSalts, long frames) throws Exception {
    guarded("a");
    index(log(db.wal()).salts() + otherSalts, frames);
    delete("wal");
    assertNever("its WAL and its -shm no longer agree");
  }

  @Test
  void aWalThatIsAheadOfItsIndexDuringACommitIsHealedOnceThatEnds() throws Exception {
    guarded("a");
    Engine sharer = connect(gateway);
    long salts = log(db.wal()).salts();
    sharer.hold(LockRange.WRITER);
    index(salts, 0);
    delete("wal");
    assertNotYet("a commit is under way");
    app.program.before(
        "WalReader.read",
        1,
        () -> {
          index(salts, 1);
          sharer.release(LockRange.WRITER);
        });
    assertHeals();
  }

  @Test
  void aWholeCommitBetweenTwoReadsIsNoDisagreement() throws Exception {
    guarded();
    Engine sharer = connect(gateway);
    world.deleteSidecars();
    app.program.before("WalReader.read", 1, () -> sharer.run(World.note("a")));
    assertHeals();
  }

  @Test
  void anotherProcessCarriesOnAfterTheHealAndCanBeHaltedAgain() throws Exception {
    guarded("a");
    App second = world.app();
    App.Guarded connection = second.open();
    world.deleteSidecars();
    assertThat(second.state().writable()).isFalse();
    assertHeals();
    connection.write(World.note("b"));
    assertThat(second.eventTypes()).endsWith(Event.Type.HEALED);

    Path aside = Path.of("/data/aside");
    disk.rename(db.wal(), aside);
    assertThat(second.state().writable()).isFalse();
    disk.rename(aside, db.wal());
    assertThat(second.state().writable()).as("after it was moved back by hand").isFalse();
    second.guards.heal(db.main());
    assertThat(connection.rows("notes")).hasSize(3);
  }
}
