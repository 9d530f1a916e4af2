package dev.walguard.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.engine.SchemaRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which losses of rows count as a collapse, and how they are described. */
class RowCountsTest {
  private static SchemaRow row(String type, String name) {
    return new SchemaRow(type, name, name, 2, Optional.empty());
  }

  @Test
  void onlyTheApplicationsTablesAreListed() {
    assertThat(
            RowCounts.tablesIn(
                List.of(
                    row("table", "notes"),
                    row("index", "by_body"),
                    row("table", "sqlite_sequence"),
                    row("table", "walguard_rows_1"))))
        .containsExactly("notes");
  }

  @Test
  void tableNamesAreComparedWithoutRegardToCase() {
    assertThat(RowCounts.shareATable(List.of("a", "Notes"), List.of("NOTES"))).isTrue();
    assertThat(RowCounts.shareATable(List.of("a", "Notes"), List.of("b"))).isFalse();
  }

  @Test
  void tinyTablesCollapseOnlyIfTheWholeDatabaseIsHalved() {
    RowCounts before = new RowCounts(Map.of("a", 4L, "b", 4L, "unused", 0L));
    assertThat(before.collapsedBy(new RowCounts(Map.of("a", 0L, "b", 4L, "unused", 0L))))
        .containsExactly(new RowCounts.Loss("a", 4, 0));
    assertThat(before.collapsedBy(new RowCounts(Map.of("a", 1L, "b", 4L)))).isEmpty();
  }

  @Test
  void tableThatLostTheMostRowsComesFirst() {
    RowCounts before = new RowCounts(Map.of("a", 1000L, "b", 700L));
    assertThat(before.collapsedBy(new RowCounts(Map.of("a", 500L, "b", 0L))))
        .extracting(RowCounts.Loss::table)
        .containsExactly("b", "a");
  }

  @ParameterizedTest
  @CsvSource({"899, false", "900, true", "1100, true", "1101, false"})
  void tableCountsAsRenamedIfANewOneHasItsSizeToWithinATenth(long rows, boolean renamed) {
    RowCounts before = new RowCounts(Map.of("old", 1000L));
    assertThat(before.collapsedBy(new RowCounts(Map.of("new", rows))).isEmpty()).isEqualTo(renamed);
  }

  @Test
  void newTableExplainsOnlyOneRename() {
    RowCounts before = new RowCounts(Map.of("a", 1000L, "b", 1000L));
    assertThat(before.collapsedBy(new RowCounts(Map.of("c", 1000L)))).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"3, ''", "5, ', and 2 more tables shrank'"})
  void descriptionNamesAtMostThreeTables(int tables, String rest) {
    List<RowCounts.Loss> losses =
        IntStream.range(0, tables).mapToObj(n -> new RowCounts.Loss("t" + n, 20, n)).toList();
    assertThat(RowCounts.describe(losses))
        .isEqualTo(
            "table t0 went from 20 rows to 0, table t1 went from 20 rows to 1, table t2 went from 20 rows to 2"
                + rest);
  }
}
