package dev.walguard.sqlite.engine;

import dev.walguard.model.RevertReport;
import dev.walguard.model.RowChange;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/**
 * Reads and applies the changes that a {@link MergedTable} has found, many at a time and without
 * holding them in memory. Each change has a verdict: NULL to apply it, an empty text to skip it, or
 * the reason why it is a conflict. The aliases in the SQL are those of {@link MergedTable}.
 */
final class RevertedTable {
  /** A change may fail until another has freed a unique value, so it is tried again. */
  private static final int MAX_RETRIES = 500_000;

  final MergedTable table;
  private final Sql sql;
  private final RowIdentity rows;
  private final String target;

  RevertedTable(Sql sql, MergedTable table) throws SQLException {
    this.sql = sql;
    this.table = table;
    this.rows = table.rows;
    this.target = "main." + Sql.name(table.name);
    table.find(0);
    sql.run(
        "ALTER TABLE %1$s ADD verdict; ALTER TABLE %1$s ADD moved DEFAULT 0"
            .formatted(table.changes));
    if (rows.kind() == Merger.Key.NONE) {
      // A row whose rowid is taken may be back already, under another rowid.
      sql.run(
          "UPDATE %s SET state = 'AS_RETIRED' WHERE id IN (SELECT c.id FROM %s WHERE c.kind = 'INSERTED' AND c.state = 'OTHER' AND %s IN (SELECT %s FROM %s m))"
              .formatted(
                  table.changes,
                  table.joinedToChanges("t"),
                  rows.content("t"),
                  rows.content("m"),
                  target));
    }
  }

  /**
   * A row that is to be deleted has also changed if a column that was added since has been given a
   * value.
   */
  void compareAddedColumns() throws SQLException {
    List<String> differences = new ArrayList<>();
    for (Map.Entry<String, String> column :
        sql.list(
            "SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?, 'main')",
            row -> Map.entry(Sql.name(row.getString(1)), row.getString(2)),
            table.name)) {
      String name = column.getKey();
      if (table.withAncestor && rows.columns().stream().noneMatch(name::equalsIgnoreCase)) {
        differences.add(
            "m.%s IS NOT (%s)"
                .formatted(
                    name,
                    table.hasColumns(MergedTable.ANCESTOR, List.of(name))
                        ? "a." + name
                        : column.getValue()));
      }
    }
    if (!differences.isEmpty()) {
      sql.update(
          "UPDATE %s SET state = 'OTHER' WHERE id IN (SELECT c.id FROM %s CROSS JOIN %s m ON %s WHERE c.kind = 'DELETED' AND (%s))"
              .formatted(
                  table.changes,
                  table.joinedToChanges("a"),
                  target,
                  table.isRowOf("c", "m", "m"),
                  String.join(" OR ", differences)));
    }
  }

  List<RowComparer.Group> groups(String condition) throws SQLException {
    return sql.list(
        "SELECT kind, state, count(*) FROM %s WHERE %s GROUP BY 1, 2"
            .formatted(table.changes, condition),
        row ->
            new RowComparer.Group(
                Merger.Kind.valueOf(row.getString(1)),
                Merger.Current.valueOf(row.getString(2)),
                row.getLong(3)));
  }

  void setVerdict(RowComparer.Group group, String verdict) throws SQLException {
    sql.update(
        "UPDATE " + table.changes + " SET verdict = ? WHERE kind = ? AND state = ?",
        verdict,
        group.kind().name(),
        group.current().name());
  }

  void setVerdict(List<Long> ids, String verdict) throws SQLException {
    sql.update(
        "UPDATE "
            + table.changes
            + " SET verdict = ? WHERE verdict IS NULL AND id IN (SELECT value FROM json_each(?))",
        verdict,
        ids.toString());
  }

  void rows(long limit, Consumer<RowChange> sink) throws SQLException {
    List<String> names = rows.columns().stream().map(Sql::unquoted).toList();
    // A table with many columns has too many for one result if both sides are selected together.
    try (PreparedStatement later = sql.prepare(valuesQuery("a"));
        PreparedStatement earlier = sql.prepare(valuesQuery("t"))) {
      sql.collect(
          "SELECT c.id, %s FROM %s ORDER BY c.id LIMIT ?".formatted(keyText(), withBothRows()),
          row ->
              new RowChange(
                  table.name,
                  row.getString(2),
                  names,
                  values(earlier, row.getLong(1)),
                  values(later, row.getLong(1))),
          sink,
          limit);
    }
  }

  List<RevertReport.Conflict> conflicts(int limit) throws SQLException {
    return sql.list(
        "SELECT %s, c.verdict FROM %s WHERE c.verdict <> '' ORDER BY c.id LIMIT ?"
            .formatted(keyText(), withBothRows()),
        row -> new RevertReport.Conflict(table.name, row.getString(1), row.getString(2)),
        limit);
  }

