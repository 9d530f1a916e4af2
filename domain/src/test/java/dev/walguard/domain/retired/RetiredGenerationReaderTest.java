package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.domain.retired.RetiredGeneration.ReplayStatus;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests how saved generations are judged and described after their files or holders have changed.
 */
class RetiredGenerationReaderTest extends RetiredWalTestBase {
  private byte[] wal;

  @BeforeEach
  void writeAWal() throws IOException {
    create(INDEXED);
    wal = wal(World.note("a"));
  }

  private RetiredGeneration single() throws IOException {
    assertThat(readGenerations().all()).hasSize(1);
    return readGenerations().all().get(0);
  }

  private String advice() throws IOException {
    return readGenerations().describeWithAdvice(single());
  }

  private long born() throws IOException {
    try (OpenFile main = app.program.open(db.main(), false)) {
      return main.born().orElseThrow();
    }
  }

  /**
   * Writes the main file as the holder's last checkpoint does, with a commit that was not saved.
   */
  private void stopTheHolder() throws IOException {
    create(INDEXED + World.note("a") + World.note("b"));
  }

  @Test
  void aHolderThatWasTheOnlyUserHasCheckpointedItsOwnWal() throws Exception {
    capture(wal, seen().stillHeld(true));
    stopTheHolder();
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.APPLIED);
    assertThat(readGenerations().stoppedUnobserved(single())).isFalse();
    assertThat(readGenerations().doubtsAboutApplied())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("own program has most likely written those commits");
  }

  @Test
  void aCheckpointThatThePagesProveLeavesNoDoubt() throws Exception {
    capture(wal, seen().stillHeld(true));
    backfill(wal, 0, 1);
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.APPLIED);
    assertThat(readGenerations().doubtsAboutApplied()).isEmpty();
  }

  @Test
  void aHolderThatStoppedWhileOthersUsedTheDatabaseLeavesTheChoiceToTheUser() throws Exception {
    capture(wal, seen().stillHeld(true));
    world.outsideWrites(World.note("other"));
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.WAITING);
    assertThat(readGenerations().anyDue()).isFalse();
    assertThat(readGenerations().damageOf(single()).orElseThrow().message())
        .contains("while walguard was not watching it");
    assertThat(advice()).contains("If the program that wrote these commits stopped cleanly");
  }

  @Test
  void aHolderThatLeftTheFileDamagedHasNotFinishedItsCheckpoint() throws Exception {
    capture(wal, seen().stillHeld(true));
    zeroRoot("notes");
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.UNFINISHED);
  }

  @Test
  void aHolderThatLeftTheFileUntouchedHasNotCheckpointed() throws Exception {
    capture(wal, seen().stillHeld(true));
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.WAITING);
    assertThat(readGenerations().anyDue()).isTrue();
  }

  @Test
  void anOpenKeepsTheCaptureOfAHolderThatStoppedUnobservedForARescueToReport() throws Exception {
    capture(wal, seen().stillHeld(true));
    backfill(wal, 0, 1);
    disk.write(db.wal(), new byte[0]);
    app.get(RetiredWalResolver.class).removeApplied(db, app.sink(), false);
    assertThat(states()).containsExactly(CaptureStore.State.PASSED);
  }

  @ParameterizedTest
  @CsvSource({"false, REPLAYABLE", "true, WAITING"})
  void aMainFileThatWasMovedBackIsTheWalsBaseUnlessItWasWritten(
      boolean written, ReplayStatus expected) throws Exception {
    captureWithMain(wal, seen().cause("replaced").born(born()));
    disk.rename(db.main(), Path.of("/data/away"));
    disk.rename(Path.of("/data/away"), db.main());
    if (written) {
      disk.write(db.main(), disk.read(db.main()));
    }
    assertThat(single().replayStatus()).isEqualTo(expected);
    assertThat(single().main().isPresent()).isEqualTo(written);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aLaterCopyOfADeletedFileStandsForTheEarlierOne(boolean laterHasCommits) throws Exception {
    Path first = captureWithMain(new byte[0], seen().cause("replaced").born(born()));
    world.outsideWrites(World.note("b"));
    Path last =
        captureWithMain(
            laterHasCommits ? wal(World.note("c")) : new byte[0],
            seen().cause("replaced").born(born()));
    disk.delete(db.main());
    assertThat(single().captures())
        .extracting(CaptureStore.Stored::folder)
        .containsExactly(last, first);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aDeletedOrEmptiedDatabaseIsOfferedWhole(boolean deleted) throws Exception {
    Path folder = captureWithMain(wal, seen().cause("replaced"));
    if (deleted) {
      disk.delete(db.main());
    } else {
      disk.truncate(db.main(), 0);
    }
    assertThat(readGenerations().deletedDatabaseToRestore()).contains(single());
    assertThat(advice())
        .isEqualTo(
            "/data/app.db was deleted or emptied. The whole database is saved in "
                + folder
                + ". To put it back, run: walguard rescue /data/app.db");
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aWalAloneIsOfNoUseWithoutItsMainFile(boolean deleted) throws Exception {
    capture(wal, seen().cause("replaced"));
    if (deleted) {
      disk.delete(db.main());
    } else {
      disk.truncate(db.main(), 0);
    }
    assertThat(readGenerations().deletedDatabaseToRestore()).isEmpty();
    assertThat(advice())
        .contains("of no use without its database file")
        .endsWith("--discard --generation " + name(wal));
  }

  @Test
  void aReplacedDatabaseIsDescribedAsPossiblyUnwanted() throws Exception {
    captureWithMain(wal, seen().cause("replaced"));
    replaceMain();
    assertThat(advice())
        .startsWith("What /data/app.db held earlier is saved")
        .contains("into a new empty folder");
  }

  @Test
  void aWalThatLostFramesIsReportedAsTruncated() throws Exception {
    captureWithMain(wal, seen().lostFrames(1));
    assertThat(advice()).startsWith("What /data/app.db held before its WAL was damaged");
    assertThat(readGenerations().damageOf(single()).orElseThrow().message())
        .contains("was truncated or overwritten");
  }

  @ParameterizedTest
  @CsvSource({"0, WAITING", "2, APPLIED"})
  void moreCheckpointedFramesThanTheWalHasMeanThatItMustNotBeReplayed(
      long lostFrames, ReplayStatus expected) throws Exception {
    capture(
        wal,
        based().lostFrames(lostFrames).index(new WalReader.WalIndex(log(wal).salts(), 4, 4, 4)));
    assertThat(single().replayStatus()).isEqualTo(expected);
  }
}
