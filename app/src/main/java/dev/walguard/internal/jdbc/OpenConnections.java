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
import java.util.concurrent.atomic.AtomicLong;

/**
 * Tracks this process's guarded connections, so that a repair or rescue can <em>drain</em> a
 * database: close its connections, and make new ones wait until the job has finished. A process
 * must have exactly one instance.
 */
public final class OpenConnections {
  private static final Duration PAUSE = Duration.ofMillis(10);
  private final GuardRegistry guardRegistry;
  private final Set<GuardedConnection> connections = ConcurrentHashMap.newKeySet();
  private final Multiset<Path> opening = ConcurrentHashMultiset.create();
  private final Map<Path, CountDownLatch> draining = new ConcurrentHashMap<>();

  private final AtomicLong drainsBegun = new AtomicLong();

  /** Work that returns a result and may throw an SQLException. */
  public interface SqlCallable<T> {
    T run() throws SQLException;
  }

  public OpenConnections(GuardRegistry guardRegistry) {
    this.guardRegistry = guardRegistry;
  }

  /** Waits for each connection to finish its transaction, closes it, and runs the work. */
  public <T> T runWithConnectionsClosed(Path database, Duration wait, SqlCallable<T> work)
      throws SQLException {
    CountDownLatch done = new CountDownLatch(1);
    while (draining.putIfAbsent(database, done) != null) {
      awaitReopening(database);
    }
    drainsBegun.incrementAndGet();
    try {
      for (long start = System.nanoTime();
          !closeIdle(database);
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
      draining.remove(database);
      done.countDown();
    }
  }

  /**
   * Opens a connection unless the database is being drained. A drain that starts later closes that
   * connection. During a drain, this waits for the drain to end and returns empty, so that the
   * caller tries again.
   */
  public <T> Optional<T> openUnlessDraining(Path database, SqlCallable<T> open)
      throws SQLException {
    opening.add(database);
    try {
      if (!draining.containsKey(database)) {
        return Optional.of(open.run());
      }
    } finally {
      opening.remove(database);
    }
    awaitReopening(database);
    return Optional.empty();
  }

  /** How many drains of any database have begun so far. */
  public long drainsBegun() {
    return drainsBegun.get();
  }

  private void awaitReopening(Path database) throws SQLException {
    CountDownLatch done = draining.get(database);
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

  void opened(GuardedConnection connection) {
    connections.add(connection);
  }

  void closed(GuardedConnection connection) {
    connections.remove(connection);
  }

  /** Closes the database's idle connections. Returns true if none is still open or being opened. */
  private boolean closeIdle(Path database) throws SQLException {
    for (GuardedConnection connection : connections) {
      if (connection.uses(database)) {
        connection.closeIfIdle();
      }
    }
    return !opening.contains(database) && !guardRegistry.isOpen(database);
  }
}
