package dev.walguard.internal.pool;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuardException;
import dev.walguard.domain.MessageText;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Limits how long one read or write may wait for a pooled connection and for SQLite's locks. */
final class Deadline {
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A wait of at most the given nanoseconds, which returns false if it timed out. */
  interface TimedWait {
    boolean await(long nanos) throws InterruptedException;
  }

  private final Path database;
  private final Duration timeout;
  private final long start = System.nanoTime();
  private boolean uninterruptible;

  Deadline(Path database, Duration timeout) {
    this.database = database;
    this.timeout = timeout;
  }

  /**
   * Returns a deadline with the same timeout that starts now, so that the time which the work
   * itself took does not count as waiting.
   */
  Deadline restarted() {
    Deadline again = new Deadline(database, timeout);
    again.uninterruptible = uninterruptible;
    return again;
  }

  /**
   * Stops an interrupt from ending the retries. Called once other callers' work has joined the
   * transaction, and so depends on the retries too.
   */
  void makeRetriesUninterruptible() {
    uninterruptible = true;
  }

  void await(TimedWait wait) throws SQLException {
    try {
      if (!wait.await(nanosLeft())) {
        throw timeoutError(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WalGuardException(
          Cause.LOCKED,
          "The thread was interrupted while it waited for " + database + ". Nothing was committed.",
          e);
    }
  }

  /**
   * Runs the statement, and retries it while the database is busy. The pauses grow and are
   * randomized, so that competing writers do not retry at the same moments.
   */
  void retry(GuardedConnection connection, String sql) throws SQLException {
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
      try {
        connection.executeInternal(sql);
        return;
      } catch (SQLException e) {
        // walguard reports LOCKED when the write lock was lost to another writer. A retry cannot
        // get that lock back.
        boolean writeLockLost =
            e instanceof WalGuardException refusal && refusal.cause() == Cause.LOCKED;
        if (writeLockLost || !SqlErrors.classify(e).retryable()) {
          throw e;
        }
        if (nanosLeft() <= 0) {
          throw timeoutError(e);
        }
      }
      long nanos = ThreadLocalRandom.current().nextLong(pause / 2, pause);
      await(
          left -> {
            if (uninterruptible) {
              Uninterruptibles.sleepUninterruptibly(Math.min(left, nanos), TimeUnit.NANOSECONDS);
            } else {
              TimeUnit.NANOSECONDS.sleep(Math.min(left, nanos));
            }
            return true;
          });
    }
  }

  private long nanosLeft() {
    return TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start);
  }

  private WalGuardException timeoutError(@Nullable SQLException last) {
    return new WalGuardException(
        Cause.LOCKED,
        "%s stayed busy for %d ms. Nothing was committed. Try again; to see who is in the way, run: %s"
            .formatted(database, timeout.toMillis(), MessageText.command("holders", database)),
        last);
  }
}
