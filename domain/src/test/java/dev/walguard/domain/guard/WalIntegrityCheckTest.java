package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.ports.fs.LockRange;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which changes to an open WAL and its wal-index count as damage, and what a check costs. */
class WalIntegrityCheckTest extends WalCheckFixture {
  private GenerationStatus indexDamaged;

  @BeforeEach
  void checkOnce() throws IOException {
    start(Optional.of(db.shm()));
    indexDamaged = new GenerationStatus.IndexDamaged(facts(db.shm()).size());
    assertThat(checkVerifies()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 568, 700})
  void aTruncatedWalStaysDamagedEvenIfItsBytesComeBack(int size) throws IOException {
    byte[] whole = disk.read(db.wal());
    disk.truncate(db.wal(), size);
    assertThat(check()).contains(walDamaged(2));

    disk.patch(db.wal(), 0, whole);

    assertThat(check()).contains(walDamaged(2));
  }

  @Test
  void aWalThatWasCheckpointedMayBeTruncated() throws IOException {
    engine.checkpoint();
    disk.truncate(db.wal(), 0);

    assertThat(check()).isEmpty();
  }

  @Test
  void anUnchangedWalIsReadOnlyByAThoroughCheck() throws IOException {
    assertThat(checkVerifies()).isFalse();
    assertThat(calls).doesNotContain("WalReader.hasCommitAt");

    assertThat(check(/* thorough= */ true)).isEmpty();
    assertThat(calls).contains("verification");
  }

  @ParameterizedTest
  @CsvSource({"99999999, false", "100000000, true"})
  void verifyingAnotherWritersCommitsTakesAHundredthOfTheTime(long nanos, boolean verifies)
      throws IOException {
    beginPause();
    commit();
    clock.addAndGet(nanos);

    assertThat(checkVerifies()).isEqualTo(verifies);
  }

  @Test
  void aChangeThatNoCommitExplainsIsVerifiedAtOnce() throws IOException {
    beginPause();
    damageFirstPage();

    assertThat(check()).contains(walDamaged(3));
  }

  @Test
  void aChangeDuringAnotherWritersTransactionIsVerifiedAfterThePause() throws IOException {
    beginPause();
    engine.hold(LockRange.WRITER);
    damageFirstPage();
    assertThat(checkVerifies()).isFalse();
    engine.release(LockRange.WRITER);
    assertThat(checkVerifies()).isFalse();

    clock.addAndGet(100 * MILLISECOND);

    assertThat(check()).contains(walDamaged(3));
  }

  @ParameterizedTest
  @CsvSource({"4999999, true", "5000000, false"})
  void anOwnCommitIsTrustedEveryFiveMilliseconds(long nanos, boolean verifies) throws IOException {
    ownCommit();
    assertThat(checkVerifies()).isFalse();
    assertThat(calls).contains("WalReader.hasCommitAt");
    clock.addAndGet(nanos);

    ownCommit();

    assertThat(checkVerifies()).isEqualTo(verifies);
  }

  @Test
  void anOwnCommitDoesNotVouchForAnEarlierChangeThatWasNotVerified() throws IOException {
    beginPause();
    commit();
    assertThat(checkVerifies()).isFalse();
    ownCommit();
    clock.addAndGet(100 * MILLISECOND);

    assertThat(checkVerifies()).isTrue();
  }

