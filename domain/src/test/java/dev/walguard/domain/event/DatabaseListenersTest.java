package dev.walguard.domain.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.model.Event;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Tests which listeners receive the events of a database. */
class DatabaseListenersTest {
  private static final Path DATABASE = Path.of("/data/app.db");

  private final DatabaseListeners listeners = new DatabaseListeners();
  private final EventPublisher publisher = new World().app().get(EventPublisher.class);

  private void announce(Path database, String message) {
    publisher
        .deferredSinkFor(database, listeners)
        .announce(Event.Type.CHECKED, message, Optional.empty());
  }

  @Test
  void aListenerHearsOnlyOfItsDatabaseAndOnlyWhileItIsSubscribed() {
    List<String> heard = new ArrayList<>();
    Consumer<Event> listener = event -> heard.add(event.message());

    listeners.add(DATABASE, listener);
    announce(DATABASE, "its own");
    announce(Path.of("/data/other.db"), "another database");
    listeners.remove(DATABASE, listener);
    announce(DATABASE, "too late");

    assertThat(heard).containsExactly("its own");
  }
}
