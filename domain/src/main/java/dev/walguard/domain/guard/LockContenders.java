package dev.walguard.domain.guard;

import java.util.ArrayList;
import java.util.List;

/**
 * This process's connections that may currently hold a database's write lock. Each adds itself only
 * once.
 */
final class LockContenders {
  private final List<WriteLockTracker> locks = new ArrayList<>();

  /**
   * The {@link DatabaseGuard}'s monitor, so that the list cannot change while the guard works out
   * which connection has the lock.
   */
  private final Object monitor;

  LockContenders(Object monitor) {
    this.monitor = monitor;
  }

  void add(WriteLockTracker lock) {
    synchronized (monitor) {
      locks.add(lock);
    }
  }

  void remove(WriteLockTracker lock) {
    synchronized (monitor) {
      locks.remove(lock);
    }
  }

  boolean hasOtherThan(WriteLockTracker lock) {
    synchronized (monitor) {
      return locks.size() > (locks.contains(lock) ? 1 : 0);
    }
  }
}
