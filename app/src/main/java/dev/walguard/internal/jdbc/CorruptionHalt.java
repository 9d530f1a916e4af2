package dev.walguard.internal.jdbc;

import dev.walguard.sqlite.engine.SqlRemedies;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One connection's exceptions to a {@code corrupt} halt. The halt refuses ordinary writes to the
 * damaged file. It lets through writes to the connection's other databases, and the statements with
 * which an application mends the damage, and it lifts when those have worked.
 */
final class CorruptionHalt {
  private final AttachedGuards connectionGuards;

  /** The files that a remedy was let through to in this transaction. */
  private final Set<AttachedGuards.GuardedSchema> remedied = new HashSet<>();

  /** Those of them that this connection has since found sound, uncommitted as that is. */
  private final Set<AttachedGuards.GuardedSchema> foundSound = new HashSet<>();

  private boolean wroteBeforeHalt;

  CorruptionHalt(AttachedGuards connectionGuards) {
    this.connectionGuards = connectionGuards;
  }

  /** Before the first write of a transaction, or a write that commits by itself. */
  void beginWriting() {
    wroteBeforeHalt = false;
    foundSound.clear();
  }

  /** Whether a write may go ahead although this file is halted. */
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
        || statement.filter(text -> !guarded.session().mayBeWrittenBy(text)).isPresent();
  }

  /**
   * Whether the transaction may commit although this file is halted. With several databases, SQLite
   * does not say which of them the writes from before the halt went to, and those to a sound one
   * must not be refused.
   */
  boolean allowsCommit(AttachedGuards.GuardedSchema guarded) {
    return guarded.connectionGuard().haltedAsCorrupt()
        && (!wroteBeforeHalt
            || connectionGuards.all().size() > 1
            || isSoundForThisTransaction(guarded));
  }

  /** After a statement that leaves no transaction open. */
  void afterTransaction() {
    if (!remedied.isEmpty()) {
      List<AttachedGuards.GuardedSchema> toCheck =
          connectionGuards.all().stream().filter(remedied::contains).toList();
      remedied.clear();
      foundSound.clear();
      toCheck.forEach(guarded -> guarded.connectionGuard().liftHaltIfSound(guarded.session()));
    }
  }

  /** CREATE INDEX after DROP INDEX, in one transaction, is such a write. */
  private boolean isSoundForThisTransaction(AttachedGuards.GuardedSchema guarded) {
    if (remedied.contains(guarded)
        && !foundSound.contains(guarded)
        && !guarded.session().findsStructuralDamage()) {
      foundSound.add(guarded);
    }
    return foundSound.contains(guarded);
  }
}
