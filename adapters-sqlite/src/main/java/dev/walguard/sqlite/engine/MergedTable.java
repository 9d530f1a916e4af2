package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lists and applies the retired side's changes to one table during a merge. The changes are kept in
 * a temporary table that records where each row is on each side.
 *
 * <p>In the SQL, {@code t} is the retired side's row, {@code a} the ancestor's row, {@code m} the
 * current row, and {@code c} the change.
 */
final class MergedTable {
  static final String RETIRED = "retired";
  static final String ANCESTOR = "ancestor";

  /**
   * The quoted column names that get one more underscore in a conflict table, so that they cannot
   * clash with that table's own columns or with each other.
   */
  private static final Pattern RESERVED_COLUMN =
      Pattern.compile("\"_*walguard_", Pattern.CASE_INSENSITIVE);

  final String name;
  final String changes;
  final RowIdentity rows;
  final boolean withAncestor;
  final boolean withCurrent;
  private final boolean sameRowids;
  private final Sql sql;
  private final String quoted;
  private final String temporary;

  MergedTable(Sql sql, String name, String temporary, Merger.Sides sides) throws SQLException {
    this(sql, name, temporary, sides, RowIdentity.of(sql, RETIRED, name));
  }

  MergedTable(Sql sql, String name, String temporary, Merger.Sides sides, RowIdentity rows) {
    this.sql = sql;
    this.name = name;
    this.quoted = Sql.name(name);
    this.temporary = temporary;
    this.changes = "temp." + temporary;
    this.withAncestor = sides.withAncestor();
    this.withCurrent = sides.withCurrent();
    this.sameRowids = sides.sameRowids();
    this.rows = rows;
  }

  static Optional<MergedTable> named(String name, Collection<MergedTable> tables) {
    return tables.stream().filter(table -> table.name.equalsIgnoreCase(name)).findFirst();
  }

  /** Finds the table's changes, and numbers them starting above {@code after}. */
  Merger.Changes list(long after) throws SQLException {
    find(after);
    for (String side : List.of("t", "a", "m")) {
      sql.run("CREATE INDEX %s_%s ON %s(%s)".formatted(changes, side, temporary, places("", side)));
    }
    return new Merger.Changes(rows.kind(), read("SELECT id, kind, state FROM " + changes));
  }

  /** Fills the temporary table, without reading its rows into memory. */
  void find(long after) throws SQLException {
    String columns =
        "kind, state, "
            + Stream.of("t", "a", "m")
                .map(side -> places("", side))
                .collect(Collectors.joining(", "));
    sql.run(
        "CREATE TABLE %1$s(id INTEGER PRIMARY KEY, %2$s); INSERT INTO %1$s(id) VALUES (%3$s)"
            .formatted(changes, columns, after));
    for (String query : changeQueries()) {
      sql.run("INSERT INTO " + changes + "(" + columns + ") " + query);
    }
    sql.run("DELETE FROM " + changes + " WHERE kind IS NULL");
  }

  /**
   * Returns the change to a tracked row. {@code from} is a FROM clause that joins the {@link
   * TrackedTable} entry {@code k} to the ancestor's row {@code a}.
   */
  Optional<Merger.Change> changeOf(String from, long entry) throws SQLException {
    return read(
            "SELECT c.id, kind, state FROM %s CROSS JOIN %s c ON %s WHERE k.id = ?"
                .formatted(from, changes, isChangeOf("c", "a", "a")),
            entry)
        .stream()
        .findFirst();
  }

  /**
   * Adds an update for a tracked row, although the row has the ancestor's values. {@code from} is
   * as in {@link #changeOf}.
   */
  void addUpdate(long id, String from, long entry) throws SQLException {
    sql.update(
        "INSERT INTO %s SELECT ?, 'UPDATED', %s, %s, %s, %s FROM %s %s %s WHERE k.id = ?"
            .formatted(
                changes,
                currentStateExpression(List.of("a")),
                rows.placeOf("t"),
                rows.placeOf("a"),
                withCurrent ? rows.placeOf("m") : nullPlace(),
                from,
                joinByKey(RETIRED, "t", "a"),
                joinByKey("main", "m", "a")),
        id,
        entry);
  }

