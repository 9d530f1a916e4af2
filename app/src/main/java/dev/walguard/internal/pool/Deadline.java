package dev.walguard.internal.pool;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.domain.MessageText;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The time left for one read or write to get its turn. */
final class Deadline {
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A wait for at most so many nanoseconds. */
  interface Wait {
    boolean until(long nanos) throws InterruptedException;
  }

  private final Path database;
  private final Duration allowed;
  private final long start = System.nanoTime();
  private boolean shared;

  Deadline(Path database, Duration allowed) {
    this.database = database;
    this.allowed = allowed;
  }

  /** The same allowance from now: time spent working is not time spent waiting. */
  Deadline restarted() {
    Deadline again = new Deadline(database, allowed);
    again.shared = shared;
    return again;
  }

  /** From now on others' work depends on the retries too, so an interrupt does not end them. */
  void share() {
    shared = true;
  }

  void await(Wait wait) throws SQLException {
    try {
      if (!wait.until(nanosLeft())) {
        throw passed(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WalGuardException(
          Cause.LOCKED,
          "The thread was interrupted while it waited for " + database + ". Nothing was committed.",
          e);
    }
  }

  /** Runs the statement, again and again while it is busy. Jitter keeps rivals out of step. */
  void retry(GuardedConnection connection, String sql) throws SQLException {
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
      try {
        connection.executeInternal(sql);
        return;
      } catch (SQLException e) {
        // A write lock that was lost to another writer does not come back.
        boolean overtaken =
            e instanceof WalGuardException refusal && refusal.cause() == Cause.LOCKED;
        if (overtaken || !WalGuard.classify(e).retryable()) {
          throw e;
        }
        if (nanosLeft() <= 0) {
          throw passed(e);
        }
      }
      long nanos = ThreadLocalRandom.current().nextLong(pause / 2, pause);
      await(
          left -> {
            if (shared) {
              Uninterruptibles.sleepUninterruptibly(Math.min(left, nanos), TimeUnit.NANOSECONDS);
            } else {
              TimeUnit.NANOSECONDS.sleep(Math.min(left, nanos));
            }
            return true;
          });
    }
  }

  private long nanosLeft() {
    return TimeUnit.NANOSECONDS.convert(allowed) - (System.nanoTime() - start);
  }

  private WalGuardException passed(@Nullable SQLException last) {
    return new WalGuardException(
        Cause.LOCKED,
        "%s stayed busy for %d ms. Nothing was committed. Try again; to see who is in the way, run: %s"
            .formatted(database, allowed.toMillis(), MessageText.command("holders", database)),
        last);
  }
}
