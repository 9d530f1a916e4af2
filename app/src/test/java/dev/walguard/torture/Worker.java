package dev.walguard.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.cli.CommandEntry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * The main class of the child JVMs. It is a program with one connection, or it runs walguard's
 * commands. A request is one line of fields, separated by tabs. The reply is any number of lines
 * that start with {@code say}, then one that starts with {@code ok} or {@code error}.
 */
public final class Worker {
  /** The SQL state of a transaction that was given up because a row that it needs is not there. */
  static final String NO_SUCH_ROW = "02000";

  private static final Logger LOG = Logger.getLogger("dev.walguard");

  private Connection connection;

  private Worker() {}

  public static void main(String[] arguments) throws IOException {
    forwardLog();
    Worker worker = new Worker();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      List<String> fields = List.of(line.split("\t"));
      try {
        reply("ok", worker.serve(fields.get(0), fields.subList(1, fields.size())));
      } catch (SQLException e) {
        reply("error", e.getSQLState() + " " + e.getMessage());
      }
    }
  }

  private String serve(String request, List<String> arguments) throws SQLException {
    switch (request) {
      case "open" -> {
        return open(arguments.get(0), arguments.subList(1, arguments.size()));
      }
      case "walguard" -> {
        return Integer.toString(CommandEntry.run(output(), arguments.toArray(String[]::new)));
      }
      case "run" -> runOrRollBack(arguments);
      case "close" -> connection.close();
      default -> throw new IllegalArgumentException("Unknown request: " + request);
    }
    return "";
  }

  /** Returns the receipts that the program sees as it starts. */
  private String open(String url, List<String> setUp) throws SQLException {
    connection =
        (url.startsWith("jdbc:sqlite:")
                ? new org.sqlite.JDBC()
                : new dev.walguard.jdbc.WalGuardDriver())
            .connect(url, new java.util.Properties());
    try (Statement statement = connection.createStatement()) {
      for (String sql : setUp) {
        execute(sql);
      }
      try (ResultSet row = statement.executeQuery("SELECT group_concat(tag, ' ') FROM receipt")) {
        row.next();
        return Objects.toString(row.getString(1), "");
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private void runOrRollBack(List<String> statements) throws SQLException {
    try {
      for (String sql : statements) {
        if (execute(sql) == 0 && sql.matches("(INSERT|UPDATE|DELETE) .*")) {
          throw new SQLException("no such row", NO_SUCH_ROW);
        }
      }
    } catch (SQLException e) {
      try {
        execute("ROLLBACK");
      } catch (SQLException noTransaction) {
        e.addSuppressed(noTransaction);
      }
      throw e;
    }
  }

  private int execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return statement.getUpdateCount();
    }
  }

  /** Passes each line on at once, because a command may wait until its advice is followed. */
  private static PrintWriter output() {
    return new PrintWriter(
        new java.io.StringWriter() {
          @Override
          public void flush() {
            toString().lines().forEach(line -> reply("say", line));
            getBuffer().setLength(0);
          }
        },
        true);
  }

  private static void forwardLog() {
    LOG.setUseParentHandlers(false);
    LOG.addHandler(
        new java.util.logging.StreamHandler() {
          @Override
          public void publish(LogRecord entry) {
            reply("log", entry.getLevel() + " " + entry.getMessage());
          }
        });
  }

  private static void reply(String kind, String text) {
    System.out.println(kind + " " + text.replace('\n', ' '));
  }
}
