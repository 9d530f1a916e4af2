package dev.walguard.bench;

import dev.walguard.internal.Home;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** {@code jdbc:walguard:} beside {@code jdbc:sqlite:}, each on a file of its own. */
@State(Scope.Benchmark)
public class Statements extends Turns {
  private static final int ROWS = 10_000;
  private static final String POINT_READ = "SELECT a FROM filled WHERE id = ?";

  private final String[] urls = new String[2];
  private final Connection[] connections = new Connection[2];
  private final PreparedStatement[] inserts = new PreparedStatement[2];
  private final PreparedStatement[] reads = new PreparedStatement[2];
  private final PreparedStatement[] scans = new PreparedStatement[2];
  private int next;

  @Setup
  public void open() throws SQLException {
    System.setProperty(Home.PROPERTY, folder().resolve("home").toString());
    for (int i = 0; i < 2; i++) {
      urls[i] =
          (i == 0 ? "jdbc:sqlite:" : "jdbc:walguard:") + folder().resolve(i + ".db") + options();
      connections[i] = DriverManager.getConnection(urls[i]);
      try (Statement statement = connections[i].createStatement()) {
        statement.executeUpdate(
            "CREATE TABLE growing(id INTEGER PRIMARY KEY, a); CREATE TABLE filled(id INTEGER PRIMARY KEY, a);"
                + "INSERT INTO filled SELECT i, hex(randomblob(20))"
                + Samples.series(ROWS));
      }
      inserts[i] = connections[i].prepareStatement("INSERT INTO growing(a) VALUES (?)");
      reads[i] = connections[i].prepareStatement(POINT_READ);
      scans[i] = connections[i].prepareStatement("SELECT a FROM filled");
    }
  }

  String options() {
    return "?journal_mode=WAL&synchronous=NORMAL";
  }

  @TearDown
  public void close() throws SQLException {
    for (Connection connection : connections) {
      connection.close();
    }
  }

  @Benchmark
  public int commit() throws SQLException {
    inserts[side].setInt(1, next++);
    return inserts[side].executeUpdate();
  }

  @Benchmark
  public int pointRead() throws SQLException {
    return readOne(reads[side]);
  }

  @Benchmark
  public int scan() throws SQLException {
    return characters(scans[side]);
  }

  @Benchmark
  public int connectAndRead() throws SQLException {
    try (Connection further = DriverManager.getConnection(urls[side]);
        PreparedStatement read = further.prepareStatement(POINT_READ)) {
      return readOne(read);
    }
  }

  @Benchmark
  public void connect() throws SQLException {
    DriverManager.getConnection(urls[side]).close();
  }

  private int readOne(PreparedStatement read) throws SQLException {
    read.setInt(1, 1 + next++ % ROWS);
    return characters(read);
  }

  private static int characters(PreparedStatement query) throws SQLException {
    int total = 0;
    try (ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        total += rows.getString(1).length();
      }
    }
    return total;
  }
}
