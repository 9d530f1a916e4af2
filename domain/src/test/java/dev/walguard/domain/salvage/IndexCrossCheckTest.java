package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_LENGTH;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_SIZE;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.SOME_BODIES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.edited;
import static dev.walguard.domain.salvage.DamagedFileFixture.lengths;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.range;
import static dev.walguard.domain.salvage.DamagedFileFixture.text;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.format.Cell;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IndexCrossCheckTest {
  @Test
  void aSoundIndexKnowsEachOfItsRowsAndNoOther() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + BY_BODY)
            .fill("by_body", range(1, 24, id -> Entry.of(0, text(id * 2), id * 2)));
    int page = file.freed(notes(1, 49));
    PageScan pageScan = file.pageScan();
    for (Cell row : pageScan.pages.tree(page).orElseThrow().cells()) {
      assertThat(
              new IndexCrossCheck(pageScan.pages, pageScan.ownership)
                  .lookUp(pageScan.tree("notes").orElseThrow(), row))
          .as("row %d", row.rowid())
          .isEqualTo(
              row.rowid() % 2 == 0
                  ? IndexCrossCheck.Answer.PRESENT
                  : IndexCrossCheck.Answer.ABSENT);
    }
  }

  @Test
  void aRowWithOtherValuesIsNotTheIndexedOne() throws Exception {
    assertThat(lookUp(twelveNotes(BY_BODY), edited(3))).isEqualTo(IndexCrossCheck.Answer.ABSENT);
  }

  @Test
  void withoutAnIndexNothingIsKnown() throws Exception {
    assertThat(lookUp(twelveNotes(""), note(3))).isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void aPartialIndexCanConfirmButNotDeny() throws Exception {
    assertThat(lookUp(twelveNotes(SOME_BODIES), note(3))).isEqualTo(IndexCrossCheck.Answer.PRESENT);
    assertThat(lookUp(twelveNotes(SOME_BODIES), note(13)))
        .isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void indexesThatContradictEachOtherSayNothing() throws Exception {
    assertThat(lookUp(twelveNotes(BY_BODY + BY_SIZE), Entry.of(3, null, "n003", 1)))
        .isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void anIndexInAnUnknownOrderIsNotSearched() throws Exception {
    assertThat(lookUp(twelveNotes("CREATE INDEX by_body ON notes(body COLLATE runic)"), note(3)))
        .isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void anIndexOnTheRowidsAliasIsAskedForTheRowid() throws Exception {
    DamagedFileFixture file =
        twelveNotes("CREATE INDEX by_id ON notes(id)")
            .fill("by_id", range(1, 12, id -> Entry.of(0, id, id)));
    assertThat(lookUp(file, note(3))).isEqualTo(IndexCrossCheck.Answer.PRESENT);
  }

  @Test
  void aRowThatLacksTheIndexedColumnOrItsEndCannotBeLookedUp() throws Exception {
    assertThat(lookUp(twelveNotes(BY_SIZE), Entry.of(3, null, "n003")))
        .isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
    assertThat(lookUp(twelveNotes(BY_BODY), note(3).withChain(99, 1)))
        .isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void anIndexSaysNothingWhereItIsDamaged() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.untidy(file.leaf("by_body", 0), 1);
    file.edit(file.leaf("by_body", 2), 1, entry -> Entry.of(0, "n011"));
    file.zeroLeaf("by_body", 1);
    assertThat(lookUp(file, note(2), note(7), note(11))).isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
    assertThat(lookUp(file, note(2), note(5), note(7))).isEqualTo(IndexCrossCheck.Answer.PRESENT);
  }

  @Test
  void aSearchThatGoesInCirclesEnds() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.point("by_body", 0, file.sheets.root("by_body"));
    assertThat(lookUp(file, note(2))).isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void rowsThatGetDifferentAnswersGetNoneTogether() throws Exception {
    assertThat(lookUp(twelveNotes(BY_BODY), note(12), note(13)))
        .isEqualTo(IndexCrossCheck.Answer.UNKNOWN);
  }

  @Test
  void aRowIsDisputedOnceByEachIndexThatHasOtherValues() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + BY_SIZE);
    file.rewrite(
        file.leaf("notes", 1), edited(5), Entry.of(6, null, "n006", 1), Entry.of(7, null, "n007"));
    FileAnalysis analysis = file.analysis();
    analysis.checkAgainstIndex("by_body");
    analysis.checkAgainstIndex("by_size");
    assertThat(analysis.pageScan().tree("notes").orElseThrow().disputedRows)
        .isEqualTo(Map.of(RecordKey.ofRowid(5), 2, RecordKey.ofRowid(6), 1));
  }

  @Test
  void aRowWithoutARowidIsDisputedByItsKey() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(WORDS + BY_LENGTH)
            .fill("words", words(1, 3))
            .fill("by_length", lengths(1, 3));
    file.edit(2, 1, entry -> Entry.of(0, "n002", 7));
    FileAnalysis analysis = file.analysis();
    analysis.checkAgainstIndex("by_length");
    assertThat(analysis.pageScan().tree("words").orElseThrow().disputedRows)
        .containsOnlyKeys(new RecordKey(0, List.of(Entry.sqlValue("n002"))));
  }

  private static IndexCrossCheck.Answer lookUp(DamagedFileFixture file, Entry... rows)
      throws Exception {
    int page = file.freed(List.of(rows));
    PageScan pageScan = file.pageScan();
    return new IndexCrossCheck(pageScan.pages, pageScan.ownership)
        .lookUp(
            pageScan.tree("notes").orElseThrow(), pageScan.pages.tree(page).orElseThrow().cells());
  }
}
