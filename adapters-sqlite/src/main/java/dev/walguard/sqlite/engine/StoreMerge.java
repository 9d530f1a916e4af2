package dev.walguard.sqlite.engine;

import java.sql.SQLException;

/**
 * Completes the merge of a session store: restores sessions that messages refer to, and combines
 * the fields of sessions that both sides have.
 */
final class StoreMerge {
  private StoreMerge() {}

  static boolean mendSessions(Sql sql) throws SQLException {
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
    String merged =
        "(iif(m.source = 'unknown', t.source, m.source), coalesce(m.title, t.title), coalesce(m.model, t.model), coalesce(m.parent, t.parent), min(m.started, t.started), coalesce(m.ended, t.ended))";
    return changed
            + sql.update(
                """
        UPDATE main.sessions AS m SET (source, title, model, parent, started, ended) = %1$s FROM retired.sessions t
        WHERE t.id = m.id AND (m.source, m.title, m.model, m.parent, m.started, m.ended) IS NOT %1$s"""
                    .formatted(merged))
        > 0;
  }
}
