package dev.walguard.sqlite.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.fs.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Decodes pages that SQLite wrote, and compares the result with what SQLite says about them. */
class PageDecoderTest {
  private static final int PAGE_SIZE = 512;
  private static final int LEAF_POINTERS = 8;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {512, 4096, 65536})
  void everyPageHasTheKindCellsAndOverflowPagesThatDbstatReports(int pageSize) throws Exception {
    Path file =
        create(
            pageSize,
            "CREATE TABLE t(a); CREATE INDEX i ON t(a); CREATE TABLE empty(a); CREATE TABLE k(a PRIMARY KEY) WITHOUT ROWID;"
                + PlainSqlite.insert("t", 400, "printf('%04d%.*c', n, n * n / 2, 'x')")
                + PlainSqlite.insert("k", 400, "printf('%0300d', n)")
                + "DELETE FROM t WHERE rowid % 7 = 0; UPDATE t SET a = substr(a, 1, length(a) - 2) WHERE rowid % 5 = 0");
    Pages pages = pages(Files.readAllBytes(file));

    List<String> decoded = new ArrayList<>();
    int overflowPages = 0;
    for (String number :
        PlainSqlite.query(
            file, "SELECT pageno FROM dbstat WHERE pagetype != 'overflow' ORDER BY pageno")) {
      TreePage page = pages.tree(Integer.parseInt(number)).orElseThrow();
      assertThat(page.tidy()).as("page %s is tidy", number).isTrue();
      decoded.add(number + "|" + (page.leaf() ? "leaf" : "internal") + "|" + page.cells().size());
      overflowPages += page.cells().stream().mapToInt(Cell::overflowPages).sum();
    }

    assertThat(decoded)
        .isEqualTo(
            PlainSqlite.query(
                file,
                "SELECT pageno, pagetype, ncell FROM dbstat WHERE pagetype != 'overflow' ORDER BY pageno"));
    assertThat(overflowPages)
        .isPositive()
        .isEqualTo(
            PlainSqlite.query(file, "SELECT pageno FROM dbstat WHERE pagetype = 'overflow'")
                .size());
  }

  @Test
  void valuesOfEverySerialTypeAndRowidsOfEveryLengthAreDecoded() throws Exception {
    Path file =
        create(
            PAGE_SIZE,
            """
            CREATE TABLE t(a, b, c, d, e, f, g, h, i, j, k, l);
            INSERT INTO t(rowid, a, b, c, d, e, f, g, h, i, j, k, l) VALUES (-9223372036854775808,
              NULL, 0, 1, -128, 32767, -8388608, 2147483647, -140737488355328, 9223372036854775807,
              -1.5, x'00ff', printf('%.2000c', 'é'));
            INSERT INTO t(rowid) VALUES (127), (128), (72057594037927935), (9223372036854775807);
            """);

    List<Cell> cells = pages(Files.readAllBytes(file)).tree(2).orElseThrow().cells();

    assertThat(cells)
        .extracting(Cell::rowid)
        .containsExactly(Long.MIN_VALUE, 127L, 128L, (1L << 56) - 1, Long.MAX_VALUE);
    assertThat(cells.get(0).values(Integer.MAX_VALUE))
        .containsExactly(
            SqlValue.NULL,
            SqlValue.integer(0),
            SqlValue.integer(1),
            SqlValue.integer(-128),
            SqlValue.integer(32767),
            SqlValue.integer(-8388608),
            SqlValue.integer(Integer.MAX_VALUE),
            SqlValue.integer(-(1L << 47)),
            SqlValue.integer(Long.MAX_VALUE),
            SqlValue.real(-1.5),
            SqlValue.blob(new byte[] {0, -1}),
            SqlValue.text("é".repeat(2000), UTF_8));
  }

  @Test
  void aCellWhosePointerIsDestroyedIsFoundAndMarkedAsBesideDamage() throws Exception {
    byte[] bytes = fiveRowsOnPageTwo();
    ByteBuffer.wrap(bytes).putShort(PAGE_SIZE + LEAF_POINTERS + 2 * 2, (short) 0);

    TreePage page = pages(bytes).tree(2).orElseThrow();

    assertThat(page.tidy()).isFalse();
    assertThat(page.damagedCells()).isOne();
    assertThat(page.cells()).extracting(Cell::rowid).containsExactlyInAnyOrder(1L, 2L, 3L, 4L, 5L);
    // Cells are stored from the end of the page, so row 3 lies right behind row 4.
    assertThat(page.cells())
        .filteredOn(Cell::besideDamage)
        .extracting(Cell::rowid)
        .containsExactlyInAnyOrder(3L, 4L);
    assertThat(pages(bytes).plainLeaf(2)).isEmpty();
  }

  @Test
  void aFileThatEndsInsideAPageYieldsOnlyTheCompleteCells() throws Exception {
    TreePage page =
        pages(Arrays.copyOf(fiveRowsOnPageTwo(), 2 * PAGE_SIZE - 1)).tree(2).orElseThrow();

    assertThat(page.cells()).extracting(Cell::rowid).containsExactly(2L, 3L, 4L, 5L);
    assertThat(page.damagedCells()).isOne();
  }

  @Test
  void theCellsOfALeafWithoutItsHeaderAreCarved() throws Exception {
    byte[] bytes = fiveRowsOnPageTwo();
    Arrays.fill(bytes, PAGE_SIZE, PAGE_SIZE + 32, (byte) 0);

    assertThat(pages(bytes).tree(2)).isEmpty();
    List<Cell> cells = pages(bytes).carve(2).orElseThrow().cells();
    assertThat(cells).extracting(Cell::rowid).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(cells.get(2).values(PAGE_SIZE))
        .containsExactly(SqlValue.text("this is row 3", UTF_8));
  }

  @Test
  void aRecordWithABrokenOverflowChainIsNotHandedOutAsComplete() throws Exception {
    byte[] bytes =
        Files.readAllBytes(
            create(PAGE_SIZE, "CREATE TABLE t(a); INSERT INTO t VALUES (zeroblob(3000))"));
    int firstOverflow = pages(bytes).tree(2).orElseThrow().cells().get(0).firstOverflowPage();
    ByteBuffer.wrap(bytes).putInt((firstOverflow - 1) * PAGE_SIZE, 0);

    Cell cell = pages(bytes).tree(2).orElseThrow().cells().get(0);

    assertThatThrownBy(() -> cell.writeTo((part, offset, length) -> {}))
        .isInstanceOf(EOFException.class);
  }

  private byte[] fiveRowsOnPageTwo() throws Exception {
    return Files.readAllBytes(
        create(
            PAGE_SIZE, "CREATE TABLE t(a);" + PlainSqlite.insert("t", 5, "'this is row ' || n")));
  }

  private Path create(int pageSize, String script) throws SQLException {
    return PlainSqlite.run(
        folder.resolve("app.db"), "PRAGMA page_size = " + pageSize + ";" + script);
  }

  private static Pages pages(byte[] bytes) throws IOException {
    PageFiles pageFiles = new DiskPageFiles();
    Bytes content = new ArrayBytes(bytes);
    return pageFiles.pages(content, pageFiles.header(content).geometry());
  }
}
