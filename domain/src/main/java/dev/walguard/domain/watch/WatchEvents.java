package dev.walguard.domain.watch;

import dev.walguard.ports.runtime.Time;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Reports the events of one watched database, and keeps track of the conditions that need
 * attention.
 */
final class WatchEvents {
  private final Time time;
  private final Path database;
  private final Consumer<Watcher.Notice> listener;
  private final Set<String> conditions = ConcurrentHashMap.newKeySet();

  WatchEvents(Time time, Path database, Consumer<Watcher.Notice> listener) {
    this.time = time;
    this.database = database;
    this.listener = listener;
  }

  void report(String event, String message, Optional<Path> location) {
    listener.accept(new Watcher.Notice(time.now(), event, database, message, location));
  }

  /** Reports a condition once when it begins, and {@code cleared} when it ends. */
  void condition(String event, boolean holds, Supplier<String> message) {
    if (holds && conditions.add(event)) {
      report(event, message.get(), Optional.empty());
    } else if (!holds && conditions.remove(event)) {
      report("cleared", "No longer: " + event + ".", Optional.empty());
    }
  }

  boolean holds(String condition) {
    return conditions.contains(condition);
  }

  boolean anyConditionHolds() {
    return !conditions.isEmpty();
  }
}
