package dev.walguard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.WalGuard;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** A process that does everything harmless to a database at random, for a given time. */
public final class Mixer {
  private Mixer() {}

  /**
   * Reads a URL prefix, file, seed and seconds between tabs, and answers "ok ROWS" or "error ...".
   */
  public static void main(String[] arguments) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    String[] order = input.readLine().split("\t");
    try {
      System.out.println(
          "ok " + mix(order[0], order[1], Long.parseLong(order[2]), Long.parseLong(order[3])));
    } catch (SQLException e) {
      System.out.println("error seed " + order[2] + ": " + e.getMessage());
    }
  }

  private static int mix(String prefix, String file, long seed, long seconds) throws Exception {
    Random random = new Random(seed);
    int rows = 0;
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    while (System.nanoTime() < end) {
      try (Connection connection =
          DriverManager.getConnection(prefix + file + "?busy_timeout=200")) {
        for (int steps = random.nextInt(60); steps > 0; steps--) {
          rows += step(connection, file, seed, random);
        }
      }
      // With nobody connected, the last close deletes the WAL under the next open.
      Thread.sleep(random.nextInt(3) * random.nextInt(60));
    }
    return rows;
  }

  private static int step(Connection connection, String file, long seed, Random random)
      throws Exception {
    String copy = Path.of(file).resolveSibling("copy-" + seed).toString();
    try (Statement statement = connection.createStatement()) {
      switch (random.nextInt(40)) {
        case 0 -> statement.execute("PRAGMA wal_checkpoint(TRUNCATE)");
        case 1 -> statement.execute("PRAGMA wal_checkpoint(RESTART)");
        case 2, 3 -> statement.execute("PRAGMA wal_checkpoint(PASSIVE)");
        case 4 -> statement.execute("VACUUM");
        case 5 -> statement.execute("backup to '" + copy + "'");
        case 6 -> run("touch", file);
        case 7 -> run("chmod", random.nextBoolean() ? "600" : "644", file);
        case 8 -> run("cp", "-f", file + (random.nextBoolean() ? "" : "-wal"), copy + ".raw");
        case 9 ->
            statement.execute(
                "UPDATE notes SET body = iif(rowid % 50 = 0, zeroblob(9000), '') WHERE rowid % 25 = "
                    + random.nextInt(25));
        default -> {
          return statement.executeUpdate("INSERT INTO notes VALUES (hex(randomblob(9)), '')");
        }
      }
    } catch (SQLException e) {
      if (!WalGuard.classify(e).retryable()
          && !String.valueOf(e.getMessage()).contains("backup failed")) {
        throw e;
      }
    }
    return 0;
  }

  private static void run(String... command) throws Exception {
    Children.start(Children.command(command)).waitFor();
  }
}
