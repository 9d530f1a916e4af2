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
 * One connection's write lock on one file. Closing any descriptor on the file drops that lock, and
 * SQLite goes on as if it had it. The system knows only that the process has the lock, so it is
 * taken for this connection's only where it can be no other's.
 */
public final class WriteLockTracker {
  private static final long CHECK_INTERVAL_NANOS = Duration.ofMillis(1).toNanos();

  /** What a statement has done about the lock. */
  public enum Claim {
    /** It has it. */
    CERTAIN,
    /** It has it, unless it wrote to a temporary or an attached database. */
    ON_SOME_FILE,
    POSSIBLE
  }

  private final Time time;
  private final DatabaseGuard guard;
  private final boolean writable;

  /** Where the file stood when the lock was seen to be held. */
  private Optional<WritePosition> position = Optional.empty();

  private boolean contending;
  private long lastClaim;
  private long lastCheck;

  WriteLockTracker(Time time, DatabaseGuard guard, boolean writable) {
    this.time = time;
    this.guard = guard;
    this.writable = writable;
  }

  /** Before a statement that may take the lock. */
  public void contend() {
    if (writable && !contending) {
      contending = true;
      guard.contenders.add(this);
    }
  }

  /** After such a statement has left a transaction open. */
  public void claim(Claim claim, ConnectionProbe session) {
    // A journal belongs to the position, and appears only with the first change.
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
    // It is tried again after the next statement.
    BestEffort.run(() -> guard.writePosition(this, certain).ifPresent(this::recordPosition));
  }

  /** Outside a transaction. */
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
   * A full cache would be written over the other writer's pages. Asking for every row would cost as
   * much as the row.
   */
  public void beforeFurtherWrite() throws Refusal {
    if (position.isPresent() && time.nanos() - lastCheck > CHECK_INTERVAL_NANOS) {
      beforeCommit();
      lastCheck = time.nanos();
    }
  }

  /**
   * For a transaction that is rolled back. If it was overtaken in WAL mode, SQLite takes the other
   * writer's commits for seen, and would go on from the pages that it had cached before them.
   */
  public boolean missesCommits() {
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
