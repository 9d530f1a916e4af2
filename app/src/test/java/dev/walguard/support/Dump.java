package dev.walguard.support;

import dev.walguard.sqlite.engine.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** Reads a database as text, for comparisons. */
public final class Dump {
  private Dump() {}

  /**
   * Returns the schema and the rows in a fixed order. It leaves out what depends on how the content
   * came about: shadow tables, SQLite's own tables, and rowids that are not a column.
   */
  public static List<String> of(Connection connection) throws SQLException {
    List<String> lines =
        Rig.query(
            connection,
            "SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY name");
    for (String table :
        Rig.query(
            connection,
            "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' ORDER BY name")) {
      String literal = "'" + table.replace("'", "''") + "'";
      String values =
          Rig.query(connection, "SELECT name FROM pragma_table_info(" + literal + ")").stream()
              .map(column -> " || ' ' || quote(" + Sql.name(column) + ")")
              .collect(Collectors.joining());
      lines.addAll(
          Rig.query(
              connection,
              "SELECT " + literal + values + " FROM " + Sql.name(table) + " ORDER BY 1"));
    }
    return lines;
  }

  public static List<String> of(Path file) throws SQLException {
    try (Connection connection = Rig.plain(file)) {
      return of(connection);
    }
  }
}
