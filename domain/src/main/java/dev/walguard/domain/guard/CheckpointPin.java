package dev.walguard.domain.guard;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;

/**
 * A read lock on a main file that is independent of SQLite's locks. While this <em>pin</em> is
 * held, no connection in any process can take the exclusive lock that it needs to checkpoint and
 * delete the WAL as it closes.
 *
 * <p>The pin would also block rollback-journal commits, so it is held only in WAL mode.
 */
final class CheckpointPin {
  private final OpenFile main;
  private boolean held;

  CheckpointPin(OpenFile main) {
    this.main = main;
  }

  boolean isHeld() {
    return held;
  }

  /**
   * Tries to take the pin. While one of this process's connections is in exclusive locking mode,
   * the lock is not granted, and no error is thrown.
   */
  void take(OpenSidecars sidecars) throws IOException {
    held = main.tryLock(LockRange.SHARED, OpenFile.Lock.READ);
    sidecars.setInUseLock(held);
  }

  void release(Optional<OpenSidecars> sidecars) throws IOException {
    if (held) {
      main.unlock(LockRange.SHARED);
      held = false;
      if (sidecars.isPresent()) {
        sidecars.get().setInUseLock(false);
      }
    }
  }
}
