package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.each;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests which root page numbers from an outside schema are accepted. Tables t1 to t4 have their
 * roots on pages 2 to 5, and t1 has its leaves on pages 6 to 8.
 */
class RootPageCheckTest {
  private final AnalysisFixture fixture = new AnalysisFixture();

  private static Sheets fourTables() throws IOException {
    return file(
        each(4, "CREATE TABLE t%d(x TEXT);")
            + each(4, "INSERT INTO t%d VALUES ('a');")
            + each(11, "INSERT INTO t1 VALUES ('b%d');"));
  }

  private static Sheets withoutSchema() throws IOException {
    return fourTables().set(1, Sheet.ZEROED);
  }

  private List<Integer> acceptedRoots(Sheets sheets, SchemaSource.Origin origin, int... roots)
      throws Exception {
    List<SchemaRow> rows =
        IntStream.rangeClosed(1, roots.length)
            .mapToObj(
                n ->
                    new SchemaRow(
                        "table",
                        "t" + n,
                        "t" + n,
                        roots[n - 1],
                        Optional.of("CREATE TABLE t" + n + "(x TEXT)")))
            .toList();
    Schema schema = fixture.of(sheets, new SchemaSource("a copy", rows, origin)).schema();
    return rows.stream().map(row -> schema.rootOf(row.name())).toList();
  }

  private int acceptedRootOfLast(Sheets sheets, int root) throws Exception {
    List<Integer> roots = acceptedRoots(sheets, SchemaSource.Origin.NAMED, 2, 3, 4, root);
    assertThat(roots).startsWith(2, 3, 4);
    return roots.get(3);
  }

  @ParameterizedTest
  @EnumSource(SchemaSource.Origin.class)
  void rootsThatMatchTheFileAreAccepted(SchemaSource.Origin origin) throws Exception {
    assertThat(acceptedRoots(withoutSchema(), origin, 2, 3, 4, 5)).containsExactly(2, 3, 4, 5);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6, 7, 8, 99})
  void theFirstPageAChildAndAPageBehindTheEndAreNoRoots(int root) throws Exception {
    assertThat(acceptedRootOfLast(withoutSchema(), root)).isZero();
  }

  @Test
  void aChildOfTheLastPageIsNoRoot() throws Exception {
    Sheets sheets = withoutSchema();
    sheets.add(Sheet.interior(true, List.of(Entry.of(1).withChild(-4)), 5));
    assertThat(acceptedRootOfLast(sheets, 5)).isZero();
  }

  @Test
  void pointersOnFreeOrUntidyPagesCountForNothing() throws Exception {
    Sheets sheets = withoutSchema();
    sheets.add(Sheet.interior(true, List.of(), 5).untidy(0));
    sheets.free(List.of(sheets.add(Sheet.interior(true, List.of(), 5))));
    assertThat(acceptedRootOfLast(sheets, 5)).isEqualTo(5);
  }

  @Test
  void aFreePageIsNoRoot() throws Exception {
    Sheets sheets = withoutSchema();
    sheets.free(List.of(5));
    assertThat(acceptedRootOfLast(sheets, 5)).isZero();
  }

  @Test
  void aRootOfOneOfTheFilesOwnTablesIsNotGivenToAnother() throws Exception {
    Sheets sheets = edit(fourTables(), 1, rows -> rows.set(3, Entry.of(4, "junk")));
    assertThat(acceptedRootOfLast(sheets, 3)).isZero();
  }

  @Test
  void aTreeOfAnotherKindOrShapeIsNotTheTables() throws Exception {
    assertThat(
            acceptedRootOfLast(
                withoutSchema().set(5, Sheet.leaf(false, List.of(Entry.of(0, "a")))), 5))
        .isZero();

    Sheets sheets = withoutSchema();
    int leaf = sheets.add(Sheet.leaf(true, List.of(Entry.of(1, "a", "b"))));
    assertThat(acceptedRootOfLast(sheets.set(5, Sheet.interior(true, List.of(), leaf)), 5))
        .isZero();
  }

  @Test
  void aDestroyedOrCircularRootDoesNotDiscreditTheSchemaSource() throws Exception {
    assertThat(acceptedRootOfLast(withoutSchema().set(5, Sheet.ZEROED), 5)).isEqualTo(5);
    assertThat(
            acceptedRootOfLast(
                withoutSchema().set(5, Sheet.interior(true, List.of(), 5).untidy(0)), 5))
        .isEqualTo(5);
  }

  @Test
  void withMoreThanAQuarterOfItsRootsWrongACopyHasAnotherLayout() throws Exception {
    assertThat(acceptedRoots(withoutSchema(), SchemaSource.Origin.NAMED, 2, 3, 6))
        .containsExactly(0, 0, 0);
  }

  @Test
  void oneWrongRootDiscreditsAllRootsOfAScript() throws Exception {
    assertThat(acceptedRoots(withoutSchema(), SchemaSource.Origin.SCRIPT, 2, 3, 4, 6))
        .containsExactly(0, 0, 0, 0);
  }
}
