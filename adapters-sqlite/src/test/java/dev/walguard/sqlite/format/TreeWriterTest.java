package dev.walguard.sqlite.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rewrites databases that SQLite made, and has SQLite check and read the result. */
class TreeWriterTest {
  private static final String SCHEMA =
      "CREATE TABLE t(id INTEGER PRIMARY KEY, a); CREATE INDEX i ON t(a); CREATE TABLE k(a PRIMARY KEY, b) WITHOUT ROWID;";

  /** How the rows get into the new trees. */
  enum Method {
    ROW_BY_ROW,
    COPY_LEAVES,
    KEEP_LEAVES_IN_PLACE
  }

  private final PageFiles pageFiles = new DiskPageFiles();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "512, NONE, ROW_BY_ROW", "512, FULL, ROW_BY_ROW", "4096, INCREMENTAL, ROW_BY_ROW",
        "65536, NONE, ROW_BY_ROW",
    "512, NONE, COPY_LEAVES", "512, FULL, COPY_LEAVES", "512, NONE, KEEP_LEAVES_IN_PLACE",
        "4096, NONE, KEEP_LEAVES_IN_PLACE"
  })
  void deepTreesWithOverflowChainsAreSound(int pageSize, String autoVacuum, Method method)
      throws Exception {
    String value =
        "printf('%05d%.*c', n, iif(n % 500 = 0, 70000, iif(n % 100 = 0, 900, n % 40)), 'x')";
    assertRewriteIsSound(
        "PRAGMA page_size = %d; PRAGMA auto_vacuum = %s;".formatted(pageSize, autoVacuum)
            + SCHEMA
            + PlainSqlite.insert("t", 3000, "n * 1000003 - 99999999, " + value)
            + PlainSqlite.insert("k", 1000, value + ", n"),
        method);
  }

  /** The counts pass the points where a leaf, and then an interior page, has just become full. */
  @Test
  void treesOfEverySmallSizeAreSound() throws Exception {
    for (int rows = 0; rows <= 40; rows++) {
      assertRewriteIsSound(
          "PRAGMA page_size = 512;"
              + SCHEMA
              + PlainSqlite.insert("t", rows, "n, printf('%090d', n)"),
          Method.values()[rows % Method.values().length]);
    }
  }

  @Test
  void recordsOfEveryLengthAroundTheOverflowThresholdsAreSound() throws Exception {
    assertRewriteIsSound(
        "PRAGMA page_size = 512;" + SCHEMA + PlainSqlite.insert("t", 1600, "n, randomblob(n)"),
        Method.ROW_BY_ROW);
  }

  @Test
  void aSchemaThatFitsOnAPageButNotBesideTheHeaderIsSound() throws Exception {
    Path rewritten =
        assertRewriteIsSound(
            "PRAGMA page_size = 512; CREATE TABLE t(" + "a".repeat(420) + ")", Method.ROW_BY_ROW);

    assertThat(PlainSqlite.query(rewritten, "SELECT pagetype, ncell FROM dbstat WHERE pageno = 1"))
        .containsExactly("internal|0");
  }

  private Path assertRewriteIsSound(String script, Method method) throws Exception {
    Path original = PlainSqlite.run(Files.createTempFile(folder, "original", ".db"), script);
    Path rewritten = rewrite(original, method);

    assertThat(PlainSqlite.query(rewritten, "PRAGMA integrity_check"))
        .as(script)
        .containsExactly("ok");
    for (String table :
        PlainSqlite.query(original, "SELECT name FROM sqlite_schema WHERE type = 'table'")) {
      String columns =
          PlainSqlite.query(
                  original,
                  "SELECT group_concat('quote(' || name || ')') FROM pragma_table_info('"
                      + table
                      + "')")
              .get(0);
      String everyRow = "SELECT " + columns + " FROM " + table + " NOT INDEXED";
      assertThat(PlainSqlite.query(rewritten, everyRow))
          .isEqualTo(PlainSqlite.query(original, everyRow));
    }
    return rewritten;
  }

  private Path rewrite(Path original, Method method) throws IOException {
    byte[] bytes = Files.readAllBytes(original);
    FileHeader header = pageFiles.header(new ArrayBytes(bytes));
    Pages pages = pageFiles.pages(new ArrayBytes(bytes), header.geometry());
    List<Row> schemaRows = rowsOfTable(pages, 1);
    Path target = Files.createTempFile(folder, "rewritten", ".db");
    try (PageFiles.NewPageFile file =
        method == Method.KEEP_LEAVES_IN_PLACE
            ? pageFiles.extend(Files.write(target, bytes), header.geometry(), schemaRows.size())
            : pageFiles.create(target, header.geometry(), schemaRows.size())) {
      PageFiles.NewTree schema = file.tree(1, true);
      for (int i = 0; i < schemaRows.size(); i++) {
        List<SqlValue> values = new ArrayList<>(schemaRows.get(i).values(Integer.MAX_VALUE));
        int oldRoot = (int) values.set(3, SqlValue.integer(file.root(i))).bits();
        PageFiles.NewTree tree =
            file.tree(file.root(i), pages.tree(oldRoot).orElseThrow().rowids());
        copy(pages, oldRoot, tree, method != Method.ROW_BY_ROW);
        tree.finish();
        schema.append(pageFiles.row(i + 1, values));
      }
      schema.finish();
      file.finish(header);
    }
    return target;
  }

  private static void copy(Pages pages, int number, PageFiles.NewTree tree, boolean wholeLeaves)
      throws IOException {
    TreePage page = pages.tree(number).orElseThrow();
    if (wholeLeaves && pages.plainLeaf(number).isPresent()) {
      tree.appendLeaf(pages, number, page.cells().get(page.cells().size() - 1).rowid());
      return;
    }
    for (Cell cell : page.cells()) {
      if (!page.leaf()) {
        copy(pages, cell.child(), tree, wholeLeaves);
      }
      if (page.leaf() || (!page.rowids() && !wholeLeaves)) {
        tree.append(cell);
      } else if (!page.rowids()) {
        tree.divide(cell);
      }
    }
    if (!page.leaf()) {
      copy(pages, page.rightChild(), tree, wholeLeaves);
    }
  }

  private static List<Row> rowsOfTable(Pages pages, int number) throws IOException {
    TreePage page = pages.tree(number).orElseThrow();
    List<Row> rows = new ArrayList<>(page.leaf() ? page.cells() : List.of());
    for (int child : page.children().toArray()) {
      rows.addAll(rowsOfTable(pages, child));
    }
    return rows;
  }
}
