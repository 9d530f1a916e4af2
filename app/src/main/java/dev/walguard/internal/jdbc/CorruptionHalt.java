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
  private final Set<AttachedGuards.GuardedSchema> mended = new HashSet<>();

  /** Those of them that this connection has since found sound, uncommitted as that is. */
  private final Set<AttachedGuards.GuardedSchema> sound = new HashSet<>();

  private boolean wroteBeforeHalt;

  CorruptionHalt(AttachedGuards connectionGuards) {
    this.connectionGuards = connectionGuards;
  }

  /** Before the first write of a transaction, or a write that commits by itself. */
  void beginWriting() {
    wroteBeforeHalt = false;
    sound.clear();
  }

  /** Whether a write may go ahead although this file is halted. */
  boolean admits(AttachedGuards.GuardedSchema place, Optional<String> statement) {
    if (!place.connectionGuard().haltedAsCorrupt()) {
      wroteBeforeHalt = true;
      return false;
    }
    if (statement.filter(SqlRemedies::isRemedy).isPresent()) {
      mended.add(place);
      sound.remove(place);
      return true;
    }
    return isSoundForThisTransaction(place)
        || statement.filter(text -> !place.session().mayBeWrittenBy(text)).isPresent();
  }

  /**
   * Whether the transaction may commit although this file is halted. With several databases, SQLite
   * does not say which of them the writes from before the halt went to, and those to a sound one
   * must not be refused.
   */
  boolean admitsCommit(AttachedGuards.GuardedSchema place) {
    return place.connectionGuard().haltedAsCorrupt()
        && (!wroteBeforeHalt
            || connectionGuards.all().size() > 1
            || isSoundForThisTransaction(place));
  }

  /** After a statement that leaves no transaction open. */
  void afterTransaction() {
    if (!mended.isEmpty()) {
      List<AttachedGuards.GuardedSchema> toCheck =
          connectionGuards.all().stream().filter(mended::contains).toList();
      mended.clear();
      sound.clear();
      toCheck.forEach(place -> place.connectionGuard().liftHaltIfSound(place.session()));
    }
  }

  /** CREATE INDEX after DROP INDEX, in one transaction, is such a write. */
  private boolean isSoundForThisTransaction(AttachedGuards.GuardedSchema place) {
    if (mended.contains(place)
        && !sound.contains(place)
        && !place.session().findsStructuralDamage()) {
      sound.add(place);
    }
    return sound.contains(place);
  }
}
