package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.format.FileHeader;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the search for a database that starts in the middle of a file. */
class EmbeddedDatabaseTest {
  private static final String DATABASE = StandIns.database("rows", 1024);
  private static final String PAGE = "-".repeat(512);

  private FileHeader header = StandIns.headerOfPages(2);

  @ParameterizedTest
  @ValueSource(ints = {1, 300, 65_530, 65_535, 65_536, 140_000})
  void aDatabaseIsReadWithoutWhatComesBeforeAndAfterIt(int prefix) throws IOException {
    EmbeddedDatabase found = find("-".repeat(prefix) + DATABASE + "trailer").orElseThrow();
    assertThat(found.offset()).isEqualTo(prefix);
    assertThat(StandIns.charactersOf(found)).isEqualTo(DATABASE);
    assertThat(found.read(1020, 10)).hasSize(4);
    assertThat(found.read(1025, 10)).isEmpty();
  }

  @Test
  void nothingIsFoundInAFileThatStartsWithAHeaderOrHasNone() throws IOException {
    assertThat(find(DATABASE + DATABASE)).isEmpty();
    assertThat(find(PAGE)).isEmpty();
  }

  @Test
  void theMagicStringAloneIsNotADatabase() throws IOException {
    assertThat(find(PAGE + DATABASE.substring(0, 100))).isEmpty();
    header = StandIns.headerOfPages(2).toBuilder().fractions(false).build();
    assertThat(find(PAGE + DATABASE)).isEmpty();
    header = StandIns.headerOfPages(2).toBuilder().pageSize(513).build();
    assertThat(find(PAGE + DATABASE)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "3, 0", "2, 7"})
  void withoutAUsablePageCountTheRestOfTheFileIsAnUncertainDatabase(int pageCount, int validFor)
      throws IOException {
    header = StandIns.headerOfPages(pageCount).toBuilder().validFor(validFor).build();
    EmbeddedDatabase found = find(PAGE + DATABASE + "end").orElseThrow();
    assertThat(found.size()).isEqualTo(1027);
    assertThat(found.certain()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"512, 0, true", "512, 511, true", "512, 512, false", "500, 0, false"})
  void aDatabaseIsCertainIfItStartsAtAPageBoundaryAndFillsTheFile(
      int prefix, int suffix, boolean certain) throws IOException {
    assertThat(find("-".repeat(prefix) + DATABASE + "-".repeat(suffix)).orElseThrow().certain())
        .isEqualTo(certain);
  }

  @Test
  void aDatabaseThatMayBeAValueInTheLastTableLeafIsUncertain() throws IOException {
    String startOfLeaf = "\r" + "-".repeat(3071);
    assertThat(find(PAGE.repeat(8) + startOfLeaf + DATABASE).orElseThrow().certain()).isFalse();
    assertThat(find(PAGE.repeat(14) + DATABASE).orElseThrow().certain()).isTrue();
    assertThat(find(PAGE + startOfLeaf + DATABASE).orElseThrow().certain()).isTrue();
  }

  private Optional<EmbeddedDatabase> find(String file) throws IOException {
    return EmbeddedDatabase.find(StandIns.readingHeader(header), StandIns.bytesOf(file));
  }
}
