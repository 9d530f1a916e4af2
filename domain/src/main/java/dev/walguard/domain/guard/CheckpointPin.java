package dev.walguard.domain.guard;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.engine.PinConnections;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.util.Optional;

/**
 * A read lock on a main file that is independent of SQLite's locks. While this <em>pin</em> is
 * held, no connection in any process can take the exclusive lock that it needs to checkpoint and
 * delete the WAL as it closes.
 *
 * <p>The pin would also block rollback-journal commits, so it is held only in WAL mode. On systems
 * where a descriptor cannot have a lock of its own, a read-only connection serves as the pin.
 */
public final class CheckpointPin {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    CheckpointPin create(DatabaseFiles db, OpenFile main);
  }

  private final OpenFiles openFiles;
  private final PinConnections pinConnections;
  private final DatabaseFiles db;
  private final OpenFile main;
  private boolean held;
  private Optional<PinConnections.PinConnection> connection = Optional.empty();

  public CheckpointPin(
      OpenFiles openFiles, PinConnections pinConnections, DatabaseFiles db, OpenFile main) {
    this.openFiles = openFiles;
    this.pinConnections = pinConnections;
    this.db = db;
    this.main = main;
  }

  boolean isHeld() {
    return held;
  }

  /**
   * Whether taking the pin opens a connection. After the loss of a WAL, that connection would start
   * a second WAL.
   */
  boolean usesConnection() {
    return !openFiles.hasOwnLocks();
  }

  /**
   * Tries to take the pin. While one of this process's connections is in exclusive locking mode,
   * the lock is not granted, and no error is thrown.
   */
  void take(OpenSidecars sidecars) throws IOException {
    if (usesConnection()) {
      connection = Optional.of(pinConnections.open(db.main()));
      held = true;
    } else {
      held = main.tryLock(LockRange.SHARED, OpenFile.Lock.READ);
      sidecars.setInUseLock(held);
    }
  }

  void release(Optional<OpenSidecars> sidecars) throws IOException {
    Optional<PinConnections.PinConnection> dropped = connection;
    connection = Optional.empty();
    if (dropped.isPresent()) {
      dropped.get().close();
    }
    if (held) {
      main.unlock(LockRange.SHARED);
      held = false;
      if (sidecars.isPresent()) {
        sidecars.get().setInUseLock(false);
      }
    }
  }
}
