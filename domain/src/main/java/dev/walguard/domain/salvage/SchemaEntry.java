package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * One row of {@code sqlite_schema}, both decoded and as stored. The stored values are kept so that
 * SQL which is not valid text survives a rebuild.
 *
 * @param rowid the row's rowid, or zero if the row does not come from the file's own schema table
 */
record SchemaEntry(SchemaRow row, List<SqlValue> values, long rowid) {
  static final Set<String> TYPES = Set.of("table", "index", "view", "trigger");
  private static final Pattern VIRTUAL =
      Pattern.compile("(?i)create\\s+virtual\\s.*", Pattern.DOTALL);

  static SchemaEntry of(SchemaRow row, Charset encoding) {
    return new SchemaEntry(
        row,
        List.of(
            SqlValue.text(row.type(), encoding),
            SqlValue.text(row.name(), encoding),
            SqlValue.text(row.table(), encoding),
            SqlValue.integer(row.root()),
            row.sql().map(sql -> SqlValue.text(sql, encoding)).orElse(SqlValue.NULL)),
        0);
  }

  /** Decodes a cell. Returns empty unless it looks like a schema row. */
  static Optional<SchemaEntry> of(Cell cell, Charset encoding) throws IOException {
    List<SqlValue> values = cell.columns() == 5 ? cell.values(KeyOrder.MAX_BYTES) : List.of();
    List<String> texts = values.stream().map(value -> new String(value.bytes(), encoding)).toList();
    if (values.size() != 5
        || !TYPES.contains(texts.get(0))
        || values.get(1).storage() != SqlValue.Storage.TEXT) {
      return Optional.empty();
    }
    long root = values.get(3).storage() == SqlValue.Storage.INTEGER ? values.get(3).bits() : 0;
    Optional<String> sql =
        values.get(4).storage() == SqlValue.Storage.NULL
            ? Optional.empty()
            : Optional.of(texts.get(4));
    return Optional.of(
        new SchemaEntry(
            new SchemaRow(
                texts.get(0),
                texts.get(1),
                texts.get(2),
                root == (int) root ? (int) root : -1,
                sql),
            values,
            cell.rowid()));
  }

  /** Whether the object has a b-tree. Views, triggers and virtual tables have none. */
  boolean hasTree() {
    return row.type().equals("index")
        || (row.type().equals("table") && !VIRTUAL.matcher(row.sql().orElse("")).matches());
  }

  /**
   * Returns the name in the form that SQLite keeps unique. Triggers have their own namespace, and
   * case is ignored only for ASCII letters.
   */
  String identity() {
    StringBuilder folded = new StringBuilder(row.type().equals("trigger") ? "trigger " : "object ");
    row.name()
        .chars()
        .forEach(c -> folded.append((char) (c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c)));
    return folded.toString();
  }

  /**
   * Returns the row without its root page number, so that definitions can be compared between
   * files.
   */
  SchemaRow definition() {
    return new SchemaRow(row.type(), row.name(), row.table(), 0, row.sql());
  }

  SchemaEntry withRoot(int root) {
    List<SqlValue> moved = new ArrayList<>(values);
    moved.set(3, SqlValue.integer(root));
    return new SchemaEntry(
        new SchemaRow(row.type(), row.name(), row.table(), root, row.sql()), moved, rowid);
  }

  String describe() {
    return row.type() + " " + row.name() + row.sql().map(sql -> ": " + sql).orElse("");
  }
}
