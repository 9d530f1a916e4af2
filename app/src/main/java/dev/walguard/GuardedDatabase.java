package dev.walguard;

import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An open SQLite database whose reads and writes are refused if its files have been deleted or
 * replaced. It is safe to share between threads. A database that refuses work in this way is called
 * <em>halted</em>.
 *
 * <p>An instance from {@link WalGuard#open} keeps its own connections. An instance from {@code
 * connection.unwrap(GuardedDatabase.class)} opens a connection for each call, remains usable after
 * the JDBC connection is closed, and needs closing only to remove its listeners.
 */
public interface GuardedDatabase extends AutoCloseable {
  /** The database file, with links resolved. */
  Path path();

  /**
   * Runs the work once, in a transaction begun with BEGIN IMMEDIATE, and commits it. While another
   * connection holds the lock, the begin and the commit are retried until the deadline. If the work
   * throws, nothing is committed. A write that is called inside another write runs in a savepoint
   * of the outer transaction.
   *
   * <p>Concurrent writes share one sync to disk, or with {@link OpenOptions#sharedTransactions} one
   * transaction. Each call returns when its own work is durable. It fails only if its own work or
   * the database fails, and never because another caller's work did.
   */
  <T extends @Nullable Object> T write(Work<T> work) throws SQLException;

  /** {@link #write} for work that has no result. */
  default void execute(Action action) throws SQLException {
    write(
        connection -> {
          action.accept(connection);
          return true;
        });
  }

  /**
   * Runs the work on the writing connection in auto-commit mode, for statements that cannot run in
   * a transaction: {@code VACUUM}, checkpoints, {@code ATTACH}, and pragmas such as {@code
   * foreign_keys}. Other writes wait meanwhile. Each statement is guarded, and waits for SQLite's
   * locks until the deadline.
   *
   * <p>The work may begin and end transactions of its own. If it leaves one with writes open, that
   * is rolled back, and this method throws. A setting that the work changes, or a file that it
   * attaches, applies to the writing connection only. It lasts until a repair or rescue reopens
   * that connection, and on a database from {@code unwrap} only until this method returns. {@link
   * OpenOptions#properties} applies to all.
   */
  default <T extends @Nullable Object> T outsideTransaction(Work<T> work) throws SQLException {
    throw new SQLFeatureNotSupportedException(
        getClass().getName() + " does not implement outsideTransaction.");
  }

  /** Runs the work on one snapshot, through a connection that cannot write. */
  <T extends @Nullable Object> T read(Work<T> work) throws SQLException;

  /**
   * Repairs the database while the application runs. It waits for this process's transactions,
   * closes the process's guarded connections, repairs, and reopens. Reads, writes and opens wait
   * meanwhile. A JDBC connection stays closed and fails with SQL state 08003, which tells a
   * connection pool to replace it.
   */
  RepairReport repair(RepairOptions options) throws SQLException;

  /**
   * Links a deleted or renamed WAL back to its path, if no other program has written since. The
   * existing connections then work again, in every process that shares the WAL. This does nothing
   * if the database is not halted. If it stays halted, the exception gives the reason, and {@link
   * WalGuard#classify(Throwable)} says whether a retry can help.
   */
  void heal() throws SQLException;

  /**
   * Runs {@link WalGuard#rescue} while the application runs. The process's guarded connections are
   * closed and reopened as for {@link #repair}.
   */
  RescueReport rescue(RescueOptions options) throws SQLException;

  /**
   * Returns whether the database is halted, and why. It checks the files now, so it can report a
   * deletion that no write has noticed yet.
   */
  DatabaseState state();

  /**
   * How far the database's history is behind: for how long its oldest commit has waited for the
   * store, or nothing could be recorded. It is empty if this process records no history of it.
   */
  default Optional<Duration> historyLag() {
    return Optional.empty();
  }

  /**
   * Adds a listener for the events of this database, from any connection in this process. The
   * listener is called on the thread that noticed the event, and should return quickly.
   */
  void addListener(Consumer<Event> listener);

  /** Removes a listener. This does nothing if the listener was not added. */
  void removeListener(Consumer<Event> listener);

  /**
   * Waits for running work, then closes the connections. If a WAL that was deleted or renamed
   * cannot be saved, this throws and keeps that WAL open. Call it again once the cause, such as a
   * full disk, is fixed. Closing twice is harmless.
   */
  @Override
  void close() throws SQLException;
}