  String setAside(String source) throws SQLException {
    String side = "";
    for (String reason :
        sql.list(
            "SELECT DISTINCT verdict FROM " + table.changes + " WHERE verdict <> ''",
            row -> row.getString(1))) {
      side = table.setAside("c.verdict = ?", reason, source, reason);
    }
    return side;
  }

  /**
   * Applies the changes without a verdict, and returns the ids of those that violate a constraint.
   */
  List<Long> apply() throws SQLException {
    String chosen = "c.id BETWEEN ?1 AND ?2 AND c.verdict IS NULL AND c.kind = ";
    String columns = String.join(", ", rows.columns());
    String values = Sql.each("t.%s", rows.columns());
    String place =
        IntStream.range(0, rows.place().size())
            .mapToObj(
                i ->
                    rows.place().get(i)
                        + (rows.rowids() ? "" : " COLLATE " + rows.collations().get(i)))
            .collect(Collectors.joining(", "));
    List<Long> rejected = new ArrayList<>();
    rejected.addAll(
        run(
            "DELETE FROM %s WHERE (%s) IN (SELECT %s FROM %s c WHERE %s'DELETED')"
                .formatted(target, place, table.places("c.", "m"), table.changes, chosen)));
    rejected.addAll(
        run(
            "UPDATE OR ABORT %s AS m SET (%s) = (%s) FROM %s WHERE %s'UPDATED' AND %s"
                .formatted(
                    target,
                    columns,
                    values,
                    table.joinedToChanges("t"),
                    chosen,
                    table.isRowOf("c", "m", "m"))));
    String insert =
        "INSERT OR ABORT INTO %s(%s%s) SELECT %s%s FROM %s WHERE %s'INSERTED' AND c.moved = %d";
    boolean ownRowid = rows.rowids() && rows.kind() != Merger.Key.ROWID;
    if (ownRowid) {
      // A rowid that is not the key is kept if it is free. Those rows come first, before a new
      // rowid can take theirs.
      String rowid = rows.place().get(0);
      sql.run(
          "UPDATE %s AS c SET moved = 1 WHERE kind = 'INSERTED' AND EXISTS (SELECT 1 FROM %s m WHERE m.%s = c.t0)"
              .formatted(table.changes, target, rowid));
      rejected.addAll(
          run(
              insert.formatted(
                  target,
                  rowid + ", ",
                  columns,
                  "c.t0, ",
                  values,
                  table.joinedToChanges("t"),
                  chosen,
                  0)));
    }
    rejected.addAll(
        run(
            insert.formatted(
                target,
                "",
                columns,
                "",
                values,
                table.joinedToChanges("t"),
                chosen,
                ownRowid ? 1 : 0)));
    return rejected;
  }

  private List<Long> run(String statement) throws SQLException {
    List<Long> failed = new ArrayList<>();
    runOrSplit(statement, 1, sql.number("SELECT max(id) FROM " + table.changes), failed);
    for (int retries = 0, before = -1;
        retries < MAX_RETRIES && failed.size() != before;
        retries += before) {
      before = failed.size();
      List<Long> again = List.copyOf(failed);
      failed.clear();
      for (int i = again.size() - 1; i >= 0; i--) {
        runOrSplit(statement, again.get(i), again.get(i), failed);
      }
    }
    return failed;
  }

  private void runOrSplit(String statement, long first, long last, List<Long> failed)
      throws SQLException {
    try {
      sql.update(statement, first, last);
    } catch (SQLException e) {
      if (e.getErrorCode() != SQLiteErrorCode.SQLITE_CONSTRAINT.code) {
        throw e;
      }
      if (first >= last) {
        failed.add(first);
      } else {
        runOrSplit(statement, first, (first + last) / 2, failed);
        runOrSplit(statement, (first + last) / 2 + 1, last, failed);
      }
    }
  }

  private String withBothRows() {
    String quoted = Sql.name(table.name);
    return "%s c LEFT JOIN retired.%s t ON %s LEFT JOIN %s.%2$s a ON %s"
        .formatted(
            table.changes,
            quoted,
            table.isRowOf("c", "t", "t"),
            table.withAncestor ? MergedTable.ANCESTOR : MergedTable.RETIRED,
            table.isRowOf("c", "a", "a"));
  }

  private String keyText() {
    return "iif(c.kind = 'DELETED', %s, %s)".formatted(rows.keyText("a"), rows.keyText("t"));
  }

  private String valuesQuery(String side) {
    return "SELECT %s FROM %s WHERE c.id = ?"
        .formatted(Sql.each(side + ".%s", rows.columns()), table.joinedToChanges(side));
  }

  private List<@Nullable Object> values(PreparedStatement query, long id) throws SQLException {
    query.setLong(1, id);
    try (ResultSet row = query.executeQuery()) {
      return row.next() ? Sql.values(row, 1, rows.columns().size()) : List.of();
    }
  }
}
