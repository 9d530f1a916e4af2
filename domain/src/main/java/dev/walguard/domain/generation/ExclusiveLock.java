package dev.walguard.domain.generation;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.Ports;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.time.Duration;

/**
 * SQLite's exclusive lock, taken without SQLite. It proves that nobody is connected, seen or
 * unseen.
 */
public final class ExclusiveLock {
  private ExclusiveLock() {}

  /** Says whether the lock is now held. The caller has to {@link #end} it. */
  public static boolean tryFor(Duration timeout, Ports ports, OpenFile main) throws IOException {
    for (long start = ports.time().nanos();
        !main.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
        ports.time().pause(timeout.dividedBy(20))) {
      if (ports.time().nanos() - start > timeout.toNanos()) {
        return false;
      }
    }
    return true;
  }

  /** The work is done by now, and must not be reported as failed. */
  public static void end(OpenFile main) {
    BestEffort.run(() -> main.unlock(LockRange.DATABASE));
  }
}
