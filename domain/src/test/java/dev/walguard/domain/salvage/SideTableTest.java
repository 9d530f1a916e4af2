package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.BY_NAME;
import static dev.walguard.domain.salvage.AnalysisFixture.PEOPLE;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static dev.walguard.domain.salvage.AnalysisFixture.people;
import static dev.walguard.domain.salvage.AnalysisFixture.zeroLeaf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SideTableTest {
  private final AnalysisFixture fixture = new AnalysisFixture();

  private String sqlOf(Rebuild.Result result, String table) throws IOException {
    return FileAnalysis.schemaOf(fixture.pageFiles, result.file()).orElseThrow().rows().stream()
        .filter(row -> row.name().equals(table))
        .findFirst()
        .flatMap(SchemaRow::sql)
        .orElseThrow();
  }

  @Test
  void ofALostRowItKeepsWhatAnIndexKnew() throws Exception {
    Tables tables =
        fixture.rebuilt(fixture.of(zeroLeaf(file(PEOPLE + BY_NAME + people(6)), "people", 1)));
    String lost = "null|lost: only the columns that an index holds survive|";
    assertThat(tables.rows("walguard_aside_people"))
        .containsExactly(lost + "5|5|p005|null", lost + "6|6|p006|null");
  }

  @Test
  void aRowThatIsCutShortSaysSoOnce() throws Exception {
    Sheets sheets =
        edit(
            file(PEOPLE + people(4)),
            2,
            rows -> {
              rows.set(0, rows.get(0).withChain(99, 1));
              rows.set(1, rows.get(1).withChain(99, 1).nextToDamage());
              rows.set(2, rows.get(2).nextToDamage());
            });
    assertThat(fixture.rebuilt(fixture.of(sheets)).rows("walguard_aside_people"))
        .containsExactly(
            "2|partial: its overflow chain is broken|1|1|p001|null",
            "2|doubtful: it lies next to damaged bytes; partial: only its start is kept|2|2|p002|null",
            "2|doubtful: it lies next to damaged bytes|3|3|p003|30");
  }

  @Test
  void rowsOfNoTableAreKeptByKindAndNumberOfColumns() throws Exception {
    Sheets sheets = file(PEOPLE);
    sheets.add(Sheet.leaf(true, List.of(Entry.of(7, "a", 1))));
    sheets.add(Sheet.leaf(false, List.of(Entry.of(0, "k"))));
    Rebuild.Result result = fixture.of(sheets).rebuild(Map.of(), Optional.empty());
    Tables tables = fixture.read(result);
    assertThat(tables.rows("walguard_rows_2"))
        .containsExactly("3|doubtful: its table is not known|7|a|1");
    assertThat(tables.rows("walguard_keyed_1"))
        .containsExactly("4|doubtful: its table is not known|null|k");
    assertThat(sqlOf(result, "walguard_rows_2")).endsWith("\"walguard_rowid\", \"c1\", \"c2\")");
  }

  @Test
  void namesThatAreTakenInAnyCaseGetANumber() throws Exception {
    Sheets sheets =
        file(
            "CREATE TABLE t(WALGUARD_PAGE TEXT); CREATE TABLE WALGUARD_ASIDE_T(a); CREATE TABLE walguard_aside_t_2(a); INSERT INTO t VALUES ('x')");
    Rebuild.Result result = fixture.of(sheets).rebuild(Map.of("t", Set.of(1L)), Optional.empty());
    assertThat(result.sideTables()).isEqualTo(Map.of("t", "walguard_aside_t_3"));
    assertThat(sqlOf(result, "walguard_aside_t_3"))
        .isEqualTo(
            "CREATE TABLE \"walguard_aside_t_3\"(\"walguard_page\", \"walguard_reason\", \"walguard_rowid\", \"WALGUARD_PAGE_2\")");
    assertThat(fixture.read(result).rows("walguard_aside_t_3"))
        .singleElement()
        .asString()
        .endsWith("|1|x");
  }

  @Test
  void aQuoteInANameIsDoubled() {
    SideTable side = SideTable.of("a\"b", new PageScan.RowShape(true, 1), List.of());
    assertThat(side.entry(StandardCharsets.UTF_8).row().sql().orElseThrow())
        .startsWith("CREATE TABLE \"a\"\"b\"(");
  }

  @Test
  void itsRowsAreNumberedFromOneAndHaveJustItsColumns() throws Exception {
    FileAnalysis analysis = fixture.of(file(PEOPLE + people(2)));
    Path file = analysis.rebuild(Map.of("people", Set.of(1L, 2L)), Optional.empty()).file();
    Sheets result = Sheets.read(new ArrayBytes(fixture.world.disk.read(file)));
    assertThat(result.tree(result.root("walguard_aside_people")).entries())
        .extracting(Entry::rowid, row -> row.values().size())
        .containsExactly(tuple(1L, 6), tuple(2L, 6));
    assertThat(result.tree(1).entries()).extracting(Entry::rowid).containsExactly(1L, 2L);
  }
}
