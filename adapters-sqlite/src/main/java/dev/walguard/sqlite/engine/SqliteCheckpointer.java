package dev.walguard.sqlite.engine;

import dev.walguard.model.sessions.Session;
import dev.walguard.ports.history.Checkpointer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;

/** Checkpoints through two connections, because SQLite does not checkpoint inside a transaction. */
public final class SqliteCheckpointer implements Checkpointer {
  private static final int OPEN_TIMEOUT_MILLIS = 200;

  @Override
  public Session open(Path database) throws IOException {
    TwoConnections session = new TwoConnections(database);
    try {
      session.connect();
      return session;
    } catch (SQLException e) {
      session.close();
      throw Failures.of(e);
    }
  }

  private static final class TwoConnections implements Session {
    private final Path database;
    private final List<SQLiteConnection> connections = new ArrayList<>();
    private boolean inTransaction;

    TwoConnections(Path database) {
      this.database = database;
    }

    void connect() throws SQLException {
      while (connections.size() < 2) {
        SQLiteConnection connection = Connections.connect(SqliteName.uri(database) + "?mode=rw");
        connections.add(connection);
        connection.setBusyTimeout(OPEN_TIMEOUT_MILLIS);
        // With writable_schema, a schema that this SQLite cannot parse does not stop a checkpoint.
        new Sql(connection)
            .run(
                "PRAGMA writable_schema = ON; PRAGMA checkpoint_fullfsync = ON; PRAGMA synchronous = FULL; PRAGMA schema_version");
      }
      connections.get(1).setBusyTimeout(0);
    }

    @Override
    public void beginRead() throws IOException {
      run(0, "BEGIN");
      inTransaction = true;
      run(0, "PRAGMA schema_version");
    }

    @Override
    public boolean beginWrite(Duration timeout) throws IOException {
      run(0, "PRAGMA busy_timeout = " + timeout.toMillis());
      inTransaction = runUnlessBusy(0, "BEGIN IMMEDIATE");
      return inTransaction;
    }

    @Override
    public void end() throws IOException {
      if (inTransaction) {
        inTransaction = false;
        run(0, "ROLLBACK");
      }
    }

    @Override
    public void checkpoint() throws IOException {
      runUnlessBusy(1, "PRAGMA wal_checkpoint(PASSIVE)");
    }

    @Override
    public void truncate() throws IOException {
      runUnlessBusy(1, "PRAGMA wal_checkpoint(TRUNCATE)");
    }

    @Override
    public void close() throws IOException {
      while (!connections.isEmpty()) {
        Sql.runTranslated(connections.remove(0)::close);
      }
    }

    private void run(int connection, String sql) throws IOException {
      Sql.runTranslated(() -> new Sql(connections.get(connection)).run(sql));
    }

    private boolean runUnlessBusy(int connection, String sql) throws IOException {
      try {
        new Sql(connections.get(connection)).run(sql);
        return true;
      } catch (SQLException e) {
        if ((e.getErrorCode() & 0xff) == SQLiteErrorCode.SQLITE_BUSY.code) {
          return false;
        }
        throw Failures.of(e);
      }
    }
  }
}
