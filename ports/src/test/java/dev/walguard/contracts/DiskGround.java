package dev.walguard.contracts;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.condition.OS;

/**
 * Stages the contracts' cases on real files, with plain SQLite through JDBC. A subclass supplies
 * the folder and the adapters, and overrides the staging methods that its contracts need.
 */
public abstract class DiskGround implements Contract, Ground {
  @Override
  public Ground ground() {
    return this;
  }

  @Override
  public abstract <T> T port(Class<T> port);

  @Override
  public void write(Path file, byte[] bytes) throws IOException {
    Files.write(file, bytes);
  }

  @Override
  public byte[] read(Path file) throws IOException {
    return Files.readAllBytes(file);
  }

  @Override
  public boolean exists(Path path) {
    return Files.exists(path);
  }

  @Override
  public void symlink(Path name, Path target) throws IOException {
    assumeTrue(!OS.WINDOWS.isCurrentOs(), "symbolic links need a privilege on Windows");
    Files.createSymbolicLink(name, target);
  }

  @Override
  public String eventLog() throws IOException {
    throw new UnsupportedOperationException("override eventLog to run EventLogContract");
  }

  @Override
  public long holdElsewhere(Path file) throws IOException {
    throw new UnsupportedOperationException(
        "override holdElsewhere to run OpenFileScannerContract");
  }

  @Override
  public <T> T inStore(Path store, SessionFiles.Work<T> work) throws IOException {
    throw new UnsupportedOperationException("override inStore to run the session contracts");
  }

  /** Returns the adapter that queries the given connection. */
  protected ConnectionProbe probe(Connection connection) {
    throw new UnsupportedOperationException(
        "override probe to run the contracts that read a schema");
  }

  /** Opens a connection with the plain SQLite driver, which must be on the class path. */
  protected Connection openConnection(Path database) throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + database.toUri());
  }

  @Override
  public Client connect(Path database) throws IOException {
    try {
      return new JdbcClient(openConnection(database));
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  private final class JdbcClient implements Client {
    private final Connection connection;

    JdbcClient(Connection connection) {
      this.connection = connection;
    }

    @Override
    public void run(String script) throws IOException {
      try (Statement statement = connection.createStatement()) {
        statement.executeUpdate(script);
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }

    @Override
    public List<String> rows(String table) throws IOException {
      try (Statement statement = connection.createStatement();
          ResultSet row = statement.executeQuery("SELECT * FROM " + table + " NOT INDEXED")) {
        List<String> rows = new ArrayList<>();
        while (row.next()) {
          StringJoiner values = new StringJoiner("|");
          for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            values.add(row.getString(column));
          }
          rows.add(values.toString());
        }
        return rows;
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void checkpoint() throws IOException {
      run("PRAGMA wal_checkpoint");
    }

    @Override
    public ConnectionProbe own() {
      return probe(connection);
    }

    @Override
    public void close() throws IOException {
      try {
        connection.close();
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }
  }
}
