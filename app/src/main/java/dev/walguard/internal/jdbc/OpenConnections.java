package dev.walguard.internal.jdbc;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuardException;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.model.Cause;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * Tracks this process's guarded connections, so that a repair or rescue can <em>drain</em> a
 * database: close its connections, and make new ones wait until the job has finished.
 */
public final class OpenConnections {
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final Set<GuardedConnection> OPEN = ConcurrentHashMap.newKeySet();
  private static final Multiset<Path> OPENING = ConcurrentHashMultiset.create();
  private static final Map<Path, CountDownLatch> DRAINING = new ConcurrentHashMap<>();

  /** Work that returns a result and may throw an SQLException. */
  public interface SqlCallable<T> {
    T run() throws SQLException;
  }

  private OpenConnections() {}

  /** Waits for each connection to finish its transaction, closes it, and runs the work. */
  public static <T> T runWithConnectionsClosed(
      GuardRegistry guardRegistry, Path database, Duration wait, SqlCallable<T> work)
      throws SQLException {
    CountDownLatch done = new CountDownLatch(1);
    while (DRAINING.putIfAbsent(database, done) != null) {
      awaitReopening(database);
    }
    try {
      for (long start = System.nanoTime();
          !closeIdle(guardRegistry, database);
          Uninterruptibles.sleepUninterruptibly(PAUSE)) {
        if (Duration.ofNanos(System.nanoTime() - start).compareTo(wait) >= 0) {
          throw new WalGuardException(
              Cause.LOCKED,
              "A connection of this process to "
                  + database
                  + " is still in a transaction, so nothing was changed. End it, and try again.",
              null);
        }
      }
      return work.run();
    } finally {
      DRAINING.remove(database);
      done.countDown();
    }
  }

  /**
   * Opens a connection unless the database is being drained. A drain that starts later closes that
   * connection. During a drain, this waits for the drain to end and returns empty, so that the
   * caller tries again.
   */
  static <T> Optional<T> openUnlessDraining(Path database, SqlCallable<T> open)
      throws SQLException {
    OPENING.add(database);
    try {
      if (!DRAINING.containsKey(database)) {
        return Optional.of(open.run());
      }
    } finally {
      OPENING.remove(database);
    }
    awaitReopening(database);
    return Optional.empty();
  }

  private static void awaitReopening(Path database) throws SQLException {
    CountDownLatch done = DRAINING.get(database);
    try {
      if (done != null) {
        done.await();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WalGuardException(
          Cause.LOCKED,
          "The thread was interrupted while "
              + database
              + " was being repaired. Nothing was opened.",
          e);
    }
  }

  static void opened(GuardedConnection connection) {
    OPEN.add(connection);
  }

  static void closed(GuardedConnection connection) {
    OPEN.remove(connection);
  }

  /** Closes the database's idle connections. Returns true if none is still open or being opened. */
  private static boolean closeIdle(GuardRegistry guardRegistry, Path database) throws SQLException {
    for (GuardedConnection connection : OPEN) {
      if (connection.uses(database)) {
        connection.closeIfIdle();
      }
    }
    return !OPENING.contains(database) && !guardRegistry.isOpen(database);
  }
}
