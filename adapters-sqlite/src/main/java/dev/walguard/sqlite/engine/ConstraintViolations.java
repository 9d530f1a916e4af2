package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.RecordLayout;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the rows that violate a table's constraints, by having SQLite insert them all into an empty
 * table with the same definition.
 */
final class ConstraintViolations {
  private static final Map<String, String> STRICT_TYPES =
      Map.of(
          "INT", "integer", "INTEGER", "integer", "REAL", "real", "TEXT", "text", "BLOB", "blob");

  private ConstraintViolations() {}

  static Set<Long> find(Sql empty, Path source, RecordLayout table, Set<Long> doubted)
      throws SQLException {
    empty.update("ATTACH ? AS source", SqliteName.uri(source) + "?mode=ro&immutable=1");
    String name = Sql.name(table.name());
    Map<String, String> columns = new LinkedHashMap<>();
    empty.collect(
        "SELECT name, upper(type) FROM pragma_table_info(?, 'main')",
        row -> Map.entry(Sql.name(row.getString(1)), row.getString(2)),
        column -> columns.put(column.getKey(), column.getValue()),
        table.name());
    List<String> key = key(table);
    List<String> inserted = new ArrayList<>(columns.keySet());
    inserted.addAll(key.stream().filter(column -> !columns.containsKey(column)).toList());
    boolean strict =
        empty.number("SELECT strict FROM pragma_table_list(?) WHERE schema = 'main'", table.name())
            == 1;
    // Without rowids, NOT INDEXED still lets SQLite scan a covering index, in another order.
    String inOrder =
        table.kind() == RecordLayout.Kind.TABLE
            ? "NOT INDEXED"
            : "INDEXED BY "
                + Sql.name(
                    empty.text(
                        "SELECT name FROM pragma_index_list(?, 'source') WHERE origin = 'pk'",
                        table.name()));
    insertAllOrIgnore(
        empty, name, inserted, inOrder, strict ? typeCondition(columns) : "1", doubted);

    // A value that type affinity converted during the insert did not have its column's type.
    String query =
        "SELECT %s, EXISTS (SELECT 1 FROM main.%s m WHERE (%s) IS (%s) AND (%s) = (%s)) FROM source.%s s %s"
            .formatted(
                table.kind() == RecordLayout.Kind.TABLE ? "s." + key.get(0) : "0",
                name,
                Sql.each("m.%s", key),
                Sql.each("s.%s", key),
                Sql.each("typeof(m.%s)", columns.keySet()),
                Sql.each("typeof(s.%s)", columns.keySet()),
                name,
                inOrder);
    Set<Long> violations = new HashSet<>();
    empty.collect(
        query,
        row ->
            row.getBoolean(2)
                ? OptionalLong.empty()
                : OptionalLong.of(
                    table.kind() == RecordLayout.Kind.TABLE ? row.getLong(1) : row.getRow()),
        found -> found.ifPresent(violations::add));
    return violations;
  }

  /**
   * Of two conflicting rows, SQLite keeps the one that is inserted first, so the doubted rows are
   * inserted last.
   */
  private static void insertAllOrIgnore(
      Sql empty,
      String table,
      List<String> columns,
      String inOrder,
      String typeCondition,
      Set<Long> doubted)
      throws SQLException {
    String list = String.join(", ", columns);
    String insert =
        "INSERT OR IGNORE INTO main.%s(%s) SELECT %s FROM ".formatted(table, list, list);
    String rows = "source." + table + " " + inOrder;
    if (doubted.isEmpty()) {
      empty.run(insert + rows + " WHERE " + typeCondition);
      return;
    }
    String position = Sql.name("position " + UUID.randomUUID());
    String numbered =
        "(SELECT %s, row_number() OVER () AS %s FROM %s)"
            .formatted(Sql.each("%1$s AS %1$s", columns), position, rows);
    for (String test : List.of("NOT IN", "IN")) {
      empty.update(
          insert
              + "%s WHERE %s AND %s %s (SELECT value FROM json_each(?))"
                  .formatted(numbered, typeCondition, position, test),
          doubted.toString());
    }
  }

  private static List<String> key(RecordLayout table) throws SQLException {
    if (table.kind() == RecordLayout.Kind.KEYED_TABLE) {
      return table.fields().stream()
          .limit(table.keyFields())
          .map(field -> Sql.name(field.name()))
          .toList();
    }
    return List.of(
        Stream.concat(
                table.fields().stream()
                    .filter(RecordLayout.Field::rowidAlias)
                    .map(field -> Sql.name(field.name())),
                Stream.of("_rowid_", "rowid", "oid")
                    .filter(
                        alias ->
                            table.fields().stream()
                                .noneMatch(field -> field.name().equalsIgnoreCase(alias))))
            .findFirst()
            .orElseThrow(
                () -> new SQLException("the columns of " + table.name() + " hide its rowid")));
  }

  /**
   * Returns the condition that a row has the types that a STRICT table requires. A wrong type would
   * abort the statement even with OR IGNORE.
   */
  private static String typeCondition(Map<String, String> columns) {
    return "0 NOT IN ("
        + columns.entrySet().stream()
            .map(
                column ->
                    STRICT_TYPES.containsKey(column.getValue())
                        ? "typeof("
                            + column.getKey()
                            + ") IN ('null', '"
                            + STRICT_TYPES.get(column.getValue())
                            + "')"
                        : "1")
            .collect(Collectors.joining(", "))
        + ")";
  }
}
