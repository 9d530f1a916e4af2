package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A workload with updates and deletes. What a database should hold is found by running the same SQL
 * on a plain database in memory.
 */
public final class Accounts {
  public static final List<String> CREATION =
      List.of(
          "CREATE TABLE accounts(id INTEGER PRIMARY KEY, balance INTEGER, note TEXT)",
          "CREATE INDEX by_balance ON accounts(balance)",
          "INSERT INTO accounts SELECT i, 100, printf('%0200d', i)" + Damage.series(600));

  public static final List<String> CHANGES =
      List.of(
          "UPDATE accounts SET balance = balance - 10 WHERE id % 3 = 0",
          "DELETE FROM accounts WHERE id % 7 = 0",
          "INSERT INTO accounts VALUES (7, 5, 'the id is used again')",
          "UPDATE accounts SET balance = balance + id WHERE id % 5 = 0",
          "DELETE FROM accounts WHERE id > 550",
          "UPDATE accounts SET note = 'closed' WHERE id % 11 = 0");

  /** A write that follows {@link #CHANGES}. */
  public static final String LATE_CHANGE = "UPDATE accounts SET balance = balance + 1 WHERE id = 1";

  private static final String ROWS =
      "SELECT id || ' ' || balance || ' ' || ltrim(note, '0') FROM accounts ORDER BY id";

  private Accounts() {}

  public static void create(Path file, String journalMode) throws SQLException {
    Rig.script(file, "PRAGMA journal_mode = " + journalMode + ";" + String.join(";", CREATION));
  }

  /** Commits each of {@link #CHANGES} on its own. */
  public static Connection change(Connection connection) throws SQLException {
    for (String change : CHANGES) {
      Rig.run(connection, change);
    }
    return connection;
  }

  public static SqlClientProcess change(SqlClientProcess process) throws IOException {
    for (String change : CHANGES) {
      process.must(change);
    }
    return process;
  }

  /** The rows of a database that nobody has open, which must be sound. */
  public static List<String> rows(Path file) throws SQLException {
    assertThat(file).exists();
    assertThat(Rig.query(file, "PRAGMA integrity_check")).containsExactly("ok");
    return Rig.query(file, ROWS);
  }

  /** The rows after all of {@link #CHANGES}, and then these statements. */
  public static List<String> expected(String... more) throws SQLException {
    return expectedAfter(CHANGES.size(), more);
  }

  /** The rows after the first few of {@link #CHANGES}, and then these statements. */
  public static List<String> expectedAfter(int changes, String... more) throws SQLException {
    try (Connection oracle = DriverManager.getConnection("jdbc:sqlite::memory:")) {
      for (List<String> part : List.of(CREATION, CHANGES.subList(0, changes), List.of(more))) {
        for (String sql : part) {
          Rig.run(oracle, sql);
        }
      }
      return Rig.query(oracle, ROWS);
    }
  }

  /** The rows after none of {@link #CHANGES}, after one, after two, and so on. */
  public static List<List<String>> everyCommittedState() throws SQLException {
    List<List<String>> states = new ArrayList<>();
    for (int changes = 0; changes <= CHANGES.size(); changes++) {
      states.add(expectedAfter(changes));
    }
    return states;
  }
}