  /** Whether a row of the ancestor can be found by its key, and compared, on both sides. */
  boolean hasSharedKeys() throws SQLException {
    return (rows.kind() != Merger.Key.NONE || sameRowids) && canCompareCurrentWithAncestor();
  }

  /** The condition that a current row is in the ancestor, with the same key and values. */
  String isAsInAncestor(String row) throws SQLException {
    if (!canCompareCurrentWithAncestor()) {
      return "0";
    }
    return "EXISTS (SELECT 1 FROM ancestor.%s old WHERE %s)"
        .formatted(quoted, rows.sameRow("old", row));
  }

  boolean hasColumns(String schema, List<String> wanted) throws SQLException {
    List<String> columns =
        RowIdentity.names(sql, "SELECT name FROM pragma_table_xinfo(?, ?)", name, schema);
    return wanted.stream().allMatch(column -> columns.stream().anyMatch(column::equalsIgnoreCase));
  }

  void apply(Merger.Change change) throws SQLException {
    String columns = String.join(", ", rows.columns());
    String retired =
        Sql.each("t.%s", rows.columns()) + " FROM " + joinedToChanges("t") + " WHERE c.id = ?1";
    String current =
        " WHERE "
            + rows.isAt(quoted, i -> "(SELECT m" + i + " FROM " + changes + " WHERE id = ?1)");
    switch (change.kind()) {
      case DELETED -> sql.update("DELETE FROM main." + quoted + current, change.id());
      case UPDATED ->
          sql.update(
              "UPDATE OR ABORT main.%s SET (%s) = (SELECT %s)%s"
                  .formatted(quoted, columns, retired, current),
              change.id());
      case INSERTED -> {
        // A rowid that is not the key is kept if it is free.
        boolean ownRowid = rows.rowids() && rows.kind() != Merger.Key.ROWID;
        String rowid = rows.place().get(0);
        sql.update(
            "INSERT OR ABORT INTO main.%s(%s%s) SELECT %s%s"
                .formatted(
                    quoted,
                    ownRowid ? rowid + ", " : "",
                    columns,
                    ownRowid
                        ? "iif(EXISTS (SELECT 1 FROM main.%s m WHERE m.%s = c.t0), NULL, c.t0), "
                            .formatted(quoted, rowid)
                        : "",
                    retired),
            change.id());
      }
    }
  }

  String setAside(List<Merger.Change> aside, String generation, String reason) throws SQLException {
    String ids =
        aside.stream()
            .map(change -> Long.toString(change.id()))
            .collect(Collectors.joining(",", "[", "]"));
    return setAside("c.id IN (SELECT value FROM json_each(?))", ids, generation, reason);
  }

  /** Sets aside the changes that meet a condition with one parameter. */
  String setAside(String condition, String parameter, String generation, String reason)
      throws SQLException {
    List<String> kept = new ArrayList<>(List.of("\"walguard_generation\"", "\"walguard_rowid\""));
    for (String column : rows.columns()) {
      kept.add(RESERVED_COLUMN.matcher(column).lookingAt() ? "\"_" + column.substring(1) : column);
    }
    String side = sideTable(kept);
    for (String row : withAncestor ? List.of("t", "a") : List.of("t")) {
      sql.update(
          """
          INSERT INTO main.%1$s SELECT ?, * FROM (
            SELECT ?, %2$s, %3$s FROM %4$s WHERE %7$s AND (c.kind = 'DELETED') = %5$s
            EXCEPT SELECT %6$s FROM main.%1$s)"""
              .formatted(
                  Sql.name(side),
                  rows.rowids() ? rows.placeOf(row) : "NULL",
                  Sql.each("+" + row + ".%s COLLATE BINARY", rows.columns()),
                  joinedToChanges(row),
                  row.equals("a") ? 1 : 0,
                  String.join(", ", kept),
                  condition),
          reason,
          generation,
          parameter);
    }
    return side;
  }

