package dev.walguard.domain.watch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Turns the events of watched databases into alerts: one as a problem begins, and one as it clears.
 */
public final class ProblemTracker {
  /** {@code problem} is the name of the event with which the problem began. */
  public record Alert(String problem, boolean began) {}

  private static final Set<String> CONDITIONS =
      Set.of(
          "backup_damaged",
          "capture_waiting",
          "damaged_wal",
          "emptied",
          "failed",
          "large_wal",
          "low_space",
          "missing",
          "unseen_split");

  /** The other problems, each with the events that end it. */
  private static final Map<String, Set<String>> ENDINGS =
      Map.of(
          "damage_found", Set.of("checked"),
          "not_checked", Set.of("checked", "damage_found"),
          "backup_failed", Set.of("backed_up"),
          "history_lagging", Set.of("history_caught_up"),
          "deleted_wal", Set.of("healed", "replayed", "checked"),
          "deleted_database", Set.of("checked"),
          "replaced", Set.of("checked"));

  private final Map<Path, Set<String>> open = new HashMap<>();

  /** Any thread may call this. */
  public synchronized List<Alert> accept(Watcher.Notice notice) {
    Set<String> problems = open.computeIfAbsent(notice.database(), unused -> new TreeSet<>());
    List<Alert> alerts = new ArrayList<>();
    for (String problem : List.copyOf(problems)) {
      if (ENDINGS.getOrDefault(problem, Set.of()).contains(notice.event())
          || (notice.event().equals("cleared")
              && notice.message().equals(WatchEvents.describeEnd(problem)))) {
        problems.remove(problem);
        alerts.add(new Alert(problem, /* began= */ false));
      }
    }
    if ((CONDITIONS.contains(notice.event()) || ENDINGS.containsKey(notice.event()))
        && problems.add(notice.event())) {
      alerts.add(new Alert(notice.event(), /* began= */ true));
    }
    return alerts;
  }
}
