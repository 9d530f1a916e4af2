package dev.walguard.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;

/** What a program without a pool pays: lone connections, many tables, and the first connection. */
public final class ShortConnectionsBenchmark {
  private interface Work {
    void on(String url) throws Exception;
  }

  private ShortConnectionsBenchmark() {}

  static void run(Path folder) throws Exception {
    compare(
        folder, "100 times open, read, close", 25, url -> reopen(url, "SELECT count(*) FROM t"));
    compare(
        folder, "100 times open, write, close", 25, url -> reopen(url, "INSERT INTO t VALUES (1)"));
    compare(folder, "2,000 tables", 5, ShortConnectionsBenchmark::createTables);
    double[] millis = new double[18];
    for (int i = 0; i < millis.length; i++) {
      millis[i] =
          Double.parseDouble(
              Benchmarks.output(
                  Path.of(System.getProperty("java.home"), "bin", "java"),
                  "-cp",
                  System.getProperty("java.class.path"),
                  ShortConnectionsBenchmark.class.getName(),
                  url(i % 2 == 0 ? "sqlite" : "walguard", folder.resolve("first.db"))));
    }
    Benchmarks.report("a process with one connection, CPU", "ms", millis);
  }

  /** Opens one connection, and prints the milliseconds of CPU that the process has used. */
  public static void main(String[] arguments) throws SQLException {
    execute(arguments[0], "CREATE TABLE IF NOT EXISTS t(a)");
    System.out.println(ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis());
  }

  private static void compare(Path folder, String name, int turns, Work work) throws Exception {
    Benchmarks.compare(
        name,
        turns,
        round -> work.on(create("sqlite", folder)),
        round -> work.on(create("walguard", folder)));
  }

  private static String create(String driver, Path folder) throws Exception {
    String url = url(driver, Files.createTempDirectory(folder, driver).resolve("a.db"));
    execute(url, "CREATE TABLE t(a)");
    return url;
  }

  private static String url(String driver, Path file) {
    return "jdbc:" + driver + ":" + file + "?journal_mode=WAL&synchronous=NORMAL";
  }

  private static void reopen(String url, String sql) throws SQLException {
    for (int i = 0; i < 100; i++) {
      execute(url, sql);
    }
  }

  private static void createTables(String url) throws SQLException {
    execute(
        url,
        IntStream.range(0, 2000)
            .mapToObj(i -> "CREATE TABLE t" + i + "(id INTEGER PRIMARY KEY, a TEXT, b TEXT)")
            .toArray(String[]::new));
  }

  private static void execute(String url, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
