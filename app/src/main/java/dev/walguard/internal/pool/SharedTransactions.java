package dev.walguard.internal.pool;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuardException;
import dev.walguard.Work;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Group commit in which concurrent writers share one transaction.
 *
 * <p>The first writer is the leader. It runs every writer's work on its own thread, each in a
 * savepoint, which avoids a thread switch for each write. If one writer's failure rolls back the
 * whole transaction, the other writers' work is run again, each in a transaction of its own.
 */
final class SharedTransactions implements GroupCommit {
  /**
   * A group accepts no more work after this time, so that its leader's commit is not delayed
   * without limit.
   */
  private static final long MAX_GROUP_OPEN_NANOS = Duration.ofMillis(2).toNanos();

  private final Pool pool;
  private final AtomicInteger writers = new AtomicInteger();
  private final Deque<Request<?>> waiting = new ArrayDeque<>();
  private boolean hasLeader;

  SharedTransactions(Pool pool) {
    this.pool = pool;
  }

  @Override
  public <T extends @Nullable Object> T write(Deadline deadline, Work<T> work) throws SQLException {
    Request<T> request = new Request<>(work);
    writers.incrementAndGet();
    try {
      enqueue(request);
      await(request, deadline);
      if (request.isLeader) {
        runAsLeader(request, deadline);
      }
      return request.outcome();
    } finally {
      writers.decrementAndGet();
    }
  }

  private synchronized void enqueue(Request<?> request) {
    waiting.add(request);
    if (!hasLeader) {
      electNextLeader();
    }
  }

  /**
   * Waits until the request has been run or has become the leader. The deadline or an interrupt
   * ends the wait only while the request is still queued, because work that a leader has taken
   * cannot be cancelled.
   */
  private void await(Request<?> request, Deadline deadline) throws SQLException {
    try {
      deadline.await(nanos -> request.wakeUp.await(nanos, TimeUnit.NANOSECONDS));
    } catch (SQLException gaveUp) {
      if (withdraw(request)) {
        throw gaveUp;
      }
      Uninterruptibles.awaitUninterruptibly(request.wakeUp);
    }
  }

  private synchronized boolean withdraw(Request<?> request) {
    return waiting.remove(request);
  }

  private synchronized @Nullable Request<?> next() {
    return waiting.poll();
  }

  private synchronized void electNextLeader() {
    Request<?> first = waiting.poll();
    hasLeader = first != null;
    if (first != null) {
      first.isLeader = true;
      first.wakeUp.countDown();
    }
  }

  private void runAsLeader(Request<?> own, Deadline deadline) {
    List<Request<?>> group = new ArrayList<>(List.of(own));
    try {
      pool.use(
          deadline,
          (connection, nested) -> {
            for (Request<?> toRepeat : runInOneTransaction(connection, deadline, group)) {
              toRepeat.runAlone(connection, deadline.restarted());
            }
            return true;
          });
    } catch (SQLException | RuntimeException | Error e) {
      group.forEach(request -> request.failUnlessFailed(e));
    } finally {
      group.forEach(request -> request.wakeUp.countDown());
      electNextLeader();
    }
  }

  /**
   * Runs the group's work in one transaction. Returns the requests that have to be run again,
   * because another request's failure rolled them back or may have done so.
   */
  private List<Request<?>> runInOneTransaction(
      GuardedConnection connection, Deadline deadline, List<Request<?>> group) throws SQLException {
    try {
      return Transactions.write(
          connection, deadline, unused -> runWaitingRequests(connection, deadline, group));
    } catch (SQLException e) {
      if (group.size() > 1 && GuardedConnection.ROLLED_BACK.equals(e.getSQLState())) {
        return group.subList(0, group.size() - 1);
      }
      // A failed commit does not say which request broke a deferred foreign key or filled the disk,
      // so every request is run again alone.
      if (group.size() > 1
          && !(e instanceof WalGuardException)
          && EnumSet.of(Cause.CONSTRAINT, Cause.DISK_FULL)
              .contains(SqlErrors.classify(e).cause())) {
        return group;
      }
      throw e;
    }
  }

  /**
   * Runs the leader's work, and then the work of each request that arrives while the group is open.
   * It also waits for writers that are still returning from the previous group, because they
   * usually write again at once. The result is always empty: no request has to be repeated.
   */
  private List<Request<?>> runWaitingRequests(
      GuardedConnection connection, Deadline deadline, List<Request<?>> group) {
    long start = System.nanoTime();
    group.get(0).runInSavepoint(connection);
    while (connection.inTransaction()
        && writers.get() > group.size()
        && System.nanoTime() - start < MAX_GROUP_OPEN_NANOS) {
      Request<?> request = next();
      if (request == null) {
        LockSupport.parkNanos(1);
      } else {
        deadline.makeRetriesUninterruptible();
        group.add(request);
        request.runInSavepoint(connection);
      }
    }
    return List.of();
  }

  /**
   * One call of {@code write}. Counting down the latch wakes the calling thread, and makes the
   * other fields visible to it.
   */
  private static final class Request<T extends @Nullable Object> {
    final CountDownLatch wakeUp = new CountDownLatch(1);
    boolean isLeader;
    private final Work<T> work;
    private final List<T> result = new ArrayList<>(1);
    private @Nullable Throwable failure;

    Request(Work<T> work) {
      this.work = work;
    }

    void runInSavepoint(GuardedConnection connection) {
      run(connection, unused -> Transactions.savepoint(connection, work));
    }

    void runAlone(GuardedConnection connection, Deadline deadline) {
      run(connection, unused -> Transactions.write(connection, deadline, work));
    }

    void failUnlessFailed(Throwable cause) {
      failure = Objects.requireNonNullElse(failure, cause);
    }

    T outcome() throws SQLException {
      if (failure != null) {
        Throwables.throwIfInstanceOf(failure, SQLException.class);
        Throwables.throwIfUnchecked(failure);
        throw new SQLException(failure);
      }
      return result.get(0);
    }

    private void run(GuardedConnection connection, Work<T> transactionalWork) {
      try {
        result.add(0, transactionalWork.apply(connection));
        failure = null;
      } catch (Throwable e) {
        // Every failure, even an Error, is passed to the caller that submitted the work. It must
        // not be thrown on the leader's thread.
        failure = e;
      }
    }
  }
}
