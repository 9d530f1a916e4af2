package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.engine.SharedRows.Side;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one table's {@link SharedRows} during a merge, in a temporary table that records where
 * each row is in the ancestor.
 *
 * <p>In the SQL, {@code k} is the entry in that temporary table, {@code a} the ancestor's row, and
 * {@code s} a side's row.
 */
final class TrackedTable {
  /** Longer values are not searched for duplicates, which would sort all of them. */
  private static final int MAX_UNIQUE_TEXT_LENGTH = 500;

  private final Sql sql;
  private final MergedTable table;
  private final RowIdentity rows;
  private final String quoted;
  private final String entries;

  /** A superset of the pages that the table has had in any state inspected so far. */
  private @Nullable BitSet pages;

  TrackedTable(Sql sql, MergedTable table) throws SQLException {
    this.sql = sql;
    this.table = table;
    this.rows = table.rows;
    this.quoted = Sql.name(table.name);
    this.entries = table.changes + "_tracked";
    // An entry has no id until it is listed.
    sql.run(
        """
        CREATE TABLE %1$s(id UNIQUE, %2$s, RETIRED_refers DEFAULT 0, CURRENT_refers DEFAULT 0, RETIRED_trace DEFAULT 0, CURRENT_trace DEFAULT 0,
          RETIRED_reused DEFAULT 0, CURRENT_reused DEFAULT 0, RETIRED_child DEFAULT 0, CURRENT_child DEFAULT 0, UNIQUE (%2$s))"""
            .formatted(entries, table.places("", "a")));
  }

  static String schema(Side side) {
    return side == Side.RETIRED ? MergedTable.RETIRED : "main";
  }

  void addChangedRows() throws SQLException {
    String places = table.places("", "a");
    sql.run(
        "INSERT OR IGNORE INTO %s(%s) SELECT %2$s FROM %s WHERE kind <> 'INSERTED'"
            .formatted(entries, places, table.changes));
    sql.run(
        "INSERT OR IGNORE INTO %s(%s) SELECT %s FROM ancestor.%s a WHERE NOT EXISTS (SELECT 1 FROM main.%4$s s WHERE %s)"
            .formatted(entries, places, rows.placeOf("a"), quoted, rows.sameRow("s", "a")));
  }

  /** Adds the rows that {@code children}, a FROM clause with the alias {@code r}, refer to. */
  void addReferredRows(Side side, ForeignKey key, String children) throws SQLException {
    sql.run(
        "INSERT INTO %s(%s, %s_refers) SELECT %s, 1 FROM %s CROSS JOIN ancestor.%s a WHERE %s ON CONFLICT DO UPDATE SET %3$s_refers = 1"
            .formatted(
                entries,
                table.places("", "a"),
                side,
                rows.placeOf("a"),
                children,
                quoted,
                key.refers("r", "a")));
  }

  /**
   * Flags the rows that are still referred to by a child row which the side cannot have deleted and
   * inserted again.
   */
  void noteKeptChildren(Side side, ForeignKey key, TrackedTable child) throws SQLException {
    if (sql.number(
            "SELECT EXISTS (SELECT 1 FROM %s WHERE id IS NULL AND (RETIRED_refers OR CURRENT_refers))"
                .formatted(entries))
        == 0) {
      return;
    }
    sql.run(
        """
        UPDATE %1$s SET %2$s_child = 1 WHERE (%3$s) IN (
          SELECT %4$s FROM ancestor.%5$s r CROSS JOIN ancestor.%6$s a ON %7$s CROSS JOIN %8$s.%5$s s ON %9$s WHERE %10$s)"""
            .formatted(
                entries,
                side,
                table.places("", "a"),
                Sql.each("+a.%s", rows.place()),
                child.quoted,
                quoted,
                key.refers("r", "a"),
                schema(side),
                child.rows.sameRow("s", "r"),
                child.keepsRowid(side, "s", "r")));
  }

