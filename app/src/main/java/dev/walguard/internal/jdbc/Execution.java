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
  private @Nullable SqlEffect pendingWrite;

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
      pendingWrite = effect;
      connection.unfinished().add(this);
    }
    return result;
  }

  /** Ends a run that could still commit. */
  void finish() throws SQLException {
    SqlEffect effect = pendingWrite;
    if (effect != null) {
      clearPendingWrite();
      interceptor.continueWrite(effect, this::resetOrThrow, () -> true, this::reset);
    }
  }

  ResultSet wrap(ResultSet rows) {
    return interceptor.nested() ? rows : new GuardedResultSet(rows);
  }

  /** sqlite-jdbc ignores this result, and with it a commit that failed. */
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
    connection.unfinished().remove(this);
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

    /** With a row limit, next() says false although SQLite has not finished. */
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
