package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Machine;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how a live WAL that was truncated or overwritten in place is detected and saved. */
class DamagedLiveWalTest extends FollowerFixture {
  private final DamagedLiveWal damaged = app.get(DamagedLiveWal.class);

  /** Commits "a" and "b", and cuts the second commit off the WAL. */
  private Engine holderOfATruncatedWal() throws IOException {
    Engine holder = connect(gateway, "a");
    long oneCommit = facts(db.wal()).size();
    holder.run(World.note("b"));
    disk.truncate(db.wal(), oneCommit);
    return holder;
  }

  private void writeIndex(long salts, long frames, long backfilled, long attempted)
      throws IOException {
    disk.write(
        db.shm(), FakeFormats.index(new WalReader.WalIndex(salts, frames, backfilled, attempted)));
  }

  @Test
  void anIntactWalIsNeitherReportedNorSaved() throws Exception {
    connect(gateway, "a");
    assertThat(damaged.exists(db, true)).isFalse();
    assertThat(damaged.save(db)).isEmpty();
  }

  @Test
  void aTruncatedWalIsSavedWithTheCommitsBeforeTheDamage() throws Exception {
    holderOfATruncatedWal();
    assertThat(damaged.exists(db, false)).isTrue();
    Path capture = damaged.save(db).orElseThrow();
    assertThat(bodiesOf(capture.resolve(CopyStore.MAIN), capture.resolve(CopyStore.WAL)))
        .containsExactly("n001", "a");
    assertThat(onlyManifest().lostFrames()).isEqualTo(1);
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aDamagedFrameIsFoundOnlyByVerifyingTheChecksums() throws Exception {
    // The real reader finds the last commit without verifying checksums, which the fake cannot.
    app.program.hook(call -> call.name().equals("WalReader.hasCommitAt") ? true : call.proceed());
    connect(gateway, "a", "b");
    disk.patch(db.wal(), FakeFormats.WAL_HEADER + FakeFormats.FRAME_HEADER + 100, new byte[] {7});
    assertThat(damaged.exists(db, false)).isFalse();
    assertThat(damaged.exists(db, true)).isTrue();
  }

  @Test
  void aWalThatIsTruncatedAfterItsCheckpointHasLostNothing() throws Exception {
    connect(gateway, "a").checkpoint();
    disk.truncate(db.wal(), 0);
    app.program.fail("WalReader.read", broken);
    assertThat(damaged.exists(db, true)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoints", "restarts", "dies", "wal", "shm"})
  void aWalWhoseStateChangesDuringTheReadingIsNotCalledDamaged(String change) throws Exception {
    holderOfATruncatedWal();
    long salts = log(db.wal()).salts();
    app.program.before(
        "WalReader.read",
        1,
        () -> {
          switch (change) {
            case "checkpoints" -> writeIndex(salts, 2, 2, 2);
            case "restarts" -> writeIndex(salts + 1, 1, 0, 0);
            case "dies" -> gateway.kill();
            default -> delete(change);
          }
        });
    assertThat(damaged.exists(db, true)).isFalse();
  }

  @Test
  void aWalThatIsGoneIsNeitherReportedNorSaved() throws Exception {
    holderOfATruncatedWal();
    delete("wal");
    assertThat(damaged.exists(db, true)).isFalse();
    assertThat(damaged.save(db)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0,1,1", "0,2,0", "1,0,0"})
  void framesAreLeftOutIfTheyAreForeignOrOlderThanTheLastCheckpoint(
      long otherSalts, long attempted, long commits) throws Exception {
    holderOfATruncatedWal();
    writeIndex(log(db.wal()).salts() + otherSalts, 2, 0, attempted);
    damaged.save(db);
    assertThat(onlyManifest().commits()).isEqualTo(commits);
  }

  @Test
  void checkpointsAreBlockedOnlyDuringTheSave() throws Exception {
    holderOfATruncatedWal();
    OpenFile shm = other.open(db.shm(), false);
    List<Boolean> blocked = new ArrayList<>();
    Machine.Action probe = () -> blocked.add(shm.lockedByAnother(LockRange.CHECKPOINT).isPresent());
    app.program.before("CaptureStore.save", 1, probe);
    damaged.save(db);
    probe.run();
    assertThat(blocked).containsExactly(true, false);
  }

  @Test
  void aCopyOfAMainFileThatChangedMeanwhileIsDiscarded() throws Exception {
    holderOfATruncatedWal();
    app.program.before("CaptureStore.save", 1, () -> touch(db.main()));
    assertThat(damaged.save(db)).isEmpty();
    assertThat(captures()).isEmpty();
  }

  @Test
  void theMessageNamesTheWritersThatCanBeSeen() throws Exception {
    holderOfATruncatedWal();
    other.open(db.wal(), false);
    Path capture = damaged.save(db).orElseThrow();
    assertThat(damaged.saved(db, capture, follower.findHolders()))
        .startsWith("The -wal or -shm of /data/app.db was truncated or overwritten")
        .endsWith("saved in " + capture + ". Now stop pid 101 (gateway).");
    assertThat(damaged.saved(db, capture, List.of())).endsWith("stop the program that uses it.");
  }
}
