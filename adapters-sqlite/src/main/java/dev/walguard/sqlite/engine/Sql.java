package dev.walguard.sqlite.engine;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.sqlite.SQLiteConnection;
import org.sqlite.jdbc4.JDBC4PreparedStatement;
import org.sqlite.jdbc4.JDBC4Statement;

/** Runs walguard's own statements on a connection, past any guard on it. */
public final class Sql {
  /** Turns the current row into a value. */
  public interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final SQLiteConnection connection;

  public Sql(SQLiteConnection connection) {
    this.connection = connection;
  }

  /** The name as an identifier, whatever it holds. */
  public static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** The columns, each put into the format, between commas. */
  static String each(String format, Collection<String> columns) {
    return columns.stream().map(format::formatted).collect(Collectors.joining(", "));
  }

  /** Runs one statement or several, to their end. */
  public void run(String script) throws SQLException {
    try (Statement statement = new JDBC4Statement(connection)) {
      statement.executeUpdate(script);
    }
  }

  /** Runs one statement, and returns how many rows it changed. */
  public long update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      return statement.executeLargeUpdate();
    }
  }

  public <T> List<T> list(String query, Row<T> row, Object... parameters) throws SQLException {
    List<T> values = new ArrayList<>();
    collect(query, row, values::add, parameters);
    return values;
  }

  /** Hands over rows as they come, so that those before a failure are not lost. */
  public <T> void collect(String query, Row<T> row, Consumer<T> sink, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = prepare(query, parameters);
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        sink.accept(row.read(rows));
      }
    }
  }

  public String text(String query, Object... parameters) throws SQLException {
    return list(query, row -> String.valueOf(row.getString(1)), parameters).stream()
        .findFirst()
        .orElse("");
  }

  public long number(String query, Object... parameters) throws SQLException {
    return list(query, row -> row.getLong(1), parameters).stream().findFirst().orElse(0L);
  }

  PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = new JDBC4PreparedStatement(connection, sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