  @Test
  void anOwnCommitDoesNotExplainALaterChange() throws IOException {
    beginPause();
    ownCommit();
    damageFirstPage();

    assertThat(check()).contains(walDamaged(4));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void theNewestCommitAndTheLastCheckedOneMustBeInPlaceDuringThePause(int zeroed)
      throws IOException {
    beginPause();
    commit();
    disk.patch(db.wal(), endOfFrame(zeroed - 1), new byte[FRAME]);

    assertThat(check()).contains(walDamaged(4));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aRestartedWalIsIntactWhateverItsLength(int commits) throws IOException {
    beginPause();
    engine.checkpoint();
    for (int i = 0; i < commits; i++) {
      commit();
    }

    assertThat(checkVerifies()).isFalse();
  }

  @Test
  void aRestartDuringTheCheckIsNoDamage() throws IOException {
    commit();
    app.program.before(
        "WalReader.read",
        1,
        () -> {
          engine.checkpoint();
          commit();
        });

    assertThat(checkVerifies()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"536, false", "24, false", "100, true"})
  void spilledFramesThatEndInsideAPageAreSuspect(int spilled, boolean suspect) throws IOException {
    beginPause();
    engine.hold(LockRange.WRITER);
    disk.truncate(db.wal(), endOfFrame(3) + spilled);

    assertThat(checkVerifies()).isEqualTo(suspect);
    assertThat(integrity.mustCheckNextCommit()).isEqualTo(suspect);
  }

  @Test
  void aWalThatShrinksMayHaveLostSpilledFrames() throws IOException {
    engine.hold(LockRange.WRITER);
    disk.truncate(db.wal(), endOfFrame(4));
    assertThat(checkVerifies()).isTrue();
    disk.truncate(db.wal(), endOfFrame(3));

    assertThat(checkVerifies()).isTrue();
    assertThat(integrity.mustCheckNextCommit()).isTrue();
  }

  @Test
  void aWalThatWasEmptiedIsSuspectUntilACommitIsVerifiedWhileNobodyWrites() throws IOException {
    rewrite(db.wal());
    assertThat(checkVerifies()).isTrue();
    assertThat(integrity.mustCheckNextCommit()).isTrue();
    commit();
    engine.hold(LockRange.WRITER);
    assertThat(checkVerifies()).isTrue();
    assertThat(integrity.mustCheckNextCommit()).isTrue();

    commit();

    assertThat(checkVerifies()).isTrue();
    assertThat(integrity.mustCheckNextCommit()).isFalse();
  }

  @Test
  void aShorterShmIsDamagedAndItsOldLengthIsReported() throws IOException {
    disk.truncate(db.shm(), 1);

    assertThat(check()).contains(indexDamaged);
  }

  @Test
  void aShmThatWasCopiedOverIsDamagedEvenIfItLooksTheSame() throws IOException {
    rewrite(db.shm());

    assertThat(check()).contains(indexDamaged);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "0, 0", "1, 1"})
  void anIndexThatContradictsAnIntactWalIsTheDamagedFile(long otherSalts, long frames)
      throws IOException {
    writeIndex(salts + otherSalts, frames);

    assertThat(check()).contains(indexDamaged);
  }

  @Test
  void anIndexThatIsBeingRewrittenDoesNotEraseWhatWasSeenBefore() throws IOException {
    disk.patch(db.shm(), 0, new byte[1]);
    assertThat(check()).isEmpty();
    ownCommitWithoutAnIndex();
    writeIndex(salts, 1);

    assertThat(check()).contains(indexDamaged);
  }

  @Test
  void olderCopiesOfBothSidecarsLackTheNewestCommit() throws IOException {
    writeIndex(salts, 1);
    disk.truncate(db.wal(), endOfFrame(1));

    assertThat(check()).contains(walDamaged(2));
  }

  @Test
  void anIndexThatCountsMoreFramesThanTheWalHasMeansLostCommits() throws IOException {
    writeIndex(salts, 3);

    assertThat(check()).contains(walDamaged(3));
  }

  @Test
  void aWalThatMissedItsRestartLacksTheCommitsSince() throws IOException {
    writeIndex(salts + 1, 0);
    assertThat(check()).isEmpty();
    writeIndex(salts + 2, 1);

    assertThat(check()).contains(new GenerationStatus.WalDamaged(salts + 2, 1));
  }

  private void ownCommitWithoutAnIndex() throws IOException {
    touch(db.wal());
    integrity.noteOwnCommit();
  }
}
