package dev.walguard.domain.generation;

import dev.walguard.domain.BestEffort;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;

/**
 * Takes SQLite's exclusive lock on a main file directly, without a connection. Getting the lock
 * proves that no connection is using the database, even in a process that cannot be inspected.
 */
public final class ExclusiveLock {
  private ExclusiveLock() {}

  /**
   * Waits up to {@code timeout} for the lock, and returns whether it is now held. The caller must
   * release it with {@link #release}.
   */
  public static boolean tryAcquire(Time time, Duration timeout, OpenFile main) throws IOException {
    for (long start = time.nanos();
        !main.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
        time.pause(timeout.dividedBy(20))) {
      if (time.nanos() - start > timeout.toNanos()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Releases the lock. A failure is only logged, because the work under the lock is complete and
   * must not be reported as failed.
   */
  public static void release(OpenFile main) {
    BestEffort.run(() -> main.unlock(LockRange.DATABASE));
  }
}
