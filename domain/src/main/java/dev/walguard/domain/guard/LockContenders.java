package dev.walguard.domain.guard;

import java.util.HashSet;
import java.util.Set;

/** The connections of this process that may have a database's write lock. */
final class LockContenders {
  private final Set<WriteLockTracker> locks = new HashSet<>();

  /** The guard's monitor, so that the set stays the same while the guard asks who has the lock. */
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
