package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.walguard.domain.World;
import dev.walguard.domain.guard.GuardTestBase;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OpenSidecarsTest extends GuardTestBase {
  private Engine outsider;

  @BeforeEach
  void commitToTheWal() throws IOException {
    world.create(World.WAL + World.NOTES);
    outsider = world.outsider();
    outsider.run(World.note("a"));
  }

  @ParameterizedTest
  @CsvSource({"true, true, true", "true, false, false", "false, true, false"})
  void theWalIsHeldForWritingOnlyIfThatIsWantedAndAllowed(
      boolean wanted, boolean allowed, boolean writable) throws Exception {
    disk.chmod(db.wal(), true, allowed);
    OpenSidecars sidecars = app.get(SidecarOpener.class).open(db.wal(), Optional.empty(), wanted);

    assertThat(catchThrowable(() -> sidecars.wal().resize(0)) == null).isEqualTo(writable);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aHoldThatFailsLeavesNothingOpen(int step) throws Exception {
    app.program.before(
        "OpenFile.facts",
        step,
        () -> {
          throw BROKEN;
        });

    assertThatThrownBy(this::hold).isSameAs(BROKEN);
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void keptLinksLeadToTheSameFiles() throws Exception {
    Generation live = Generation.at(db, app.get(FileLookup.class));
    SidecarLinkStore.LinkPair links =
        app.get(SidecarLinkStore.class)
            .createLinks(db, Disk.OWNER, live.wal().orElseThrow(), live.shm());
    world.deleteSidecars();

    OpenSidecars sidecars = app.get(SidecarOpener.class).ofLinks(links);

    assertThat(live.wal()).contains(sidecars.walId());
    assertThat(sidecars.shmId()).isEqualTo(live.shm());
    assertThat(sidecars.index().map(WalReader.WalIndex::frames)).contains(1L);
  }

  @Test
  void aRunningStepIsToldFromSomeoneWhoHoldsItBack() throws Exception {
    OpenSidecars sidecars = hold();
    OpenSidecars blocker = hold();
    blocker.blockCheckpoints();
    assertThat(sidecars.checkpointRunning()).isFalse();
    assertThat(sidecars.writerRunning()).isFalse();
    blocker.allowCheckpoints();

    outsider.hold(LockRange.CHECKPOINT);
    outsider.hold(LockRange.WRITER);
    assertThat(sidecars.checkpointRunning()).isTrue();
    assertThat(sidecars.writerRunning()).isTrue();
  }

  @Test
  void closingGivesUpTheLocksAlthoughTheDescriptorStaysCached() throws Exception {
    outsider.release(LockRange.IN_USE);
    app.program.open(db.shm(), false);
    OpenSidecars sidecars = hold();
    sidecars.blockCheckpoints();
    sidecars.setInUseLock(true);
    assertThat(outsider.checkpoint()).isFalse();
    assertThat(sidecars.syncWal()).isTrue();

    sidecars.close();

    assertThat(outsider.checkpoint()).isTrue();
    assertThat(isLocked(db.shm(), LockRange.IN_USE)).isFalse();
    assertThat(sidecars.syncWal()).isFalse();
  }

  @Test
  void withoutAnIndexThereIsNothingToLockOrToSee() throws Exception {
    try (OpenSidecars sidecars =
        app.get(SidecarOpener.class).open(db.wal(), Optional.empty(), false)) {
      sidecars.setInUseLock(true);
      sidecars.blockCheckpoints();
      assertThat(outsider.checkpoint()).isTrue();
      sidecars.allowCheckpoints();

      assertThat(sidecars.index()).isEmpty();
      assertThat(sidecars.checkpointRunning()).isFalse();
    }
  }

  @Test
  void anIndexIsInUseWhileAConnectionHasItsLock() throws Exception {
    assertThat(inUse()).isTrue();
    outsider.release(LockRange.IN_USE);
    assertThat(inUse()).isFalse();
  }

  @Test
  void anIndexThatIsGoneOrForbiddenShowsNoUserButAnyOtherFailureIsThrown() throws Exception {
    failNext("OpenFiles.open");
    assertThatThrownBy(this::inUse).isSameAs(BROKEN);

    disk.chmod(db.shm(), false, false);
    assertThat(inUse()).isFalse();
    disk.delete(db.shm());
    assertThat(inUse()).isFalse();
  }

  private boolean inUse() throws IOException {
    return app.get(SidecarOpener.class).inUse(db.shm());
  }

  private OpenSidecars hold() throws IOException {
    return app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), false);
  }

  @Test
  void aCommitIsFoundOnlyUpToTheEndOfTheWal() throws Exception {
    OpenSidecars sidecars = hold();
    assertThat(sidecars.hasCommitAt(sidecars.salts().orElseThrow(), 1)).isTrue();
    assertThat(sidecars.hasCommitAt(sidecars.salts().orElseThrow(), 2)).isFalse();
  }

  @Test
  void emptyingAWalThatIsEmptyAlreadyWritesNothing() throws Exception {
    OpenSidecars sidecars = app.get(SidecarOpener.class).open(db.wal(), Optional.empty(), true);
    sidecars.emptyWal();
    assertThat(disk.read(db.wal())).isEmpty();
    FileFacts emptied = sidecars.wal().facts();
    sidecars.emptyWal();
    assertThat(sidecars.wal().facts()).isEqualTo(emptied);
  }
}
