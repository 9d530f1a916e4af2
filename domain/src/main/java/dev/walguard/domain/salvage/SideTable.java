package dev.walguard.domain.salvage;

import dev.walguard.ports.SchemaRow;
import dev.walguard.ports.Shape;
import dev.walguard.ports.pages.Cell;
import dev.walguard.ports.pages.Datum;
import dev.walguard.ports.pages.Images;
import dev.walguard.ports.pages.Pages;
import dev.walguard.ports.pages.Row;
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
 * A table for rows that cannot go back: each with its page, the reason, and its values as found.
 */
final class SideTable {
  private static final String LOST = "lost: only the columns that an index holds survive";

  private final String name;
  private final List<String> columns;
  private final int rowidColumn;
  private final boolean rowids;
  private final List<Aside> cells;
  private final Map<Key, @Nullable Datum[]> remnants;
  private Digest written = Digest.EMPTY;

  private SideTable(
      String name,
      List<String> columns,
      int rowidColumn,
      boolean rowids,
      List<Aside> cells,
      Map<Key, @Nullable Datum[]> remnants) {
    this.name = name;
    this.columns = columns;
    this.rowidColumn = rowidColumn;
    this.rowids = rowids;
    this.cells = cells;
    this.remnants = remnants;
  }

  static SideTable of(
      String name, Tree table, List<Aside> cells, Map<Key, @Nullable Datum[]> remnants) {
    List<Shape.Field> fields = table.shape.fields();
    int alias =
        IntStream.range(0, fields.size())
            .filter(i -> fields.get(i).rowidAlias())
            .findFirst()
            .orElse(-1);
    return new SideTable(
        name,
        fields.stream().map(Shape.Field::name).toList(),
        alias,
        table.hasRowids(),
        cells,
        remnants);
  }

  static SideTable of(String name, Survey.RowShape shape, List<Aside> cells) {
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

  Digest written() {
    return written;
  }

  SchemaEntry entry(Charset encoding) {
    Set<String> taken = new HashSet<>();
    String list =
        Stream.concat(
                Stream.of("walguard_page", "walguard_reason", "walguard_rowid"), columns.stream())
            .map(column -> quoted(unique(column, taken)))
            .collect(Collectors.joining(", "));
    return SchemaEntry.of(
        new SchemaRow(
            "table", name, name, 0, Optional.of("CREATE TABLE " + quoted(name) + "(" + list + ")")),
        encoding);
  }

  void write(Images images, Pages pages, Charset encoding, Images.NewTree tree) throws IOException {
    for (Aside aside : cells) {
      for (Cell cell : aside.cells(pages)) {
        boolean cut =
            aside.reason() != Aside.Reason.PARTIAL
                && (cell.size() > KeyOrder.MAX_BYTES || !Claims.chainIsWhole(pages, cell));
        String reason = aside.reason().words + (cut ? "; partial: only its start is kept" : "");
        append(
            images,
            tree,
            Datum.integer(aside.page()),
            Datum.text(reason, encoding),
            cell.rowid(),
            cell.values(KeyOrder.MAX_BYTES));
      }
    }
    for (Map.Entry<Key, @Nullable Datum[]> row : remnants.entrySet()) {
      List<Datum> values =
          Arrays.stream(row.getValue())
              .map(value -> Objects.requireNonNullElse(value, Datum.NULL))
              .toList();
      append(images, tree, Datum.NULL, Datum.text(LOST, encoding), row.getKey().rowid(), values);
    }
  }

  /** The wanted name, or the first like it that is not taken. It is then taken. */
  static String unique(String wanted, Set<String> takenInLowerCase) {
    String name = wanted;
    for (int n = 2; !takenInLowerCase.add(name.toLowerCase(Locale.ROOT)); n++) {
      name = wanted + "_" + n;
    }
    return name;
  }

  private void append(
      Images images, Images.NewTree tree, Datum page, Datum reason, long rowid, List<Datum> found)
      throws IOException {
    List<Datum> values =
        new ArrayList<>(List.of(page, reason, rowids ? Datum.integer(rowid) : Datum.NULL));
    for (int i = 0; i < columns.size(); i++) {
      values.add(
          i == rowidColumn ? Datum.integer(rowid) : i < found.size() ? found.get(i) : Datum.NULL);
    }
    Row row = images.row(written.rows() + 1, values);
    tree.append(row);
    written = written.plus(row);
  }

  private static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
