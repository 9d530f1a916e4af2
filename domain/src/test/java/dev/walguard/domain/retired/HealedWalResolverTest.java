package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what happens to a healed WAL after its last holder has died. */
class HealedWalResolverTest extends RetiredWalTestBase {
  private final HealedWalResolver resolver = app.get(HealedWalResolver.class);
  private byte[] wal;
  private SidecarLinkStore.LinkPair links;

  @BeforeEach
  void leaveAHealedWal() throws IOException {
    create(TWO_TABLES);
    wal = wal(World.note("a"), World.note("b"), tag(1, "x"));
    links = keep(wal, index(wal, 0, 0));
    app.get(SidecarLinkStore.class).noteHeal(links, Disk.OWNER);
  }

  private boolean resolve(boolean checkpoint) throws IOException {
    return resolver.resolveHealedWal(db, app.sink(), checkpoint);
  }

  private void copyABackupOver() throws IOException {
    create(World.NOTES + World.note("restored"));
  }

  private void damageTheFirstFrame() throws IOException {
    disk.patch(db.wal(), log(wal).committed().get(0).offset(), new byte[] {1});
  }

  @Test
  void aWalThatStillFitsStaysUnlessACheckpointIsWanted() throws Exception {
    OpenFile main = app.program.open(db.main(), false);
    assertThat(resolve(false)).isTrue();
    assertThat(disk.read(db.wal())).isEqualTo(wal);
    assertThat(main.lockedByAnother(LockRange.DATABASE)).isEmpty();

    assertThat(resolve(true)).isFalse();

    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "b");
    assertThat(world.side("links")).isEmpty();
    assertThat(app.eventTypes()).containsExactly(Event.Type.REPLAYED);
  }

  @Test
  void aChangeOfPermissionsDoesNotSeparateTheWalFromItsFile() throws Exception {
    touchMain();
    assertThat(resolve(false)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"copied", "replaced", "emptied"})
  void aWalWhoseFileHasGivenWayToAnotherIsSavedAndRemovedBeforeAnOpen(String how) throws Exception {
    switch (how) {
      case "copied" -> copyABackupOver();
      case "replaced" -> {
        disk.write(db.shm(), new byte[0]);
        replaceMain();
      }
      default -> {
        disk.write(db.shm(), new byte[0]);
        disk.truncate(db.main(), 0);
      }
    }
    byte[] content = disk.read(db.main());

    resolver.resolveUnusedWal(db, app.sink());

    assertThat(world.files()).containsOnlyKeys(db.folder(), db.main());
    assertThat(disk.read(db.main())).isEqualTo(content);
    assertThat(disk.read(world.side("captures").get(0).resolve(CopyStore.WAL))).isEqualTo(wal);
    assertThat(eventMessages(Event.Type.CAPTURED))
        .singleElement()
        .asString()
        .endsWith("with its 3 commits.");
  }

  @Test
  void aCopyThatBeginsDuringTheCheckpointIsNotOverwritten() throws Exception {
    app.program.before("WalReader.ofWal", 1, this::copyABackupOver);
    assertThat(resolve(true)).isFalse();
    assertThat(world.bodies()).containsExactly("restored");
    assertThat(states()).containsExactly(CaptureStore.State.NEW);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aWalThatAConnectionUsesIsLeftAlone(boolean lockIsOnShm) throws Exception {
    world
        .machine
        .start("user")
        .open(lockIsOnShm ? db.shm() : db.main(), false)
        .tryLock(lockIsOnShm ? LockRange.IN_USE : LockRange.SHARED, OpenFile.Lock.READ);
    assertThat(resolve(true)).isTrue();
    assertThat(disk.read(db.wal())).isEqualTo(wal);
  }

  @ParameterizedTest
  @CsvSource({"unhealed", "newer", "orphaned", "deleted"})
  void onlyAHealedWalAtThePathOfAMainFileIsResolved(String state) throws Exception {
    switch (state) {
      case "unhealed" -> {
        app.get(SidecarLinkStore.class).remove(links);
        keep(wal, index(wal, 0, 0));
      }
      case "newer" -> {
        disk.delete(db.wal());
        disk.write(db.wal(), wal);
      }
      case "orphaned" -> disk.delete(db.main());
      default -> app.program.before("OpenFile.tryLock", 1, () -> disk.delete(db.wal()));
    }
    assertThat(resolve(true)).isFalse();
    assertThat(world.side("links")).containsExactly(links.folder());
    assertThat(app.events).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void commitsBehindDamageAreSavedBeforeAnOpenOrACheckpoint(boolean checkpoint) throws Exception {
    damageTheFirstFrame();
    if (checkpoint) {
      resolve(true);
    } else {
      resolver.resolveUnusedWal(db, app.sink());
    }
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
    assertThat(eventMessages(Event.Type.CAPTURED))
        .singleElement()
        .asString()
        .contains("discards the 3 commits behind the damage");
  }

  @Test
  void aWalThatIsWrittenDuringTheReadingIsNotTakenForDamaged() throws Exception {
    damageTheFirstFrame();
    app.program.before("WalReader.strandedCommits", 1, this::damageTheFirstFrame);
    resolver.resolveUnusedWal(db, app.sink());
    assertThat(states()).isEmpty();
  }

  @Test
  void theDamageOfAWalThatIsInUseIsLeftToItsConnection() throws Exception {
    damageTheFirstFrame();
    world.machine.start("user").open(db.shm(), false).tryLock(LockRange.IN_USE, OpenFile.Lock.READ);
    resolver.resolveUnusedWal(db, app.sink());
    assertThat(states()).isEmpty();
  }

  @Test
  void aNewerWalIsNotReportedAsHealedWhileTheOldShmIsInUse() throws Exception {
    disk.delete(db.wal());
    disk.write(db.wal(), wal);
    world.machine.start("user").open(db.shm(), false).tryLock(LockRange.IN_USE, OpenFile.Lock.READ);
    assertThat(resolve(true)).isFalse();
  }
}
