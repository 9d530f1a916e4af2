package dev.walguard.sqlite.session;

import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.sqlite.engine.Sql;
import java.sql.SQLException;
import java.util.List;

/**
 * Creates and migrates a session store's tables and search index. Every key is a globally unique
 * id, so that two generations of a store can be merged without collisions.
 */
final class StoreSchema {
  /** One script for each schema version. A script that has been released must never change. */
  private static final List<String> MIGRATIONS =
      List.of(
          """
      CREATE TABLE sessions(
        id TEXT PRIMARY KEY, source TEXT NOT NULL, title TEXT, model TEXT, parent TEXT,
        started INTEGER NOT NULL, ended INTEGER) WITHOUT ROWID;
      CREATE INDEX sessions_by_start ON sessions(started);
      CREATE TABLE messages(
        id TEXT PRIMARY KEY NOT NULL, session TEXT NOT NULL REFERENCES sessions, position INTEGER NOT NULL,
        role TEXT NOT NULL, time INTEGER NOT NULL, tokens INTEGER, tool_name TEXT, tool_call_id TEXT,
        tool_calls TEXT, content TEXT NOT NULL, terms TEXT, words TEXT AS (coalesce(terms, content)));
      CREATE INDEX messages_in_order ON messages(session, position);
      CREATE TABLE replayed(batch TEXT PRIMARY KEY) WITHOUT ROWID;
      """,
          // Version 2 has the same tables. Its column "terms" also holds the words of tool calls.
          "");

  private static final String INDEX =
      """
      CREATE VIRTUAL TABLE messages_fts USING fts5(
        words, content = messages, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co So'");
      INSERT INTO messages_fts(messages_fts) VALUES ('rebuild');
      CREATE TRIGGER messages_fts_insert AFTER INSERT ON messages BEGIN
        INSERT INTO messages_fts(rowid, words) VALUES (new.rowid, new.words);
      END;
      CREATE TRIGGER messages_fts_delete AFTER DELETE ON messages BEGIN
        INSERT INTO messages_fts(messages_fts, rowid, words) VALUES ('delete', old.rowid, old.words);
      END;
      CREATE TRIGGER messages_fts_update AFTER UPDATE ON messages BEGIN
        INSERT INTO messages_fts(messages_fts, rowid, words) VALUES ('delete', old.rowid, old.words);
        INSERT INTO messages_fts(rowid, words) VALUES (new.rowid, new.words);
      END;
      """;

  private static final List<String> TRIGGERS = List.of("insert", "delete", "update");

  private final Sql sql;

  StoreSchema(Sql sql) {
    this.sql = sql;
  }

  SessionRows.Format format() throws SQLException {
    int version = (int) sql.number("PRAGMA user_version");
    return new SessionRows.Format(
        (int) sql.number("PRAGMA application_id"),
        version,
        version == 0 && sql.number("SELECT count(*) FROM sqlite_master") == 0,
        MIGRATIONS.size());
  }

  void migrateTo(int version) throws SQLException {
    sql.run(
        MIGRATIONS.get(version - 1)
            + "PRAGMA application_id = "
            + SessionRows.APPLICATION_ID
            + "; PRAGMA user_version = "
            + version);
  }

  boolean indexAttached() throws SQLException {
    return sql.number(
            "SELECT count(*) FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'messages_fts_*'")
        == TRIGGERS.size();
  }

  void detachIndex() throws SQLException {
    for (String trigger : TRIGGERS) {
      sql.run("DROP TRIGGER IF EXISTS messages_fts_" + trigger);
    }
  }

  void rebuildIndex() throws SQLException {
    detachIndex();
    // DROP TABLE has to open the index first, which a damaged one does not allow.
    try {
      sql.run(
          "PRAGMA writable_schema = ON; DELETE FROM sqlite_master WHERE name = 'messages_fts' AND rootpage = 0");
    } finally {
      sql.run("PRAGMA writable_schema = RESET");
    }
    for (String shadow : List.of("data", "idx", "docsize", "config")) {
      sql.run("DROP TABLE IF EXISTS messages_fts_" + shadow);
    }
    sql.run(INDEX);
  }
}
