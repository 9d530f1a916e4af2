package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.engine.SqlEffect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteCommitListener;
import org.sqlite.SQLiteConnection;

/**
 * Runs the guard's checks before and after every statement of one connection, and examines every
 * error that SQLite returns. It works out when a statement can commit, and calls the {@link
 * ConnectionGuard} of each database file that the connection has open.
 */
final class StatementInterceptor implements SQLiteCommitListener {
  /** A call into sqlite-jdbc. */
  interface Call<T> {
    T call() throws SQLException;
  }

  private final SQLiteConnection connection;
  private final AttachedGuards connectionGuards;
  private final Sql sql;
  private final Transaction transaction;
  private final CorruptionHalt corruptionHalt;

  /**
   * The thread that is executing a statement, if any. It needs no lock to be read: a thread can
   * find itself here only if it wrote the field itself.
   */
  private @Nullable Thread executingThread;

  /** Null for a database that is not a file. */
  private @Nullable ConnectionHistory history;

  private boolean schemaMayHaveChanged;

  /** Whether a change of the schema is committed, but not yet recorded. */
  private boolean schemaUnrecorded;

  /**
   * Whether an application callback is using the connection. A callback must not end the
   * transaction.
   */
  private boolean lent;

  /** Whether SQLite's commit hook has fired during the current statement. */
  private volatile boolean committed;

  StatementInterceptor(SQLiteConnection connection, AttachedGuards connectionGuards) {
    this.connection = connection;
    this.connectionGuards = connectionGuards;
    this.sql = new Sql(connection);
    this.transaction = new Transaction(connectionGuards, sql);
    this.corruptionHalt = new CorruptionHalt(connectionGuards);
  }

  /** Runs a statement that has finished by the time {@code call} returns. */
  <T> T run(SqlEffect effect, Call<T> call) throws SQLException {
    return run(effect, Optional.empty(), call, () -> true);
  }

  /**
   * Runs a statement. A write that returns rows is not finished until the rows are read or closed,
   * and commits only then: see {@link #continueWrite}.
   *
   * @param operand the result of {@link Execution#operand}
   * @param isFinished evaluated after {@code call} has returned
   */
  <T> T run(SqlEffect effect, Optional<String> operand, Call<T> call, BooleanSupplier isFinished)
      throws SQLException {
    synchronized (connection) {
      // A nested read is not checked. sqlite-jdbc reads the generated key that way after the
      // commit, when it is too late to refuse the statement.
      if (effect == SqlEffect.READ && isInsideStatement()) {
        return call.call();
      }
      Thread outer = executingThread;
      executingThread = Thread.currentThread();
      try {
        before(effect, operand);
        return execute(effect, operand, call, isFinished);
      } catch (Refusal refusal) {
        throw SqlErrors.of(refusal);
      } finally {
        executingThread = outer;
      }
    }
  }

  /**
   * Steps or resets a write whose rows are still open, which may commit it.
   *
   * @param abandon resets the statement after a refused write has been rolled back
   */
  <T> T continueWrite(SqlEffect effect, Call<T> call, BooleanSupplier isFinished, Call<?> abandon)
      throws SQLException {
    synchronized (connection) {
      try {
        checkBeforePendingCommit(effect, abandon);
        return execute(effect, Optional.empty(), call, isFinished);
      } catch (Refusal refusal) {
        throw SqlErrors.of(refusal);
      }
    }
  }

  /** Returns whether the calling thread is already executing a statement on this connection. */
  boolean isInsideStatement() {
    return Thread.currentThread().equals(executingThread);
  }

  void setHistory(ConnectionHistory connectionHistory) {
    history = connectionHistory;
  }

  /** Called just before the connection closes. */
  void endHistory() {
    if (history != null) {
      history.close();
    }
  }

  void lent(boolean toCallback) {
    lent = toCallback;
  }

  boolean isLent() {
    return lent;
  }

  boolean hasUncommittedWrites() {
    return transaction.isOpen() && transaction.isWritten();
  }

  boolean inTransaction() {
    return transaction.isOpen();
  }

  /**
   * Returns whether the connection can only roll back and close, because it lost its write lock.
   */
  boolean isConnectionUnusable() {
    return transaction.isConnectionUnusable();
  }

  /**
   * Runs the BEGIN that JDBC issues when auto-commit is off. It is not refused on a halted
   * database, because a connection pool must still be able to hand the connection out.
   */
  void begin(SqlEffect effect, ConnectionGuard.SqliteCall<SQLException> statement)
      throws SQLException {
    synchronized (connection) {
      try {
        transaction.before(effect);
        execute(
            effect,
            Optional.empty(),
            () -> {
              statement.close();
              return true;
            },
            () -> true);
      } catch (Refusal refusal) {
        throw SqlErrors.of(refusal);
      }
    }
  }

