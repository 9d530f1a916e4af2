package dev.walguard.domain;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes events, and writes them to the log. */
public final class Events {
  private static final System.Logger LOGGER = System.getLogger("dev.walguard");

  private final EventLog log;
  private final Time time;

  public Events(Ports ports) {
    this.log = ports.log();
    this.time = ports.time();
  }

  public Event of(Event.Type type, Path database, Refusal refusal) {
    return new Event(
        time.now(),
        type,
        database,
        Optional.of(refusal.kind()),
        refusal.getMessage(),
        Optional.empty());
  }

  public Event of(Event.Type type, Path database, String message, Optional<Path> location) {
    return new Event(time.now(), type, database, Optional.empty(), message, location);
  }

  /** Logs the event and tells the listeners. Neither can fail the work that caused it. */
  public void announce(Event event, Collection<Consumer<Event>> listeners) {
    Map<String, String> details = new LinkedHashMap<>();
    event.cause().ifPresent(cause -> details.put("cause", cause.code()));
    details.put("message", event.message());
    event.location().ifPresent(location -> details.put("location", location.toString()));
    try {
      log.append(event.time(), event.type().code(), event.database(), details);
    } catch (IOException e) {
      LOGGER.log(System.Logger.Level.DEBUG, "The event log cannot be written", e);
    }
    listeners.forEach(listener -> tell(listener, event));
  }

  /** Tells one listener, whose failure is its own. */
  public static void tell(Consumer<Event> listener, Event event) {
    try {
      listener.accept(event);
    } catch (RuntimeException e) {
      LOGGER.log(System.Logger.Level.WARNING, "A listener failed", e);
    }
  }
}