  String key(Merger.Change change) throws SQLException {
    return sql.text(
        "SELECT " + rows.keyText("t") + " FROM " + joinedToChanges("t") + " WHERE c.id = ?",
        change.id());
  }

  /**
   * Returns the condition that finds a change's row on the side {@code t}, {@code a} or {@code m}.
   */
  String isRowOf(String change, String side, String row) {
    return rows.isAt(row, i -> change + "." + side + i);
  }

  /**
   * Returns the condition that finds a row's change. Without the unary plus, type affinity would
   * keep SQLite from using the index on the changes.
   */
  String isChangeOf(String change, String side, String row) {
    return "("
        + places(change + ".", side)
        + ") = ("
        + Sql.each("+" + row + ".%s", rows.place())
        + ")";
  }

  /** The comparison is possible even if the current side has added a column. */
  private boolean canCompareCurrentWithAncestor() throws SQLException {
    if (!withAncestor || withCurrent) {
      return withAncestor;
    }
    if (!hasColumns("main", rows.columns())) {
      return false;
    }
    RowIdentity current = RowIdentity.of(sql, "main", name);
    return current.key().equals(rows.key()) && current.place().equals(rows.place());
  }

  private List<Merger.Change> read(String query, Object... parameters) throws SQLException {
    return sql.list(
        query,
        row ->
            new Merger.Change(
                row.getLong(1),
                name,
                Merger.Kind.valueOf(row.getString(2)),
                Merger.Current.valueOf(row.getString(3))),
        parameters);
  }

  private String nullPlace() {
    return String.join(", ", Collections.nCopies(rows.place().size(), "NULL"));
  }

  String joinedToChanges(String side) {
    return "%s c CROSS JOIN %s.%s %s ON %s"
        .formatted(
            changes, side.equals("t") ? RETIRED : ANCESTOR, quoted, side, isRowOf("c", side, side));
  }

  String places(String prefix, String side) {
    return IntStream.range(0, rows.place().size())
        .mapToObj(i -> prefix + side + i)
        .collect(Collectors.joining(", "));
  }

  private List<String> changeQueries() {
    String nullPlace = nullPlace();
    if (rows.kind() == Merger.Key.NONE && withCurrent && !(withAncestor && sameRowids)) {
      return queriesByContent();
    }
    String current = withCurrent ? rows.placeOf("m") : nullPlace;
    String changed =
        withAncestor
            ? "NOT (" + rows.exists("a") + " AND " + rows.sameValues("a", "t") + ")"
            : withCurrent
                ? "NOT (" + rows.exists("m") + " AND " + rows.sameValues("m", "t") + ")"
                : "1";
    String written =
        "SELECT %s, %s, %s, %s, %s FROM retired.%s t %s %s WHERE %s ORDER BY %s"
            .formatted(
                withAncestor
                    ? "iif(" + rows.exists("a") + ", 'UPDATED', 'INSERTED')"
                    : "'INSERTED'",
                currentStateExpression(withAncestor ? List.of("t", "a") : List.of("t")),
                rows.placeOf("t"),
                withAncestor ? rows.placeOf("a") : nullPlace,
                current,
                quoted,
                withAncestor ? joinByKey(ANCESTOR, "a", "t") : "",
                withCurrent ? joinByKey("main", "m", "t") : "",
                changed,
                rows.placeOf("t"));
    String deleted =
        "SELECT 'DELETED', %s, %s, %s, %s FROM ancestor.%s a %s %s WHERE NOT %s"
            .formatted(
                currentStateExpression(List.of("a")),
                nullPlace,
                rows.placeOf("a"),
                current,
                quoted,
                joinByKey(RETIRED, "t", "a"),
                withCurrent ? joinByKey("main", "m", "a") : "",
                rows.exists("t"));
    return withAncestor ? List.of(written, deleted) : List.of(written);
  }

