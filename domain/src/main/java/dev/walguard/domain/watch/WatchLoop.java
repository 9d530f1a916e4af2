package dev.walguard.domain.watch;

import dev.walguard.ports.runtime.Time;
import java.time.Duration;
import java.util.Collection;

/**
 * Decides when each {@link Watcher} runs a round or its scheduled jobs, until it is told to stop.
 */
public final class WatchLoop {
  /**
   * The time between checks of the files. It is short because, between a deletion and the next
   * check, a second program can start a WAL of its own.
   */
  private static final Duration ROUND = Duration.ofMillis(200);

  private static final Duration FREQUENT_ROUND = Duration.ofMillis(20);
  private static final Duration BETWEEN_SCHEDULE_CHECKS = Duration.ofSeconds(1);

  /** Tells the loops when to end. */
  public interface StopSignal {
    /** Waits for at most this long, and returns whether a stop was requested. */
    boolean await(Duration timeout);
  }

  private final Time time;

  public WatchLoop(Time time) {
    this.time = time;
  }

  /** Runs the watchers' rounds until the stop, and calls {@code afterRound} after each. */
  public void runRounds(Collection<Watcher> watchers, StopSignal stop, Runnable afterRound) {
    long nextFullRound = time.nanos();
    while (!stop.await(
        watchers.stream().anyMatch(Watcher::needsFrequentRounds) ? FREQUENT_ROUND : ROUND)) {
      boolean full = time.nanos() - nextFullRound >= 0;
      nextFullRound = full ? time.nanos() + ROUND.toNanos() : nextFullRound;
      for (Watcher watcher : watchers) {
        if (full || watcher.needsFrequentRounds()) {
          watcher.runRound();
        }
      }
      afterRound.run();
    }
    // A file may have been deleted since the last round, and this process may have the last copy.
    watchers.forEach(Watcher::runRound);
  }

  /**
   * Runs the checks and backups that come due, until the stop. They are slow, so call this on
   * another thread than {@link #runRounds}.
   */
  public void runScheduledJobs(Collection<Watcher> watchers, StopSignal stop) {
    do {
      watchers.forEach(Watcher::runScheduledJobs);
    } while (!stop.await(BETWEEN_SCHEDULE_CHECKS));
  }
}
