package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A page is one letter, twice. The frame "2b." puts b on page 2, and commits. */
class CheckpointEvidenceTest {
  private static final long SALTS = 5L << Integer.SIZE | 9;

  private static Bytes pages(String letters) {
    return new ArrayBytes(letters.replaceAll(".", "$0$0").getBytes(StandardCharsets.US_ASCII));
  }

  private static WalReader.Log log(long salts, String committed, String previous) {
    StringBuilder images = new StringBuilder();
    List<WalReader.Frame> now = frames(committed, images);
    List<WalReader.Frame> before = frames(previous, images);
    return new WalReader.Log(pages(images.toString()), salts, 2, 2L * now.size(), now, before);
  }

  private static List<WalReader.Frame> frames(String text, StringBuilder images) {
    List<WalReader.Frame> frames = new ArrayList<>();
    for (String frame : words(text)) {
      long offset = 2L * images.length();
      images.append(frame.charAt(1));
      frames.add(
          new WalReader.Frame(
              frame.charAt(0) - '0', frame.endsWith("."), images.toString().hashCode(), offset));
    }
    return frames;
  }

  private static List<String> words(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "1a 2b. 1c.,xx,0",
    "1a 2b. 1c.,ab,2",
    "1a 2b. 1c.,cb,3",
    "1a 2b. 1c.,ax,''",
    "1a 2b. 1c.,cx,''",
    "1a 2b. 1c.,xb,''",
    "1a. 1b. 1a.,a,1 3",
    "1a. 3b.,ax,1",
    "1a. 3b.,axb,2",
    "'',xx,0"
  })
  void theMainFileStandsAtTheCommitsWhosePagesItHasWithoutAnyLaterOnes(
      String frames, String main, String reached) throws IOException {
    assertThat(CheckpointEvidence.commitsReached(log(SALTS, frames, ""), pages(main)))
        .containsExactlyInAnyOrderElementsOf(words(reached).stream().map(Long::valueOf).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "1a 2b.,2,ab,true",
    "1a 2b.,2,ax,false",
    "1a. 2b.,1,ax,true",
    "1a. 2b.,1,xb,false",
    "1a 2b. 1c.,2,xb,true",
    "1a. 1c.,1,a,false",
    "1a. 1c.,2,c,true",
    "1a. 1c.,2,a,false",
    "1a.,0,a,false"
  })
  void aCheckpointShowsInThePagesThatItCannotHaveSkipped(
      String frames, long backfilled, String main, boolean shown) throws IOException {
    WalReader.Log log = log(SALTS, frames, "");
    WalReader.WalIndex index =
        new WalReader.WalIndex(SALTS, log.committed().size(), backfilled, backfilled);
    assertThat(CheckpointEvidence.showsLastCheckpoint(log, Optional.of(index), pages(main)))
        .isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource({"cb,true", "ab,false", "cx,false", "zb,false"})
  void withoutACheckpointOfItsOwnAWalIsJudgedByTheFramesFromBeforeItStartedAgain(
      String main, boolean shown) throws IOException {
    WalReader.Log log = log(SALTS, "1z.", "1a 2b. 1c.");
    for (Optional<WalReader.WalIndex> index :
        List.of(
            Optional.<WalReader.WalIndex>empty(),
            Optional.of(new WalReader.WalIndex(SALTS, 1, 0, 0)),
            Optional.of(new WalReader.WalIndex(SALTS + 1, 1, 1, 1)))) {
      assertThat(CheckpointEvidence.showsLastCheckpoint(log, index, pages(main)))
          .as("%s", index)
          .isEqualTo(shown);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "5,9,3,3,true",
    "5,9,3,2,false",
    "5,9,2,2,false",
    "5,9,0,0,false",
    "5,8,3,3,false",
    "6,77,1,0,true",
    "7,77,1,0,false",
    "4,77,1,0,false"
  })
  void theIndexProvesACheckpointOfAllThreeFramesByItsCountsOrByTheNextSalt(
      long firstSalt, long secondSalt, long frames, long backfilled, boolean proven) {
    WalReader.WalIndex index =
        new WalReader.WalIndex(firstSalt << Integer.SIZE | secondSalt, frames, backfilled, frames);
    assertThat(CheckpointEvidence.checkpointed(SALTS, 3, index)).isEqualTo(proven);
  }

  @ParameterizedTest
  @CsvSource({
    "'',1,true",
    "1a.,0,true",
    "1a. 2b.,0,true",
    "1a. 2b. 1c.,0,false",
    "1a. 2c.,0,false",
    "1a.,1,false"
  })
  void aWalStartsWithAnotherIfSaltsAndChecksumsAgreeUpToThatOnesEnd(
      String start, long otherSalts, boolean expected) {
    assertThat(
            CheckpointEvidence.startsWith(
                log(SALTS, "1a. 2b.", ""), log(SALTS + otherSalts, start, "")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"1, true", "1024, true", "1025, false", "0, false", "-1, false"})
  void aWalWithASlightlyLowerFirstSaltIsAnEarlierStateOfTheSameWal(long restarts, boolean earlier)
      throws Exception {
    assertThat(
            CheckpointEvidence.isEarlierState(
                log(SALTS + (restarts << Integer.SIZE) + 1, "1a.", ""), log(SALTS, "1b.", "")))
        .isEqualTo(earlier);
  }

  @Test
  void aWalWithoutAHeaderHasNoEarlierStateWithCommits() throws Exception {
    WalReader.Log empty = new WalReader.Log(Bytes.NONE, 0, 0, 0, List.of(), List.of());
    assertThat(CheckpointEvidence.isEarlierState(empty, log(-1L << Integer.SIZE, "1b.", "")))
        .isFalse();
  }
}
