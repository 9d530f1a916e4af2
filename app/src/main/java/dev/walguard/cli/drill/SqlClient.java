package dev.walguard.cli.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The main class of a child process that stands in for an application in the drill, and uses only
 * JDBC.
 *
 * <p>It reads lines from standard input. A line is a JDBC URL to connect to, the word {@code
 * close}, or SQL. It answers each line with {@code ok} and the first column of any rows, or with
 * {@code error} and the message.
 */
public final class SqlClient {
  private @Nullable Connection connection;

  private SqlClient() {}

  public static void main(String[] arguments) throws IOException {
    SqlClient client = new SqlClient();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    PrintWriter output = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        output.println("ok" + client.execute(line));
      } catch (SQLException | RuntimeException e) {
        output.println("error " + String.valueOf(e.getMessage()).replace('\n', ' '));
      }
    }
  }

  private String execute(String line) throws SQLException {
    if (line.startsWith("jdbc:")) {
      connection = DriverManager.getConnection(line);
      return "";
    }
    Connection open = Objects.requireNonNull(connection, "not connected");
    if (line.equals("close")) {
      open.close();
      return "";
    }
    StringBuilder values = new StringBuilder();
    try (Statement statement = open.createStatement()) {
      if (statement.execute(line)) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          values.append(' ').append(String.valueOf(rows.getString(1)).replace('\n', ' '));
        }
      }
    }
    return values.toString();
  }
}
