package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.sqlite.engine.SqlEffect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.jdbc4.JDBC4PreparedStatement;

/** sqlite-jdbc's prepared statement. A batch whose rows commit one by one is checked row by row. */
final class GuardedPreparedStatement extends JDBC4PreparedStatement {
  private final GuardedConnection connection;
  private final Gate gate;
  private final SqlEffect effect;
  private final Execution execution;

  GuardedPreparedStatement(GuardedConnection connection, Gate gate, String text, SqlEffect effect)
      throws SQLException {
    super(connection, text);
    this.connection = connection;
    this.gate = gate;
    this.effect = effect;
    this.execution = new Execution(connection, gate, this);
  }

  @Override
  public boolean execute() throws SQLException {
    return start(super::execute, () -> resultsWaiting);
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    return execution.guard(start(super::executeQuery, () -> !rs.emptyResultSet));
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    ResultSet rows = super.getResultSet();
    return rows == null ? null : execution.guard(rows);
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    return start(super::executeLargeUpdate, () -> false);
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    Object[] rows = batch;
    try {
      return batchQueryCount < 2 || gate.inTransaction()
          ? start(super::executeLargeBatch, () -> false)
          : rowByRow(rows);
    } finally {
      batch = rows;
      clearBatch();
    }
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

  private long[] rowByRow(Object[] rows) throws SQLException {
    long[] changes = new long[batchQueryCount];
    for (int i = 0; i < changes.length; i++) {
      batch = Arrays.copyOfRange(rows, i * paramCount, (i + 1) * paramCount);
      batchQueryCount = 1;
      try {
        changes[i] = start(super::executeLargeBatch, () -> false)[0];
      } catch (WalGuardException refusal) {
        throw Batches.refusedAt(i, changes, refusal);
      }
    }
    return changes;
  }

  private <T> T start(Gate.Call<T> call, BooleanSupplier hasRows) throws SQLException {
    Optional<String> first =
        batch != null && batch.length > 0 && batch[0] instanceof String text
            ? Optional.of(text)
            : Optional.empty();
    return execution.start(effect, Execution.operand(effect, sql, first), call, hasRows);
  }
}
