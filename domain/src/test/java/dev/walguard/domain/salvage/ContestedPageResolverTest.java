package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_SIZE;
import static dev.walguard.domain.salvage.DamagedFileFixture.MEMOS;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.bodies;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.range;
import static dev.walguard.domain.salvage.DamagedFileFixture.text;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which pointer keeps a page when several pointers lead to it. */
class ContestedPageResolverTest {
  private static final String UNDECIDED = "undecided";
  private static final String DRAFTS = NOTES.replace("notes", "drafts");

  @ParameterizedTest
  @CsvSource({
    "notes, memos, 0",
    "notes, memos, 1",
    "notes, memos, 2",
    "memos, notes, 0",
    "memos, notes, 1",
    "memos, notes, 2"
  })
  void aLeafGoesToTheTableWhoseOtherLeavesLieAroundIt(String owner, String damaged, int nth)
      throws Exception {
    DamagedFileFixture file = twoTables("");
    int page = misdirect(file, damaged, owner, nth);
    assertThat(outcome(file, page)).isEqualTo(owner + " by position");
    assertThat(file.pageScan().contested.guesses().get(owner))
        .startsWith("Page %d was claimed by %s and by %s.".formatted(page, owner, damaged));
  }

  @ParameterizedTest
  @CsvSource({"notes, memos, 0", "notes, memos, 1", "memos, notes, 0", "memos, notes, 1"})
  void neighbouringContestedLeavesAreDecidedByTheLeavesBeyondThem(
      String owner, String damaged, int nth) throws Exception {
    DamagedFileFixture file = twoTables("");
    int first = misdirect(file, damaged, owner, nth);
    int second = misdirect(file, damaged, owner, nth + 1);
    assertThat(file.pageScan().contested.guesses().get(owner))
        .contains("Page " + first, "rows. Page " + second);
  }

  @Test
  void positionDecidesNothingIfTheLoserHasNoLeafOfItsOwnKindLeftOver() throws Exception {
    for (Sheet leftOver : List.of(Sheet.ZEROED, Sheet.leaf(false, bodies(5, 8)))) {
      DamagedFileFixture file = twoTables("");
      file.sheets.set(file.leaf("memos", 1), leftOver);
      file.point("memos", 1, 5);
      file.orphan(notes(20, 21));
      assertThat(outcome(file, 5)).isEqualTo(UNDECIDED);
    }
  }

