package dev.walguard.sqlite.engine;

import java.util.ArrayList;
import java.util.List;

/** Splits a SQL script into its statements. */
public final class SqlScript {
  private SqlScript() {}

  /** Each statement with its semicolon. Empty statements and a trailing comment are left out. */
  public static List<String> split(String script) {
    List<String> statements = new ArrayList<>();
    SqlTokens tokens = new SqlTokens(script);
    while (tokens.next()) {
      if (!tokens.is(";")) {
        int start = tokens.start();
        skipStatement(tokens);
        statements.add(script.substring(start, tokens.end()));
      }
    }
    return statements;
  }

  private static void skipStatement(SqlTokens tokens) {
    if (tokens.skip("explain") && tokens.skip("query")) {
      tokens.skip("plan");
    }
    boolean trigger = false;
    if (tokens.skip("create")) {
      if (!tokens.skip("temp")) {
        tokens.skip("temporary");
      }
      trigger = tokens.is("trigger");
    }
    skipToSemicolon(tokens);
    // A trigger's body holds semicolons, and ends at the first END that follows one.
    while (trigger && tokens.next()) {
      trigger = !tokens.is("end");
      skipToSemicolon(tokens);
    }
  }

  private static void skipToSemicolon(SqlTokens tokens) {
    while (!tokens.atEnd()) {
      tokens.next();
    }
  }
}
