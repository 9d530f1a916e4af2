package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.edited;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Tests which rows are remembered as the ones to give way when a unique key occurs twice. */
class DoubtedRowsTest {
  private final DoubtedRows doubted = new DoubtedRows();

  @Test
  void aRowThatTheIndexLacksIsFoundAtItsPositionInALaterCopy() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.edit(file.leaf("notes", 1), 2, row -> edited(7));
    doubted.remember(file.analysis(), "by_body");
    assertThat(
            doubted.positionsIn(
                new DamagedFileFixture(NOTES).fill("notes", notes(5, 12)).analysis(), "notes"))
        .containsExactly(3L);
  }

  @Test
  void anEmptyIndexCastsDoubtOnNoRow() throws Exception {
    FileAnalysis analysis =
        new DamagedFileFixture(NOTES + BY_BODY).fill("notes", notes(1, 3)).analysis();
    doubted.remember(analysis, "by_body");
    assertThat(doubted.positionsIn(analysis, "notes")).isEmpty();
  }

  @Test
  void rowsThatWereTakenFromABackupAreDoubted() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.zeroLeaf("notes", 1);
    FileAnalysis analysis = file.analysis();
    FileAnalysis complete = twelveNotes("").analysis();
    analysis.compareWith(complete, true);
    doubted.remember(analysis, "by_body");
    assertThat(doubted.positionsIn(complete, "notes")).containsExactlyInAnyOrder(5L, 6L, 7L, 8L);
  }
}