  /**
   * Returns the queries that find changes by content, for a table without a usable key. Equal rows
   * are numbered, and the n-th on one side matches the n-th on another. An update appears as a
   * delete and an insert, so a row that the current side lacks may have become any of that side's
   * new rows.
   */
  private List<String> queriesByContent() {
    String surplus =
        """
    WITH walguard_more AS MATERIALIZED (%s), walguard_fewer AS MATERIALIZED (%s), walguard_current AS MATERIALIZED (%s)
    SELECT %s FROM walguard_more s LEFT JOIN walguard_fewer f USING (content, nth) LEFT JOIN walguard_current m USING (content, nth)
    WHERE f.place IS NULL ORDER BY s.place""";
    String inserted =
        surplus.formatted(
            numberEqualRows(RETIRED, /* onlyOfInterest= */ false),
            numberEqualRows(withAncestor ? ANCESTOR : "main", /* onlyOfInterest= */ true),
            numberEqualRows("main", /* onlyOfInterest= */ true),
            "'INSERTED', iif(m.place IS NULL, 'NOTHING', 'AS_RETIRED'), s.place, NULL, NULL");
    String deleted =
        surplus.formatted(
            numberEqualRows(ANCESTOR, /* onlyOfInterest= */ false),
            numberEqualRows(RETIRED, /* onlyOfInterest= */ true),
            numberEqualRows("main", /* onlyOfInterest= */ true),
            """
            'DELETED', CASE WHEN m.place IS NOT NULL THEN 'AS_ANCESTOR'
              WHEN EXISTS (SELECT %1$s FROM main.%2$s r EXCEPT SELECT %1$s FROM ancestor.%2$s r) THEN 'OTHER'
              ELSE 'NOTHING' END, NULL, s.place, m.place"""
                .formatted(rows.content("r"), quoted));
    return withAncestor ? List.of(inserted, deleted) : List.of(inserted);
  }

  private String numberEqualRows(String schema, boolean onlyOfInterest) {
    return "SELECT %1$s AS place, %2$s AS content, row_number() OVER (PARTITION BY %2$s) AS nth FROM %3$s.%4$s r"
            .formatted(rows.placeOf("r"), rows.content("r"), schema, quoted)
        + (onlyOfInterest
            ? " WHERE " + rows.content("r") + " IN (SELECT content FROM walguard_more)"
            : "");
  }

  private String joinByKey(String schema, String found, String given) {
    return "LEFT JOIN %s.%s %s ON %s".formatted(schema, quoted, found, rows.sameKey(found, given));
  }

  private String currentStateExpression(List<String> sides) {
    if (!withCurrent) {
      return "'NOTHING'";
    }
    return sides.stream()
        .map(
            side ->
                " WHEN %s AND %s THEN '%s'"
                    .formatted(
                        rows.exists(side),
                        rows.sameValues(side, "m"),
                        side.equals("t") ? Merger.Current.AS_RETIRED : Merger.Current.AS_ANCESTOR))
        .collect(
            Collectors.joining(
                "", "CASE WHEN NOT " + rows.exists("m") + " THEN 'NOTHING'", " ELSE 'OTHER' END"));
  }

  /**
   * Returns the name of the table for conflicting rows. It is the first candidate that has these
   * columns or does not exist yet, and is created if necessary.
   */
  private String sideTable(List<String> kept) throws SQLException {
    List<String> columns = Stream.concat(Stream.of("\"walguard_reason\""), kept.stream()).toList();
    for (int n = 1; ; n++) {
      String side = "walguard_conflicts_" + name + (n == 1 ? "" : "_" + n);
      List<String> existing =
          RowIdentity.names(sql, "SELECT name FROM pragma_table_info(?, 'main')", side);
      if (existing.isEmpty() || existing.equals(columns)) {
        sql.run(
            "CREATE TABLE IF NOT EXISTS main."
                + Sql.name(side)
                + "("
                + String.join(", ", columns)
                + ")");
        return side;
      }
    }
  }
}
