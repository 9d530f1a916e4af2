package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.sqlite.engine.SqlEffect;
import dev.walguard.sqlite.io.Libraries;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnectionConfig;
import org.sqlite.jdbc4.JDBC4PreparedStatement;
import org.sqlite.jdbc4.JDBC4Statement;

/**
 * Extends sqlite-jdbc's prepared statement so that every execution passes through the {@link
 * StatementInterceptor}. Outside a transaction, each row of a batch commits separately, so each row
 * is checked separately.
 */
final class GuardedPreparedStatement extends JDBC4PreparedStatement {
  /** sqlite-jdbc 3.45.3.0 has no such setting, and always records generated keys. */
  private static final boolean CAN_TURN_KEYS_OFF =
      Libraries.hasMethod(SQLiteConnectionConfig.class, "isGetGeneratedKeys");

  private final GuardedConnection connection;
  private final StatementInterceptor interceptor;
  private final SqlEffect effect;
  private final Execution execution;
  private final boolean inserts;
  private OptionalLong generatedKey = OptionalLong.empty();
  private @Nullable ResultSet generatedKeys;

  GuardedPreparedStatement(
      GuardedConnection connection, StatementInterceptor interceptor, String text, SqlEffect effect)
      throws SQLException {
    super(connection, text);
    this.connection = connection;
    this.interceptor = interceptor;
    this.effect = effect;
    this.execution = new Execution(connection, interceptor, this);
    this.inserts = text.regionMatches(true, 0, "insert ", 0, "insert ".length());
  }

  @Override
  public boolean execute() throws SQLException {
    return start(super::execute, () -> resultsWaiting);
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    return execution.wrap(start(super::executeQuery, () -> !rs.emptyResultSet));
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    ResultSet rows = super.getResultSet();
    return rows == null ? null : execution.wrap(rows);
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    return start(super::executeLargeUpdate, () -> false);
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    Object[] rows = batch;
    try {
      if (batchQueryCount == 0) {
        // An empty batch takes no write lock. If it counted as a write, a lock that another
        // connection of this process holds could be mistaken for this connection's.
        return execution.start(
            SqlEffect.NONE, Optional.empty(), super::executeLargeBatch, () -> false);
      }
      return batchQueryCount < 2 || interceptor.inTransaction()
          ? start(super::executeLargeBatch, () -> false)
          : rowByRow(rows);
    } finally {
      batch = rows;
      clearBatch();
    }
  }

  /**
   * Records the rowid of an INSERT. sqlite-jdbc prepares a query for the generated key after every
   * insert, and recording only the number costs a tenth as much.
   */
  @Override
  public void updateGeneratedKeys() throws SQLException {
    if (inserts && (!CAN_TURN_KEYS_OFF || getConnectionConfig().isGetGeneratedKeys())) {
      clearGeneratedKeys();
      generatedKey = OptionalLong.of(connection.lastInsertRowid());
    } else {
      super.updateGeneratedKeys();
    }
  }

  @Override
  public ResultSet getGeneratedKeys() throws SQLException {
    if (generatedKeys == null && generatedKey.isPresent()) {
      generatedKeys =
          new JDBC4Statement(connection)
              .executeQuery(
                  "SELECT " + generatedKey.getAsLong() + " AS \"last_insert_rowid()\"", true);
    }
    return generatedKeys == null ? super.getGeneratedKeys() : generatedKeys;
  }

  @Override
  protected void clearGeneratedKeys() throws SQLException {
    ResultSet open = generatedKeys;
    generatedKey = OptionalLong.empty();
    generatedKeys = null;
    if (open != null) {
      open.close();
    }
    super.clearGeneratedKeys();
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

  private <T> T start(StatementInterceptor.Call<T> call, BooleanSupplier hasRows)
      throws SQLException {
    Optional<String> first =
        batch != null && batch.length > 0 && batch[0] instanceof String text
            ? Optional.of(text)
            : Optional.empty();
    return execution.start(effect, Execution.operand(effect, sql, first), call, hasRows);
  }
}