  void beforeRead() throws SQLException {
    try {
      for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
        guarded.connectionGuard().beforeRead();
      }
    } catch (Refusal refusal) {
      throw SqlErrors.of(refusal);
    }
  }

  /**
   * Returns the exception to throw for an error from SQLite. That is walguard's own exception if
   * the state of the files explains the error, and otherwise the error itself.
   */
  SQLException translateError(SQLException error, SqlEffect effect) {
    Cause cause =
        error instanceof WalGuardException ? Cause.UNKNOWN : SqlErrors.classify(error).cause();
    try {
      for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
        if (cause != Cause.CORRUPT) {
          guarded.connectionGuard().afterFailure(cause, /* onlyFileUsed= */ false, guarded.probe());
        } else if (guarded.probe().isOnDisk()) {
          guarded
              .connectionGuard()
              .afterFailure(
                  cause,
                  guarded.probe().hasOneFile() && !involvesAnotherFile(effect),
                  guarded.probe());
        }
      }
      return error;
    } catch (Refusal refusal) {
      SQLException explained = SqlErrors.of(refusal);
      explained.addSuppressed(error);
      return explained;
    }
  }

  @Override
  public void onCommit() {
    committed = true;
    connectionGuards.all().forEach(guarded -> guarded.connectionGuard().committing());
  }

  @Override
  public void onRollback() {
    transaction.rolledBack();
  }

  /** Returns the error for a callback that tries to commit, roll back or close its connection. */
  static SQLException forbiddenInCallbackError() {
    return new SQLException(
        "This connection is lent to a callback, and walguard ends its transaction. Return to commit, or throw to roll back.");
  }

  /** Returns the error for a callback whose transaction SQLite has already rolled back. */
  static SQLException rolledBackError() {
    return new SQLException(
        "An earlier error made SQLite roll the whole transaction back, so nothing of it was committed.",
        GuardedConnection.ROLLED_BACK);
  }

  private void before(SqlEffect effect, Optional<String> operand) throws Refusal, SQLException {
    if (isConnectionUnusable() && effect != SqlEffect.ROLLBACK && effect != SqlEffect.NONE) {
      throw new SQLException(
          "This connection lost its write lock to another writer, and would overwrite that one's rows. Close it, and open a new one.",
          GuardedConnection.UNUSABLE);
    }
    if (lent && !inTransaction()) {
      // SQLite has rolled back the callback's transaction, so a further statement would run in
      // auto-commit mode and be committed alone.
      throw rolledBackError();
    }
    if (lent && (effect == SqlEffect.COMMIT || effect == SqlEffect.ROLLBACK)) {
      throw forbiddenInCallbackError();
    }
    switch (effect) {
      case READ, EXPORT, BEGIN, BEGIN_WRITE, SAVEPOINT, SET_LOCKING_MODE -> beforeRead();
      case WRITE, DEFINE, MAINTAIN, CHECKPOINT, REWRITE -> {
        if (!hasUncommittedWrites()) {
          corruptionHalt.beginWriting();
        }
        beforeWrite(
            effect == SqlEffect.WRITE && hasUncommittedWrites(),
            guarded -> corruptionHalt.allowsWrite(guarded, operand));
        schemaMayHaveChanged |= effect != SqlEffect.WRITE;
      }
      case COMMIT, RELEASE -> {
        if (transaction.isWritten()) {
          beforeWrite(
              effect == SqlEffect.RELEASE && transaction.staysOpenAfterRelease(),
              corruptionHalt::allowsCommit);
        }
      }
      case ENTER_WAL, LEAVE_WAL -> beforeJournalChange(effect);
      case ATTACH -> {
        beforeRead();
        if (operand.isPresent()) {
          connectionGuards.beforeAttach(operand.get());
        }
      }
      case ROLLBACK, NONE, DETACH -> {}
    }
    transaction.before(effect);
  }

  private void beforeWrite(
      boolean cannotCommit, Predicate<AttachedGuards.GuardedSchema> allowedDespiteDamage)
      throws Refusal {
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      if (allowedDespiteDamage.test(guarded)) {
        guarded.connectionGuard().beforeWriteDespiteDamage(guarded.probe());
      } else if (cannotCommit) {
        guarded.connectionGuard().beforeUncommittedWrite(guarded.probe());
      } else {
        guarded.connectionGuard().beforeWrite(guarded.probe());
      }
    }
  }

  private void beforeJournalChange(SqlEffect effect) throws Refusal {
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      guarded.connectionGuard().beforeJournalChange(guarded.probe(), effect == SqlEffect.ENTER_WAL);
    }
    if (effect == SqlEffect.LEAVE_WAL) {
      if (history != null) {
        history.beforeLeavingWal();
      }
      setLeavingWal(true);
    }
  }

  private void afterJournalChange(SqlEffect effect) {
    if (history != null && (effect == SqlEffect.ENTER_WAL || effect == SqlEffect.LEAVE_WAL)) {
      history.afterJournalChange();
    }
  }

  private void checkBeforePendingCommit(SqlEffect effect, Call<?> abandon)
      throws Refusal, SQLException {
    if (effect != SqlEffect.WRITE || inTransaction()) {
      return;
    }
    try {
      beforeWrite(/* cannotCommit= */ false, corruptionHalt::allowsCommit);
    } catch (Refusal refusal) {

      rollBackPendingWrite();
      abandon.call();
      throw refusal;
    }
  }

  /**
   * Rolls back a write in auto-commit mode whose rows are still open. Resetting the statement would
   * commit it, so the only way is to begin a transaction around it and roll that back.
   */
  private void rollBackPendingWrite() throws SQLException {
    sql.run("BEGIN");
    sql.run("ROLLBACK");
  }

  private <T> T execute(
      SqlEffect effect, Optional<String> operand, Call<T> call, BooleanSupplier isFinished)
      throws Refusal, SQLException {
    ConnectionHistory recorded = history;
    Call<T> gated = recorded == null ? call : () -> recorded.run(effect, call);
    T result;
    try {
      result =
          switch (effect) {
            case REWRITE -> executeRewrite(gated);
            case DETACH -> detach(operand, call);
            default -> gated.call();
          };
    } catch (SQLException error) {
      committed = false;
      transaction.afterFailure(effect, SqlErrors.classify(error).cause());
      if (effect == SqlEffect.LEAVE_WAL) {
        setLeavingWal(false);
      }
      afterJournalChange(effect);
      throw translateError(error, effect);
    }
    if (effect == SqlEffect.LEAVE_WAL) {
      setLeavingWal(false);
    }
    if (isFinished.getAsBoolean()) {
      after(effect, operand);
    } else if (effect == SqlEffect.SET_LOCKING_MODE) {
      updateLockingMode();
    }
    return result;
  }

  private void after(SqlEffect effect, Optional<String> operand) throws Refusal, SQLException {
    boolean wrote = committed;
    committed = false;
    transaction.after(effect, wrote);
    switch (effect) {
      case READ -> connectionGuards.all().forEach(guarded -> guarded.connectionGuard().afterRead());
      case SET_LOCKING_MODE -> updateLockingMode();
      case ATTACH -> connectionGuards.afterAttach(operand);
      default -> {}
    }
    if (wrote
        || effect == SqlEffect.MAINTAIN
        || effect == SqlEffect.CHECKPOINT
        || effect == SqlEffect.ENTER_WAL
        || effect == SqlEffect.LEAVE_WAL) {
      afterCommit();
      afterJournalChange(effect);
    }
    if (wrote && history != null) {
      history.afterCommit();
    }
    if (!inTransaction()) {
      corruptionHalt.afterTransaction();
    }
    if (schemaMayHaveChanged && !inTransaction() && (wrote || effect == SqlEffect.REWRITE)) {
      schemaMayHaveChanged = false;
      schemaUnrecorded = true;
    }
    if (schemaUnrecorded && !inTransaction()) {
      schemaUnrecorded = false;
      for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
        schemaUnrecorded |= !guarded.connectionGuard().recordSchema(guarded.probe());
      }
    }
  }

  private void afterCommit() throws Refusal {
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      guarded.connectionGuard().afterCommit(guarded.probe());
    }
  }

  /**
   * Runs a VACUUM or a restore. SQLite's commit hook does not fire for these, so the automatic
   * checkpoint is turned off until the guard has checked the files after the commit.
   */
  private <T> T executeRewrite(Call<T> call) throws Refusal, SQLException {
    long threshold = sql.number("PRAGMA wal_autocheckpoint");
    sql.run("PRAGMA wal_autocheckpoint = 0");
    T result;
    try {
      result = call.call();
    } finally {
      sql.run("PRAGMA wal_autocheckpoint = " + threshold);
    }
    afterCommit();
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      if (threshold > 0 && guarded.connectionGuard().walFrames() >= threshold) {
        guarded.probe().checkpoint();
      }
    }
    return result;
  }

  private <T> T detach(Optional<String> schema, Call<T> call) throws Refusal, SQLException {
    List<T> result = new ArrayList<>();
    connectionGuards.detach(schema, () -> result.add(call.call()));
    return result.get(0);
  }

  private void setLeavingWal(boolean leaving) throws Refusal {
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      guarded.connectionGuard().leavingWal(leaving);
    }
  }

  private void updateLockingMode() throws Refusal, SQLException {
    for (AttachedGuards.GuardedSchema guarded : connectionGuards.all()) {
      boolean exclusive = guarded.probe().inExclusiveMode();
      if (history != null && guarded.schema().equals("main")) {
        history.setExclusive(exclusive);
      }
      guarded.connectionGuard().exclusive(exclusive);
    }
  }

  private static boolean involvesAnotherFile(SqlEffect effect) {
    return effect == SqlEffect.ATTACH || effect == SqlEffect.EXPORT || effect == SqlEffect.REWRITE;
  }
}
