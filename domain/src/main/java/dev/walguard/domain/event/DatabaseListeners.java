package dev.walguard.domain.event;

import dev.walguard.model.Event;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Passes each event to the listeners that have subscribed to its database, whichever connection or
 * job caused it.
 */
public final class DatabaseListeners implements Consumer<Event> {
  private record Subscription(Path database, Consumer<Event> listener) {}

  private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();

  public void add(Path database, Consumer<Event> listener) {
    subscriptions.add(new Subscription(database, listener));
  }

  public void remove(Path database, Consumer<Event> listener) {
    subscriptions.remove(new Subscription(database, listener));
  }

  @Override
  public void accept(Event event) {
    subscriptions.stream()
        .filter(each -> each.database.equals(event.database()))
        .forEach(each -> EventPublisher.notifyListener(each.listener, event));
  }
}
