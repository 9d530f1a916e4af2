package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds the SQL that finds and compares one table's rows across the files of a merge. All column
 * names are quoted.
 *
 * @param columns the columns that can be written
 * @param key the columns that identify a row on every side
 * @param collations the collations of the key's columns
 * @param place the columns that locate a row within one file: the rowid if there is one, or else
 *     the key
 */
record RowIdentity(
    Merger.Key kind,
    List<String> columns,
    List<String> key,
    List<String> collations,
    List<String> place,
    boolean rowids) {

  static RowIdentity of(Sql sql, String schema, String table) throws SQLException {
    List<String> columns = names(sql, "SELECT name FROM pragma_table_info(?, ?)", table, schema);
    List<String> declared =
        names(
            sql,
            "SELECT name FROM pragma_table_info(?, ?) WHERE pk > 0 ORDER BY pk",
            table,
            schema);
    String listed = "SELECT %s FROM pragma_table_list(?) WHERE schema = ?";
    if (sql.text(listed.formatted("type"), table, schema).equals("virtual")) {
      return byRowid(Merger.Key.ROWID, columns, columns.get(0));
    }
    String index =
        sql.text("SELECT name FROM pragma_index_list(?, ?) WHERE origin = 'pk'", table, schema);
    if (index.isEmpty()) {
      return declared.isEmpty()
          ? byRowid(Merger.Key.NONE, columns, rowid(sql, schema, table))
          : byRowid(Merger.Key.ROWID, columns, declared.get(0));
    }
    String ofKey = " FROM pragma_index_xinfo(?, ?) WHERE key";
    List<String> key = names(sql, "SELECT name" + ofKey, index, schema);
    boolean rowids = sql.number(listed.formatted("wr"), table, schema) == 0;
    return new RowIdentity(
        Merger.Key.DECLARED,
        columns,
        key,
        names(sql, "SELECT coll" + ofKey, index, schema),
        rowids ? List.of(rowid(sql, schema, table)) : key,
        rowids);
  }

  /**
   * Returns this identity with only the columns that the other has too; empty if the other has
   * another key.
   */
  Optional<RowIdentity> sharedWith(RowIdentity other) {
    List<String> shared =
        columns.stream()
            .filter(column -> other.columns.stream().anyMatch(column::equalsIgnoreCase))
            .toList();
    boolean sameKey =
        kind == other.kind
            && rowids == other.rowids
            && key.toString().equalsIgnoreCase(other.key.toString());
    return sameKey && !shared.isEmpty()
        ? Optional.of(new RowIdentity(kind, shared, key, collations, place, rowids))
        : Optional.empty();
  }

  /**
   * Returns the condition that two rows have the same key. A table with rowids allows NULL in its
   * key, and only the rowid tells such rows apart.
   */
  String sameKey(String found, String given) {
    if (kind != Merger.Key.DECLARED) {
      return "%1$s.%3$s = %2$s.%3$s".formatted(found, given, key.get(0));
    }
    String same =
        IntStream.range(0, key.size())
            .mapToObj(
                i ->
                    "%1$s.%3$s IS %2$s.%3$s COLLATE %4$s"
                        .formatted(found, given, key.get(i), collations.get(i)))
            .collect(Collectors.joining(" AND "));
    return rowids
        ? same
            + " AND ((%1$s) = (%1$s) OR %2$s.%4$s = %3$s.%4$s)"
                .formatted(Sql.each(given + ".%s", key), found, given, place.get(0))
        : same;
  }

  /**
   * Returns the condition that two rows have identical values. 1 and 1.0 differ, and so do two
   * texts that a collation would call equal.
   */
  String sameValues(String one, String other) {
    String values = "%1$s.%%1$s COLLATE BINARY";
    String types = "typeof(%1$s.%%1$s)";
    return "((%s) IS (%s) AND (%s) = (%s))"
        .formatted(
            Sql.each(values.formatted(one), columns), Sql.each(values.formatted(other), columns),
            Sql.each(types.formatted(one), columns), Sql.each(types.formatted(other), columns));
  }

  String sameRow(String found, String given) {
    return sameKey(found, given) + " AND " + sameValues(found, given);
  }

  String content(String row) {
    String value =
        "iif(typeof(@) = 'real', quote(@), typeof(@) || hex(@))".replace("@", row + ".%1$s");
    // A function takes only a limited number of arguments.
    return IntStream.iterate(0, first -> first < columns.size(), first -> first + 100)
        .mapToObj(
            first ->
                "json_array("
                    + Sql.each(value, columns.subList(first, Math.min(columns.size(), first + 100)))
                    + ")")
        .collect(Collectors.joining(" || ", "(", ")"));
  }

  /**
   * Returns the condition that a row is at the given place. It names the key's collation, because
   * SQLite uses the key's index only under that collation.
   */
  String isAt(String row, java.util.function.IntFunction<String> values) {
    return IntStream.range(0, place.size())
        .mapToObj(
            i ->
                row
                    + "."
                    + place.get(i)
                    + " = "
                    + values.apply(i)
                    + (rowids ? "" : " COLLATE " + collations.get(i)))
        .collect(Collectors.joining(" AND "));
  }

  /** Returns an expression for the row's key as SQL would spell it. */
  String keyText(String row) {
    String values =
        "concat_ws(', ', " + Sql.each("substr(quote(" + row + ".%s), 1, 200)", key) + ")";
    return key.size() == 1 ? values : "'(' || " + values + " || ')'";
  }

  String placeOf(String row) {
    return Sql.each(row + ".%s", place);
  }

  String exists(String row) {
    return row + "." + place.get(0) + " IS NOT NULL";
  }

  private static RowIdentity byRowid(Merger.Key kind, List<String> columns, String rowid) {
    return new RowIdentity(
        kind, columns, List.of(rowid), List.of(), List.of(rowid), /* rowids= */ true);
  }

  private static String rowid(Sql sql, String schema, String table) throws SQLException {
    List<String> taken =
        sql.list(
            "SELECT lower(name) FROM pragma_table_xinfo(?, ?)",
            row -> row.getString(1),
            table,
            schema);
    return Stream.of("_rowid_", "rowid", "oid")
        .filter(alias -> !taken.contains(alias))
        .findFirst()
        .orElseThrow(() -> new SQLException("the columns of " + table + " hide its rowid"));
  }

  static List<String> names(Sql sql, String query, Object... parameters) throws SQLException {
    return sql.list(query, row -> Sql.name(row.getString(1)), parameters);
  }
}
