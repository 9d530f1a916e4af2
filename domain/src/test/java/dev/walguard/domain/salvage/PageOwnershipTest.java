package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.numbers;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageOwnershipTest {
  @Test
  void aPageHasAnOwnerOnlyOnceItIsClaimed() throws Exception {
    BitSet withheld = new BitSet();
    withheld.set(3);
    ContestedPages contested = new ContestedPages(withheld);
    PageOwnership claims = new PageOwnership(twelveNotes("").pages(), contested);
    claims.claim(1, 7);
    claims.claim(5, 8);
    assertThat(IntStream.rangeClosed(-1, 6).map(claims::owner).toArray())
        .containsExactly(0, 0, 7, 0, 0, 0, 8, 0);
    assertThat(claims.claimed().stream().toArray()).containsExactly(1, 5);
    assertThat(IntStream.rangeClosed(-1, 6).filter(contested::isWithheld).toArray())
        .containsExactly(3);
  }

  @Test
  void aRowWithAWholeChainKeepsItsPages() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    RowDigest plain = file.tree("notes").digest;
    int last = file.sheets.add(new Sheet.Overflow(0));
    int first = file.sheets.add(new Sheet.Overflow(last));
    file.edit(file.leaf("notes", 1), 1, entry -> entry.withChain(first, 2));
    PageScan pageScan = file.pageScan();
    BtreeScan notes = pageScan.tree("notes").orElseThrow();
    assertThat(notes.broken()).isFalse();
    assertThat(notes.digest).isEqualTo(plain);
    assertThat(notes.reached).hasSize(3);
    assertThat(List.of(first, last)).allMatch(page -> pageScan.ownership.owner(page) == notes.id);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "too short, 6, 0, 3",
    "too long, 6, 0, 1",
    "a cycle, 6, 6, 2",
    "nowhere, 0, 0, 1",
    "out of the file, 6, 99, 4",
    "longer than the file, 6, 6, 2000000000"
  })
  void aRowWithABrokenChainIsPartial(String fault, int first, int afterSecond, int length)
      throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.sheets.add(new Sheet.Overflow(7));
    file.sheets.add(new Sheet.Overflow(afterSecond));
    file.edit(file.leaf("notes", 1), 1, entry -> entry.withChain(first, length));
    assertThat(file.setAside("notes")).as(fault).containsExactly("6 PARTIAL");
    assertThat(file.kept("notes")).isEqualTo("1 2 3 4 5 7 8 9 10 11 12");
    assertThat(file.gaps("notes")).containsExactly("4..8 DOUBTFUL_ROWS");
  }

  @Test
  void aRowWhoseRecordHeaderIsCutOffIsPartial() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    int chain = file.sheets.add(new Sheet.Overflow(0));
    file.edit(file.leaf("notes", 1), 1, entry -> Entry.of(6).withChain(chain, 1));
    assertThat(file.setAside("notes")).containsExactly("6 PARTIAL");
  }

  @Test
  void aRowWhoseKeyCannotBeReadIsPartial() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(WORDS).fill("words", words(1, 3));
    file.edit(2, 1, entry -> Entry.of(0, "n002").withChain(99, 1));
    BtreeScan words = file.tree("words");
    assertThat(words.setAside)
        .containsExactly(new SetAsideCells(2, 1, 2, SetAsideCells.Reason.PARTIAL));
    assertThat(words.setAsideKeys).isEmpty();
  }

  @Test
  void neitherOfTwoRowsThatShareAChainIsTrusted() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    int chain = file.sheets.add(new Sheet.Overflow(0));
    file.edit(file.leaf("notes", 0), 0, entry -> entry.withChain(chain, 1));
    file.edit(file.leaf("notes", 2), 3, entry -> entry.withChain(chain, 1));
    assertThat(file.setAside("notes")).containsExactly("1 PARTIAL", "12 PARTIAL");
    assertThat(file.kept("notes")).isEqualTo(numbers(2, 11));
  }

  @Test
  void aRowSetAsideSplitsItsPageIntoCellRangesThatKnowTheirKeys() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    file.rewrite(2, note(1), note(3), note(5).withChain(99, 1), note(7), note(9));
    BtreeScan notes = file.tree("notes");
    assertThat(notes.reached)
        .containsExactly(
            new CellRange(2, 0, 2, RecordKey.ofRowid(1), RecordKey.ofRowid(3)),
            new CellRange(2, 3, 5, RecordKey.ofRowid(7), RecordKey.ofRowid(9)));
    assertThat(notes.setAsideKeys).containsExactly(RecordKey.ofRowid(5));
  }

  @Test
  void aLoneRowBeforeOneSetAsideIsKept() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    file.rewrite(2, note(1), note(2).nextToDamage(), note(3));
    assertThat(file.kept("notes")).isEqualTo("1 3");
  }

  @Test
  void theDigestIsOfTheRowsThemselves() throws Exception {
    RowDigest expected = RowDigest.EMPTY;
    for (Entry row : notes(1, 12)) {
      expected = expected.plus(row);
    }
    DamagedFileFixture file = twelveNotes(BY_BODY);
    assertThat(file.tree("notes").digest).isEqualTo(expected);
    assertThat(file.tree("by_body").digest).isEqualTo(new RowDigest(12, 0));
  }

  @Test
  void anIndexEntrySetAsideNamesNoRow() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.edit(file.leaf("by_body", 0), 1, Entry::nextToDamage);
    BtreeScan index = file.tree("by_body");
    assertThat(index.setAside)
        .extracting(SetAsideCells::reason)
        .containsExactly(SetAsideCells.Reason.BESIDE_DAMAGE);
    assertThat(index.setAsideKeys).isEmpty();
  }
}
