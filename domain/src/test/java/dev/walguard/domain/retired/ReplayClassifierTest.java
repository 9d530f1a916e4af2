package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.domain.retired.RetiredGeneration.ReplayStatus;
import dev.walguard.fakes.Disk;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayClassifierTest extends RetiredWalTestBase {
  /** Two commits, each of two frames: the table's page, and that of the second tree. */
  private byte[] twoCommits(boolean indexed) throws IOException {
    create(indexed ? INDEXED : TWO_TABLES);
    return wal(
        World.note("a") + (indexed ? "" : tag(1, "x")),
        World.note("b") + (indexed ? "" : tag(2, "y")));
  }

  private ReplayStatus classifiedStatus() throws IOException {
    RetiredGenerations retiredGenerations = readGenerations();
    List<RetiredGeneration> all =
        Stream.concat(retiredGenerations.waiting().stream(), retiredGenerations.applied().stream())
            .toList();
    assertThat(all).hasSize(1);
    assertThat(app.openFiles()).isEmpty();
    return all.get(0).replayStatus();
  }

  @Test
  void aWalBesideAnUntouchedMainFileIsReplayableUntilTheFilesRightsChange() throws IOException {
    lose(twoCommits(false));
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.REPLAYABLE);
    touchMain();
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.WAITING);
  }

  @Test
  void anotherGenerationsCommitRulesAReplayOut() throws IOException {
    split(TWO_TABLES, World.note("a"), tag(1, "x"));
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.WAITING);
  }

  @ParameterizedTest
  @CsvSource({"0, REPLAYABLE", "1, WAITING"})
  void aJournalRulesAReplayOutUnlessItIsEmpty(int size, ReplayStatus expected) throws IOException {
    lose(twoCommits(false));
    disk.write(db.journal(), new byte[size]);
    assertThat(classifiedStatus()).isEqualTo(expected);
  }

  @Test
  void aCaptureOfWhatTheWalAtThePathStartsWithIsApplied() throws IOException {
    byte[] wal = twoCommits(false);
    capture(wal, based());
    disk.write(db.wal(), continued(wal, World.note("c")));
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.APPLIED);
  }

  @Test
  void aWalAtThePathThatCannotBeReadIsNotTakenForAnEmptyOne() throws IOException {
    split(TWO_TABLES, World.note("a"), tag(1, "x"));
    disk.chmod(db.wal(), false, false);
    assertThatThrownBy(this::readGenerations).isInstanceOf(AccessDeniedException.class);
  }

  @Test
  void aCaptureThatHasLostFramesIsNotReplayed() throws IOException {
    byte[] wal = twoCommits(false);
    disk.truncate(capture(wal, based()).resolve(CopyStore.WAL), wal.length - 1);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.WAITING);
  }

  @Test
  void aCaptureWithItsOwnMainFileIsComparedOnlyWithThatState() throws IOException {
    byte[] wal = twoCommits(false);
    captureWithMain(wal, based());
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.REPLAYABLE);
    backfill(wal, 2, 3);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.WAITING);
  }

  @Test
  void thePagesProveACheckpointOnlyOfTheLastCommit() throws IOException {
    byte[] wal = twoCommits(false);
    capture(wal, based());
    backfill(wal, 0, 1);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.WAITING);
    backfill(wal, 2, 3);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.APPLIED);
  }

  @Test
  void aWalThatWasCheckpointedBeforeItsBaselineIsNotReplayed() throws IOException {
    byte[] wal = twoCommits(false);
    backfill(wal, 2, 3);
    capture(wal, based());
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.APPLIED);
  }

  @Test
  void theIndexProvesACheckpointWhosePagesWereOverwrittenSince() throws IOException {
    byte[] wal = twoCommits(false);
    capture(wal, based().index(index(wal, 4, 4)));
    backfill(wal, 2, 3);
    world.outsideWrites(World.note("c"));
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.APPLIED);
  }

  @ParameterizedTest
  @CsvSource({"4, false, APPLIED", "2, false, WAITING", "4, true, WAITING"})
  void onceTheFileIsReplacedOnlyCheckpointedLinksCountAsApplied(
      int backfilled, boolean captured, ReplayStatus expected) throws IOException {
    byte[] wal = twoCommits(false);
    keep(wal, index(wal, backfilled, backfilled));
    world.deleteSidecars();
    if (captured) {
      capture(wal, based());
    }
    replaceMain();
    assertThat(classifiedStatus()).isEqualTo(expected);
  }

  @Test
  void aPassedCaptureStaysReplayableButIsNotJudgedByPagesThatWereWrittenLater() throws IOException {
    byte[] wal = twoCommits(false);
    mark(capture(wal, based()), CaptureStore.State.PASSED);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.REPLAYABLE);
    backfill(wal, 2, 3);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.WAITING);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewCopyOfAPassedGenerationMakesItBeClassifiedAgain(boolean linked) throws IOException {
    byte[] wal = twoCommits(false);
    mark(capture(wal, based()), CaptureStore.State.PASSED);
    if (linked) {
      lose(wal);
    } else {
      capture(wal, seen());
    }
    backfill(wal, 2, 3);
    assertThat(classifiedStatus()).isEqualTo(ReplayStatus.APPLIED);
  }

  @ParameterizedTest
  @CsvSource({
    "true, 2, 0, NEEDED",
    "true, 0, 0, REPLAYABLE",
    "false, 2, 0, REPLAYABLE",
    "true, 2, 99, REPLAYABLE"
  })
  void aFileThatItsOwnCheckpointLeftBetweenTwoCommitsNeedsTheWal(
      boolean mixed, int attempted, long otherSalts, ReplayStatus expected) throws IOException {
    byte[] wal = twoCommits(false);
    backfill(wal, mixed ? new int[] {0} : new int[] {0, 1});
    capture(
        wal, based().index(new WalReader.WalIndex(log(wal).salts() + otherSalts, 4, 0, attempted)));
    assertThat(classifiedStatus()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0, 4, UNFINISHED",
    "2, 0, 2, UNFINISHED",
    "2, 0, 4, WAITING",
    "2, 2, 2, WAITING",
    "1, 0, 0, WAITING"
  })
  void aCheckpointThatWasCutShortIsUnfinishedEvenIfTheFileLooksSound(
      int copied, int backfilled, int attempted, ReplayStatus expected) throws IOException {
    byte[] wal = twoCommits(false);
    keep(wal, index(wal, backfilled, attempted));
    backfill(wal, IntStream.range(0, copied).toArray());
    world.deleteSidecars();
    assertThat(classifiedStatus()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"0, 4, WAITING", "0, 2, UNFINISHED", "99, 4, UNFINISHED"})
  void onlyACheckpointThatBeganAfterTheBaselineExplainsAChangedFile(
      long otherSalts, int attemptedThen, ReplayStatus expected) throws IOException {
    byte[] wal = twoCommits(false);
    SidecarLinkStore.LinkPair kept = keep(wal, index(wal, 0, 4));
    app.get(SidecarLinkStore.class)
        .setBaseline(
            kept,
            Disk.OWNER,
            new SidecarLinkStore.Baseline(
                stamp(),
                Optional.of(
                    new WalReader.WalIndex(log(wal).salts() + otherSalts, 4, 0, attemptedThen))));
    backfill(wal, 0);
    world.deleteSidecars();
    assertThat(classifiedStatus()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"false, WAITING", "true, UNFINISHED"})
  void aMixThatWasWrittenAfterTheUnlinkBlocksOnlyIfItIsUnsound(
      boolean indexed, ReplayStatus expected) throws IOException {
    byte[] wal = twoCommits(indexed);
    keep(wal, index(wal, 0, 4));
    world.deleteSidecars();
    backfill(wal, 0);
    assertThat(classifiedStatus()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "true, true, true, true, UNFINISHED",
    "false, true, true, true, WAITING",
    "true, false, true, true, WAITING",
    "true, true, false, true, WAITING",
    "true, true, true, false, WAITING"
  })
  void damageIsPutDownToACheckpointUnderASecondGenerationOnlyIfAllPointsToIt(
      boolean witnessed,
      boolean touched,
      boolean second,
      boolean framesInMain,
      ReplayStatus expected)
      throws IOException {
    create(INDEXED + TAGS);
    byte[] wal = wal(World.note("a"));
    byte[] current = wal(tag(1, "x"));
    if (framesInMain) {
      backfill(wal, 0);
    } else {
      zeroRoot("notes");
    }
    capture(wal, based().witnessed(witnessed));
    if (touched) {
      touchMain();
    }
    if (second) {
      disk.write(db.wal(), current);
    }
    assertThat(classifiedStatus()).isEqualTo(expected);
  }
}
