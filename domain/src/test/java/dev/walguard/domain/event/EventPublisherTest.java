package dev.walguard.domain.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.App;
import dev.walguard.domain.BestEffort;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventPublisherTest {
  private static final Logger LOGGER = Logger.getLogger("dev.walguard");
  private static final Path DATABASE = Path.of("/data/app.db");

  private final World world = new World();
  private final App app = world.app();
  private final EventPublisher events = app.get(EventPublisher.class);
  private final Event healed =
      created(
          sink -> sink.announce(Event.Type.HEALED, "all is well", Optional.of(Path.of("/copy"))));
  private final List<Event> heard = new ArrayList<>();
  private final List<LogRecord> logged = new ArrayList<>();

  @BeforeEach
  void divertTheLogger() {
    LOGGER.setLevel(Level.ALL);
    LOGGER.setFilter(entry -> !logged.add(entry));
  }

  @AfterEach
  void restoreTheLogger() {
    LOGGER.setLevel(null);
    LOGGER.setFilter(null);
  }

  @Test
  void anEventIsLoggedWithItsDetailsAndToldToTheListeners() {
    List<List<Object>> lines = new ArrayList<>();
    Event refused =
        created(
            sink ->
                sink.announce(Event.Type.CAPTURE_FAILED, new Refusal(Cause.DISK_FULL, "no room")));
    app.program.hook(
        call -> {
          lines.add(call.arguments());
          return call.proceed();
        });

    events.publish(refused, List.of(heard::add));
    events.publish(healed, List.of(heard::add));

    assertThat(heard).containsExactly(refused, healed);
    assertThat(lines)
        .containsExactly(
            List.of(
                refused.time(),
                "capture_failed",
                DATABASE,
                Map.of("cause", "disk_full", "message", "[disk_full] no room")),
            List.of(
                healed.time(),
                "healed",
                DATABASE,
                Map.of("message", "all is well", "location", "/copy")));
  }

  @Test
  void neitherTheLogNorAListenerCanKeepAnEventFromTheOthers() {
    IOException full = new IOException("No space left on device");
    RuntimeException bug = new IllegalStateException();
    app.program.fail("EventLog.append", full);

    events.publish(
        healed,
        List.of(
            event -> {
              throw bug;
            },
            heard::add));

    assertThat(heard).containsExactly(healed);
    assertThat(logged)
        .extracting(LogRecord::getLevel, LogRecord::getThrown)
        .containsExactly(
            tuple(Level.FINE, full), tuple(Level.WARNING, null), tuple(Level.WARNING, bug));
  }

  @Test
  void aCleanupThatFailsIsOnlyLogged() {
    IOException busy = new IOException("busy");

    BestEffort.run(
        () -> {
          throw busy;
        });

    assertThat(logged)
        .extracting(LogRecord::getLevel, LogRecord::getThrown)
        .containsExactly(tuple(Level.FINE, busy));
  }

  private Event created(Consumer<EventSink> announcement) {
    List<Event> created = new ArrayList<>();
    announcement.accept(events.deferredSinkFor(DATABASE, created::add));
    return created.get(0);
  }
}
