package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.MEMOS;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.bodies;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.numbers;
import static dev.walguard.domain.salvage.DamagedFileFixture.range;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BtreeWalkerTest {
  private static final String WITHOUT_THE_MIDDLE = "1 2 3 4 9 10 11 12";

  @Test
  void aSoundTreeGivesAllItsRowsInOrder() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + WORDS + MEMOS)
            .fill("notes", notes(1, 32))
            .fill("words", words(1, 32));
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 32));
    assertThat(file.kept("words")).isEqualTo(numbers(1, 32));
    assertThat(file.kept("memos")).isEmpty();
    assertThat(file.analysis().needsRebuild()).isFalse();
    assertThat(file.tree("notes").leafDepth).isEqualTo(2);
    assertThat(file.tree("words").leafDepth).isEqualTo(2);
  }

  @Test
  void plainLeavesOfTablesAndIndexesAreTakenWhole() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + WORDS).fill("words", words(1, 3));
    assertThat(file.tree("notes").reached)
        .extracting(CellRange::wholeLeaf)
        .containsExactly(true, true, true);
    assertThat(file.tree("by_body").reached)
        .extracting(CellRange::wholeLeaf)
        .containsExactly(true, false, true, false, true);
    assertThat(file.tree("words").reached).extracting(CellRange::wholeLeaf).containsExactly(false);
  }

  @Test
  void aLeafWhoseOnlyKeyIsItsDividerIsTakenWhole() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.rewrite(file.leaf("notes", 1), note(8));
    assertThat(file.tree("notes").reached).extracting(CellRange::wholeLeaf).containsOnly(true);
  }

  @ParameterizedTest
  @CsvSource({"0, ..4", "1, 4..8", "2, 8.."})
  void aZeroedLeafLeavesAGapBetweenItsDividers(int leaf, String bounds) throws Exception {
    DamagedFileFixture file = twelveNotes("");
    int page = file.zeroLeaf("notes", leaf);
    assertThat(file.gaps("notes")).containsExactly(bounds + " UNREADABLE");
    assertThat(file.tree("notes").gaps)
        .extracting(KeyGap::page, KeyGap::depth)
        .containsExactly(tuple(page, 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {-7, 0, 6, 1000})
  void aPointerOutOfTheFileIsAGapThatItsLeafFillsAgain(int target) throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.point("notes", 1, target);
    assertThat(file.gaps("notes")).containsExactly("4..8 UNREADABLE");
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.account("notes").whole()).isTrue();
  }

  @Test
  void onlyARootMayBeAnEmptyLeaf() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.rewrite(file.leaf("notes", 1));
    assertThat(file.gaps("notes")).containsExactly("4..8 UNREADABLE");
  }

  @Test
  void anEmptyRootIsTrustedOnlyIfItIsATidyLeaf() throws Exception {
    for (Sheet root :
        List.of(
            Sheet.leaf(true, List.of()).untidy(0),
            Sheet.leaf(true, List.of()).untidy(1),
            Sheet.interior(true, List.of(), 3))) {
      DamagedFileFixture file = new DamagedFileFixture(NOTES);
      file.sheets.set(2, root);
      assertThat(file.gaps("notes")).containsExactly(".. UNREADABLE");
    }
  }

  @Test
  void theFirstPageMayHaveNothingButARightChild() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.sheets.set(1, Sheet.interior(true, List.of(), file.sheets.add(file.sheets.get(1))));
    assertThat(file.analysis().schemaBroken()).isFalse();
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
  }

  @ParameterizedTest
  @CsvSource({"4, 7", "6, 9"})
  void aLeafThatReachesPastItsDividersIsNotTrusted(int from, int to) throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.sheets.set(file.leaf("notes", 1), Sheet.leaf(true, notes(from, to)));
    assertThat(file.gaps("notes")).containsExactly("4..8 MISPLACED");
    assertThat(file.kept("notes")).isEqualTo(WITHOUT_THE_MIDDLE);
  }

  @Test
  void anIndexPageHasNoPlaceInATable() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.sheets.set(file.leaf("notes", 1), Sheet.leaf(false, bodies(5, 8)));
    assertThat(file.gaps("notes")).containsExactly("4..8 MISPLACED");
  }

  @Test
  void aTablePageHasNoPlaceInAnIndex() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.sheets.set(file.leaf("by_body", 1), Sheet.leaf(true, List.of(Entry.of(6, "n006", 6))));
    assertThat(file.gaps("by_body")).containsExactly(".. MISPLACED");
  }

  @Test
  void aCycleIsFollowedOnce() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.point("by_body", 1, file.sheets.root("by_body"));
    assertThat(file.gaps("by_body")).containsExactly(".. MISPLACED");
    assertThat(file.tree("by_body").digest.rows()).isEqualTo(12);
  }

  @Test
  void aLeafThatItsTreeNamesTwiceCountsOnce() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    int first = file.leaf("by_body", 0);
    file.zeroLeaf("by_body", 1);
    file.point("by_body", 1, first);
    assertThat(file.gaps("by_body")).containsExactly(".. MISPLACED");
    assertThat(file.tree("by_body").digest.rows()).isEqualTo(9);
  }

  @ParameterizedTest
  @CsvSource({"40, false, false", "40, true, false", "41, false, true", "41, true, true"})
  void aWalkGoesNoDeeperThanFortyLevels(int depth, boolean untidy, boolean cut) throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    int leaf = file.orphan(note(1));
    if (untidy) {
      file.untidy(leaf, 0);
    }
    int child = leaf;
    for (int level = 1; level <= depth; level++) {
      child = file.sheets.add(Sheet.interior(true, List.of(Entry.of(level).withChild(child)), 0));
    }
    file.editSchema(0, 3, child);
    assertThat(file.tree("notes").reached).hasSize(cut ? 0 : 1);
  }

  @Test
  void wrongBookkeepingAloneLosesNothing() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    RowDigest sound = file.tree("notes").digest;
    file.untidy(file.leaf("notes", 1), 0);
    BtreeScan tree = file.tree("notes");
    assertThat(tree.untidy).isTrue();
    assertThat(tree.broken()).isFalse();
    assertThat(tree.digest).isEqualTo(sound);
  }

  @Test
  void twoCellsThatChangedPlacesAreReadInOrder() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.rewrite(file.leaf("notes", 1), note(5), note(7), note(6), note(8));
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.tree("notes").untidy).isTrue();
    assertThat(file.gaps("notes")).isEmpty();
  }

  @Test
  void damagedCellsLeaveAGapAndTheirNeighbourInDoubt() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    int leaf = file.leaf("notes", 1);
    file.rewrite(leaf, note(5), note(6).nextToDamage(), note(8));
    file.untidy(leaf, 1);
    assertThat(file.gaps("notes")).containsExactly("4..8 DAMAGED_CELLS");
    assertThat(file.setAside("notes")).containsExactly("6 BESIDE_DAMAGE");
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 8 9 10 11 12");
    assertThat(file.account("notes").lostRanges()).containsExactly("after 4 and up to 8");
  }

  @Test
  void aKeyOutOfOrderIsSetAside() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.edit(file.leaf("notes", 1), 1, entry -> note(99));
    assertThat(file.gaps("notes")).containsExactly("4..8 DOUBTFUL_ROWS");
    assertThat(file.setAside("notes")).containsExactly("99 OUT_OF_ORDER");
    assertThat(file.account("notes").lostRanges()).isEmpty();
  }

  @Test
  void aDoubtfulDividerCostsNoRowOfATableWithRowids() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.edit(file.sheets.root("notes"), 0, Entry::nextToDamage);
    assertThat(file.gaps("notes")).containsExactly(".. DOUBTFUL_ROWS");
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.setAside("notes")).isEmpty();
  }

  @Test
  void aDoubtfulDividerOfATableWithoutRowidsIsARowToSetAside() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(WORDS).fill("words", words(1, 12));
    file.edit(file.sheets.root("words"), 0, Entry::nextToDamage);
    assertThat(file.setAside("words")).containsExactly("5 BESIDE_DAMAGE");
    assertThat(file.kept("words")).isEqualTo("1 2 3 4 6 7 8 9 10 11 12");
  }

  @Test
  void aPointerThatSkipsALevelPutsTheWholeTableInDoubtOnce() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES).fill("notes", notes(1, 48));
    int root = file.sheets.root("notes");
    file.edit(root, 1, divider -> divider.withChild(file.leaf("notes", 4)));
    assertThat(file.gaps("notes")).containsExactly(".. MISPLACED");
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 48));
  }

  @Test
  void aLeafOfAnotherShapeAmongFittingOnesIsNotTheTables() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.rewrite(
        file.leaf("notes", 1),
        Entry.of(5, 1, 2, 3, 4),
        Entry.of(6, 1, 2, 3, 4, 5),
        Entry.of(7, 1, 2, 3, 4));
    assertThat(file.kept("notes")).isEqualTo(WITHOUT_THE_MIDDLE);
    assertThat(file.accounts()).containsExactly("notes 0", "walguard_rows_5 3");
  }

  @Test
  void ifNoLeafFitsItIsTheDefinitionThatChanged() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture("CREATE TABLE notes(id INTEGER PRIMARY KEY)")
            .fill("notes", notes(1, 12));
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.gaps("notes")).isEmpty();
  }

  @Test
  void aLongWalkReportsEvery256thPage() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    List<Entry> dividers = range(1, 300, id -> Entry.of(id).withChild(1000 + id));
    file.sheets.set(2, Sheet.interior(true, dividers, 0));
    file.pageScan();
    assertThat(file.progress.get("reading pages")).containsExactly(1255L);
  }
}
