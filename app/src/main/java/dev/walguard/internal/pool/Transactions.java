package dev.walguard.internal.pool;

import dev.walguard.Work;
import dev.walguard.internal.jdbc.GuardedConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs a callback inside a write transaction, a savepoint or a read transaction. If the callback
 * throws, the transaction or savepoint is rolled back.
 */
final class Transactions {
  /**
   * SQLite's busy timeout is kept short, because its pauses are not randomized and it ignores
   * interrupts. {@link Deadline#retry} does the longer waiting.
   */
  private static final int BUSY_MILLIS = 10;

  private Transactions() {}

  static <T extends @Nullable Object> T write(
      GuardedConnection connection, Deadline deadline, Work<T> work) throws SQLException {
    connection.setBusyTimeout(BUSY_MILLIS);
    deadline.retry(connection, "BEGIN IMMEDIATE");
    try {
      T result = connection.lend(work);
      deadline.restarted().retry(connection, "COMMIT");
      return result;
    } finally {
      rollBack(connection, "ROLLBACK");
    }
  }

  /** Runs a write that was begun from inside other work on the same connection. */
  static <T extends @Nullable Object> T nestedWrite(
      GuardedConnection connection, Deadline deadline, Work<T> work) throws SQLException {
    if (connection.inTransaction() || connection.isLent()) {
      return savepoint(connection, work);
    }
    int busyTimeout = connection.getBusyTimeout();
    try {
      return write(connection, deadline, work);
    } finally {
      connection.setBusyTimeout(busyTimeout);
    }
  }

  static <T extends @Nullable Object> T savepoint(GuardedConnection connection, Work<T> work)
      throws SQLException {
    connection.executeInternal("SAVEPOINT walguard");
    boolean done = false;
    try {
      T result = connection.lend(work);
      connection.executeInternal("RELEASE walguard");
      done = true;
      return result;
    } finally {
      if (!done) {
        rollBack(connection, "ROLLBACK TO walguard");
        rollBack(connection, "RELEASE walguard");
      }
    }
  }

  static <T extends @Nullable Object> T read(GuardedConnection connection, Work<T> work)
      throws SQLException {
    connection.executeInternal("BEGIN");
    try {
      return connection.lend(work);
    } finally {
      rollBack(connection, "ROLLBACK");
    }
  }

  /** Runs the callback in auto-commit mode, and makes sure that it leaves no transaction open. */
  static <T extends @Nullable Object> T none(
      GuardedConnection connection, Duration lockTimeout, Work<T> work) throws SQLException {
    connection.setBusyTimeout(
        (int) Math.min(TimeUnit.MILLISECONDS.convert(lockTimeout), Integer.MAX_VALUE));
    try {
      T result = connection.closingStatementsAfter(work);
      if (connection.hasUncommittedWrites()) {
        throw new SQLException(
            "The work left a transaction open, so that was rolled back. Commit it before returning.",
            GuardedConnection.ROLLED_BACK);
      }
      return result;
    } finally {
      if (!connection.isClosed()) {
        rollBack(connection, "ROLLBACK");
        connection.getConnectionConfig().setAutoCommit(true);
      }
    }
  }

  /** After a commit, and after some errors, there is no transaction left to roll back. */
  private static void rollBack(GuardedConnection connection, String sql) throws SQLException {
    if (connection.inTransaction()) {
      connection.executeInternal(sql);
    }
  }
}
