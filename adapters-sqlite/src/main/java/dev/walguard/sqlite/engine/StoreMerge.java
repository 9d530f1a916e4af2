package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Completes the merge of a session store: restores sessions that messages refer to, and combines
 * the fields of sessions that both sides have.
 */
final class StoreMerge {
  private StoreMerge() {}

  static boolean mendSessions(Sql sql, Map<String, Merger.Choice> choices) throws SQLException {
    String lacking =
        "SELECT DISTINCT session FROM main.messages EXCEPT SELECT id FROM main.sessions";
    long changed = 0;
    for (String schema :
        sql.list(
            "SELECT name FROM pragma_database_list WHERE name IN ('retired', 'ancestor') ORDER BY name DESC",
            row -> row.getString(1))) {
      if (sql.number("SELECT count(*) FROM " + schema + ".sqlite_master WHERE name = 'sessions'")
          > 0) {
        changed +=
            sql.update(
                "INSERT INTO main.sessions SELECT * FROM "
                    + schema
                    + ".sessions WHERE id IN ("
                    + lacking
                    + ")");
      }
    }
    changed +=
        sql.update(
            "INSERT INTO main.sessions(id, source, started) SELECT session, 'unknown', min(time) FROM main.messages WHERE session IN ("
                + lacking
                + ") GROUP BY 1");
    List<String> columns = choices.keySet().stream().map(Sql::name).toList();
    String merged =
        choices.entrySet().stream()
            .map(choice -> expressionFor(choice.getValue()).formatted(Sql.name(choice.getKey())))
            .collect(Collectors.joining(", "));
    return changed
            + sql.update(
                "UPDATE main.sessions AS m SET (%1$s) = (%2$s) FROM retired.sessions t WHERE t.id = m.id AND (%3$s) IS NOT (%2$s)"
                    .formatted(String.join(", ", columns), merged, Sql.each("m.%s", columns)))
        > 0;
  }

  /** In the SQL, {@code m} is the current row and {@code t} the retired side's row. */
  private static String expressionFor(Merger.Choice choice) {
    return switch (choice) {
      case CURRENT_IF_SET -> "coalesce(m.%1$s, t.%1$s)";
      case CURRENT_IF_KNOWN -> "iif(m.%1$s = 'unknown', t.%1$s, m.%1$s)";
      case SMALLER -> "min(m.%1$s, t.%1$s)";
    };
  }
}
