package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.COUNTERS;
import static dev.walguard.domain.salvage.DamagedFileFixture.MEMOS;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.SOME_BODIES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.bodies;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrphanOwnerResolverTest {
  @Test
  void onlyATreeWithAGapAtThePagesKeysIsACandidate() throws Exception {
    DamagedFileFixture file = twelveNotes(MEMOS).fill("memos", notes(1, 12));
    file.zeroLeaf("notes", 1);
    file.zeroLeaf("memos", 2);
    assertThat(owners(file, notes(5, 8))).containsExactly("notes");
    assertThat(owners(file, notes(9, 12))).containsExactly("memos");
    assertThat(owners(file, notes(1, 4))).isEmpty();
  }

  @Test
  void aTreeThatPointsAtAPageIsACandidateWhateverItsKeys() throws Exception {
    DamagedFileFixture file = twelveNotes(MEMOS).fill("memos", notes(1, 12));
    file.rewrite(file.leaf("notes", 1), note(20), note(21));
    assertThat(file.setAside("notes")).containsExactly("20 UNCONFIRMED", "21 UNCONFIRMED");
  }

  @Test
  void neitherOfTwoIndistinguishableTablesGetsThePage() throws Exception {
    DamagedFileFixture file = rootless(NOTES + MEMOS);
    file.orphan(notes(1, 4));
    assertThat(file.accounts()).containsExactly("notes 0", "memos 0", "walguard_rows_3 4");
  }

  @Test
  void anIndexThatKnowsTheRowsDecidesForItsTableAndOneThatDoesNotAgainst() throws Exception {
    DamagedFileFixture file = rootless(NOTES + MEMOS + BY_BODY).fill("by_body", bodies(1, 4));
    assertThat(owners(file, notes(1, 4))).containsExactly("notes");
    assertThat(owners(file, notes(5, 8))).containsExactly("memos");
  }

  @Test
  void theFirstMiddleAndLastRowAreEachLookedUp() throws Exception {
    for (int known : List.of(1, 3, 5)) {
      DamagedFileFixture file =
          rootless(NOTES + MEMOS + SOME_BODIES).fill("by_body", bodies(known, known));
      assertThat(owners(file, notes(1, 5))).containsExactly("notes");
    }
  }

  @Test
  void aTableHasNoRowidAboveItsCounter() throws Exception {
    DamagedFileFixture file =
        rootless(NOTES + MEMOS + COUNTERS)
            .fill("sqlite_sequence", List.of(Entry.of(1, "memos", 8)));
    assertThat(owners(file, notes(5, 8))).containsExactly("notes", "memos");
    assertThat(owners(file, notes(6, 9))).containsExactly("notes");
  }

  @Test
  void aCriterionThatNoCandidateMeetsDecidesNothing() throws Exception {
    DamagedFileFixture file =
        rootless(NOTES + MEMOS + COUNTERS)
            .fill("sqlite_sequence", List.of(Entry.of(1, "memos", 1), Entry.of(2, "notes", 1)));
    assertThat(owners(file, notes(5, 8))).containsExactly("notes", "memos");
  }

  @Test
  void siblingsFollowThePageWhoseTableIsKnown() throws Exception {
    DamagedFileFixture file =
        rootless(NOTES + MEMOS + COUNTERS)
            .fill("sqlite_sequence", List.of(Entry.of(1, "memos", 8)));
    int parent = file.sheets.add(Sheet.ZEROED);
    List<Entry> dividers =
        List.of(
            Entry.of(0).withChild(-1),
            Entry.of(4).withChild(file.orphan(notes(1, 4))),
            Entry.of(8).withChild(file.orphan(notes(5, 8))),
            Entry.of(9).withChild(file.sheets.count() + 2));
    file.sheets.set(parent, Sheet.interior(true, dividers, file.orphan(notes(10, 12))));
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 6 7 8 10 11 12");
    assertThat(file.kept("memos")).isEmpty();
  }

  @Test
  void pagesWithoutAParentAreNoSiblings() throws Exception {
    DamagedFileFixture file =
        rootless(NOTES + MEMOS + COUNTERS)
            .fill("sqlite_sequence", List.of(Entry.of(1, "memos", 8)));
    file.orphan(notes(9, 12));
    file.orphan(notes(1, 4));
    assertThat(file.kept("notes")).isEqualTo("9 10 11 12");
  }

  @Test
  void aTableThatHasTheKeysAlreadyYields() throws Exception {
    DamagedFileFixture file = twelveNotes(MEMOS).fill("memos", notes(1, 12));
    file.zeroLeaf("notes", 1);
    file.rewrite(file.sheets.root("memos"), Entry.of(4).withChild(0), Entry.of(8).withChild(0));
    file.zero(file.sheets.count() - 2);
    file.zero(file.sheets.count() - 1);
    assertThat(owners(file, notes(3, 6))).containsExactly("memos");
  }

  @Test
  void aTableThatLostAParentIsLikelierThanOneWhoseLeafWasDestroyed() throws Exception {
    DamagedFileFixture file = twelveNotes(MEMOS);
    file.zeroLeaf("notes", 1);
    file.zeroRoot("memos");
    assertThat(owners(file, notes(5, 8))).containsExactly("memos");
  }

  @Test
  void aTableWhosePointerWentAstrayIsLikelierThanOneWhoseLeafWasDestroyed() throws Exception {
    DamagedFileFixture file = twelveNotes(MEMOS).fill("memos", notes(1, 12));
    file.zeroLeaf("notes", 1);
    int first = file.leaf("memos", 0);
    file.zeroLeaf("memos", 1);
    file.point("memos", 1, first);
    assertThat(owners(file, notes(5, 8))).containsExactly("memos");
  }

  @Test
  void valuesOfTheDeclaredTypesDecide() throws Exception {
    assertThat(owners(rootless(NOTES + MEMOS.replace("size INTEGER", "size BLOB")), notes(1, 4)))
        .containsExactly("notes");
  }

  @Test
  void failingThatTheNumberOfColumnsDecides() throws Exception {
    DamagedFileFixture file = rootless(NOTES + MEMOS.replace("size INTEGER", "size INTEGER, more"));
    assertThat(owners(file, List.of(Entry.of(1, null, "a", "large")))).containsExactly("notes");
  }

  @Test
  void aPageThatIsMostlyOutOfATablesKeyOrderIsNotItsOwn() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(WORDS);
    file.zeroRoot("words");
    List<Entry> words = words(1, 4);
    assertThat(
            owners(
                file,
                List.of(words.get(0), words.get(1), words.get(2), words.get(3).nextToDamage())))
        .containsExactly("words");
    assertThat(owners(file, List.of(words.get(0), words.get(1), words.get(1), words.get(3))))
        .isEmpty();
  }

  @Test
  void oneTrustedRowidIsEnoughButNoneIsNot() throws Exception {
    DamagedFileFixture file = rootless(NOTES + MEMOS);
    assertThat(owners(file, List.of(note(1), note(2).nextToDamage()))).hasSize(2);
    assertThat(owners(file, List.of(note(2).nextToDamage()))).isEmpty();
  }

  private static DamagedFileFixture rootless(String schema) throws IOException {
    DamagedFileFixture file = new DamagedFileFixture(schema);
    file.zeroRoot("notes");
    file.zeroRoot("memos");
    return file;
  }

  private static List<String> owners(DamagedFileFixture file, List<Entry> rows) throws Exception {
    int number = file.freed(rows);
    PageScan pageScan = file.pageScan();
    TreePage page = pageScan.pages.tree(number).orElseThrow();
    OrphanOwnerResolver ownerResolver =
        new OrphanOwnerResolver(
            pageScan.trees,
            new IndexCrossCheck(pageScan.pages, pageScan.ownership),
            pageScan.autoincrementCounters(),
            pageScan.pages.count());
    return ownerResolver.narrowDown(page, ownerResolver.candidatesWithGap(page)).stream()
        .map(candidate -> candidate.tree().shape.name())
        .toList();
  }
}
