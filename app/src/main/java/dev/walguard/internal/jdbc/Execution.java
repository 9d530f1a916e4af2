package dev.walguard.internal.jdbc;

import dev.walguard.sqlite.engine.SqlEffect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;

/** A statement's current run, which for a write that returns rows lasts until they are closed. */
final class Execution {
  private final GuardedConnection connection;
  private final StatementInterceptor interceptor;
  private final CoreStatement statement;
  private @Nullable SqlEffect unfinished;

  Execution(
      GuardedConnection connection, StatementInterceptor interceptor, CoreStatement statement) {
    this.connection = connection;
    this.interceptor = interceptor;
    this.statement = statement;
  }

  /** The file of an ATTACH, the schema of a DETACH, or else the statement itself. */
  static Optional<String> operand(SqlEffect effect, String sql, Optional<String> firstParameter) {
    return effect == SqlEffect.ATTACH || effect == SqlEffect.DETACH
        ? SqlEffect.operand(sql, firstParameter)
        : Optional.of(sql);
  }

  /** Ends the last run and starts the next. {@code hasRows} is asked once the call has returned. */
  <T> T start(
      SqlEffect effect,
      Optional<String> operand,
      StatementInterceptor.Call<T> call,
      BooleanSupplier hasRows)
      throws SQLException {
    finish();
    boolean canCommit = effect != SqlEffect.READ;
    T result = interceptor.run(effect, operand, call, () -> !(canCommit && hasRows.getAsBoolean()));
    if (canCommit && hasRows.getAsBoolean()) {
      unfinished = effect;
      connection.unfinished().add(this);
    }
    return result;
  }

  /** Ends a run that could still commit. */
  void finish() throws SQLException {
    SqlEffect effect = unfinished;
    if (effect != null) {
      forget();
      interceptor.proceed(effect, this::complete, () -> true, this::reset);
    }
  }

  ResultSet guard(ResultSet rows) {
    return interceptor.nested() ? rows : new Rows(rows);
  }

  /** sqlite-jdbc ignores this result, and with it a commit that failed. */
  private int complete() throws SQLException {
    int result = reset();
    if (result != SQLiteErrorCode.SQLITE_OK.code) {
      statement.getDatabase().throwex(result);
    }
    return result;
  }

  private int reset() throws SQLException {
    return statement.pointer.isClosed() ? 0 : statement.pointer.safeRunInt(DB::reset);
  }

  private void forget() {
    unfinished = null;
    connection.unfinished().remove(this);
  }

  private final class Rows extends ForwardingResultSet {
    private final ResultSet rows;

    Rows(ResultSet rows) {
      super(rows);
      this.rows = rows;
    }

    @Override
    public boolean next() throws SQLException {
      SqlEffect effect = unfinished;
      if (effect != null) {
        return nextOfWrite(effect);
      }
      try {
        boolean found = rows.next();
        if (found) {
          interceptor.beforeRead();
        }
        return found;
      } catch (SQLException error) {
        throw interceptor.explain(error, SqlEffect.READ);
      }
    }

    private boolean nextOfWrite(SqlEffect effect) throws SQLException {
      try {
        boolean found =
            interceptor.proceed(effect, rows::next, this::ranToItsEnd, Execution.this::reset);
        if (ranToItsEnd()) {
          forget();
        }
        return found;
      } catch (SQLException e) {
        forget();
        throw e;
      }
    }

    /** With a row limit, next() says false although SQLite has not finished. */
    private boolean ranToItsEnd() {
      try {
        return rows.isAfterLast();
      } catch (SQLException e) {
        return true;
      }
    }

    @Override
    public void close() throws SQLException {
      try (rows) {
        finish();
      }
    }
  }
}
