package dev.walguard.internal.pool;

import dev.walguard.internal.jdbc.GuardedConnection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Up to so many connections, opened when they are needed and used by one thread at a time. */
final class Pool {
  private static final long BARGING_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** Opens one more connection. */
  interface Opener {
    GuardedConnection open() throws SQLException;
  }

  /** A thread's turn with a connection. {@code nested} if it already had that connection. */
  interface Turn<T extends @Nullable Object> {
    T take(GuardedConnection connection, boolean nested) throws SQLException;
  }

  private final Opener opener;
  private final int size;
  private final boolean keepOpen;
  private final Semaphore permits;
  private final Deque<GuardedConnection> idle = new ConcurrentLinkedDeque<>();
  private final Map<Thread, GuardedConnection> busy = new ConcurrentHashMap<>();
  private volatile long lastQueuedAcquireNanos = System.nanoTime();
  private volatile boolean closed;

  /** Without {@code keep}, each connection is closed after its turn. */
  Pool(Opener opener, int size, boolean keepOpen) {
    this.opener = opener;
    this.size = size;
    this.keepOpen = keepOpen;
    this.permits = new Semaphore(size, true);
  }

  void add(GuardedConnection connection) {
    idle.push(connection);
  }

  boolean keepsConnectionsOpen() {
    return keepOpen;
  }

  boolean usedByThisThread() {
    return busy.containsKey(Thread.currentThread());
  }

  <T extends @Nullable Object> T use(Deadline deadline, Turn<T> turn) throws SQLException {
    GuardedConnection own = busy.get(Thread.currentThread());
    if (own != null) {
      return turn.take(own, true);
    }
    acquirePermit(deadline);
    try {
      if (closed) {
        throw new SQLException("This database is closed.");
      }
      GuardedConnection connection = idle.poll();
      // A repair closes idle connections behind the pool's back.
      while (connection == null || !connection.reserve()) {
        connection = opener.open();
      }
      return lend(connection, turn);
    } finally {
      permits.release();
    }
  }

  /** Waits for running turns. A connection that refuses to close stays, for the next try. */
  void close() throws SQLException {
    closed = true;
    permits.acquireUninterruptibly(size);
    try {
      closeIdle();
    } finally {
      permits.release(size);
    }
  }

  /**
   * Waking the next in line for every turn would halve the rate of short ones. So a thread that
   * finds a connection free may pass the line, as long as the line has moved just now.
   */
  private void acquirePermit(Deadline deadline) throws SQLException {
    boolean mayBarge =
        System.nanoTime() - lastQueuedAcquireNanos < BARGING_NANOS
            && !Thread.currentThread().isInterrupted();
    if (!mayBarge || !permits.tryAcquire()) {
      deadline.await(nanos -> permits.tryAcquire(nanos, TimeUnit.NANOSECONDS));
      lastQueuedAcquireNanos = System.nanoTime();
    }
  }

  private <T extends @Nullable Object> T lend(GuardedConnection connection, Turn<T> turn)
      throws SQLException {
    busy.put(Thread.currentThread(), connection);
    try {
      return turn.take(connection, false);
    } finally {
      busy.remove(Thread.currentThread());
      connection.unreserve();
      idle.push(connection);
      if (!keepOpen) {
        closeIdle();
      }
    }
  }

  private void closeIdle() throws SQLException {
    for (GuardedConnection connection = idle.poll(); connection != null; connection = idle.poll()) {
      try {
        connection.close();
      } catch (SQLException e) {
        idle.push(connection);
        throw e;
      }
    }
  }
}
