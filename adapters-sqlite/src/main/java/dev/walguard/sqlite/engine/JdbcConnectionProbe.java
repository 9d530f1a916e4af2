package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.IntegrityChecker;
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

/**
 * Queries one database of a JDBC connection, either {@code main} or an attached one, without going
 * through walguard's guard.
 */
public final class JdbcConnectionProbe implements ConnectionProbe {
  private static final int SHORT_TIMEOUT_MILLIS = 100;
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
    return patient ? joinWal() : withShortTimeout(this::joinWal);
  }

  @Override
  public void touchWal() {
    withShortTimeout(this::readHeader);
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
  public IntegrityChecker.Inspection inspect() {
    return new IntegrityCheck(sql, schema).checkAll();
  }

  @Override
  public Optional<SchemaMap> schemaMap() {
    return withShortTimeout(this::readSchemaMap);
  }

  @Override
  public boolean hasVersionsOf(SchemaMap map) {
    return withShortTimeout(
        () -> {
          try {
            return sql.pragma(pragma("schema_version")).equals(String.valueOf(map.cookie()))
                && sql.pragma(pragma("user_version")).equals(String.valueOf(map.userVersion()))
                && sql.pragma(pragma("application_id")).equals(String.valueOf(map.applicationId()));
          } catch (SQLException e) {
            return false;
          }
        });
  }

  @Override
  public boolean hasNoTables() {
    return withShortTimeout(this::readsNoTables);
  }

  private boolean readsNoTables() {
    try {
      // Check the version first: reading the schema of a new database would make its encoding
      // final.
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
      // Check the version first: reading the schema of a new database would make its encoding
      // final.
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
      return SqliteSchemaReader.virtualTablesIn(rows).stream()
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

  /** Returns false once {@code deserialize} has replaced the file by an in-memory database. */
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

  /**
   * Returns false only if the statement's bytecode shows that it does not write to this database.
   */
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

  /**
   * Turns on full syncs for commits and checkpoints. With a malformed schema these pragmas fail,
   * but so does every write.
   */
  public void syncInFull() {
    try {
      sql.run("PRAGMA checkpoint_fullfsync = ON");
      if (sql.number(pragma("synchronous")) < 2) {
        sql.run(pragma("synchronous = FULL"));
      }
    } catch (SQLException e) {
      System.getLogger("dev.walguard")
          .log(System.Logger.Level.DEBUG, "Full syncs could not be turned on", e);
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

  /**
   * Runs a read with a short busy timeout. Plain sqlite-jdbc would not make these reads, so the
   * application must not have to wait for them.
   */
  private <T> T withShortTimeout(Supplier<T> read) {
    try {
      long timeout = Long.parseLong(sql.pragma("PRAGMA busy_timeout"));
      connection.getDatabase().busy_timeout((int) Math.min(timeout, SHORT_TIMEOUT_MILLIS));
      T result = read.get();
      connection.getDatabase().busy_timeout((int) timeout);
      return result;
    } catch (SQLException e) {
      return read.get();
    }
  }
}
