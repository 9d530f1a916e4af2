package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.SchemaReader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Parses, checks and rebuilds FTS3, FTS4 and FTS5 tables. */
final class FullTextTables {
  private FullTextTables() {}

  /**
   * Parses a CREATE VIRTUAL TABLE statement, because SQLite cannot be asked for a virtual table's
   * module or options.
   */
  static SchemaReader.VirtualTable describe(String name, String create) {
    SqlTokens tokens = new SqlTokens(create);
    while (!tokens.is("using") && tokens.next()) {
      // The module's name follows the first USING.
    }
    tokens.next();
    String module = tokens.lowerCase();
    Map<String, String> options = new HashMap<>();
    for (boolean startsArgument = false;
        tokens.next();
        startsArgument = tokens.is("(") || tokens.is(",")) {
      String option = tokens.lowerCase();
      if (startsArgument && !module.equals("fts3") && tokens.next() && tokens.skip("=")) {
        options.put(option, tokens.is(",") || tokens.is(")") ? "" : tokens.value());
      }
    }
    boolean sizes = !"0".equals(options.get("columnsize")) && !options.containsKey("matchinfo");
    List<String> suffixes =
        switch (module) {
          case "fts3" -> List.of("segments", "segdir");
          case "fts4" -> List.of("segments", "segdir", "docsize", "stat");
          case "fts5" -> List.of("data", "idx", "docsize", "config");
          default -> List.of();
        };
    return new SchemaReader.VirtualTable(
        name,
        module,
        Optional.of(options.getOrDefault("content", name + "_content"))
            .filter(table -> !table.isEmpty()),
        suffixes.stream()
            .filter(suffix -> sizes || !suffix.equals("docsize"))
            .map(suffix -> name + "_" + suffix)
            .toList());
  }

  /**
   * Runs the module's integrity check. FTS5 compares external content only if {@code rank} is 1.
   */
  static void check(Sql sql, SchemaReader.VirtualTable table) throws SQLException {
    String name = Sql.name(table.name());
    if (table.content().isPresent()) {
      // This query fails if the content table has lost a column. The integrity check would not
      // notice.
      sql.number("SELECT 1 FROM (SELECT * FROM " + name + " LIMIT 1)");
    }
    if (table.module().equals("fts5")) {
      sql.run("INSERT INTO " + name + "(" + name + ", rank) VALUES ('integrity-check', 1)");
    } else if (table.content().isPresent()) {
      sql.run("INSERT INTO " + name + "(" + name + ") VALUES ('integrity-check')");
    } else {
      sql.number("SELECT count(*) FROM " + name + " WHERE " + name + " MATCH 'a*'");
    }
  }

  /**
   * Returns the statements that create the table's index shadow tables, and reset them to the
   * content that they have in a new table.
   */
  static List<String> freshIndexTables(
      Sql memory, SchemaReader.VirtualTable table, String create, List<String> contentColumns)
      throws SQLException {
    String content = table.content().orElse("");
    if (!content.equals(table.name() + "_content")) {
      // FTS4 takes its columns from the content table if it lists none.
      memory.run(
          "CREATE TABLE "
              + Sql.name(content)
              + "("
              + contentColumns.stream().map(Sql::name).collect(Collectors.joining(", "))
              + ")");
    }
    memory.run(SqlScript.split(create).get(0));
    List<String> script = new ArrayList<>();
    for (String shadow : table.indexTables()) {
      String definition = memory.text("SELECT sql FROM sqlite_master WHERE name = ?", shadow);
      if (definition.isEmpty()) {
        continue;
      }
      script.add(definition.replaceFirst("^CREATE TABLE", "CREATE TABLE IF NOT EXISTS"));
      String name = Sql.name(shadow);
      // The other rows of the configuration table are the user's settings, and must stay.
      script.add(
          "DELETE FROM " + name + (shadow.endsWith("_config") ? " WHERE k = 'version'" : ""));
      String values =
          memory
              .list(
                  "SELECT name FROM pragma_table_info(?)",
                  row -> "quote(" + Sql.name(row.getString(1)) + ")",
                  shadow)
              .stream()
              .collect(Collectors.joining(" || ', ' || "));
      script.addAll(
          memory.list(
              "SELECT " + values + " FROM " + name,
              row -> "INSERT INTO " + name + " VALUES (" + row.getString(1) + ")"));
    }
    return script;
  }

  static void rebuild(Sql sql, SchemaReader.VirtualTable table) throws SQLException {
    String name = Sql.name(table.name());
    sql.run("INSERT INTO " + name + "(" + name + ") VALUES ('rebuild')");
  }
}
