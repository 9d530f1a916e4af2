package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.EngineFailure;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.core.SafeStmtPtr;
import org.sqlite.jdbc4.JDBC4PreparedStatement;
import org.sqlite.jdbc4.JDBC4Statement;

/**
 * Runs walguard's own statements on a connection. A parameter that is an empty {@link Optional} is
 * NULL.
 */
public final class Sql {
  /** Turns the current row into a value. */
  public interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Receives the current row, and returns whether to continue. */
  public interface Visitor {
    boolean visit(ResultSet row) throws SQLException, IOException;
  }

  /** JDBC calls that return a result. */
  public interface Query<T> {
    T run() throws SQLException;
  }

  /** JDBC calls that return no result. */
  public interface Order {
    void run() throws SQLException;
  }

  private final SQLiteConnection connection;
  private final boolean guarded;

  /** Runs statements directly on the connection, bypassing any guard on it. */
  public Sql(SQLiteConnection connection) {
    this(connection, /* guarded= */ false);
  }

  private Sql(SQLiteConnection connection, boolean guarded) {
    this.connection = connection;
    this.guarded = guarded;
  }

  /** Runs statements through the connection's guard, like an application's statements. */
  public static Sql through(Connection connection) throws SQLException {
    return new Sql(connection.unwrap(SQLiteConnection.class), /* guarded= */ true);
  }

  /** Runs JDBC calls, and converts their {@link SQLException} to the exception that ports throw. */
  public static <T> T callTranslated(Query<T> query) throws EngineFailure {
    try {
      return query.run();
    } catch (SQLException e) {
      throw Failures.of(e);
    }
  }

  public static void runTranslated(Order order) throws EngineFailure {
    callTranslated(
        () -> {
          order.run();
          return true;
        });
  }

  public static Optional<String> optional(ResultSet row, int column) throws SQLException {
    return Optional.ofNullable(row.getString(column));
  }

  /** Quotes a name as a SQL identifier, whatever characters it contains. */
  public static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Reverses {@link #name}. */
  static String unquoted(String name) {
    return name.substring(1, name.length() - 1).replace("\"\"", "\"");
  }

  /** Reads some columns as longs, doubles, strings, byte arrays and nulls. */
  static List<@Nullable Object> values(ResultSet row, int first, int count) throws SQLException {
    List<@Nullable Object> values = new ArrayList<>();
    for (int column = first; column < first + count; column++) {
      Object value = row.getObject(column);
      values.add(value instanceof Integer small ? Long.valueOf(small) : value);
    }
    return Collections.unmodifiableList(values);
  }

  /** Applies the format to each column, and joins the results with commas. */
  static String each(String format, Collection<String> columns) {
    return columns.stream().map(format::formatted).collect(Collectors.joining(", "));
  }

  /** Runs one statement or several, to their end. */
  public void run(String script) throws SQLException {
    try (Statement statement =
        guarded ? connection.createStatement() : new JDBC4Statement(connection)) {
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

  /** Passes on each row as it is read, so that the rows before a failure are not lost. */
  public <T> void collect(String query, Row<T> row, Consumer<T> sink, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = prepare(query, parameters);
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        sink.accept(row.read(rows));
      }
    }
  }

  public void stream(String query, Visitor visitor, Object... parameters) throws IOException {
    try (PreparedStatement statement = prepare(query, parameters);
        ResultSet rows = statement.executeQuery()) {
      for (boolean more = true; more && rows.next(); ) {
        more = visitor.visit(rows);
      }
    } catch (SQLException e) {
      throw Failures.of(e);
    }
  }

  public String text(String query, Object... parameters) throws SQLException {
    return list(query, row -> String.valueOf(row.getString(1)), parameters).stream()
        .findFirst()
        .orElse("");
  }

  /**
   * Returns the single value of a pragma. It bypasses any guard, and avoids the cost of a result
   * set.
   */
  String pragma(String pragma) throws SQLException {
    try (JDBC4PreparedStatement statement = new JDBC4PreparedStatement(connection, pragma)) {
      return value(statement, (db, handle) -> db.column_text(handle, 0));
    }
  }

  /** Steps a statement that gives one row, reads from that, and resets it. */
  public static <T> T value(
      JDBC4PreparedStatement statement, SafeStmtPtr.SafePtrFunction<T, SQLException> column)
      throws SQLException {
    return statement.pointer.<T, SQLException>safeRun(
        (db, handle) -> {
          try {
            int result = db.step(handle);
            if (result != SQLiteErrorCode.SQLITE_ROW.code) {
              db.throwex(result);
            }
            return column.run(db, handle);
          } finally {
            db.reset(handle);
          }
        });
  }

  public long number(String query, Object... parameters) throws SQLException {
    return list(query, row -> row.getLong(1), parameters).stream().findFirst().orElse(0L);
  }

  PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement =
        guarded ? connection.prepareStatement(sql) : new JDBC4PreparedStatement(connection, sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(
          i + 1,
          parameters[i] instanceof Optional<?> optional ? optional.orElse(null) : parameters[i]);
    }
    return statement;
  }
}
