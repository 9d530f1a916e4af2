package dev.walguard.internal.jdbc;

import dev.walguard.domain.check.StructuralDamage;
import dev.walguard.sqlite.engine.SqlRemedies;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which of one connection's writes may proceed while a database is halted as corrupt.
 *
 * <p>The halt refuses ordinary writes to the damaged file. It allows writes to the connection's
 * other databases. It also allows <em>remedies</em>: statements such as REINDEX or DROP INDEX, with
 * which an application repairs the damage itself. The halt is lifted if the file passes an
 * integrity check after a remedy.
 */
final class CorruptionHalt {
  private final AttachedGuards connectionGuards;

  /** The halted files for which a remedy was allowed in the current transaction. */
  private final Set<AttachedGuards.GuardedSchema> remedied = new HashSet<>();

  /**
   * The remedied files that have since passed an integrity check on this connection. The check saw
   * the transaction's uncommitted changes, so it holds only for this transaction.
   */
  private final Set<AttachedGuards.GuardedSchema> foundSound = new HashSet<>();

  private boolean wroteBeforeHalt;

  CorruptionHalt(AttachedGuards connectionGuards) {
    this.connectionGuards = connectionGuards;
  }

  /** Called before the first write of a transaction, and before each write in auto-commit mode. */
  void beginWriting() {
    wroteBeforeHalt = false;
    foundSound.clear();
  }

  /**
   * Returns true if the file is halted as corrupt and the statement may run anyway. If the file is
   * not halted, it returns false, so that the usual checks apply.
   */
  boolean allowsWrite(AttachedGuards.GuardedSchema guarded, Optional<String> statement) {
    if (!guarded.connectionGuard().haltedAsCorrupt()) {
      wroteBeforeHalt = true;
      return false;
    }
    if (statement.filter(SqlRemedies::isRemedy).isPresent()) {
      remedied.add(guarded);
      foundSound.remove(guarded);
      return true;
    }
    return isSoundForThisTransaction(guarded)
        || statement.filter(text -> !guarded.probe().mayBeWrittenBy(text)).isPresent();
  }

  /**
   * Returns true if the file is halted as corrupt and the transaction may commit anyway.
   *
   * <p>Writes from before the halt normally prevent the commit. But if the connection has several
   * databases, SQLite does not say which of them those writes went to, and writes to an undamaged
   * database must not be refused.
   */
  boolean allowsCommit(AttachedGuards.GuardedSchema guarded) {
    return guarded.connectionGuard().haltedAsCorrupt()
        && (!wroteBeforeHalt
            || connectionGuards.all().size() > 1
            || isSoundForThisTransaction(guarded));
  }

  /**
   * Called after a statement that leaves no transaction open. Lifts the halt of each remedied file
   * that now passes an integrity check.
   */
  void afterTransaction() {
    if (!remedied.isEmpty()) {
      List<AttachedGuards.GuardedSchema> toCheck =
          connectionGuards.all().stream().filter(remedied::contains).toList();
      remedied.clear();
      foundSound.clear();
      toCheck.forEach(guarded -> guarded.connectionGuard().liftHaltIfSound(guarded.probe()));
    }
  }

  /**
   * Returns whether a remedy in this transaction has made the file pass an integrity check.
   * Ordinary writes are then allowed, such as a CREATE INDEX that follows a DROP INDEX.
   */
  private boolean isSoundForThisTransaction(AttachedGuards.GuardedSchema guarded) {
    if (remedied.contains(guarded)
        && !foundSound.contains(guarded)
        && !StructuralDamage.isIn(guarded.probe().inspect())) {
      foundSound.add(guarded);
    }
    return foundSound.contains(guarded);
  }
}
