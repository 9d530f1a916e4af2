package dev.walguard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;

/**
 * A guarded process that inserts rows until it is killed, and opens the database again whenever it
 * is refused. Each outcome goes straight to a file: {@code +key} acknowledged, {@code -key}
 * refused.
 */
public final class Inserter {
  public static final String SCHEMA =
      "CREATE TABLE named(key TEXT PRIMARY KEY, body); CREATE TABLE numbered(id INTEGER PRIMARY KEY, key TEXT UNIQUE, body)";

  private Inserter() {}

  /** Takes a URL, the file of outcomes, and a seed that also starts its keys. */
  public static void main(String[] arguments) throws Exception {
    Random random = new Random(Long.parseLong(arguments[2]));
    try (PrintStream outcomes =
        new PrintStream(new FileOutputStream(arguments[1], true), true, UTF_8)) {
      for (long row = 0;
          ProcessHandle.current().parent().filter(parent -> parent.pid() > 1).isPresent();
          Thread.sleep(random.nextInt(30))) {
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
          for (int left = random.nextInt(2000); left > 0; left--) {
            insert(connection, arguments[2] + "/" + row++, random, outcomes);
            Thread.sleep(random.nextInt(3));
          }
        } catch (SQLException e) {
          outcomes.print("!" + String.valueOf(e.getMessage()).replace('\n', ' ') + "\n");
        }
      }
    }
  }

  public static String insertion(String key, Random random) {
    return "INSERT INTO %s(key, body) VALUES ('%s', randomblob(%d))"
        .formatted(
            random.nextBoolean() ? "named" : "numbered", key, random.nextInt(50) == 0 ? 6000 : 80);
  }

  private static void insert(Connection connection, String key, Random random, PrintStream outcomes)
      throws SQLException {
    try {
      Rig.run(connection, insertion(key, random));
    } catch (SQLException e) {
      outcomes.print("-" + key + "\n");
      throw e;
    }
    outcomes.print("+" + key + "\n");
  }
}
