package dev.walguard.sqlite.engine;

import dev.walguard.ports.Inspector;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteLimits;
import org.sqlite.jdbc4.JDBC4Connection;

/** The one source of walguard's own connections: for checks, and for work on copies. */
public final class Connections {
  private static final int BUSY_MILLIS = 10_000;

  /** Registers an embedder's collations and functions. */
  public interface Extensions {
    void register(Connection connection) throws SQLException;
  }

  private final Extensions extensions;

  public Connections(Extensions extensions) {
    this.extensions = extensions;
  }

  SQLiteConnection reading(Path file, Inspector.Reading reading) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    return open(
        SqliteName.uri(file) + (reading == Inspector.Reading.SHARED ? "" : "?immutable=1"), config);
  }

  /**
   * Makes commits durable. On a malformed schema these pragmas work only under writable_schema, and
   * RESET then has SQLite read the schema strictly again.
   */
  static void takeBarriers(SQLiteConnection connection) throws SQLException {
    new Sql(connection)
        .run(
            "PRAGMA writable_schema = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON; PRAGMA writable_schema = RESET");
  }

  private SQLiteConnection open(String name, SQLiteConfig config) throws SQLException {
    config.setBusyTimeout(BUSY_MILLIS);
    SQLiteConnection connection =
        new JDBC4Connection("jdbc:sqlite:" + name, name, config.toProperties());
    try {
      // sqlite-jdbc's own limits are lower than what other programs' files may need.
      for (SQLiteLimits limit :
          List.of(
              SQLiteLimits.SQLITE_LIMIT_COLUMN,
              SQLiteLimits.SQLITE_LIMIT_LENGTH,
              SQLiteLimits.SQLITE_LIMIT_SQL_LENGTH,
              SQLiteLimits.SQLITE_LIMIT_FUNCTION_ARG)) {
        connection.setLimit(limit, Integer.MAX_VALUE);
      }
      extensions.register(connection);
      takeBarriers(connection);
      return connection;
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }
}
