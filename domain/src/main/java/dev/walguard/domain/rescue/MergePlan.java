package dev.walguard.domain.rescue;

import dev.walguard.ports.Merger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Which of a retired side's changes are made. Where the two sides disagree, the current row stays.
 */
final class MergePlan {
  /** Why a change is not made. */
  enum Conflict {
    KEY_TAKEN("its key was given to another row"),
    DIFFERS("the current row with its key has other values"),
    BOTH_CHANGED("both generations changed it"),
    DELETED_HERE("the retired generation changed it, and the current one deleted it"),
    CHANGED_HERE("the retired generation deleted it, and the current one changed it"),
    STILL_NEEDED("the retired generation deleted it, and current rows refer to it"),
    REFERS(
        "it refers to a row that was set aside or is gone, or changes a value that current rows refer to"),
    BREAKS_RULE("it breaks a UNIQUE or other rule beside the current rows"),
    SCHEMA("its table is not the same in both generations");

    final String words;

    Conflict(String words) {
      this.words = words;
    }
  }

  /**
   * How a table was compared.
   *
   * @param apart whether the two sides are known to share no commit
   */
  record Basis(boolean withAncestor, boolean withCurrent, boolean apart) {}

  private final Map<Long, Merger.Change> changes = new LinkedHashMap<>();
  private final Map<Long, Conflict> conflicts = new HashMap<>();
  private final Map<Long, List<Merger.Dependency>> dependents = new HashMap<>();

  void add(Merger.Changes table, Basis basis) {
    for (Merger.Change change : table.rows()) {
      // Two inserts under one rowid are two rows, however alike. Without a key, both can stay.
      boolean numbered =
          change.kind() == Merger.Kind.INSERTED
              && table.key() != Merger.Key.DECLARED
              && basis.withAncestor;
      boolean newRow = change.kind() == Merger.Kind.INSERTED && table.key() == Merger.Key.NONE;
      Merger.Current made =
          change.kind() == Merger.Kind.DELETED ? Merger.Current.NOTHING : Merger.Current.AS_RETIRED;
      if (basis.withCurrent && change.current() == made && !(numbered && basis.apart)) {

        continue;
      }
      changes.put(change.id(), change);
      if (!basis.withCurrent) {
        conflicts.put(change.id(), Conflict.SCHEMA);
      } else if (!newRow) {
        conflictOf(change, table.key(), basis)
            .ifPresent(conflict -> conflicts.put(change.id(), conflict));
      }
    }
  }

  /** Once all tables are added. */
  void follow(List<Merger.Dependency> dependencies) {
    dependencies.forEach(
        dependency ->
            dependents
                .computeIfAbsent(dependency.on(), unused -> new ArrayList<>())
                .add(dependency));
    Deque<Long> unmade = new ArrayDeque<>(conflicts.keySet());
    unmade.add(0L);
    spread(unmade);
  }

  /**
   * Instead, where one id always names one thing: two rows under it are no conflict, and the
   * current one will do.
   */
  void agreeOnIds() {
    conflicts.forEach(
        (id, conflict) -> {
          if (conflict != Conflict.SCHEMA) {
            changes.remove(id);
          }
        });
    conflicts.keySet().retainAll(changes.keySet());
  }

  /** For changes that SQLite would not make. */
  void refuse(Set<Long> ids) {
    ids.forEach(id -> conflicts.put(id, Conflict.BREAKS_RULE));
    spread(new ArrayDeque<>(ids));
  }

  List<Merger.Change> toMake() {
    return changes.values().stream().filter(change -> !conflicts.containsKey(change.id())).toList();
  }

  /** By table, then by reason. */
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

  private static Optional<Conflict> conflictOf(Merger.Change change, Merger.Key key, Basis basis) {
    if (change.kind() == Merger.Kind.INSERTED) {
      // Without the ancestor, a key that SQLite did not hand out is taken to name one thing.
      return Optional.of(
              basis.withAncestor || key == Merger.Key.ROWID ? Conflict.KEY_TAKEN : Conflict.DIFFERS)
          .filter(unused -> change.current() != Merger.Current.NOTHING);
    }
    return switch (change.current()) {
      case AS_ANCESTOR -> Optional.empty();
      case NOTHING -> Optional.of(Conflict.DELETED_HERE);
      case AS_RETIRED, OTHER ->
          Optional.of(
              change.kind() == Merger.Kind.DELETED ? Conflict.CHANGED_HERE : Conflict.BOTH_CHANGED);
    };
  }

  private void spread(Deque<Long> unmade) {
    while (!unmade.isEmpty()) {
      long id = unmade.remove();
      Merger.Change cause = changes.get(id);
      // What the current side has under the key of such a row is something else.
      boolean stranger =
          cause != null
              && cause.kind() == Merger.Kind.INSERTED
              && conflicts.get(id) != Conflict.DIFFERS;
      for (Merger.Dependency dependency : dependents.getOrDefault(id, List.of())) {
        Merger.Change change = changes.get(dependency.change());
        if (change != null
            && (stranger || !dependency.metByCurrent())
            && conflicts.putIfAbsent(
                    change.id(),
                    change.kind() == Merger.Kind.DELETED ? Conflict.STILL_NEEDED : Conflict.REFERS)
                == null) {
          unmade.add(change.id());
        }
      }
    }
  }
}
