package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Sheet;
import dev.walguard.ports.format.FileHeader;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the reading of damaged freelists, on a file of ten pages of which the first two are in use.
 */
class FreelistTest {
  private DamagedFileFixture file;
  private final BitSet inUse = new BitSet();

  @BeforeEach
  void tenPages() throws IOException {
    file = new DamagedFileFixture(NOTES);
    while (file.sheets.count() < 10) {
      file.orphan(note(1));
    }
    inUse.set(1, 3);
  }

  @Test
  void namesEveryTrunkAndLeafOfTheChain() throws IOException {
    trunk(3, 10, 4, 5);
    trunk(10, 0, 7);
    Freelist list = freelist(3, 5);
    assertThat(list.sound()).isTrue();
    assertThat(list.truncated()).isFalse();
    assertThat(list.unlocatedFreePages()).isZero();
    assertThat(pages(list::isListed)).containsExactly(3, 4, 5, 7, 10);
    assertThat(pages(list::probablyFree)).containsExactly(3, 4, 5, 7, 10, 11, 12);
  }

  @ParameterizedTest
  @CsvSource({"2, false, 0", "3, true, 0", "5, false, 2"})
  void theHeadersCountMustMatch(int count, boolean sound, int unnamed) throws IOException {
    trunk(3, 0, 4, 10);
    Freelist list = freelist(3, count);
    assertThat(list.sound()).isEqualTo(sound);
    assertThat(list.unlocatedFreePages()).isEqualTo(unnamed);
    assertThat(pages(list::isListed)).containsExactly(3, 4, 10);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 1, 2, 3, 5, 11})
  void theChainEndsAtWhatCannotBeItsNextTrunk(int next) throws IOException {
    trunk(2, 0, 6);
    trunk(3, next, 4);
    Freelist list = freelist(3, 2);
    assertThat(list.sound()).isFalse();
    assertThat(pages(list::isListedOrInferred)).containsExactly(3, 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1, 3, 4, 11})
  void aLeafThatCannotBeFreeIsNotCounted(int leaf) throws IOException {
    inUse.clear(1);
    trunk(3, 0, 4, leaf);
    assertThat(freelist(3, 2).sound()).isFalse();
    assertThat(freelist(3, 3).unlocatedFreePages()).isOne();
    assertThat(pages(freelist(3, 3)::isListed)).containsExactly(3, 4);
  }

  @Test
  void aLeafInUseIsListedButNotCounted() throws IOException {
    inUse.set(10);
    trunk(3, 0, 2, 10);
    Freelist list = freelist(3, 3);
    assertThat(pages(list::isListed)).containsExactly(2, 3, 10);
    assertThat(list.unlocatedFreePages()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"11, true", "12, true", "13, false"})
  void aLeafThatWasCutOffTheEndIsRightlyNamed(int leaf, boolean sound) throws IOException {
    file.declare(2);
    trunk(3, 0, leaf);
    Freelist list = freelist(3, 2);
    assertThat(list.truncated()).isTrue();
    assertThat(list.sound()).isEqualTo(sound);
  }

  @Test
  void pagesBehindTheDeclaredEndAreProbablyFree() throws IOException {
    file.declare(-2);
    Freelist list = freelist(0, 0);
    assertThat(pages(list::probablyFree)).containsExactly(9, 10, 11, 12);
    assertThat(pages(list::isListedOrInferred)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "8, 1", "12, 1"})
  void aPageCountThatIsZeroOrOutdatedIsIgnored(int count, int laterChanges) throws IOException {
    FileHeader header = file.sheets.header;
    file.sheets.header =
        header.toBuilder().pageCount(count).changeCounter(header.validFor() + laterChanges).build();
    Freelist list = freelist(0, 0);
    assertThat(list.truncated()).isFalse();
    assertThat(pages(list::probablyFree)).containsExactly(11, 12);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "5, 0", "7, 2"})
  void trunksThatTheHeaderLostAreRecognizedByTheirContent(int count, int unnamed)
      throws IOException {
    trunk(3, 10, 4, 5);
    trunk(10, 0, 7);
    Freelist list = freelist(0, count);
    assertThat(list.sound()).isFalse();
    assertThat(pages(list::isListedOrInferred)).containsExactly(3, 4, 5, 7, 10);
    assertThat(pages(list::isListed)).isEmpty();
    assertThat(list.unlocatedFreePages()).isEqualTo(unnamed);
  }

  @Test
  void noTrunksAreInferredBesideASoundList() throws IOException {
    trunk(3, 0, 4);
    trunk(6, 0, 7);
    assertThat(pages(freelist(3, 2)::isListedOrInferred)).containsExactly(3, 4);
  }

  @Test
  void aPageThatIsBothListedAndInferredCountsOnce() throws IOException {
    trunk(3, 0, 4);
    trunk(6, 0, 4, 10);
    Freelist list = freelist(3, 7);
    assertThat(pages(list::isListedOrInferred)).containsExactly(3, 4, 6, 10);
    assertThat(list.unlocatedFreePages()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"-1, 5", "11, 5", "0, 1", "0, 2", "0, 4", "0, 10", "0, 11"})
  void aPageWithAnImpossibleNumberIsNoLostTrunk(int next, int leaf) throws IOException {
    inUse.set(10);
    trunk(3, next, 4, leaf);
    file.zero(6);
    Freelist list = freelist(0, 0);
    assertThat(pages(list::isListedOrInferred)).isEmpty();
    assertThat(list.sound()).isTrue();
  }

  @Test
  void aLostTrunkMayNamePagesThatWereCutOff() throws IOException {
    file.declare(2);
    trunk(3, 12, 4, 12);
    assertThat(pages(freelist(0, 0)::isListedOrInferred)).containsExactly(3, 4);
  }

  @Test
  void aPageOfThePointerMapCannotBeFree() throws IOException {
    inUse.clear(2);
    trunk(3, 0, 2);
    assertThat(freelist(3, 2).sound()).isTrue();
    file.sheets.header = file.sheets.header.toBuilder().largestRoot(3).build();
    assertThat(freelist(3, 2).sound()).isFalse();
  }

  private void trunk(int page, int next, Integer... leaves) {
    file.sheets.set(page, new Sheet.Trunk(next, List.of(leaves)));
  }

  private Freelist freelist(int firstTrunk, int count) throws IOException {
    return new Freelist(
        file.pages(),
        file.sheets.header.toBuilder().firstTrunk(firstTrunk).freePages(count).build(),
        inUse);
  }

  private static List<Integer> pages(IntPredicate which) {
    return IntStream.rangeClosed(0, 12).filter(which).boxed().toList();
  }
}
