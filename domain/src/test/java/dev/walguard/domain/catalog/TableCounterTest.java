package dev.walguard.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Progress;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests which tables of a database are counted. */
class TableCounterTest extends RepairCase {
  @Test
  void rowsOfVirtualTablesAreCountedInTheirShadowTablesWithoutTheFullTextIndex() throws Exception {
    world.create(
        World.NOTES
            + World.notes(1, 2)
            + SEARCH
            + "CREATE VIRTUAL TABLE boxes USING rtree(id, x); INSERT INTO boxes VALUES (1, 5)");
    RowCounts counts =
        app.get(TableCounter.class).countCopy(db.main(), Progress.NONE).orElseThrow();
    assertThat(counts.byTable())
        .containsAllEntriesOf(
            Map.of("notes", 2L, "search", 0L, "search_content", 3L, "boxes", 0L, "boxes_rowid", 1L))
        .doesNotContainKeys("search_data", "search_docsize");
  }

  @Test
  void copyThatSqliteCannotReadHasNoCounts() throws Exception {
    lostLeaf();
    assertThat(app.get(TableCounter.class).countCopy(db.main(), Progress.NONE)).isEmpty();
  }
}
