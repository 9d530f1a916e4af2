package dev.walguard.sqlite.engine;

import dev.walguard.ports.OwnConnection;
import dev.walguard.ports.SchemaMap;
import dev.walguard.ports.SchemaRow;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.sqlite.SQLiteConnection;

/** One of a connection's databases: {@code main}, or an attached one. */
public final class SchemaSession implements OwnConnection {
  private static final int BRIEF_MILLIS = 100;

  private final SQLiteConnection connection;
  private final Sql sql;
  private final String schema;

  public SchemaSession(SQLiteConnection connection, String schema) {
    this.connection = connection;
    this.sql = new Sql(connection);
    this.schema = schema;
  }

  @Override
  public boolean joinWal(boolean patient) {
    return patient ? joinWal() : briefly(this::joinWal);
  }

  @Override
  public void touchWal() {
    briefly(this::readHeader);
  }

  private boolean readHeader() {
    try {
      sql.pragma(pragma("schema_version"));
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  private boolean joinWal() {
    if (!readHeader()) {
      return false;
    }
    try {
      return sql.pragma(pragma("journal_mode")).equals("wal");
    } catch (SQLException e) {
      // A malformed schema hides the mode, but the first read has opened any WAL there is.
      return true;
    }
  }

  @Override
  public boolean findsStructuralDamage() {
    return new IntegrityCheck(sql, schema).whole().structuralDamage();
  }

  @Override
  public Optional<SchemaMap> schemaMap() {
    return briefly(this::readSchemaMap);
  }

  private Optional<SchemaMap> readSchemaMap() {
    try {
      // Reading the schema of a new database would fix its encoding.
      if (sql.number(pragma("schema_version")) == 0) {
        return Optional.empty();
      }
      int encoding =
          List.of("UTF-8", "UTF-16le", "UTF-16be").indexOf(sql.text("PRAGMA encoding")) + 1;
      return Optional.of(
          new SchemaMap(
              (int) sql.number(pragma("schema_version")),
              encoding,
              (int) sql.number(pragma("user_version")),
              (int) sql.number(pragma("application_id")),
              sql.text(pragma("journal_mode")).equals("wal"),
              SqliteCatalog.rows(sql, schema)));
    } catch (SQLException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean lacksFullTextTables() {
    try {
      List<SchemaRow> rows = SqliteCatalog.rows(sql, schema);
      Set<String> names = rows.stream().map(SchemaRow::name).collect(Collectors.toSet());
      return SqliteCatalog.virtualAmong(rows).stream()
          .anyMatch(
              table -> table.module().equals("fts5") && !names.containsAll(table.indexTables()));
    } catch (SQLException e) {
      return false;
    }
  }

  @Override
  public boolean hasOneFile() {
    try {
      return sql.list("PRAGMA database_list", row -> row.getString("name")).size() == 1;
    } catch (SQLException e) {
      return false;
    }
  }

  /** Raises the barriers. A malformed schema refuses these pragmas, and all writing too. */
  public void syncInFull() {
    try {
      sql.run("PRAGMA checkpoint_fullfsync = ON");
      if (sql.number(pragma("synchronous")) < 2) {
        sql.run(pragma("synchronous = FULL"));
      }
    } catch (SQLException e) {
      System.getLogger("dev.walguard")
          .log(System.Logger.Level.DEBUG, "The barriers were not raised", e);
    }
  }

  public boolean inExclusiveMode() throws SQLException {
    return sql.text(pragma("locking_mode")).equals("exclusive");
  }

  /** Copies what it can of the WAL without waiting, as SQLite does after a commit. */
  public void checkpoint() {
    try {
      sql.run(pragma("wal_checkpoint(PASSIVE)"));
    } catch (SQLException e) {
      // The commit stands, and the next one tries again.
    }
  }

  private String pragma(String name) {
    return "PRAGMA " + Sql.name(schema) + "." + name;
  }

  /** For reads that plain sqlite-jdbc would not make, and so would not wait for. */
  private <T> T briefly(Supplier<T> read) {
    try {
      long timeout = Long.parseLong(sql.pragma("PRAGMA busy_timeout"));
      connection.getDatabase().busy_timeout((int) Math.min(timeout, BRIEF_MILLIS));
      T result = read.get();
      connection.getDatabase().busy_timeout((int) timeout);
      return result;
    } catch (SQLException e) {
      return read.get();
    }
  }
}
