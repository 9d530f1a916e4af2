package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaEntryTest {
  private static SchemaEntry entry(String type, String name, String sql) {
    return SchemaEntry.of(new SchemaRow(type, name, "t", 2, Optional.ofNullable(sql)), UTF_8);
  }

  private static Optional<SchemaEntry> read(Object... values) throws IOException {
    AnalysisFixture fixture = new AnalysisFixture();
    Sheets sheets =
        new Sheets(Sheets.NEW_HEADER).set(1, Sheet.leaf(true, List.of(Entry.of(7, values))));
    try (PageFiles.PageFile pageFile = fixture.pageFiles.open(fixture.save(sheets.bytes()))) {
      return SchemaEntry.of(
          pageFile.pages(sheets.header.geometry()).tree(1).orElseThrow().cells().get(0), UTF_8);
    }
  }

  @Test
  void namesAreTheSameWhateverTheCaseOfTheirAsciiLetters() {
    assertThat(entry("table", "AMZ", null).identity())
        .isEqualTo(entry("index", "amz", null).identity());
    assertThat(
            Stream.of("@", "`", "[", "{", "\u00c4", "\u00e4")
                .map(name -> entry("table", name, null).identity()))
        .doesNotHaveDuplicates();
  }

  @Test
  void aTriggerMayShareItsNameWithATable() {
    assertThat(entry("trigger", "t", null).identity())
        .isNotEqualTo(entry("table", "t", null).identity());
  }

  @ParameterizedTest
  @CsvSource({
    "table, CREATE TABLE t(a), true",
    "index, , true",
    "table, create  Virtual table t USING fts5(a), false",
    "view, CREATE VIEW t, false"
  })
  void onlyIndexesAndOrdinaryTablesHaveTrees(String type, String sql, boolean tree) {
    assertThat(entry(type, "t", sql).hasTree()).isEqualTo(tree);
  }

  @Test
  void aRowIsStoredInTheFilesEncoding() {
    assertThat(
            SchemaEntry.of(new SchemaRow("index", "i", "t", 2, Optional.empty()), UTF_16LE)
                .withRoot(9)
                .values())
        .containsExactly(
            SqlValue.text("index", UTF_16LE),
            SqlValue.text("i", UTF_16LE),
            SqlValue.text("t", UTF_16LE),
            SqlValue.integer(9),
            SqlValue.NULL);
  }

  @Test
  void cellsOfAnotherShapeAreNoSchemaRows() throws IOException {
    assertThat(read("table", "t", "t", 2)).isEmpty();
    assertThat(read("chair", "t", "t", 2, "sql")).isEmpty();
    assertThat(read("table", 5, "t", 2, "sql")).isEmpty();
  }

  @Test
  void aRootThatIsNoPageNumberPointsNowhere() throws IOException {
    assertThat(read("table", "t", "t", 2.5, "sql").orElseThrow().row().root()).isZero();
    assertThat(read("table", "t", "t", (1L << 32) + 2, "sql").orElseThrow().row().root())
        .isNegative();
  }

  @Test
  void anIndexOfAConstraintHasNoSqlToShow() throws IOException {
    SchemaEntry entry = read("index", "i", "t", 3, null).orElseThrow();
    assertThat(entry.row()).isEqualTo(new SchemaRow("index", "i", "t", 3, Optional.empty()));
    assertThat(entry.rowid()).isEqualTo(7);
    assertThat(entry.describe()).isEqualTo("index i");
  }
}
