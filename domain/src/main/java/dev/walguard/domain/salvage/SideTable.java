package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table for the salvaged rows that cannot go back into their own table. Each row has its
 * page number, the reason, its rowid, and its values as they were found.
 */
final class SideTable {
  private static final String LOST_ROW_REASON =
      "lost: only the columns that an index holds survive";

  private final String name;
  private final List<String> columns;

  /** The position of the INTEGER PRIMARY KEY column, whose value is the rowid, or -1. */
  private final int rowidColumn;

  private final boolean rowids;
  private final List<SetAsideCells> cells;

  /** The lost rows, each with the column values that survive in indexes. */
  private final Map<RecordKey, @Nullable SqlValue[]> lostRows;

  private RowDigest written = RowDigest.EMPTY;

  private SideTable(
      String name,
      List<String> columns,
      int rowidColumn,
      boolean rowids,
      List<SetAsideCells> cells,
      Map<RecordKey, @Nullable SqlValue[]> lostRows) {
    this.name = name;
    this.columns = columns;
    this.rowidColumn = rowidColumn;
    this.rowids = rowids;
    this.cells = cells;
    this.lostRows = lostRows;
  }

  static SideTable of(
      String name,
      BtreeScan table,
      List<SetAsideCells> cells,
      Map<RecordKey, @Nullable SqlValue[]> lostRows) {
    List<RecordLayout.Field> fields = table.shape.fields();
    int alias =
        IntStream.range(0, fields.size())
            .filter(i -> fields.get(i).rowidAlias())
            .findFirst()
            .orElse(-1);
    return new SideTable(
        name,
        fields.stream().map(RecordLayout.Field::name).toList(),
        alias,
        table.hasRowids(),
        cells,
        lostRows);
  }

  static SideTable of(String name, PageScan.RowShape shape, List<SetAsideCells> cells) {
    return new SideTable(
        name,
        IntStream.rangeClosed(1, shape.columns()).mapToObj(i -> "c" + i).toList(),
        -1,
        shape.rowids(),
        cells,
        Map.of());
  }

  String name() {
    return name;
  }

  RowDigest written() {
    return written;
  }

  SchemaEntry entry(Charset encoding) {
    Set<String> taken = new HashSet<>();
    String columnList =
        Stream.concat(
                Stream.of("walguard_page", "walguard_reason", "walguard_rowid"), columns.stream())
            .map(column -> quoted(reserveName(column, taken)))
            .collect(Collectors.joining(", "));
    return SchemaEntry.of(
        new SchemaRow(
            "table",
            name,
            name,
            0,
            Optional.of("CREATE TABLE " + quoted(name) + "(" + columnList + ")")),
        encoding);
  }

  void write(PageFiles pageFiles, Pages pages, Charset encoding, PageFiles.NewTree tree)
      throws IOException {
    for (SetAsideCells aside : cells) {
      for (Cell cell : aside.cells(pages)) {
        boolean truncated =
            aside.reason() != SetAsideCells.Reason.PARTIAL
                && (cell.size() > KeyOrder.MAX_BYTES || !PageOwnership.isChainIntact(pages, cell));
        String reason =
            aside.reason().description + (truncated ? "; partial: only its start is kept" : "");
        append(
            pageFiles,
            tree,
            SqlValue.integer(aside.page()),
            SqlValue.text(reason, encoding),
            cell.rowid(),
            cell.values(KeyOrder.MAX_BYTES));
      }
    }
    for (Map.Entry<RecordKey, @Nullable SqlValue[]> row : lostRows.entrySet()) {
      List<SqlValue> values =
          Arrays.stream(row.getValue())
              .map(value -> Objects.requireNonNullElse(value, SqlValue.NULL))
              .toList();
      append(
          pageFiles,
          tree,
          SqlValue.NULL,
          SqlValue.text(LOST_ROW_REASON, encoding),
          row.getKey().rowid(),
          values);
    }
  }

  /**
   * Returns {@code wanted}, with a number appended if that name is taken, and adds the result to
   * the taken names.
   */
  static String reserveName(String wanted, Set<String> takenInLowerCase) {
    String name = wanted;
    for (int n = 2; !takenInLowerCase.add(name.toLowerCase(Locale.ROOT)); n++) {
      name = wanted + "_" + n;
    }
    return name;
  }

  private void append(
      PageFiles pageFiles,
      PageFiles.NewTree tree,
      SqlValue page,
      SqlValue reason,
      long rowid,
      List<SqlValue> storedValues)
      throws IOException {
    List<SqlValue> values =
        new ArrayList<>(List.of(page, reason, rowids ? SqlValue.integer(rowid) : SqlValue.NULL));
    for (int i = 0; i < columns.size(); i++) {
      values.add(
          i == rowidColumn
              ? SqlValue.integer(rowid)
              : i < storedValues.size() ? storedValues.get(i) : SqlValue.NULL);
    }
    Row row = pageFiles.row(written.rows() + 1, values);
    tree.append(row);
    written = written.plus(row);
  }

  private static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
