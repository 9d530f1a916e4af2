package dev.walguard.domain.watch;

import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.event.EventSink;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.runtime.Time;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Reports the events of one watched database, and keeps track of the conditions that need
 * attention.
 */
public final class WatchEvents implements EventSink {
  private final Time time;
  private final Path database;
  private final Consumer<Watcher.Notice> listener;
  private final EventSink log;
  private final Set<String> conditions = ConcurrentHashMap.newKeySet();

  WatchEvents(
      EventPublisher eventPublisher, Time time, Path database, Consumer<Watcher.Notice> listener) {
    this.time = time;
    this.database = database;
    this.listener = listener;
    this.log = eventPublisher.sinkFor(database, List.of());
  }

  /** Writes the event to the event log, and reports it under the name of its type. */
  @Override
  public void announce(
      Event.Type type, Optional<Cause> cause, String message, Optional<Path> location) {
    log.announce(type, cause, message, location);
    report(type.code(), message, location);
  }

  /** Writes the event to the event log only. */
  void log(Event.Type type, String message, Optional<Path> location) {
    log.announce(type, message, location);
  }

  void report(String event, String message, Optional<Path> location) {
    listener.accept(new Watcher.Notice(time.now(), event, database, message, location));
  }

  /** Reports a condition once when it begins, and {@code cleared} when it ends. */
  void setCondition(String event, boolean holds, Supplier<String> message) {
    if (holds && conditions.add(event)) {
      report(event, message.get(), Optional.empty());
    } else if (!holds && conditions.remove(event)) {
      report("cleared", describeEnd(event), Optional.empty());
    }
  }

  static String describeEnd(String condition) {
    return "No longer: " + condition + ".";
  }

  boolean holds(String condition) {
    return conditions.contains(condition);
  }

  boolean anyConditionHolds() {
    return !conditions.isEmpty();
  }
}
