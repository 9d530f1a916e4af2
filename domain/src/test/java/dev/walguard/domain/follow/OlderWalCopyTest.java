package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which files at the WAL's path are moved aside as outdated copies of a deleted WAL. */
class OlderWalCopyTest extends FollowerFixture {
  private OpenSidecars lost;
  private byte[] copy;

  /** Copies the WAL after one commit, and deletes it after a second. */
  private void loseTheWalAfterCopyingIt() throws IOException {
    Engine holder = connect(gateway, "a");
    copy = disk.read(db.wal());
    holder.run(World.note("b"));
    lost = app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), true);
    delete("wal");
    disk.write(db.wal(), copy);
  }

  private boolean isMovedAside() throws IOException {
    app.get(OlderWalCopy.class).setAside(db, lost, follower.findHolders());
    return !disk.exists(db.wal());
  }

  @Test
  void theFollowerMovesAnOlderCopyToTheSideFolder() throws Exception {
    loseTheWalAfterCopyingIt();
    other.open(db.wal(), false);
    follow();
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(disk.read(world.side("set-aside").get(0).resolve(CopyStore.WAL))).isEqualTo(copy);
  }

  @Test
  void aCopyThatAProgramHasOpenForWritingStays() throws Exception {
    loseTheWalAfterCopyingIt();
    other.open(db.wal(), true);
    assertThat(isMovedAside()).isFalse();
  }

  @Test
  void aCopyThatCameWithACopyOfTheMainFileStays() throws Exception {
    loseTheWalAfterCopyingIt();
    follower.noteOverwritten(follower.findHolders());
    follow();
    assertThat(disk.exists(db.wal())).isTrue();
  }

  @Test
  void aCopyThatChangesWhileItIsSavedStays() throws Exception {
    loseTheWalAfterCopyingIt();
    app.program.before("CopyStore.save", 1, () -> touch(db.wal()));
    assertThat(isMovedAside()).isFalse();
  }

  @Test
  void theWalItselfStays() throws Exception {
    connect(gateway, "a");
    lost = openSidecars();
    gateway.kill();
    app.get(OlderWalCopy.class).setAside(db, lost, List.of());
    assertThat(disk.exists(db.wal())).isTrue();
  }

  @Test
  void aFileThatIsNoWalStays() throws Exception {
    loseTheWalAfterCopyingIt();
    disk.write(db.wal(), new byte[100]);
    assertThat(isMovedAside()).isFalse();
  }

  @Test
  void aCopyWithCommitsThatTheDeletedWalLacksStays() throws Exception {
    loseTheWalAfterCopyingIt();
    disk.write(db.wal(), lost.wal().read(0, (int) lost.wal().size()));
    lost.wal().resize(copy.length);
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(log(db.wal()).salts(), 1, 0, 0)));
    assertThat(isMovedAside()).isFalse();
  }

  @Test
  void aCopyStaysIfTheSharedIndexCountsFurtherCommits() throws Exception {
    loseTheWalAfterCopyingIt();
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(log(db.wal()).salts(), 3, 0, 0)));
    assertThat(isMovedAside()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"-1,false", "0,false", "1,true", "1024,true", "1025,false"})
  void aWalWithOtherSaltsIsAnOlderCopyOnlyIfRestartsExplainThem(long restarts, boolean older)
      throws Exception {
    loseTheWalAfterCopyingIt();
    long salts = (log(db.wal()).salts() ^ 1) - (restarts << Integer.SIZE);
    disk.write(db.wal(), FakeFormats.walHeader(salts, 512));
    assertThat(isMovedAside()).isEqualTo(older);
  }

  @Test
  void aCopyFromBeforeATruncatingCheckpointIsMovedAside() throws Exception {
    loseTheWalAfterCopyingIt();
    restartTheIndex();
    lost.wal().resize(0);
    assertThat(isMovedAside()).isTrue();
  }

  @Test
  void aCopyStaysIfTheIndexWasRestartedWithoutTheDeletedWal() throws Exception {
    loseTheWalAfterCopyingIt();
    restartTheIndex();
    assertThat(isMovedAside()).isFalse();
  }

  private void restartTheIndex() throws IOException {
    long salts = log(db.wal()).salts() + (1L << Integer.SIZE);
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(salts, 0, 0, 0)));
  }
}
