package dev.walguard.internal.jdbc;

import dev.walguard.domain.guard.WriteLockTracker;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.engine.SqlEffect;
import java.sql.SQLException;

/**
 * Tracks the transaction state of one connection. The state is inferred from the statements and
 * from SQLite's commit and rollback hooks, because sqlite-jdbc offers no way to query it.
 */
final class Transaction {
  private final AttachedGuards connectionGuards;
  private final Sql sql;

  private boolean open;
  private boolean startedBySavepoint;
  private boolean written;

  /** Whether SQLite's page cache may lack another writer's commits, and so has to be dropped. */
  private boolean cacheIsStale;

  private volatile boolean connectionUnusable;

  Transaction(AttachedGuards connectionGuards, Sql sql) {
    this.connectionGuards = connectionGuards;
    this.sql = sql;
  }

  boolean isOpen() {
    return open;
  }

  /** Whether anything may have been written since the last commit or rollback. */
  boolean isWritten() {
    return written;
  }

  /**
   * Returns whether the transaction is certain to stay open after a RELEASE, because BEGIN started
   * it.
   */
  boolean staysOpenAfterRelease() {
    return open && !startedBySavepoint;
  }

  /**
   * Returns whether the connection can only roll back and close. That is so after it lost its write
   * lock and another writer committed, because its page cache lacks those commits.
   */
  boolean isConnectionUnusable() {
    return connectionUnusable;
  }

  /**
   * Called before a statement. Refuses a write or a commit if this connection has lost its write
   * lock and another writer has written since, because that writer's rows would be overwritten.
   */
  void before(SqlEffect effect) throws Refusal, SQLException {
    if (cacheIsStale) {
      sql.run("PRAGMA shrink_memory");
      cacheIsStale = false;
    }
    boolean writes = writes(effect);
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      WriteLockTracker lock = guarded.connectionGuard().lock();
      if (writes || effect == SqlEffect.BEGIN_WRITE) {
        lock.beforeFurtherWrite();
        lock.beforeLocking();
      } else if (written && (effect == SqlEffect.COMMIT || effect == SqlEffect.RELEASE)) {
        lock.beforeCommit();
      } else if (effect == SqlEffect.ROLLBACK) {
        connectionUnusable |= lock.hasStaleCache();
      }
    }
    written |= writes;
  }

  /**
   * Called after a statement has finished.
   *
   * @param committed whether SQLite's commit hook fired during the statement
   */
  void after(SqlEffect effect, boolean committed) throws SQLException {
    if (committed
        || effect == SqlEffect.COMMIT
        || effect == SqlEffect.ROLLBACK
        || (effect == SqlEffect.RELEASE && startedBySavepoint && hasEnded())) {
      end();
    } else if (!open
        && (effect == SqlEffect.BEGIN
            || effect == SqlEffect.BEGIN_WRITE
            || effect == SqlEffect.SAVEPOINT)) {
      open = true;
      startedBySavepoint = effect == SqlEffect.SAVEPOINT;
      written = false;
    }
    updateWriteLock(
        effect,
        switch (effect) {
          case BEGIN_WRITE -> WriteLockTracker.Claim.CERTAIN;
          // The rows of a RETURNING statement may be closed in a later transaction.
          case WRITE ->
              written ? WriteLockTracker.Claim.ON_SOME_FILE : WriteLockTracker.Claim.POSSIBLE;
          default -> WriteLockTracker.Claim.POSSIBLE;
        });
  }

  /**
   * Called after a statement has failed. A failed write may still have taken the write lock, unless
   * it failed because it could not take that lock.
   */
  void afterFailure(SqlEffect effect, Cause cause) {
    if (!open || (cause != Cause.LOCKED && cause != Cause.READ_ONLY)) {
      updateWriteLock(effect, WriteLockTracker.Claim.POSSIBLE);
    }
  }

  /**
   * Called by SQLite's rollback hook. SQLite has released the write lock by now, so another
   * writer's commit may be a legitimate one that came after the rollback. The page cache is
   * therefore only marked as stale, and the connection stays usable.
   */
  void rolledBack() {
    cacheIsStale |=
        connectionGuards.all().stream()
            .anyMatch(guarded -> guarded.connectionGuard().lock().hasStaleCache());
    end();
  }

  private void updateWriteLock(SqlEffect effect, WriteLockTracker.Claim claim) {
    if (!writes(effect) && effect != SqlEffect.BEGIN_WRITE) {
      return;
    }
    if (!open) {
      end();
      return;
    }
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      // An attached file may be read-only, so it is never certain that its lock was taken.
      guarded
          .connectionGuard()
          .lock()
          .afterLocking(
              guarded.schema().equals("main") ? claim : WriteLockTracker.Claim.POSSIBLE,
              guarded.probe());
    }
  }

  /**
   * Tests whether the transaction has ended, by trying to begin another. SQLite calls no hook at
   * the end of a transaction that wrote nothing.
   */
  private boolean hasEnded() throws SQLException {
    try {
      sql.run("BEGIN");
    } catch (SQLException stillOpen) {
      return false;
    }
    sql.run("COMMIT");
    return true;
  }

  private void end() {
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      guarded.connectionGuard().lock().end();
    }
    open = false;
    startedBySavepoint = false;
    written = false;
  }

  private static boolean writes(SqlEffect effect) {
    return effect == SqlEffect.WRITE
        || effect == SqlEffect.DEFINE
        || effect == SqlEffect.MAINTAIN
        || effect == SqlEffect.CHECKPOINT
        || effect == SqlEffect.REWRITE;
  }
}
