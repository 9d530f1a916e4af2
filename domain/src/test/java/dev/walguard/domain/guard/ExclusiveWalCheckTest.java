package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the check of a WAL that has no {@code -shm}, as in exclusive locking mode. */
class ExclusiveWalCheckTest extends WalCheckFixture {
  @BeforeEach
  void checkOnce() throws IOException {
    start(Optional.empty());
    assertThat(check()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 568})
  void aWalThatIsTruncatedWithoutACheckpointIsDamaged(int size) throws IOException {
    disk.truncate(db.wal(), size);

    assertThat(check()).contains(walDamaged(2));
  }

  @Test
  void eachOwnCommitIsRememberedWithoutReadingTheWholeWal() throws IOException {
    ownCommit();
    assertThat(checkVerifies()).isFalse();
    disk.truncate(db.wal(), endOfFrame(2));

    assertThat(check()).contains(walDamaged(3));
  }

  @Test
  void damageBeforeTheLastCommitIsFoundByItsChecksum() throws IOException {
    damageFirstPage();

    assertThat(check()).contains(walDamaged(2));
  }

  @Test
  void aWalThatWasOnlyTouchedPassesTheVerification() throws IOException {
    touch(db.wal());

    assertThat(checkVerifies()).isTrue();
  }

  @Test
  void aCheckpointExplainsAnEmptyWal() throws IOException {
    engine.checkpoint();
    disk.truncate(db.wal(), 0);
    integrity.noteOwnCommit();

    assertThat(check()).isEmpty();
  }

  @Test
  void aCheckpointThatFollowedTheCommitAtOnceExplainsAnEmptyWalToo() throws IOException {
    ownCommit();
    engine.checkpoint();
    assertThat(check()).isEmpty();
    disk.truncate(db.wal(), 0);

    assertThat(check()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 568})
  void aCheckpointDoesNotExplainAWalThatIsCutShort(int size) throws IOException {
    engine.checkpoint();
    disk.truncate(db.wal(), size);

    assertThat(check()).contains(walDamaged(2));
  }

  @Test
  void theCommitsOfARestartedWalAreCountedAnew() throws IOException {
    engine.checkpoint();
    ownCommit();
    assertThat(check()).isEmpty();
    salts = log(db.wal()).salts();
    disk.truncate(db.wal(), 0);

    assertThat(check()).contains(walDamaged(1));
  }

  @Test
  void aStatementThatCommitsNothingDoesNotHideAnEarlierCheckpoint() throws IOException {
    engine.checkpoint();
    touch(db.wal());
    integrity.noteOwnCommit();
    assertThat(check()).isEmpty();
    disk.truncate(db.wal(), 0);

    assertThat(check()).isEmpty();
  }

  @Test
  void anotherWalThatWasCopiedOverThisOneIsACopyWhateverItsSalts() throws IOException {
    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
    engine.checkpoint();
    commit();
    rewrite(db.wal());

    assertThat(integrity.wasOverwrittenByCopy()).isTrue();
  }
}
