package dev.walguard;

import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A database under guard, safe to share between threads.
 *
 * <p>One from {@link WalGuard#open} keeps its own connections. One from {@code
 * connection.unwrap(GuardedDatabase.class)} opens a connection for each call, outlives the one that
 * it came from, and needs closing only to remove its listeners.
 */
public interface GuardedDatabase extends AutoCloseable {
  /** The database file, with links resolved. */
  Path path();

  /**
   * Runs the work once, in a transaction begun with BEGIN IMMEDIATE, and commits it. While another
   * writer is in the way, the begin and the commit are retried until the deadline. If the work
   * throws, nothing is committed. A write inside a write becomes a savepoint of it.
   *
   * <p>Writes that come together share a sync, or with {@link OpenOptions#sharedTransactions} a
   * transaction. Each returns when its own work is durable, and fails only by its own fault or the
   * database's.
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

  /** Runs the work on one snapshot, through a connection that cannot write. */
  <T extends @Nullable Object> T read(Work<T> work) throws SQLException;

  /**
   * Repairs the database while the application runs. It waits for this process's transactions,
   * closes its guarded connections, repairs, and reopens; reads, writes and opens wait meanwhile. A
   * JDBC connection stays closed, and fails with SQL state 08003, on which a pool replaces it.
   */
  RepairReport repair(RepairOptions options) throws SQLException;

  /**
   * Puts a deleted or renamed WAL back, if nobody else has written since. The same connections then
   * carry on, in every process that shares the WAL. It does nothing if all is well, and otherwise
   * throws why the database stays halted; {@link WalGuard#classify(Throwable)} says whether a retry
   * can help.
   */
  void heal() throws SQLException;

  /**
   * {@link WalGuard#rescue} while the application runs. Its connections are closed and reopened as
   * for {@link #repair}.
   */
  RescueReport rescue(RescueOptions options) throws SQLException;

  /** Looks at the files now, so it can report a loss that no write has met yet. */
  DatabaseState state();

  /**
   * Tells the listener what happens to this database, through any connection in this process. It is
   * called on the thread that noticed, and should return quickly.
   */
  void addListener(Consumer<Event> listener);

  /** Does nothing if the listener was not added. */
  void removeListener(Consumer<Event> listener);

  /**
   * Waits for running work, then closes. If a retired WAL cannot be saved, this throws and keeps it
   * open; call it again once the obstacle is gone. Closing twice is harmless.
   */
  @Override
  void close() throws SQLException;
}
