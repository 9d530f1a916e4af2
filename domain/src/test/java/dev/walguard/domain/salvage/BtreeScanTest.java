package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_SIZE;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.range;
import static dev.walguard.domain.salvage.DamagedFileFixture.text;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BtreeScanTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void findsExactlyTheRowsItHasWhetherReachedOrPutBack(boolean rootLost) throws Exception {
    List<Integer> ids = List.of(2, 3, 4, 5, 8, 10, 11, 12, 15, 17, 19, 21, 24, 26);
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES)
            .fill("notes", ids.stream().map(DamagedFileFixture::note).toList());
    if (rootLost) {
      file.zeroRoot("notes");
    }
    PageScan pageScan = file.pageScan();
    BtreeScan notes = pageScan.tree("notes").orElseThrow();
    for (int id = 0; id < 28; id++) {
      RecordKey key = RecordKey.ofRowid(id);
      assertThat(notes.hasRow(key, pageScan.pages)).as("has %d", id).isEqualTo(ids.contains(id));
      assertThat(notes.findRow(key, pageScan.pages).map(Cell::rowid))
          .isEqualTo(Optional.of((long) id).filter(row -> ids.contains(row.intValue())));
    }
  }

  @Test
  void aRangeOfConsecutiveRowidsIsKnownWithoutReadingItsPage() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    file.rewrite(2, note(4).nextToDamage(), note(5), note(6), note(7));
    BtreeScan notes = file.tree("notes");
    file.zero(2);
    assertThat(notes.hasRow(RecordKey.ofRowid(6), file.pages())).isTrue();
  }

  @Test
  void aTableWithoutRowidsIsSearchedByItsKey() throws Exception {
    PageScan pageScan =
        new DamagedFileFixture(WORDS)
            .fill("words", range(1, 12, id -> Entry.of(0, text(id * 2), id)))
            .pageScan();
    for (int id = 1; id < 26; id++) {
      RecordKey key = new RecordKey(0, List.of(Entry.sqlValue(text(id))));
      assertThat(pageScan.tree("words").orElseThrow().hasRow(key, pageScan.pages))
          .isEqualTo(id % 2 == 0);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1, 4, false",
    "1, 5, true",
    "8, 9, true",
    "9, 19, false",
    "9, 20, true",
    "23, 30, true",
    "24, 30, false",
    "1, 30, true"
  })
  void aKeyRangeOverlapsIfItSharesAKeyWithAnyCellRange(int first, int last, boolean overlaps)
      throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    file.sheets.set(
        2, Sheet.interior(true, List.of(Entry.of(8).withChild(file.orphan(notes(5, 8)))), 0));
    file.orphan(notes(20, 23));
    BtreeScan notes = file.tree("notes");
    assertThat(notes.overlaps(RecordKey.ofRowid(first), RecordKey.ofRowid(last)))
        .isEqualTo(overlaps);
    assertThat(notes.overlapsReached(RecordKey.ofRowid(first), RecordKey.ofRowid(last)))
        .isEqualTo(overlaps && first <= 8);
  }

  @Test
  void aRebuiltRowCountsAsPresentAlthoughItIsOnNoPage() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + BY_SIZE);
    file.zeroLeaf("notes", 1);
    assertThat(file.tree("notes").hasRow(RecordKey.ofRowid(6), file.pages())).isTrue();
    assertThat(file.tree("notes").findRow(RecordKey.ofRowid(6), file.pages())).isEmpty();
  }

  @Test
  void anIndexKnowsWhereItStoresEachColumn() throws Exception {
    BtreeScan index =
        new DamagedFileFixture(NOTES + "CREATE INDEX both ON notes(size, id)").tree("both");
    assertThat(IntStream.rangeClosed(RecordLayout.ROWID, 3).map(index::positionOf).toArray())
        .containsExactly(-1, 1, -1, 0, -1);
  }
}
