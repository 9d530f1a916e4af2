package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Sheet;
import dev.walguard.model.Progress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests how the pages that fail a checksum are grouped by their owners. */
class PagesOfOwnerTest {
  @Test
  void failingPagesAreGroupedByOwnerAndOnlyTablesAndTheSchemaHoldData() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    assertThat(file.analysis().pagesFailing(page -> false))
        .containsExactly(
            new PagesOfOwner("", true, List.of(1)),
            new PagesOfOwner("notes", true, List.of(2, 4, 5, 6)),
            new PagesOfOwner("by_body", false, List.of(3, 7, 8, 9)));
    assertThat(file.progress.get("checking page checksums")).hasSize(9);
    assertThat(file.analysis().pagesFailing(page -> true)).isEmpty();
  }

  @Test
  void aFreelistTrunkIsTestedButFreeLeavesAndOrphansAreNot() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    file.freed(notes(1, 2));
    file.sheets.add(Sheet.ZEROED);
    assertThat(file.analysis().pagesFailing(page -> false))
        .contains(new PagesOfOwner("", false, List.of(file.sheets.header.firstTrunk())));
  }

  @Test
  void thePointerMapIsTested() throws Exception {
    assertThat(
            new DamagedFileFixture("PRAGMA auto_vacuum = FULL;" + NOTES)
                .analysis()
                .pagesFailing(page -> false))
        .contains(new PagesOfOwner("", false, List.of(2)));
  }

  @Test
  void theFirstPageIsSkippedIfItsHeaderIsKnownToBeDamaged() throws Exception {
    assertThat(
            PagesOfOwner.failing(
                new DamagedFileFixture(NOTES).pageScan(), true, page -> false, Progress.NONE))
        .containsExactly(new PagesOfOwner("notes", true, List.of(2)));
  }
}
