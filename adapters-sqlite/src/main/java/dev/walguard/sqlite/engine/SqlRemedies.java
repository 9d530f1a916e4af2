package dev.walguard.sqlite.engine;

import java.util.Set;

/** Recognizes the statements with which an application gets rid of damage by itself. */
public final class SqlRemedies {
  private static final Set<String> SCHEMA_TABLE = Set.of("sqlite_master", "sqlite_schema");
  private static final Set<String> BEFORE_THE_TABLE =
      Set.of("or", "abort", "fail", "ignore", "replace", "rollback", "into", "from");

  private SqlRemedies() {}

  /**
   * Whether the statement replaces or removes whole b-trees, or edits the schema table:
   * sqlite-jdbc's {@code restore from}, REINDEX, VACUUM, DROP TABLE, DROP INDEX, or a write to
   * {@code sqlite_schema}.
   */
  public static boolean isRemedy(String sql) {
    SqlTokens tokens = new SqlTokens(sql);
    do {
      tokens.next();
    } while (tokens.is(";"));
    String verb = tokens.lowerCase();
    tokens.next();
    return switch (verb) {
      case "restore", "reindex", "vacuum" -> true;
      case "drop" -> tokens.is("table") || tokens.is("index");
      case "insert", "replace", "update", "delete" -> SCHEMA_TABLE.contains(table(tokens));
      default -> false;
    };
  }

  private static String table(SqlTokens tokens) {
    while (BEFORE_THE_TABLE.stream().anyMatch(tokens::is)) {
      tokens.next();
    }
    String name = tokens.lowerCase();
    tokens.next();
    return tokens.skip(".") ? tokens.lowerCase() : name;
  }
}
