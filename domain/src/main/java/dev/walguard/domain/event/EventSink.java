package dev.walguard.domain.event;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Receives what happens to one database, and turns it into events for that database's listeners.
 */
public interface EventSink {
  /** Discards every event. */
  EventSink NONE = (type, cause, message, location) -> {};

  void announce(Event.Type type, Optional<Cause> cause, String message, Optional<Path> location);

  default void announce(Event.Type type, String message, Optional<Path> location) {
    announce(type, Optional.empty(), message, location);
  }

  default void announce(Event.Type type, Refusal refusal) {
    announce(
        type, Optional.of(refusal.kind()), String.valueOf(refusal.getMessage()), Optional.empty());
  }
}
