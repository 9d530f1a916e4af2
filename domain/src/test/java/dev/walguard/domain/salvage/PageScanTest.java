package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_LENGTH;
import static dev.walguard.domain.salvage.DamagedFileFixture.COUNTERS;
import static dev.walguard.domain.salvage.DamagedFileFixture.MEMOS;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.bodies;
import static dev.walguard.domain.salvage.DamagedFileFixture.edited;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.numbers;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageScanTest {
  @Test
  void aLeafThatTwoTablesPointToGoesToTheOneWhoseIndexKnowsIt() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(MEMOS + NOTES + BY_BODY)
            .fill("memos", notes(1, 12))
            .fill("notes", notes(1, 12))
            .fill("by_body", bodies(1, 12));
    int shared = file.leaf("notes", 1);
    file.zeroLeaf("memos", 1);
    file.point("memos", 1, shared);
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.kept("memos")).isEqualTo("1 2 3 4 9 10 11 12");
  }

  @Test
  void aPageOfTheSchemaIsNoTables() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture("CREATE TABLE wide(a, b, c, d, e)");
    file.editSchema(0, 3, 1);
    assertThat(file.kept("wide")).isEmpty();
    assertThat(file.gaps("wide")).containsExactly(".. MISPLACED");
  }

  @Test
  void thePagesOfAnIndexThatCannotBeLoadedAreNoLostRows() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.editSchema(1, 4, "CREATE INDEX by_body ON notes(gone)");
    assertThat(file.analysis().damageReporter().lostObjects()).hasSize(1);
    assertThat(file.accounts()).isEmpty();
  }

  @Test
  void suchAnIndexDoesNotContestAnotherTreesRoot() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(WORDS + BY_LENGTH).fill("words", words(1, 3));
    file.editSchema(1, 4, "CREATE INDEX by_length ON words(gone)");
    file.editSchema(1, 3, 2);
    assertThat(file.tree("words").broken()).isFalse();
  }

  @Test
  void aLeafThatIsAlsoOnTheFreelistIsFreeOnlyIfTheIndexDeniesItsRows() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    int leaf = file.leaf("notes", 1);
    file.rewrite(file.leaf("notes", 0), edited(1));
    file.sheets.free(List.of(leaf));
    assertThat(file.kept("notes")).isEqualTo("1 " + numbers(5, 12));
    file.rewrite(leaf, edited(5), edited(6));
    assertThat(file.kept("notes")).isEqualTo("1 " + numbers(9, 12));
    assertThat(file.account("notes").lostKeys()).containsExactly("5", "6", "7", "8");
  }

  @Test
  void onlyWellFormedCountersAreRead() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(COUNTERS)
            .fill(
                "sqlite_sequence",
                List.of(
                    Entry.of(1, "notes", 12), Entry.of(2, "memos", "many"), Entry.of(3, "short")));
    assertThat(file.pageScan().autoincrementCounters()).isEqualTo(Map.of("notes", 12L));
  }

  @Test
  void rowsOfNoTableAreGatheredByShape() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.orphan(Entry.of(1, 1, 2), Entry.of(2, 1, 2));
    file.orphan(Entry.of(0, 1, 2));
    file.orphan(Entry.of(9, 1, 2));
    assertThat(file.accounts()).containsExactly("walguard_rows_2 3", "walguard_keyed_2 1");
  }

  @ParameterizedTest
  @CsvSource({
    "free page, true",
    "tidy interior page, true",
    "destroyed child, true",
    "untidy interior page, false",
    "unreadable page, false",
    "rows of no table, false",
    "truncation, false"
  })
  void aRefilledGapIsClosedOnlyIfNoPageIsLeftThatCouldHaveHeldRows(String rest, boolean closed)
      throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.point("notes", 1, 0);
    Sheet.Tree interior = Sheet.interior(true, List.of(Entry.of(1).withChild(0)), 0);
    switch (rest) {
      case "free page" -> file.freed(notes(1, 2));
      case "tidy interior page" -> file.sheets.add(interior);
      case "destroyed child" -> file.point("notes", 1, file.sheets.add(Sheet.ZEROED));
      case "untidy interior page" -> file.sheets.add(interior.untidy(0));
      case "unreadable page" -> file.sheets.add(Sheet.ZEROED);
      case "rows of no table" -> file.orphan(Entry.of(1, 1, 2));
      default -> file.declare(1);
    }
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.account("notes").lostRanges())
        .isEqualTo(closed ? List.of() : List.of("after 4 and up to 8"));
  }

  @Test
  void thePointerMapNeedsNoExplaining() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture("PRAGMA auto_vacuum = FULL;" + NOTES).fill("notes", notes(1, 12));
    file.zeroRoot("notes");
    assertThat(file.account("notes").whole()).isTrue();
  }

  @Test
  void ofTwoRowsWithOneRowidTheRowThatTheIndexConfirmsIsKept() throws Exception {
    DamagedFileFixture file = DamagedFileFixture.twelveNotes(DamagedFileFixture.BY_BODY);
    file.edit(file.leaf("notes", 1), 2, row -> Entry.of(6, row.values()));
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 6 8 9 10 11 12");
    assertThat(file.setAside("notes")).containsExactly("6 OUT_OF_ORDER");
    assertThat(file.tree("notes").setAside.get(0).from()).isEqualTo(2);
  }

  @Test
  void twoRowsWithOneRowidAreBothSetAsideIfTheIndexConfirmsBoth() throws Exception {
    DamagedFileFixture file = DamagedFileFixture.twelveNotes(DamagedFileFixture.BY_BODY);
    file.edit(file.leaf("notes", 1), 2, row -> Entry.of(6, null, "n006", 1));
    assertThat(file.setAside("notes")).containsExactly("6 OUT_OF_ORDER", "6 OUT_OF_ORDER");
  }

  @Test
  void aLeafWhoseRowsCannotBelongToTheTableIsNotKept() throws Exception {
    DamagedFileFixture file = DamagedFileFixture.twelveNotes("");
    file.rewrite(file.leaf("notes", 1), Entry.of(5, null, "too", "many", "columns"));
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 9 10 11 12");
  }
}
