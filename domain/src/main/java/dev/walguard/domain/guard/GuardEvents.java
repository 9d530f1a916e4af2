package dev.walguard.domain.guard;

import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.event.EventSink;
import dev.walguard.model.Event;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Queues the events that a {@link DatabaseGuard} creates under its monitor, so that the listeners
 * can be called outside that monitor.
 */
final class GuardEvents {
  private final EventPublisher eventPublisher;
  private final Queue<Event> queue = new ConcurrentLinkedQueue<>();
  private final EventSink sink;

  GuardEvents(EventPublisher eventPublisher, Path database) {
    this.eventPublisher = eventPublisher;
    this.sink = eventPublisher.deferredSinkFor(database, queue::add);
  }

  EventSink sink() {
    return sink;
  }

  /**
   * Delivers the queued events. The listeners are looked up for each event, because a listener may
   * close a connection.
   */
  void publish(Supplier<Collection<Consumer<Event>>> listeners) {
    for (Event event = queue.poll(); event != null; event = queue.poll()) {
      eventPublisher.publish(event, listeners.get());
    }
  }
}
