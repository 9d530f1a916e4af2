package dev.walguard.bench;

import dev.walguard.WalGuard;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.List;

/** The two drivers take turns on files of their own, so that both meet the same machine. */
final class GuardBenchmark {
  private static final int ROUNDS = 21;
  private static final int STATEMENTS = 5000;

  private GuardBenchmark() {}

  static void run(WalGuard walGuard, Path folder) throws Exception {
    String options = "?journal_mode=WAL&synchronous=NORMAL";
    try (Connection plain =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("plain.db") + options);
        Connection guarded =
            walGuard
                .dataSource("jdbc:walguard:" + folder.resolve("guarded.db") + options)
                .getConnection()) {
      for (Connection connection : List.of(plain, guarded)) {
        connection.createStatement().executeUpdate("CREATE TABLE t(id INTEGER PRIMARY KEY, a)");
      }
      compare("one-row commits", plain, guarded, "INSERT INTO t(a) VALUES (?)");
      compare("point reads", plain, guarded, "SELECT a FROM t WHERE id = ?");
    }
  }

  private static void compare(String work, Connection plain, Connection guarded, String sql)
      throws Exception {
    double[] shares = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      shares[round] = millis(plain, sql) / millis(guarded, sql);
    }
    System.out.printf(
        "%s: %.2fx the throughput of jdbc:sqlite:%n", work, Benchmarks.percentile(shares, 50));
  }

  private static double millis(Connection connection, String sql) throws Exception {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return Benchmarks.time(
          1,
          unused -> {
            for (int i = 1; i <= STATEMENTS; i++) {
              statement.setInt(1, i);
              if (statement.execute()) {
                try (ResultSet row = statement.getResultSet()) {
                  row.next();
                }
              }
            }
          })[0];
    }
  }
}
