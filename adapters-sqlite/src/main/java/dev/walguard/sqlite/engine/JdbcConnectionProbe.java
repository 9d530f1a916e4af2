package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.sqlite.SQLiteConnection;

/** One of a connection's databases: {@code main}, or an attached one. */
public final class JdbcConnectionProbe implements ConnectionProbe {
  private static final int BRIEF_MILLIS = 100;
  private static final int ALL_DATABASES = -1;

  private final SQLiteConnection connection;
  private final Sql sql;
  private final String schema;

  public JdbcConnectionProbe(SQLiteConnection connection, String schema) {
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

  @Override
  public boolean hasNoTables() {
    return briefly(this::readsNoTables);
  }

  private boolean readsNoTables() {
    try {
      // Reading the schema of a new database would fix its encoding.
      return sql.number(pragma("schema_version")) == 0
          || sql.number(
                  "SELECT 1 FROM "
                      + Sql.name(schema)
                      + ".sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' LIMIT 1")
              == 0;
    } catch (SQLException e) {
      return false;
    }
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
              SqliteSchemaReader.rows(sql, schema)));
    } catch (SQLException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean lacksFullTextTables() {
    try {
      List<SchemaRow> rows = SqliteSchemaReader.rows(sql, schema);
      Set<String> names = rows.stream().map(SchemaRow::name).collect(Collectors.toSet());
      return SqliteSchemaReader.virtualAmong(rows).stream()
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

  /** False once {@code deserialize} has put a database in memory in the file's place. */
  public boolean isOnDisk() {
    try {
      return !sql.list(
              "PRAGMA database_list",
              row -> row.getString("name").equals(schema) && row.getString("file").isEmpty())
          .contains(true);
    } catch (SQLException e) {
      return true;
    }
  }

  /** False only if SQLite's program for the statement shows that it leaves this database alone. */
  public boolean mayBeWrittenBy(String statement) {
    try {
      int number =
          Collections.max(
              sql.list(
                  "PRAGMA database_list",
                  row -> row.getString("name").equals(schema) ? row.getInt("seq") : -1));
      List<Integer> written = new ArrayList<>();
      sql.collect(
          "EXPLAIN " + statement,
          JdbcConnectionProbe::databaseWritten,
          database -> database.ifPresent(written::add));
      return written.isEmpty() || written.contains(number) || written.contains(ALL_DATABASES);
    } catch (SQLException e) {
      return true;
    }
  }

  private static OptionalInt databaseWritten(ResultSet instruction) throws SQLException {
    return switch (instruction.getString("opcode")) {
      case "Transaction" ->
          instruction.getInt("p2") == 0
              ? OptionalInt.empty()
              : OptionalInt.of(instruction.getInt("p1"));
      // These run further statements, or work on every database.
      case "SqlExec", "Checkpoint", "Vacuum" -> OptionalInt.of(ALL_DATABASES);
      default -> OptionalInt.empty();
    };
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
