package dev.walguard.sqlite.engine;

import dev.walguard.ports.Session;
import java.sql.SQLException;
import org.sqlite.SQLiteConnection;

/** One of a connection's databases: {@code main}, or an attached one. */
public final class SchemaSession implements Session {
  private final Sql sql;
  private final String schema;

  public SchemaSession(SQLiteConnection connection, String schema) {
    this.sql = new Sql(connection);
    this.schema = schema;
  }

  @Override
  public boolean joinWal() {
    try {
      sql.number(pragma("schema_version"));
    } catch (SQLException e) {
      return false;
    }
    try {
      return sql.text(pragma("journal_mode")).equals("wal");
    } catch (SQLException e) {
      // A malformed schema hides the mode, but the first read has opened any WAL there is.
      return true;
    }
  }

  @Override
  public boolean findsStructuralDamage() {
    return IntegrityCheck.run(sql, schema).structuralDamage();
  }

  public boolean inExclusiveMode() throws SQLException {
    return sql.text(pragma("locking_mode")).equals("exclusive");
  }

  /** Copies what it can of the WAL without waiting, as SQLite does after a commit. */
  public void checkpoint() throws SQLException {
    sql.run(pragma("wal_checkpoint(PASSIVE)"));
  }

  private String pragma(String name) {
    return "PRAGMA " + Sql.name(schema) + "." + name;
  }
}
