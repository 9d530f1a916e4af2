package dev.walguard.domain.merge;

import dev.walguard.ports.engine.Merger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides which of a retired generation's row changes a merge applies, and which it sets aside as
 * conflicts. Where the two sides disagree, the database's current row stays.
 */
final class MergePlan {
  /** Why a change is not applied. The text is stored with the row in the conflict table. */
  enum Conflict {
    KEY_TAKEN(
        "the deleted WAL and the database each have a row with this key, and those may be unrelated"),
    DIFFERS("the database's row with this key has other values"),
    BOTH_CHANGED("the deleted WAL and the database both changed this row"),
    DELETED_BY_CURRENT("the deleted WAL changed this row, and the database deleted it"),
    CHANGED_BY_CURRENT("the deleted WAL deleted this row, and the database changed it"),
    KEY_REUSED_BY_CURRENT(
        "the database's row with this key may be a different row: it was either rewritten, or deleted and its key used again"),
    STILL_NEEDED("the deleted WAL deleted this row, and rows in the database refer to it"),
    KEY_STILL_NEEDED(
        "this row may be a new row that reuses the key of one that the database still needs, or it refers to a row that is in a conflict table"),
    BROKEN_REFERENCE(
        "this row refers to a row that was deleted, replaced or put in a conflict table, or changes a value that rows in the database refer to"),
    BREAKS_RULE("this row would break a UNIQUE or other constraint in the database"),
    UNVERIFIED(
        "this row was read partly from the deleted WAL and partly from the database, which has changed since"),
    SCHEMA("this row's table has another definition in the database, or does not exist there");

    final String description;

    Conflict(String description) {
      this.description = description;
    }
  }

  /**
   * Describes how a table was compared.
   *
   * @param withAncestor whether the ancestor has the table, with the retired side's definition
   * @param withCurrent whether the current side has the table, with the retired side's definition
   * @param noSharedCommits whether the two sides are known to have no commit in common
   * @param sameRowids whether a rowid means the same row on every side
   */
  record Basis(
      boolean withAncestor, boolean withCurrent, boolean noSharedCommits, boolean sameRowids) {}

  private final Map<Long, Merger.Change> changes = new LinkedHashMap<>();
  private final Map<Long, Conflict> conflicts = new HashMap<>();
  private final Map<Long, List<Merger.Dependency>> dependents = new HashMap<>();
  private final Map<String, Basis> bases = new HashMap<>();
  private final Set<Long> replacements = new HashSet<>();
  private final Set<String> deletedByBoth = new TreeSet<>();
  private boolean skippedEqualChanges;

  void add(String name, Merger.Changes table, Basis basis) {
    bases.put(name, basis);
    // Rows without a key are matched by content. An update then appears as a delete and an insert,
    // and nothing shows which of them belong together.
    boolean updatesMayClash =
        table.key() == Merger.Key.NONE
            && basis.noSharedCommits
            && !basis.sameRowids
            && anyChange(table, change -> change.kind() == Merger.Kind.INSERTED)
            && anyChange(
                table,
                change ->
                    change.kind() == Merger.Kind.DELETED
                        && change.current() != Merger.Current.AS_ANCESTOR);
    for (Merger.Change change : table.rows()) {
      boolean inserted = change.kind() == Merger.Kind.INSERTED;
      if (!basis.withCurrent) {
        put(change, Optional.of(Conflict.SCHEMA));
      } else if (change.kind() == Merger.Kind.DELETED
          && change.current() == Merger.Current.NOTHING) {
        deletedByBoth.add(name);
      } else if (change.current() == Merger.Current.AS_RETIRED
          && !(basis.withAncestor && basis.noSharedCommits)) {
        skippedEqualChanges = true;
      } else if (inserted && table.key() == Merger.Key.NONE) {
        put(change, updatesMayClash ? Optional.of(Conflict.BOTH_CHANGED) : Optional.empty());
      } else {
        put(change, conflictOf(change, table.key(), basis));
      }
    }
  }

  /** Adds the update of a row that the retired side wrote, but left with the ancestor's values. */
  void addUpdate(Merger.Change change) {
    Basis basis = Objects.requireNonNull(bases.get(change.table()));
    put(change, basis.withCurrent ? conflictOfWrite(change) : Optional.of(Conflict.SCHEMA));
  }

  /**
   * Records that an update is really a delete, followed by an insert of another row with the same
   * key.
   */
  void markAsReplacement(Merger.Change change) {
    replacements.add(change.id());
  }

  /**
   * Makes the change a conflict because the current side wrote the same row, even if its final
   * values do not show that.
   */
  void markWrittenByCurrent(Merger.Change change, boolean reusedKey) {
    if (changes.containsKey(change.id())) {
      conflicts.putIfAbsent(
          change.id(), reusedKey ? Conflict.KEY_REUSED_BY_CURRENT : changedByBoth(change));
    }
  }

  /** Whether the table has been added to the plan. */
  boolean covers(String table) {
    return bases.containsKey(table);
  }

  int size() {
    return changes.size();
  }

  /** Returns the tables in which both sides deleted the same row. */
  Set<String> deletedByBoth() {
    return deletedByBoth;
  }

  /**
   * Whether a change was skipped because the current side has the same values, which were assumed
   * to come from a commit that both sides share.
   */
  boolean skippedEqualChanges() {
    return skippedEqualChanges;
  }

