package dev.walguard.domain.event;

import dev.walguard.model.Event;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.EventLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Creates events, writes them to the event log, and delivers them to listeners. */
public final class EventPublisher {
  private static final System.Logger LOGGER = System.getLogger("dev.walguard");

  /** The events that an application's operator has to see even if it has no listener. */
  private static final Set<Event.Type> WARNINGS =
      EnumSet.of(
          Event.Type.HALTED,
          Event.Type.CAPTURED,
          Event.Type.CAPTURE_FAILED,
          Event.Type.CAPTURE_WAITING,
          Event.Type.HEALED,
          Event.Type.REPLAYED,
          Event.Type.EMPTIED,
          Event.Type.HISTORY_LAGGING,
          Event.Type.HISTORY_WARNING);

  private final Time time;
  private final EventLog eventLog;

  public EventPublisher(Time time, EventLog eventLog) {
    this.time = time;
    this.eventLog = eventLog;
  }

  /** Returns a sink that publishes the database's events to these listeners at once. */
  public EventSink sinkFor(Path database, Collection<Consumer<Event>> listeners) {
    return deferredSinkFor(database, event -> publish(event, listeners));
  }

  /**
   * Returns a sink that only creates the events. The receiver passes them to {@link #publish}
   * later.
   */
  public EventSink deferredSinkFor(Path database, Consumer<Event> receiver) {
    return (type, cause, message, location) ->
        receiver.accept(new Event(time.now(), type, database, cause, message, location));
  }

  /**
   * Writes the event to the event log and, if it is a warning, to the application's log. Then tells
   * the listeners. None of that can fail the work that caused the event.
   */
  public void publish(Event event, Collection<Consumer<Event>> listeners) {
    Map<String, String> details = new LinkedHashMap<>();
    event.cause().ifPresent(cause -> details.put("cause", cause.code()));
    details.put("message", event.message());
    event.location().ifPresent(location -> details.put("location", location.toString()));
    try {
      eventLog.append(event.time(), event.type().code(), event.database(), details);
    } catch (IOException e) {
      LOGGER.log(System.Logger.Level.DEBUG, "The event log cannot be written", e);
    }
    if (WARNINGS.contains(event.type())) {
      LOGGER.log(System.Logger.Level.WARNING, event::message);
    }
    listeners.forEach(listener -> notifyListener(listener, event));
  }

  /**
   * Delivers an event to one listener. An exception from the listener is logged and not rethrown.
   */
  public static void notifyListener(Consumer<Event> listener, Event event) {
    try {
      listener.accept(event);
    } catch (RuntimeException e) {
      LOGGER.log(System.Logger.Level.WARNING, "A listener failed", e);
    }
  }
}
