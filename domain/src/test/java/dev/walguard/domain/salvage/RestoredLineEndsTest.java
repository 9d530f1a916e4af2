package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how a database that was copied in text mode is recognized and restored. */
class RestoredLineEndsTest {
  private static final int BLOCK = 65_536;
  private static final String ORIGINAL = StandIns.database("one\ntwo\rthree\n", 1024);

  private PageFiles pageFiles = StandIns.readingHeader(StandIns.headerOfPages(2));

  @Test
  void aConvertedFileIsRestoredExactly() throws IOException {
    RestoredLineEnds restored = restore(converted(ORIGINAL)).orElseThrow();
    assertThat(StandIns.charactersOf(restored)).isEqualTo(ORIGINAL);
    assertThat(restored.isExact(pageFiles)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      ints = {BLOCK - 3, BLOCK - 2, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK - 2, 2 * BLOCK - 1})
  void aLargeFileIsRestoredWhereverItsLineEndsAndReadsFall(int position) throws IOException {
    pageFiles = StandIns.readingHeader(StandIns.headerOfPages(257));
    String original =
        StandIns.database("", position) + "\nab\n" + "z".repeat(257 * 512 - position - 4);
    RestoredLineEnds restored = restore(converted(original)).orElseThrow();
    assertThat(ArrayBytes.all(restored)).isEqualTo(original.getBytes(ISO_8859_1));
    for (int from = position - 1; from < position + 5; from++) {
      assertThat(new String(restored.read(from, 4), ISO_8859_1))
          .isEqualTo(original.substring(from, from + 4));
    }
    assertThat(restored.read(original.length() - 2, 10)).hasSize(2);
    assertThat(restored.read(original.length(), 10)).isEmpty();
  }

  @Test
  void aLineEndThatWasAlreadyCrLfMakesTheResultInexact() throws IOException {
    RestoredLineEnds restored = restore(StandIns.database("old\r\nnew\r\n", 1025)).orElseThrow();
    assertThat(restored.size()).isEqualTo(1023);
    assertThat(restored.isExact(pageFiles)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "9, 7"})
  void withoutAValidPageCountTheFileIsRestoredToWholePages(int pageCount, int validFor)
      throws IOException {
    pageFiles =
        StandIns.readingHeader(
            StandIns.headerOfPages(pageCount).toBuilder().validFor(validFor).build());
    assertThat(StandIns.charactersOf(restore(converted(ORIGINAL)).orElseThrow()))
        .isEqualTo(ORIGINAL);
  }

  @Test
  void aFileWhoseSizeTheLineEndsDoNotExplainIsNotRestored() throws IOException {
    assertThat(restore(StandIns.database("\r\n", 1024))).isEmpty();
    assertThat(restore(StandIns.database("\r\n", 1000))).isEmpty();
    assertThat(restore(converted(ORIGINAL) + "more")).isEmpty();
  }

  @Test
  void aFileWithALoneLineFeedWasNotConverted() throws IOException {
    assertThat(restore(StandIns.database("\r\n\n", 1025))).isEmpty();
    pageFiles = StandIns.readingHeader(StandIns.headerOfPages(128));
    assertThat(restore(StandIns.database("\r\n", BLOCK) + "\n")).isEmpty();
  }

  @Test
  void aFileWithoutAValidHeaderIsNeitherRestoredNorShortened() throws IOException {
    for (FileHeader header :
        List.of(
            StandIns.headerOfPages(2).toBuilder().magic(false).build(),
            StandIns.headerOfPages(2).toBuilder().pageSize(0).build())) {
      pageFiles = StandIns.readingHeader(header);
      assertThat(restore(converted(ORIGINAL))).isEmpty();
      assertThat(seemShortened(StandIns.database("", 510) + page(13))).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({"2, true", "5, true", "10, true", "13, true", "0, false"})
  void aFileSeemsShortenedIfItsLastTreePageStartsEarly(int pageType, boolean shortened)
      throws IOException {
    assertThat(seemShortened(StandIns.database("", 510) + page(pageType))).isEqualTo(shortened);
  }

  @Test
  void aWholeOrTruncatedFileDoesNotSeemShortened() throws IOException {
    assertThat(seemShortened(StandIns.database("", 512) + page(13))).isFalse();
    assertThat(seemShortened(StandIns.database("", 514) + page(13))).isFalse();
    assertThat(seemShortened(StandIns.database("", 510) + "\r." + page(13).substring(0, 510)))
        .isFalse();
    assertThat(seemShortened(StandIns.database("", 500))).isFalse();
    pageFiles = StandIns.readingHeader(StandIns.headerOfPages(3));
    assertThat(seemShortened(StandIns.database("", 512) + page(13))).isFalse();
  }

  private Optional<RestoredLineEnds> restore(String file) throws IOException {
    return RestoredLineEnds.of(pageFiles, StandIns.bytesOf(file));
  }

  private boolean seemShortened(String file) throws IOException {
    return RestoredLineEnds.seemShortened(pageFiles, StandIns.bytesOf(file));
  }

  private static String converted(String original) {
    return original.replace("\n", "\r\n");
  }

  private static String page(int type) {
    return (char) type + ".".repeat(511);
  }
}
