package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_SIZE;
import static dev.walguard.domain.salvage.DamagedFileFixture.MEMOS;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.bodies;
import static dev.walguard.domain.salvage.DamagedFileFixture.edited;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.numbers;
import static dev.walguard.domain.salvage.DamagedFileFixture.range;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrphanPagePlacerTest {
  private static final String WITHOUT_THE_MIDDLE = "1 2 3 4 9 10 11 12";

  @Test
  void theLeavesOfALostRootAllGoBack() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    RowDigest before = file.tree("notes").digest;
    file.zeroRoot("notes");
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
    assertThat(file.tree("notes").digest).isEqualTo(before);
    assertThat(file.account("notes").whole()).isTrue();
    assertThat(file.progress.get("placing orphaned pages")).containsExactly(3L, 4L, 5L);
    assertThat(file.pageScan().ownership.owner(4)).isEqualTo(file.tree("notes").id);
  }

  @Test
  void withoutRowidsTheRowsOfOrphanedInteriorPagesGoBackToo() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(WORDS).fill("words", words(1, 32));
    file.zeroRoot("words");
    assertThat(file.kept("words")).isEqualTo(numbers(1, 16) + " " + numbers(18, 32));
    assertThat(file.account("words").lostRanges()).containsExactly("any key");
  }

  @Test
  void aPageOnTheFreelistFillsNoGap() throws Exception {
    DamagedFileFixture file = withGap("");
    file.freed(notes(5, 8));
    assertThat(file.kept("notes")).isEqualTo(WITHOUT_THE_MIDDLE);
    assertThat(file.setAside("notes")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncounted free pages", "behind the end", "lost trunk", "unknown tables"})
  void aPageOfDoubtfulOriginGoesBackOnlyIfAnIndexKnowsItsRows(String doubt) throws Exception {
    DamagedFileFixture bare = withGap("");
    DamagedFileFixture indexed = withGap(BY_BODY);
    for (DamagedFileFixture file : List.of(bare, indexed)) {
      int page = file.orphan(notes(5, 6));
      switch (doubt) {
        case "uncounted free pages" -> file.countFree(1);
        case "behind the end" -> file.declare(-1);
        case "lost trunk" -> file.sheets.add(new Sheet.Trunk(0, List.of(page)));
        default -> file.damageSchema();
      }
    }
    assertThat(bare.setAside("notes")).containsExactly("5 UNCONFIRMED", "6 UNCONFIRMED");
    assertThat(indexed.kept("notes")).isEqualTo("1 2 3 4 5 6 9 10 11 12");
  }

  @Test
  void rowsThatTheIndexDeniesAreSetAsideUnlessTheirPageMayBeFree() throws Exception {
    DamagedFileFixture file = withGap(BY_BODY);
    file.orphan(edited(5), note(6));
    assertThat(file.setAside("notes")).containsExactly("5 UNCONFIRMED", "6 UNCONFIRMED");
    file.declare(-1);
    assertThat(file.setAside("notes")).containsExactly("6 UNCONFIRMED");
    file.declare(0);
    file.countFree(1);
    assertThat(file.setAside("notes")).containsExactly("6 UNCONFIRMED");
  }

  @Test
  void aPageOutsideAnyGapGoesBackIfTheIndexKnowsAllItsRows() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + BY_BODY)
            .fill("notes", notes(1, 4))
            .fill("by_body", bodies(1, 6));
    int page = file.orphan(notes(5, 6));
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 6));
    assertThat(file.analysis().isBroken("notes")).isTrue();
    file.rewrite(page, note(5), note(7));
    assertThat(file.setAside("notes")).containsExactly("5 UNCONFIRMED", "7 UNCONFIRMED");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 2", "1, 0, 2", "2, 0, 0", "3, 0, 2", "0, 1, 2", "1, 1, 2", "2, 1, 0", "3, 1, 0"
  })
  void strayPagesAreFreeIfTheHeadersCountExplainsThemAll(int free, int cutOff, int aside)
      throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.orphan(note(20));
    file.orphan(note(30));
    file.countFree(free);
    file.declare(cutOff);
    assertThat(file.setAside("notes")).hasSize(aside);
  }

  @Test
  void thePagesOfALostTrunkAreFreeAndNeedNoExplaining() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.sheets.add(new Sheet.Trunk(0, List.of(file.orphan(note(20)))));
    assertThat(file.accounts()).isEmpty();
    file.orphan(note(30));
    assertThat(file.setAside("notes")).containsExactly("30 UNCONFIRMED");
    file.countFree(3);
    assertThat(file.accounts()).isEmpty();
  }

  @Test
  void aPageBehindTheDeclaredEndIsNotDroppedUnseen() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.orphan(note(20));
    file.declare(-1);
    assertThat(file.setAside("notes")).containsExactly("20 UNCONFIRMED");
  }

  @Test
  void aMereCopyOfLiveRowsIsNoLossWhicheverTableItCouldBeOf() throws Exception {
    DamagedFileFixture file =
        twelveNotes(MEMOS).fill("memos", range(1, 4, DamagedFileFixture::edited));
    file.orphan(notes(2, 4));
    assertThat(file.accounts()).isEmpty();
  }

  @Test
  void ofAnOutdatedPageInASoundTableOnlyWhatDiffersIsSetAside() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.orphan(note(9), edited(10), note(11).withChain(99, 1), note(12), note(13));
    assertThat(file.setAside("notes")).containsExactly("10 STALE", "11 STALE", "13 STALE");
  }

  @Test
  void anOutdatedPageAcrossAGapGivesOnlyTheRowsThatTheTableLacks() throws Exception {
    DamagedFileFixture file = withGap(BY_SIZE);
    file.orphan(Entry.of(4, null, "older", 40), note(5), note(6));
    assertThat(file.kept("notes")).isEqualTo(WITHOUT_THE_MIDDLE);
    assertThat(file.setAside("notes")).containsExactly("5 STALE", "6 STALE");
    assertThat(file.account("notes").lostKeys()).containsExactly("7", "8");
  }

  @Test
  void neighbouringPagesShareAGapInTheOrderOfTheirKeys() throws Exception {
    DamagedFileFixture file = withGap("");
    file.orphan(notes(7, 8));
    file.orphan(notes(5, 6));
    assertThat(file.kept("notes")).isEqualTo(numbers(1, 12));
  }

  @Test
  void pagesThatOverlapAreSetAsideWithEachVersionOnce() throws Exception {
    DamagedFileFixture file = withGap("");
    file.orphan(note(5));
    file.orphan(note(6), note(7));
    file.orphan(note(7), note(8));
    file.orphan(edited(8));
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 9 10 11 12");
    assertThat(file.setAside("notes")).containsExactly("6 STALE", "7 STALE", "8 STALE", "8 STALE");
  }

  @Test
  void aPageWithAWideKeyRangeOverlapsEveryPageWithinIt() throws Exception {
    DamagedFileFixture file = withGap("");
    file.orphan(note(5), note(8));
    file.orphan(note(6));
    file.orphan(note(7).withChain(99, 1));
    assertThat(file.setAside("notes")).containsExactly("5 STALE", "6 STALE", "7 STALE", "8 STALE");
  }

  @Test
  void aRowThatTheIndexDeniesIsSetAsideWhereverItStandsOnItsPage() throws Exception {
    DamagedFileFixture file = withGap(BY_BODY);
    file.orphan(note(5), edited(6), note(7), note(8));
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 7 8 9 10 11 12");
    assertThat(file.setAside("notes")).containsExactly("6 STALE");
  }

  @Test
  void ofSeveralVersionsTheOnlyOneThatAnIndexConfirmsIsKept() throws Exception {
    DamagedFileFixture file = withGap(BY_BODY);
    file.orphan(note(5), note(6), edited(7));
    file.orphan(notes(6, 8));
    assertThat(file.tree("notes").digest).isEqualTo(twelveNotes("").tree("notes").digest);
    assertThat(file.setAside("notes")).isEmpty();
  }

  @Test
  void versionsThatTheIndexCannotTellApartAreSetAsideAndNotLost() throws Exception {
    DamagedFileFixture file = withGap(BY_BODY);
    file.orphan(notes(5, 7));
    file.orphan(Entry.of(7, null, "n007", 1), note(8));
    assertThat(file.setAside("notes")).containsExactly("7 STALE", "7 STALE");
    assertThat(file.account("notes").rowsLost()).isZero();
  }

  @Test
  void theDoubtfulCellsOfAPageThatGoesBackAreSetAside() throws Exception {
    DamagedFileFixture file = withGap("");
    file.untidy(file.orphan(note(5), note(6).nextToDamage(), note(8)), 1);
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 8 9 10 11 12");
    assertThat(file.setAside("notes")).containsExactly("6 BESIDE_DAMAGE");
    assertThat(file.account("notes").lostRanges()).containsExactly("after 4 and up to 8");
  }

  @Test
  void aTableInAnUnknownOrderTakesNoPageBack() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(WORDS.replace("KEY", "KEY COLLATE runic"));
    file.zeroRoot("words");
    file.orphan(words(1, 2));
    assertThat(file.setAside("words")).containsExactly("1 UNCONFIRMED", "2 UNCONFIRMED");
  }

  @Test
  void withTablesUnknownAPageThatFillsNoGapIsNobodys() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.orphan(notes(20, 21));
    file.damageSchema();
    assertThat(file.accounts()).containsExactly("walguard_rows_3 2");
  }

  @Test
  void theOrphansOfAnIndexNameLostRowsUnlessTheyMayBeFree() throws Exception {
    DamagedFileFixture file = withGap(BY_BODY);
    int leaf = file.leaf("by_body", 1);
    file.zeroRoot("by_body");
    assertThat(file.account("notes").lostKeys()).containsExactly("6", "7", "8");
    assertThat(file.progress.get("placing orphaned pages")).hasSize(3);
    assertThat(file.pageScan().ownership.owner(leaf)).isEqualTo(file.tree("by_body").id);
    file.countFree(1);
    assertThat(file.account("notes").lostKeys()).isEmpty();
    assertThat(file.progress.get("placing orphaned pages")).hasSize(3);
    assertThat(file.accounts()).containsExactly("notes 0");
  }

  @Test
  void aStrayPageIsAnIndexsIfOneEntryAgreesWithTheTable() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    int page = file.orphan(Entry.of(0, "a", 50), Entry.of(0, "b", 2), Entry.of(0, "n003", 3));
    assertThat(file.accounts()).isEmpty();
    file.rewrite(page, Entry.of(0, "a", 50), Entry.of(0, "b", 2));
    assertThat(file.accounts()).containsExactly("walguard_keyed_2 2");
  }

  @Test
  void aPageThatTwoBrokenIndexesCouldOwnIsNoLoss() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + "CREATE INDEX again ON notes(body)");
    file.zeroRoot("by_body");
    file.zeroRoot("again");
    assertThat(file.accounts()).isEmpty();
    assertThat(file.tree("again").reached).isEmpty();
  }

  @Test
  void withTablesUnknownWhatLooksLikeAnIndexPageIsKept() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.orphan(bodies(1, 3));
    file.damageSchema();
    assertThat(file.accounts()).containsExactly("walguard_keyed_2 3");
  }

  @Test
  void rowsCarvedFromADestroyedLeafAreSetAsideIfTheyBelongInItsGap() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.sheets.set(
        file.leaf("notes", 1),
        new Sheet.Headless(List.of(note(4), note(5), edited(6), note(7), note(8))));
    file.orphan(note(8));
    assertThat(file.setAside("notes")).containsExactly("5 CARVED", "7 CARVED");
    assertThat(file.account("notes").lostKeys()).containsExactly("6");
  }

  @Test
  void nothingIsCarvedFromAFreePageOrOutsideTheGapOrInAnotherShape() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    int leaf = file.leaf("notes", 1);
    file.sheets.set(leaf, new Sheet.Headless(List.of(Entry.of(5, 1, 2, 3, 4))));
    assertThat(file.setAside("notes")).isEmpty();
    file.sheets.set(leaf, new Sheet.Headless(List.of(note(5), note(20))));
    assertThat(file.setAside("notes")).containsExactly("5 CARVED");
    file.sheets.free(List.of(leaf));
    assertThat(file.setAside("notes")).isEmpty();
  }

  private static DamagedFileFixture withGap(String indexes) throws IOException {
    DamagedFileFixture file = twelveNotes(indexes);
    file.zeroLeaf("notes", 1);
    return file;
  }
}
