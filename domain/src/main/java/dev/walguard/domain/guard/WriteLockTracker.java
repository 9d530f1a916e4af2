package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Detects that a connection lost its write lock during a transaction and that another writer came
 * in. Closing any descriptor on the file drops that POSIX lock, and SQLite continues as if it still
 * had it. The operating system reports only that the process has the lock, so the lock is
 * attributed to this connection only when no other connection in the process can have it.
 */
public final class WriteLockTracker {
  private static final long CHECK_INTERVAL_NANOS = Duration.ofMillis(1).toNanos();

  /** How certain it is that a statement has taken the write lock on this file. */
  public enum Claim {
    /** The statement has taken the lock. */
    CERTAIN,
    /** The statement has taken the lock, unless it wrote to a temporary or an attached database. */
    ON_SOME_FILE,
    /** The statement may or may not have taken the lock. */
    POSSIBLE
  }

  private final Time time;
  private final DatabaseGuard guard;
  private final boolean writable;

  /** The database's state when the lock was last seen to be held; empty if it has not been seen. */
  private Optional<WritePosition> position = Optional.empty();

  private boolean contending;
  private long lastClaim;
  private long lastCheck;

  WriteLockTracker(Time time, DatabaseGuard guard, boolean writable) {
    this.time = time;
    this.guard = guard;
    this.writable = writable;
  }

  /** Called before a statement that may take the write lock. */
  public void beforeLocking() {
    if (writable && !contending) {
      contending = true;
      guard.contenders.add(this);
    }
  }

  /**
   * Called when such a statement has left a transaction open. It records the write position if this
   * connection has the lock.
   */
  public void afterLocking(Claim claim, ConnectionProbe session) {
    // In rollback-journal mode the position is read again from time to time, because it includes
    // the journal, which SQLite creates only with the first change.
    boolean known =
        position.isPresent()
            && (guard.holdsWal() || time.nanos() - lastClaim <= CHECK_INTERVAL_NANOS);
    if (!writable || known) {
      return;
    }
    boolean certain =
        position.isPresent()
            || claim == Claim.CERTAIN
            || (claim == Claim.ON_SOME_FILE
                && guard.contenders.hasOtherThan(this)
                && session.hasOneFile());
    // A failure is ignored, because this is tried again after the next statement.
    BestEffort.run(() -> guard.writePosition(this, certain).ifPresent(this::recordPosition));
  }

  /** Called when the connection is no longer in a transaction. */
  public void end() {
    position = Optional.empty();
    if (contending) {
      contending = false;
      guard.contenders.remove(this);
    }
  }

  /** Refuses to commit a transaction that lost its lock and was overtaken by another writer. */
  public void beforeCommit() throws Refusal {
    try {
      if (wasOvertaken()) {
        throw GuardErrors.lockLost(guard.files());
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(guard.files().main(), e);
    }
  }

  /**
   * Refuses a further write in a transaction that was overtaken, because SQLite would spill a full
   * page cache over the other writer's pages. It checks at most once a millisecond, since a check
   * for every row would cost as much as writing the row.
   */
  public void beforeFurtherWrite() throws Refusal {
    if (position.isPresent() && time.nanos() - lastCheck > CHECK_INTERVAL_NANOS) {
      beforeCommit();
      lastCheck = time.nanos();
    }
  }

  /**
   * Whether the connection's page cache will be stale after this transaction is rolled back. If it
   * was overtaken in WAL mode, SQLite treats the other writer's commits as already seen, and would
   * keep using the pages that it cached before them.
   */
  public boolean hasStaleCache() {
    try {
      return guard.holdsWal() && wasOvertaken();
    } catch (IOException e) {
      return true;
    }
  }

  private void recordPosition(WritePosition current) {
    position = Optional.of(current);
    lastClaim = time.nanos();
    lastCheck = lastClaim;
  }

  private boolean wasOvertaken() throws IOException {
    return position.isPresent() && guard.wasOvertaken(position.get());
  }
}
