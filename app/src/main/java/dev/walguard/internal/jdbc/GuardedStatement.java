package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.sqlite.engine.SqlEffect;
import dev.walguard.sqlite.engine.SqlScript;
import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.jdbc4.JDBC4Statement;

/**
 * Extends sqlite-jdbc's statement so that every execution passes through the {@link
 * StatementInterceptor}. Scripts and batches are split, and checked one SQL statement at a time.
 */
final class GuardedStatement extends JDBC4Statement {
  private final GuardedConnection connection;
  private final Execution execution;

  GuardedStatement(GuardedConnection connection, StatementInterceptor interceptor) {
    super(connection);
    this.connection = connection;
    this.execution = new Execution(connection, interceptor, this);
  }

  @Override
  public boolean execute(String text) throws SQLException {
    return start(text, () -> super.execute(text), () -> resultsWaiting);
  }

  @Override
  public ResultSet executeQuery(String text) throws SQLException {
    return execution.wrap(start(text, () -> super.executeQuery(text), () -> !rs.emptyResultSet));
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    ResultSet rows = super.getResultSet();
    return rows == null ? null : execution.wrap(rows);
  }

  @Override
  public long executeLargeUpdate(String script) throws SQLException {
    List<String> statements = script.indexOf(';') < 0 ? List.of() : SqlScript.split(script);
    if (statements.size() < 2 || org.sqlite.ExtendedCommand.parse(script) != null) {
      return update(script);
    }
    long changes = 0;
    for (String statement : statements) {
      changes += update(statement);
      // The open query for the generated keys would make a later VACUUM or DROP TABLE fail.
      clearGeneratedKeys();
    }
    sql = script;
    updateGeneratedKeys();
    return changes;
  }

  @Override
  public void addBatch(String text) throws SQLException {
    execution.finish();
    super.addBatch(text);
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    execution.finish();
    internalClose();
    Object[] entries = batch == null ? new Object[0] : Arrays.copyOf(batch, batchPos);
    long[] changes = new long[entries.length];
    for (int i = 0; i < entries.length; i++) {
      String text = (String) entries[i];
      clearBatch();
      super.addBatch(text);
      try {
        changes[i] = start(text, super::executeLargeBatch, () -> false)[0];
      } catch (WalGuardException refusal) {
        throw Batches.refusedAt(i, changes, refusal);
      } catch (BatchUpdateException failure) {
        throw Batches.failedAt(i, changes, failure);
      } finally {
        clearBatch();
      }
    }
    return changes;
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    execution.finish();
    return super.getMoreResults(current);
  }

  @Override
  public void close() throws SQLException {
    try {
      execution.finish();
    } finally {
      connection.closed(this);
      super.close();
    }
  }

  private long update(String text) throws SQLException {
    return start(text, () -> super.executeLargeUpdate(text), () -> false);
  }

  private <T> T start(String text, StatementInterceptor.Call<T> call, BooleanSupplier hasRows)
      throws SQLException {
    SqlEffect effect = SqlEffect.of(text);
    return execution.start(
        effect, Execution.operand(effect, text, Optional.empty()), call, hasRows);
  }
}
