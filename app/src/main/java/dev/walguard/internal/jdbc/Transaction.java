package dev.walguard.internal.jdbc;

import dev.walguard.domain.guard.WriteLockTracker;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.engine.SqlEffect;
import java.sql.SQLException;

/**
 * A connection's transaction, as told from its statements and SQLite's hooks: sqlite-jdbc cannot
 * ask for it.
 */
final class Transaction {
  private final AttachedGuards connectionGuards;
  private final Sql sql;

  private boolean open;
  private boolean startedBySavepoint;
  private boolean written;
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

  /** Whether a RELEASE leaves it open for certain. */
  boolean staysOpenAfterRelease() {
    return open && !startedBySavepoint;
  }

  /** Whether the connection can do nothing more but roll back and close. */
  boolean isConnectionUnusable() {
    return connectionUnusable;
  }

  /** Refuses what would harm the rows of a writer that has overtaken this one. */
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
        lock.contend();
      } else if (written && (effect == SqlEffect.COMMIT || effect == SqlEffect.RELEASE)) {
        lock.beforeCommit();
      } else if (effect == SqlEffect.ROLLBACK) {
        connectionUnusable |= lock.missesCommits();
      }
    }
    written |= writes;
  }

  /** After a statement is over. {@code committed} if SQLite's hook has said so. */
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

  /** A write that fails may have taken the lock all the same, unless that is why it failed. */
  void afterFailure(SqlEffect effect, Cause cause) {
    if (!open || (cause != Cause.LOCKED && cause != Cause.READ_ONLY)) {
      updateWriteLock(effect, WriteLockTracker.Claim.POSSIBLE);
    }
  }

  /**
   * From inside SQLite. The lock is gone by now, so this can be a false alarm, and must not cost
   * the connection.
   */
  void rolledBack() {
    cacheIsStale |=
        connectionGuards.all().stream()
            .anyMatch(guarded -> guarded.connectionGuard().lock().missesCommits());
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
      // An attached file may be read-only.
      guarded
          .connectionGuard()
          .lock()
          .claim(
              guarded.schema().equals("main") ? claim : WriteLockTracker.Claim.POSSIBLE,
              guarded.session());
    }
  }

  /** No hook tells of the end of a transaction that wrote nothing. */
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
        || effect == SqlEffect.REWRITE;
  }
}
