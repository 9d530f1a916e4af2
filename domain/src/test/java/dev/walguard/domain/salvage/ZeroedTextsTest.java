package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the warning about long texts whose last overflow page has probably been zeroed. */
class ZeroedTextsTest {
  private final DamagedFileFixture file;

  ZeroedTextsTest() throws IOException {
    file = twelveNotes("CREATE TABLE pages(content);");
  }

  @Test
  void textsThatEndInAZeroedPageAreCountedIfATreePageWasZeroedToo() throws Exception {
    file.fill(
        "pages",
        List.of(
            longRow(1, "text\0\0", Sheet.ZEROED),
            longRow(2, "\0\0", Sheet.ZEROED),
            Entry.of(3, "short\0\0")));
    assertThat(file.pageScan().zeroedTexts).isEmpty();
    file.zeroLeaf("notes", 1);
    assertThat(file.pageScan().zeroedTexts).containsOnlyKeys("pages");
    assertThat(file.pageScan().zeroedTexts.get("pages"))
        .startsWith("Table pages has 2 rows in which");
  }

  @Test
  void theWarningReachesTheUser() throws Exception {
    file.fill("pages", List.of(longRow(1, "text\0\0", Sheet.ZEROED)));
    file.zeroLeaf("notes", 1);
    assertThat(AnalysisFixture.findings(file.analysis()))
        .anyMatch(finding -> finding.contains("Table pages has 1 row in which"));
  }

  @Test
  void theZeroedTreePageMayBeTheLastOfTheFile() throws Exception {
    file.fill("pages", List.of(longRow(1, "text\0\0", Sheet.ZEROED)));
    file.point("notes", 0, file.sheets.add(Sheet.ZEROED));
    assertThat(file.pageScan().zeroedTexts).containsOnlyKeys("pages");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 99})
  void aWrongPointerIsNoSignOfZeroedPages(int target) throws Exception {
    file.fill("pages", List.of(longRow(1, "text\0\0", Sheet.ZEROED)));
    file.point("notes", 1, target);
    assertThat(file.pageScan().zeroedTexts).isEmpty();
  }

  @Test
  void blobsAndTextsThatEndNormallyAreNotReported() throws Exception {
    file.fill(
        "pages",
        List.of(
            longRow(1, new byte[9], Sheet.ZEROED),
            longRow(2, "t\0", Sheet.ZEROED),
            longRow(3, "\0t", Sheet.ZEROED),
            longRow(4, "\0", Sheet.ZEROED),
            longRow(5, "text\0\0", new Sheet.Overflow(0))));
    file.zeroLeaf("notes", 1);
    assertThat(file.pageScan().zeroedTexts).isEmpty();
  }

  private Entry longRow(int rowid, Object value, Sheet lastPage) {
    return Entry.of(rowid, value).withChain(file.sheets.add(lastPage), 1);
  }
}