  /**
   * Sets aside every change that depends, through a foreign key, on a change that is not applied.
   * Call it after all tables have been added.
   */
  void applyDependencies(List<Merger.Dependency> dependencies) {
    dependencies.forEach(
        dependency ->
            dependents
                .computeIfAbsent(dependency.on(), unused -> new ArrayList<>())
                .add(dependency));
    Deque<Long> notApplied = new ArrayDeque<>(conflicts.keySet());
    notApplied.add(0L);
    propagateConflicts(notApplied);
  }

  /**
   * Drops each conflicting change and keeps the current row, except where the table's definition
   * differs. This replaces {@link #applyDependencies} for a session store, in which two rows with
   * one id always describe the same thing.
   */
  void keepCurrentOnConflict() {
    conflicts.forEach(
        (id, conflict) -> {
          if (conflict != Conflict.SCHEMA) {
            changes.remove(id);
          }
        });
    conflicts.keySet().retainAll(changes.keySet());
  }

  /** Sets aside every change, because the retired side's rows may be wrong. */
  void setAllAside() {
    changes.keySet().forEach(id -> conflicts.put(id, Conflict.UNVERIFIED));
  }

  /**
   * Sets aside the changes that SQLite rejected for breaking a constraint, and the changes that
   * depend on them.
   */
  void markConstraintViolations(Set<Long> ids) {
    ids.forEach(id -> conflicts.put(id, Conflict.BREAKS_RULE));
    propagateConflicts(new ArrayDeque<>(ids));
  }

  List<Merger.Change> toApply() {
    return changes.values().stream().filter(change -> !conflicts.containsKey(change.id())).toList();
  }

  /** Returns the conflicting changes, grouped by table and then by reason. */
  Map<String, Map<Conflict, List<Merger.Change>>> toSetAside() {
    return changes.values().stream()
        .filter(change -> conflicts.containsKey(change.id()))
        .collect(
            Collectors.groupingBy(
                Merger.Change::table,
                Collectors.groupingBy(
                    change -> Objects.requireNonNull(conflicts.get(change.id())),
                    TreeMap::new,
                    Collectors.toList())));
  }

  private void put(Merger.Change change, Optional<Conflict> conflict) {
    changes.put(change.id(), change);
    conflict.ifPresent(reason -> conflicts.put(change.id(), reason));
  }

  private static boolean anyChange(Merger.Changes table, Predicate<Merger.Change> wanted) {
    return table.rows().stream().anyMatch(wanted);
  }

  private static Optional<Conflict> conflictOf(Merger.Change change, Merger.Key key, Basis basis) {
    if (change.kind() == Merger.Kind.INSERTED) {
      // Without the ancestor, two rows with one key are assumed to be versions of the same row,
      // unless the key is a rowid, which SQLite may have given to unrelated rows.
      return Optional.of(
              basis.withAncestor || key == Merger.Key.ROWID ? Conflict.KEY_TAKEN : Conflict.DIFFERS)
          .filter(unused -> change.current() != Merger.Current.NOTHING);
    }
    return conflictOfWrite(change);
  }

  /**
   * Returns the conflict, if any, for an update or a delete. It is a conflict even if both sides
   * wrote equal values: two payments of 10 each take a balance from 100 to 90, but together they
   * should leave 80.
   */
  private static Optional<Conflict> conflictOfWrite(Merger.Change change) {
    return switch (change.current()) {
      case AS_ANCESTOR -> Optional.empty();
      case NOTHING -> Optional.of(Conflict.DELETED_BY_CURRENT);
      case AS_RETIRED, OTHER -> Optional.of(changedByBoth(change));
    };
  }

  private static Conflict changedByBoth(Merger.Change change) {
    return change.kind() == Merger.Kind.DELETED
        ? Conflict.CHANGED_BY_CURRENT
        : Conflict.BOTH_CHANGED;
  }

  /**
   * Sets aside the changes that depend on these, directly or indirectly. The id 0 stands for a
   * needed change that the retired side never made.
   */
  private void propagateConflicts(Deque<Long> notApplied) {
    while (!notApplied.isEmpty()) {
      long id = notApplied.remove();
      Merger.Change cause = changes.get(id);
      // If this change brought a new row, then the current side's row with the same key is an
      // unrelated one, and cannot satisfy a foreign key in its place.
      boolean keyNamesAnotherRow =
          replacements.contains(id)
              || (cause != null
                  && cause.kind() == Merger.Kind.INSERTED
                  && conflicts.get(id) != Conflict.DIFFERS);
      for (Merger.Dependency dependency : dependents.getOrDefault(id, List.of())) {
        Merger.Change change = changes.get(dependency.change());
        if (change != null
            && (keyNamesAnotherRow || !dependency.metByCurrent())
            && conflicts.putIfAbsent(change.id(), unmetDependency(change)) == null) {
          notApplied.add(change.id());
        }
      }
    }
  }

  private Conflict unmetDependency(Merger.Change change) {
    if (change.kind() == Merger.Kind.DELETED) {
      return Conflict.STILL_NEEDED;
    }
    return replacements.contains(change.id())
        ? Conflict.KEY_STILL_NEEDED
        : Conflict.BROKEN_REFERENCE;
  }
}