  @Test
  void aFreePageIsNotTheLosersRealTarget() throws Exception {
    DamagedFileFixture file = twoTables("");
    file.sheets.free(List.of(file.leaf("memos", 1)));
    assertThat(outcome(file, misdirect(file, "memos", "notes", 1))).isEqualTo(UNDECIDED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aPageThatAnOrphanPointsToIsNotTheLosersRealTarget(int nth) throws Exception {
    DamagedFileFixture file = twelveNotes(MEMOS);
    int orphan = file.sheets.add(Sheet.ZEROED);
    file.fill("memos", notes(1, 12));
    file.sheets.set(
        orphan, Sheet.interior(true, List.of(Entry.of(4).withChild(-1)), file.leaf("memos", nth)));
    assertThat(outcome(file, misdirect(file, "memos", "notes", nth))).isEqualTo(UNDECIDED);
  }

  @Test
  void theUserIsToldAboutAnAwardThatRestsOnPosition() throws Exception {
    DamagedFileFixture file = twoTables("");
    int page = misdirect(file, "memos", "notes", 1);
    assertThat(
            AnalysisFixture.findings(file.analysis()).toString()
                + AnalysisFixture.accounts(file.analysis()))
        .contains("Page " + page + " was claimed by notes and by memos.");
  }

  @Test
  void positionDecidesNothingAmongThreeTables() throws Exception {
    DamagedFileFixture file = twoTables(DRAFTS).fill("drafts", notes(1, 12));
    misdirect(file, "drafts", "notes", 1);
    assertThat(outcome(file, misdirect(file, "memos", "notes", 1))).isEqualTo(UNDECIDED);
  }

  @ParameterizedTest
  @CsvSource({"notes, 2", "memos, 3"})
  void thePointerMapDecidesBeforeAnythingElse(String owner, int parent) throws Exception {
    DamagedFileFixture file = twoTables(BY_BODY);
    int page = misdirect(file, "memos", "notes", 1);
    FileAnalysis analysis = file.analysis();
    Pages mapped =
        StandIns.replacing(
            Pages.class, analysis.pageScan().pages, "parent", arguments -> OptionalInt.of(parent));
    assertThat(
            outcome(
                PageScan.of(
                    mapped, Optional.empty(), analysis.header(), analysis.schema(), Progress.NONE),
                page))
        .isEqualTo(owner);
  }

  @Test
  void aLeafGoesToTheTableWhoseIndexHasItsRows() throws Exception {
    DamagedFileFixture file = twoTables(BY_BODY);
    assertThat(outcome(file, misdirect(file, "memos", "notes", 1))).isEqualTo("notes");
  }

  @Test
  void aLeafDoesNotGoToATableWhoseIndexLacksItsRows() throws Exception {
    DamagedFileFixture file =
        twoTables(BY_BODY).fill("memos", range(1, 12, DamagedFileFixture::edited));
    assertThat(outcome(file, misdirect(file, "notes", "memos", 1))).isEqualTo("memos");
  }

  @ParameterizedTest
  @ValueSource(strings = {"total INTEGER", "total INTEGER, size INTEGER"})
  void aLeafGoesToTheTableWhoseColumnsItsRowsMatchBest(String columns) throws Exception {
    DamagedFileFixture file =
        twelveNotes("CREATE TABLE sums(id INTEGER PRIMARY KEY, " + columns + ")")
            .fill("sums", range(1, 12, id -> Entry.of(id, null, id)));
    assertThat(outcome(file, misdirect(file, "sums", "notes", 1))).isEqualTo("notes");
  }

  @Test
  void anInteriorPageIsJudgedByTheRowsBelowIt() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(
                NOTES + "CREATE TABLE sums(id INTEGER PRIMARY KEY, total INTEGER, size INTEGER)")
            .fill("notes", notes(1, 32))
            .fill("sums", range(1, 32, id -> Entry.of(id, null, id, id)));
    assertThat(outcome(file, misdirect(file, "sums", "notes", 0))).isEqualTo("notes");
  }

  @ParameterizedTest
  @CsvSource({"1, 2, notes", "0, 3, memos", "2, 3, memos", "1, 4, drafts"})
  void aSharedRootGoesToTheTableThatKeepsTheRootsInTheOrderOfTheSchema(
      int damagedRow, int root, String owner) throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + MEMOS + DRAFTS)
            .fill("notes", notes(1, 2))
            .fill("memos", notes(3, 4))
            .fill("drafts", notes(5, 6));
    file.editSchema(damagedRow, 3, root);
    assertThat(outcome(file, root)).isEqualTo(owner + " by position");
  }

  @Test
  void aPageThatOnlyIndexesClaimIsNotAwarded() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + BY_SIZE);
    assertThat(outcome(file, misdirect(file, "by_size", "by_body", 1))).isEqualTo(UNDECIDED);
  }

  @Test
  void aLeafGoesToTheIndexWhoseTableHasItsEntries() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + WORDS).fill("words", words(1, 12));
    assertThat(outcome(file, misdirect(file, "words", "by_body", 1))).isEqualTo("by_body");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void aLeafDoesNotGoToAnIndexWhoseTableHasOtherRows(int shift) throws Exception {
    DamagedFileFixture file =
        twelveNotes(BY_BODY + WORDS)
            .fill("words", range(1, 12, id -> Entry.of(0, text(id), id + shift)));
    assertThat(outcome(file, misdirect(file, "by_body", "words", 1))).isEqualTo("words");
  }

  @Test
  void aDamagedTableCannotDenyTheEntriesOfItsIndex() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + WORDS).fill("words", words(1, 12));
    file.zeroLeaf("notes", 1);
    assertThat(outcome(file, misdirect(file, "words", "by_body", 1)))
        .isEqualTo("by_body by position");
  }

  @ParameterizedTest
  @CsvSource({
    "2, 3, 1 2 4",
    "3, 2, 1 3 4",
    "1, 2, 1 3 4",
    "4, 3, 1 2 4",
    "1, 4, 1 2 3",
    "4, 1, 2 3 4"
  })
  void aSharedOverflowPageGoesToTheRowThatKeepsThePagesInOrder(int owner, int damaged, String kept)
      throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    fillWithLongRows(file, "notes", notes(1, 4));
    int page = shareChain(file, "notes", damaged, "notes", owner);
    assertThat(file.kept("notes")).isEqualTo(kept);
    assertThat(file.setAside("notes")).containsExactly(damaged + " PARTIAL");
    assertThat(file.pageScan().contested.guesses().get("notes"))
        .startsWith(
            "Page %d was claimed by row %d of notes and by row %d of notes."
                .formatted(page, owner, damaged));
  }

  @Test
  void chainsThatMeetAfterTheirFirstPageAreDecidedToo() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES)
            .fill("notes", range(1, 3, id -> note(id).withChain(2 * id + 1, 2)));
    IntStream.of(4, 0, 6, 0, 6, 0).forEach(next -> file.sheets.add(new Sheet.Overflow(next)));
    assertThat(file.kept("notes")).isEqualTo("1 2");
  }

  @Test
  void aTreePageIsNotTheRealTargetOfAnOverflowPointer() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    fillWithLongRows(file, "notes", notes(1, 4));
    file.sheets.set(5, Sheet.leaf(false, bodies(1, 2)));
    shareChain(file, "notes", 3, "notes", 2);
    assertThat(file.kept("notes")).isEqualTo("1 4");
  }

  @Test
  void neitherAnIndexEntryNorTheColumnTypesProveThatARowOwnsAChain() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + BY_BODY + WORDS).fill("by_body", bodies(1, 3));
    fillWithLongRows(file, "notes", notes(1, 3));
    fillWithLongRows(file, "words", range(1, 3, id -> Entry.of(0, text(id), "long")));
    int page = shareChain(file, "notes", 2, "words", 2);
    assertThat(outcome(file, page)).isEqualTo("words by position");
    assertThat(file.pageScan().contested.guesses().get("words"))
        .contains("by a row of words and by row 2 of notes.");
  }

  @Test
  void aChainGoesToTheIndexEntryThatMatchesItsRow() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + BY_BODY + MEMOS).fill("notes", notes(1, 3));
    fillWithLongRows(file, "by_body", bodies(1, 3));
    fillWithLongRows(file, "memos", notes(1, 3));
    assertThat(outcome(file, shareChain(file, "memos", 2, "by_body", 2))).isEqualTo("by_body");
  }

  private static DamagedFileFixture twoTables(String more) throws IOException {
    return twelveNotes(MEMOS + more).fill("memos", notes(1, 12));
  }

  /**
   * Points one child pointer of a root at the same child of another root, and returns that page.
   */
  private static int misdirect(DamagedFileFixture file, String damaged, String owner, int nth) {
    int target = file.sheets.tree(file.sheets.root(owner)).children().get(nth);
    int root = file.sheets.root(damaged);
    if (nth < file.sheets.tree(root).entries().size()) {
      file.point(damaged, nth, target);
    } else {
      file.sheets.set(root, file.sheets.tree(root).withRightChild(target));
    }
    return target;
  }

  private static void fillWithLongRows(DamagedFileFixture file, String name, List<Entry> rows) {
    file.fill(
        name,
        rows.stream()
            .map(row -> row.withChain(file.sheets.add(new Sheet.Overflow(0)), 1))
            .toList());
  }

  /** Points one row at the overflow page of another, and returns that page. Rows count from 1. */
  private static int shareChain(
      DamagedFileFixture file, String damaged, int damagedRow, String owner, int ownerRow) {
    int page = file.sheets.tree(file.sheets.root(owner)).entries().get(ownerRow - 1).chain();
    file.edit(file.sheets.root(damaged), damagedRow - 1, row -> row.withChain(page, 1));
    return page;
  }

  private static String outcome(DamagedFileFixture file, int page) throws Exception {
    return outcome(file.pageScan(), page);
  }

  private static String outcome(PageScan pageScan, int page) {
    if (pageScan.contested.undecidedClaims().containsKey(page)) {
      return UNDECIDED;
    }
    String owner = pageScan.trees.get(pageScan.ownership.owner(page) - 1).shape.name();
    return pageScan.contested.guesses().containsKey(owner) ? owner + " by position" : owner;
  }
}
