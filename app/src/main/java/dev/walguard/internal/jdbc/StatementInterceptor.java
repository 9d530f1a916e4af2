package dev.walguard.internal.jdbc;

import dev.walguard.WalGuard;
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
 * The one place that every statement of a connection passes, and every error on its way back. It
 * knows when a commit can happen, and asks the guard before and after.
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
  private final CorruptionHalt halt;

  /** Whoever is inside a statement. A thread can see only itself here by having set that. */
  private @Nullable Thread runner;

  private boolean schemaTouched;
  private boolean lent;
  private volatile boolean committed;

  StatementInterceptor(SQLiteConnection connection, AttachedGuards connectionGuards) {
    this.connection = connection;
    this.connectionGuards = connectionGuards;
    this.sql = new Sql(connection);
    this.transaction = new Transaction(connectionGuards, sql);
    this.halt = new CorruptionHalt(connectionGuards);
  }

  /** Runs something that is over when the call returns. */
  <T> T run(SqlEffect effect, Call<T> call) throws SQLException {
    return run(effect, Optional.empty(), call, () -> true);
  }

  /**
   * Runs a statement. One that returns rows is not {@code over} until they are read or closed, and
   * commits only then: see {@link #proceed}.
   */
  <T> T run(SqlEffect effect, Optional<String> operand, Call<T> call, BooleanSupplier over)
      throws SQLException {
    synchronized (connection) {
      // sqlite-jdbc reads the generated key after the commit, when it is too late to refuse.
      if (effect == SqlEffect.READ && nested()) {
        return call.call();
      }
      Thread outer = runner;
      runner = Thread.currentThread();
      try {
        before(effect, operand);
        return perform(effect, operand, call, over);
      } catch (Refusal refusal) {
        throw SqlErrors.of(refusal);
      } finally {
        runner = outer;
      }
    }
  }

  /** Steps or closes a write that has rows pending, which may commit it. */
  <T> T proceed(SqlEffect effect, Call<T> call, BooleanSupplier over, Call<?> abandon)
      throws SQLException {
    synchronized (connection) {
      try {
        refuseOrGoOn(effect, abandon);
        return perform(effect, Optional.empty(), call, over);
      } catch (Refusal refusal) {
        throw SqlErrors.of(refusal);
      }
    }
  }

  /** Whether this thread is inside a statement of this connection. */
  boolean nested() {
    return Thread.currentThread().equals(runner);
  }

  void lent(boolean toCallback) {
    lent = toCallback;
  }

  boolean hasUncommittedWrites() {
    return transaction.isOpen() && transaction.isWritten();
  }

  boolean inTransaction() {
    return transaction.isOpen();
  }

  boolean spent() {
    return transaction.isSpent();
  }

  /**
   * For JDBC's own BEGIN. It is not refused on a halted database: a pool must still be able to hand
   * the connection out.
   */
  void begin(SqlEffect effect, ConnectionGuard.Closing<SQLException> statement)
      throws SQLException {
    synchronized (connection) {
      try {
        transaction.before(effect);
        perform(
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
      for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
        place.connectionGuard().beforeRead();
      }
    } catch (Refusal refusal) {
      throw SqlErrors.of(refusal);
    }
  }

  /** What to throw for an error of SQLite's: itself, unless the files explain it. */
  SQLException explain(SQLException error, SqlEffect effect) {
    Cause cause =
        error instanceof WalGuardException ? Cause.UNKNOWN : WalGuard.classify(error).cause();
    try {
      for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
        if (cause != Cause.CORRUPT) {
          place.connectionGuard().afterFailure(cause, false, place.session());
        } else if (place.session().isOnDisk()) {
          place
              .connectionGuard()
              .afterFailure(
                  cause,
                  place.session().hasOneFile() && !involvesAnotherFile(effect),
                  place.session());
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
    connectionGuards.all().forEach(place -> place.connectionGuard().committing());
  }

  @Override
  public void onRollback() {
    transaction.rolledBack();
  }

  static SQLException notYours() {
    return new SQLException(
        "This connection is lent to a callback, and walguard ends its transaction. Return to commit, or throw to roll back.");
  }

  static SQLException rolledBack() {
    return new SQLException(
        "An earlier error made SQLite roll the whole transaction back, so nothing of it was committed.",
        GuardedConnection.ROLLED_BACK);
  }

  private void before(SqlEffect effect, Optional<String> operand) throws Refusal, SQLException {
    if (spent() && effect != SqlEffect.ROLLBACK && effect != SqlEffect.NONE) {
      throw new SQLException(
          "This connection lost its write lock to another writer, and would overwrite that one's rows. Close it, and open a new one.",
          GuardedConnection.UNUSABLE);
    }
    if (lent && !inTransaction()) {
      // Whatever came now would commit by itself.
      throw rolledBack();
    }
    if (lent && (effect == SqlEffect.COMMIT || effect == SqlEffect.ROLLBACK)) {
      throw notYours();
    }
    switch (effect) {
      case READ, EXPORT, BEGIN, BEGIN_WRITE, SAVEPOINT, SET_LOCKING_MODE -> beforeRead();
      case WRITE, DEFINE, MAINTAIN, REWRITE -> {
        if (!hasUncommittedWrites()) {
          halt.beginWriting();
        }
        beforeWrite(
            effect == SqlEffect.WRITE && hasUncommittedWrites(),
            place -> halt.admits(place, operand));
        schemaTouched |= effect != SqlEffect.WRITE;
      }
      case COMMIT, RELEASE -> {
        if (transaction.isWritten()) {
          beforeWrite(
              effect == SqlEffect.RELEASE && transaction.outlivesSavepoints(), halt::admitsCommit);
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
      boolean cannotCommit, Predicate<AttachedGuards.GuardedSchema> despiteDamage) throws Refusal {
    for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
      if (despiteDamage.test(place)) {
        place.connectionGuard().beforeWriteDespiteDamage(place.session());
      } else if (cannotCommit) {
        place.connectionGuard().beforeUncommittedWrite(place.session());
      } else {
        place.connectionGuard().beforeWrite(place.session());
      }
    }
  }

  private void beforeJournalChange(SqlEffect effect) throws Refusal {
    for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
      place.connectionGuard().beforeJournalChange(place.session(), effect == SqlEffect.ENTER_WAL);
    }
    if (effect == SqlEffect.LEAVE_WAL) {
      leavingWal(true);
    }
  }

  private void refuseOrGoOn(SqlEffect effect, Call<?> abandon) throws Refusal, SQLException {
    if (effect != SqlEffect.WRITE || inTransaction()) {
      return;
    }
    try {
      beforeWrite(false, halt::admitsCommit);
    } catch (Refusal refusal) {

      takeBack();
      abandon.call();
      throw refusal;
    }
  }

  /** Resetting a statement commits it. Only a transaction begun around it can take it back. */
  private void takeBack() throws SQLException {
    sql.run("BEGIN");
    sql.run("ROLLBACK");
  }

  private <T> T perform(
      SqlEffect effect, Optional<String> operand, Call<T> call, BooleanSupplier over)
      throws Refusal, SQLException {
    T result;
    try {
      result =
          switch (effect) {
            case REWRITE -> rewrite(call);
            case DETACH -> detach(operand, call);
            default -> call.call();
          };
    } catch (SQLException error) {
      committed = false;
      transaction.afterFailure(effect, WalGuard.classify(error).cause());
      if (effect == SqlEffect.LEAVE_WAL) {
        leavingWal(false);
      }
      throw explain(error, effect);
    }
    if (effect == SqlEffect.LEAVE_WAL) {
      leavingWal(false);
    }
    if (over.getAsBoolean()) {
      after(effect);
    } else if (effect == SqlEffect.SET_LOCKING_MODE) {
      followLockingMode();
    }
    return result;
  }

  private void after(SqlEffect effect) throws Refusal, SQLException {
    boolean wrote = committed;
    committed = false;
    transaction.after(effect, wrote);
    switch (effect) {
      case READ -> connectionGuards.all().forEach(place -> place.connectionGuard().afterRead());
      case SET_LOCKING_MODE -> followLockingMode();
      case ATTACH -> connectionGuards.follow();
      default -> {}
    }
    if (wrote
        || effect == SqlEffect.MAINTAIN
        || effect == SqlEffect.ENTER_WAL
        || effect == SqlEffect.LEAVE_WAL) {
      afterCommit();
    }
    if (!inTransaction()) {
      halt.afterTransaction();
    }
    if (schemaTouched && !inTransaction() && (wrote || effect == SqlEffect.REWRITE)) {
      schemaTouched = false;
      connectionGuards
          .all()
          .forEach(place -> place.connectionGuard().recordSchema(place.session()));
    }
  }

  private void afterCommit() throws Refusal {
    for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
      place.connectionGuard().afterCommit(place.session());
    }
  }

  /** No hook comes before this commit, so its checkpoint is held back until we have looked. */
  private <T> T rewrite(Call<T> call) throws Refusal, SQLException {
    long threshold = sql.number("PRAGMA wal_autocheckpoint");
    sql.run("PRAGMA wal_autocheckpoint = 0");
    T result;
    try {
      result = call.call();
    } finally {
      sql.run("PRAGMA wal_autocheckpoint = " + threshold);
    }
    afterCommit();
    for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
      if (threshold > 0 && place.connectionGuard().walFrames() >= threshold) {
        place.session().checkpoint();
      }
    }
    return result;
  }

  private <T> T detach(Optional<String> schema, Call<T> call) throws Refusal, SQLException {
    List<T> result = new ArrayList<>();
    connectionGuards.detach(schema, () -> result.add(call.call()));
    return result.get(0);
  }

  private void leavingWal(boolean leaving) throws Refusal {
    for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
      place.connectionGuard().leavingWal(leaving);
    }
  }

  private void followLockingMode() throws Refusal, SQLException {
    for (AttachedGuards.GuardedSchema place : connectionGuards.all()) {
      place.connectionGuard().exclusive(place.session().inExclusiveMode());
    }
  }

  private static boolean involvesAnotherFile(SqlEffect effect) {
    return effect == SqlEffect.ATTACH || effect == SqlEffect.EXPORT || effect == SqlEffect.REWRITE;
  }
}