  /** Numbers the new entries from {@code after} on, and returns them. */
  List<SharedRows.Row> listNew(long after) throws SQLException {
    sql.update(
        "UPDATE %1$s SET id = ?1 + n FROM (SELECT rowid AS entry, row_number() OVER () AS n FROM %1$s WHERE id IS NULL) WHERE rowid = entry"
            .formatted(entries),
        after);
    return sql.list(
        "SELECT k.id, %s, %s, %s FROM %s LEFT JOIN retired.%s t ON %s LEFT JOIN main.%5$s m ON %s WHERE k.id > ?"
            .formatted(
                rows.exists("t") + " AND " + rows.exists("m") + " AND " + rows.sameValues("t", "m"),
                version(Side.RETIRED, "t"),
                version(Side.CURRENT, "m"),
                withAncestorRow(),
                quoted,
                rows.sameKey("t", "a"),
                rows.sameKey("m", "a")),
        row ->
            new SharedRows.Row(
                row.getLong(1), table.name, version(row, 3), version(row, 7), row.getBoolean(2)),
        after);
  }

  /**
   * Whether a commit that did not change the schema can have changed this table. To get a new page,
   * a table must write a page that it already has, so its new pages are always among the pages of a
   * commit that passes this test.
   */
  boolean mayBeWrittenBy(BitSet writtenPages) throws SQLException {
    if (pages == null) {
      pages = new BitSet();
      sql.collect(
          "SELECT pageno FROM dbstat('ancestor') WHERE name = ?",
          row -> row.getInt(1),
          pages::set,
          table.name);
    }
    // A virtual table has no pages under its own name.
    if (pages.isEmpty()) {
      return true;
    }
    if (!pages.intersects(writtenPages)) {
      return false;
    }
    pages.or(writtenPages);
    pages.clear(1);
    return true;
  }

  /**
   * Updates the traces from the attached schema {@code state}, which is the side's state after one
   * commit. A trace only increases: 0 is unchanged, 1 is changed, and 2 is absent.
   */
  void inspect(Side side, long after) throws SQLException {
    String trace =
        "coalesce((SELECT NOT %s FROM ancestor.%s a CROSS JOIN state.%2$s s ON %s WHERE %s), 2)"
            .formatted(
                rows.sameValues("s", "a"),
                quoted,
                rows.sameKey("s", "a"),
                table.isRowOf("k", "a", "a"));
    sql.update(
        "UPDATE %s AS k SET %s_trace = %s WHERE id > ? AND %2$s_trace < 2 AND %2$s_trace < %3$s"
            .formatted(entries, side, trace),
        after);
  }

  List<Map.Entry<Long, SharedRows.Trace>> traces(Side side, long after) throws SQLException {
    return sql.list(
        "SELECT id, %s_trace FROM %s WHERE id > ? AND %1$s_trace".formatted(side, entries),
        row ->
            Map.entry(
                row.getLong(1),
                row.getInt(2) == 1 ? SharedRows.Trace.CHANGED : SharedRows.Trace.ABSENT),
        after);
  }

  void markReused(Side side, long id) throws SQLException {
    sql.update("UPDATE %s SET %s_reused = 1 WHERE id = ?".formatted(entries, side), id);
  }

  boolean hasReusedKeys(Side side) throws SQLException {
    return sql.number("SELECT max(%s_reused) FROM %s".formatted(side, entries)) > 0;
  }

  /** The condition that the side has given the key of this row to a different row. */
  String isReused(Side side, String row) {
    return "EXISTS (SELECT 1 FROM ancestor.%s ka CROSS JOIN %s k ON %s WHERE %s AND k.%s_reused)"
        .formatted(
            quoted, entries, table.isChangeOf("k", "a", "ka"), rows.sameKey("ka", row), side);
  }

