package dev.walguard.sqlite.engine;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * SQLite's {@code integrity_check}, carried on past what stops it.
 *
 * @param complaints what it reported about pages, tables and ordinary indexes
 * @param fullText what it reported about full-text indexes
 * @param unchecked what it could not check, and why
 */
public record IntegrityCheck(
    List<String> complaints, List<String> fullText, List<String> unchecked) {
  private static final Pattern FULL_TEXT =
      Pattern.compile("(?i)inverted index|^fts5:|vtable constructor failed");
  private static final Pattern BROKEN_RULE =
      Pattern.compile(
          "^(CHECK constraint failed|NULL value|non-\\w+ value|NUMERIC value|TEXT value) in ");

  public static IntegrityCheck run(Sql sql, String schema) {
    IntegrityCheck found =
        new IntegrityCheck(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    String pragma = "PRAGMA " + Sql.name(schema) + ".integrity_check";
    if (found.ask(sql, pragma, "the file as a whole")) {
      return found;
    }
    try {
      String tables =
          "SELECT name FROM " + Sql.name(schema) + ".sqlite_master WHERE type = 'table'";
      for (String table : sql.list(tables, row -> row.getString(1))) {

        found.ask(sql, pragma + "(" + Sql.name(table) + ")", "table " + table);
      }
    } catch (SQLException e) {
      found.fail(e, "the schema");
    }
    return found;
  }

  /** Rows that merely break a rule of the schema do not make writing dangerous. */
  public boolean structuralDamage() {
    return complaints.stream().anyMatch(complaint -> !BROKEN_RULE.matcher(complaint).find());
  }

  private boolean ask(Sql sql, String pragma, String subject) {
    try {
      sql.collect(pragma, row -> row.getString(1), report -> report.lines().forEach(this::add));
      return true;
    } catch (SQLException e) {
      fail(e, subject);
      return false;
    }
  }

  private void fail(SQLException error, String subject) {
    String text = Failures.text(error);
    if (FULL_TEXT.matcher(text).find() || Failures.isDamage(error)) {
      add(FULL_TEXT.matcher(text).find() ? text : subject + ": " + text);
    } else {
      unchecked.add(subject + ": " + text);
    }
  }

  private void add(String line) {
    List<String> kind = FULL_TEXT.matcher(line).find() ? fullText : complaints;
    if (!line.equals("ok") && !line.startsWith("*** in database") && !kind.contains(line)) {
      kind.add(line);
    }
  }
}
