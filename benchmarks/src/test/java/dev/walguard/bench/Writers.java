package dev.walguard.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.model.JournalMode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * {@code write} beside HikariCP over {@code jdbc:sqlite:}, both in WAL mode at {@code
 * synchronous=FULL}. SQLite lets one connection starve the others, which JMH's clock for each
 * thread takes for speed. So this counts the commits of all threads within one span of time.
 */
final class Writers {
  private static final String TABLE = "CREATE TABLE t(id INTEGER PRIMARY KEY, a)";
  private static final String INSERT = "INSERT INTO t(a) VALUES (1)";
  private static final int WARM_TURNS = 15;
  private static final int TURNS = 21;

  private Writers() {}

  static void run(Path folder) throws Exception {

    try (HikariDataSource pool = new HikariDataSource();
        GuardedDatabase guarded = open(folder, "guarded.db", false);
        GuardedDatabase shared = open(folder, "shared.db", true)) {
      pool.setJdbcUrl(
          "jdbc:sqlite:"
              + folder.resolve("plain.db")
              + "?journal_mode=WAL&synchronous=FULL&busy_timeout=60000");
      pool.setMaximumPoolSize(8);
      update(pool, TABLE);
      Callable<Integer> peer = () -> update(pool, INSERT);
      for (int threads : new int[] {8, 1}) {
        compare(
            "write", threads, peer, () -> guarded.write(connection -> update(connection, INSERT)));
        compare(
            "write with sharedTransactions",
            threads,
            peer,
            () -> shared.write(connection -> update(connection, INSERT)));
      }
    }
  }

  private static GuardedDatabase open(Path folder, String name, boolean shared)
      throws SQLException {
    GuardedDatabase db =
        Benchmarks.walGuard(folder)
            .open(
                folder.resolve(name),
                OpenOptions.builder()
                    .journalMode(JournalMode.WAL)
                    .putProperties("synchronous", "FULL")
                    .sharedTransactions(shared)
                    .build());
    db.write(connection -> update(connection, TABLE));
    return db;
  }

  private static void compare(
      String work, int threads, Callable<Integer> peer, Callable<Integer> ours) throws Exception {
    double[] rates = new double[2 * (WARM_TURNS + TURNS)];
    for (int turn = 0; turn < rates.length; turn++) {
      rates[turn] = rate(threads, turn % 2 == 0 ? peer : ours);
    }
    Benchmarks.report(
        work + ", threads: " + threads,
        "a second",
        Arrays.copyOfRange(rates, 2 * WARM_TURNS, rates.length));
  }

  private static double rate(int threads, Callable<Integer> write) throws Exception {
    AtomicLong commits = new AtomicLong();
    long span = TimeUnit.MILLISECONDS.toNanos(500);
    long start = System.nanoTime();
    Callable<Long> writer =
        () -> {
          for (write.call(); System.nanoTime() - start < span; write.call()) {
            commits.incrementAndGet();
          }
          return commits.get();
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Long> done : pool.invokeAll(Collections.nCopies(threads, writer))) {
        done.get();
      }
    } finally {
      pool.shutdown();
    }
    return commits.get() * 1e9 / span;
  }

  private static int update(HikariDataSource pool, String sql) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return update(connection, sql);
    }
  }

  private static int update(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return statement.executeUpdate();
    }
  }
}
