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

/**
 * A connection pool of limited size. It opens connections on demand, and gives each to one thread
 * at a time.
 */
final class Pool {
  private static final long BARGING_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** Opens one more connection. */
  interface Opener {
    GuardedConnection open() throws SQLException;
  }

  /**
   * Work that a thread does while it has a connection to itself. {@code nested} is true if the
   * thread already held that connection.
   */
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

  /** Creates a pool. If {@code keepOpen} is false, each connection is closed after every use. */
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
      return turn.take(own, /* nested= */ true);
    }
    acquirePermit(deadline);
    try {
      if (closed) {
        throw new SQLException("This database is closed.");
      }
      GuardedConnection connection = idle.poll();
      // A repair closes idle connections without telling the pool, so the one taken may be closed.
      while (connection == null || !connection.reserve()) {
        connection = opener.open();
      }
      return lend(connection, turn);
    } finally {
      permits.release();
    }
  }

  /**
   * Waits until no connection is in use, and closes them all. A connection whose close fails stays
   * in the pool, so that the next call can try again.
   */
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
   * Waits for a permit to use a connection. Strictly fair queueing wakes another thread for every
   * use, which would halve the rate of short transactions. So a thread may take a free permit ahead
   * of the queue, provided that some thread got a permit through the queue within the last
   * millisecond.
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
      return turn.take(connection, /* nested= */ false);
    } finally {
      busy.remove(Thread.currentThread());
      connection.unreserve();
      idle.push(connection);
      if (!keepOpen) {
        closeIdle();
      }
    }
  }

  /** Closes the connections that are not in use. New ones are opened when they are needed. */
  void closeIdle() throws SQLException {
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