  /** A FROM clause for the entries and their rows in the ancestor. */
  String withAncestorRow() {
    return "%s k CROSS JOIN ancestor.%s a ON %s"
        .formatted(entries, quoted, table.isRowOf("k", "a", "a"));
  }

  MergedTable table() {
    return table;
  }

  /**
   * Returns the four result columns of a {@link SharedRows.Version}. The last holds the evidence as
   * three bits, and is computed only for rows that need it.
   */
  private String version(Side side, String row) throws SQLException {
    String same = rows.sameValues(row, "a");
    return """
        %1$s, NOT (%1$s AND %2$s), k.%3$s_refers, CASE
          WHEN NOT (k.RETIRED_refers OR k.CURRENT_refers) OR NOT %1$s OR %2$s THEN NULL
          ELSE (k.%3$s_child OR %4$s) + 2 * %5$s + 4 * %6$s END"""
        .formatted(
            rows.exists(row),
            same,
            side,
            keepsRowid(side, row, "a"),
            anyText(
                "length(a.%1$s) BETWEEN 1 AND "
                    + MAX_UNIQUE_TEXT_LENGTH
                    + " AND a.%1$s IS %2$s.%1$s COLLATE BINARY AND a.%1$s IN (SELECT u.%1$s FROM ancestor.%3$s u WHERE length(u.%1$s) <= "
                    + MAX_UNIQUE_TEXT_LENGTH
                    + " GROUP BY 1 HAVING count(*) = 1)",
                row),
            anyText("a.%1$s IS NOT %2$s.%1$s COLLATE BINARY", row));
  }

  private static SharedRows.Version version(ResultSet row, int first) throws SQLException {
    int bits = row.getInt(first + 3);
    Optional<SharedRows.Evidence> evidence =
        row.wasNull()
            ? Optional.empty()
            : Optional.of(new SharedRows.Evidence((bits & 1) > 0, (bits & 2) > 0, (bits & 4) > 0));
    return new SharedRows.Version(
        row.getBoolean(first), row.getBoolean(first + 1), row.getBoolean(first + 2), evidence);
  }

  /**
   * Returns the condition that any text or blob outside the key meets {@code condition}, which is a
   * format whose arguments are the column, the row and the table.
   */
  private String anyText(String condition, String row) {
    List<String> cases = new ArrayList<>();
    for (String column : rows.columns()) {
      if (!rows.key().contains(column)) {
        cases.add(
            "WHEN typeof(a.%s) IN ('text', 'blob') AND %s THEN 1"
                .formatted(column, condition.formatted(column, row, quoted)));
      }
    }
    return cases.isEmpty()
        ? "0"
        : cases.stream().collect(Collectors.joining(" ", "CASE ", " ELSE 0 END"));
  }

  /**
   * Returns the condition that a row still has a rowid that SQLite could not have reused. SQLite
   * gives a new row the highest rowid plus one, so it cannot reuse a rowid while a higher one
   * remains. With AUTOINCREMENT it never reuses one.
   */
  private String keepsRowid(Side side, String row, String ancestorRow) throws SQLException {
    if (!rows.rowids()) {
      return "0";
    }
    String kept = rows.placeOf(row) + " = " + rows.placeOf(ancestorRow);
    if (sql.number("SELECT count(*) FROM ancestor.sqlite_master WHERE name = 'sqlite_sequence'") > 0
        && sql.number("SELECT count(*) FROM ancestor.sqlite_sequence WHERE name = ?", table.name)
            > 0) {
      return kept;
    }
    return "(%s AND %s < coalesce((SELECT %s FROM ancestor.%s ha CROSS JOIN %s.%4$s hs ON %s = %3$s WHERE %s ORDER BY 1 DESC LIMIT 1), %2$s))"
        .formatted(
            kept,
            rows.placeOf(row),
            rows.placeOf("ha"),
            quoted,
            schema(side),
            rows.placeOf("hs"),
            rows.sameValues("hs", "ha"));
  }
}
