package dev.walguard.torture;

import java.util.EnumSet;
import java.util.Set;

/**
 * Works out, from the order of events alone, whether walguard had a chance to see every fault. It
 * had one if it looked while the programs that held the files were still running.
 */
final class Reach {
  private final Set<Role> unseenHolders = EnumSet.noneOf(Role.class);
  private boolean missed;

  /** A fault has hit files that these programs hold, and that no hard link keeps. */
  void faultHit(Set<Role> holders) {
    missed |= holders.isEmpty();
    unseenHolders.addAll(holders);
  }

  /** A guarded program has written or closed, or a command has looked at this program's files. */
  void lookedAt(Set<Role> programs) {
    unseenHolders.removeAll(programs);
  }

  void ended(Role program) {
    missed |= unseenHolders.remove(program);
  }

  boolean sawEveryFault() {
    return !missed && unseenHolders.isEmpty();
  }
}
