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

/**
 * Tracks the current execution of one JDBC statement. A write that returns rows, such as one with
 * RETURNING, commits only when its rows have been read or closed, so its execution lasts until
 * then.
 */
final class Execution {
  private final GuardedConnection connection;
  private final StatementInterceptor interceptor;
  private final CoreStatement statement;

  /** The effect of the current execution, if that can still commit and its rows are open. */
  private @Nullable SqlEffect pendingWrite;

  Execution(
      GuardedConnection connection, StatementInterceptor interceptor, CoreStatement statement) {
    this.connection = connection;
    this.interceptor = interceptor;
    this.statement = statement;
  }

  /**
   * Returns the file name of an ATTACH, the schema name of a DETACH, or for any other statement its
   * SQL text.
   */
  static Optional<String> operand(SqlEffect effect, String sql, Optional<String> firstParameter) {
    return effect == SqlEffect.ATTACH || effect == SqlEffect.DETACH
        ? SqlEffect.operand(sql, firstParameter)
        : Optional.of(sql);
  }

  /**
   * Finishes the previous execution and starts a new one. {@code hasRows} is evaluated after {@code
   * call} has returned.
   */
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
      pendingWrite = effect;
      connection.pendingWrites().add(this);
    }
    return result;
  }

  /**
   * Finishes a write whose rows are still open, which may commit it. Otherwise this does nothing.
   */
  void finish() throws SQLException {
    SqlEffect effect = pendingWrite;
    if (effect != null) {
      clearPendingWrite();
      interceptor.continueWrite(effect, this::resetOrThrow, () -> true, this::reset);
    }
  }

  /**
   * Wraps a result set so that reading and closing it are guarded. The result set of a query that
   * runs inside another statement of this connection is left unwrapped.
   */
  ResultSet wrap(ResultSet rows) {
    return interceptor.isInsideStatement() ? rows : new GuardedResultSet(rows);
  }

  /**
   * Resets the statement, and throws if that fails. sqlite-jdbc ignores the result of a reset, and
   * would thereby hide a failed commit.
   */
  private int resetOrThrow() throws SQLException {
    int result = reset();
    if (result != SQLiteErrorCode.SQLITE_OK.code) {
      statement.getDatabase().throwex(result);
    }
    return result;
  }

  private int reset() throws SQLException {
    return statement.pointer.isClosed() ? 0 : statement.pointer.safeRunInt(DB::reset);
  }

  private void clearPendingWrite() {
    pendingWrite = null;
    connection.pendingWrites().remove(this);
  }

  private final class GuardedResultSet extends ForwardingResultSet {
    private final ResultSet rows;

    GuardedResultSet(ResultSet rows) {
      super(rows);
      this.rows = rows;
    }

    @Override
    public boolean next() throws SQLException {
      SqlEffect effect = pendingWrite;
      if (effect != null) {
        return nextReturnedRow(effect);
      }
      try {
        boolean found = rows.next();
        if (found) {
          interceptor.beforeRead();
        }
        return found;
      } catch (SQLException error) {
        throw interceptor.translateError(error, SqlEffect.READ);
      }
    }

    private boolean nextReturnedRow(SqlEffect effect) throws SQLException {
      try {
        boolean found =
            interceptor.continueWrite(
                effect, rows::next, this::isAfterLastRow, Execution.this::reset);
        if (isAfterLastRow()) {
          clearPendingWrite();
        }
        return found;
      } catch (SQLException e) {
        clearPendingWrite();
        throw e;
      }
    }

    /**
     * Returns whether SQLite has finished the statement. With a row limit set, {@code next()}
     * returns false before that.
     */
    private boolean isAfterLastRow() {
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
