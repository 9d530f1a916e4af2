package dev.walguard.domain.recording;

import dev.walguard.model.Event;
import dev.walguard.ports.runtime.Time;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Measures how far a history's store is behind its database, and reports when that begins and ends.
 */
final class LagReport {
  private static final Duration TOLERATED = Duration.ofSeconds(5);

  private final Time time;
  private final RecordedDatabase database;
  private Optional<String> obstacle = Optional.empty();
  private volatile OptionalLong blockedSince = OptionalLong.empty();
  private volatile Optional<ActiveHistory> history = Optional.empty();
  private boolean reported;

  LagReport(Time time, RecordedDatabase database) {
    this.time = time;
    this.database = database;
  }

  void setHistory(Optional<ActiveHistory> active) {
    history = active;
  }

  /** Records why nothing can be recorded, or that recording works. */
  void setObstacle(Optional<String> reason) {
    obstacle = reason;
    blockedSince =
        reason.isEmpty()
            ? OptionalLong.empty()
            : OptionalLong.of(blockedSince.orElse(time.nanos()));
  }

  /** Any thread may call this. */
  Duration lag() {
    OptionalLong since = blockedSince;
    return Collections.max(
        List.of(
            Duration.ofNanos(since.isPresent() ? time.nanos() - since.getAsLong() : 0),
            history.map(active -> active.outbox().age()).orElse(Duration.ZERO)));
  }

  /** At the {@code end} of a recording, any lag is reported. */
  void update(boolean end) {
    Duration lag = lag();
    if (lag.compareTo(end ? Duration.ZERO : TOLERATED) > 0 && (!reported || end)) {
      reported = true;
      database.announce(Event.Type.HISTORY_LAGGING, describe(end));
    } else if (reported && lag.compareTo(Duration.ofSeconds(1)) < 0) {
      reported = false;
      database.announce(
          Event.Type.HISTORY_CAUGHT_UP,
          "The history of %s in %s is up to date again."
              .formatted(database.db().main(), database.settings().destination()));
    }
  }

  private String describe(boolean end) {
    String store =
        history
            .flatMap(active -> active.shipper().failure())
            .map(" It cannot be written: %s."::formatted)
            .orElse("");
    return "The history of %s in %s is behind.%s %s The database itself is not affected."
        .formatted(
            database.db().main(),
            database.settings().destination(),
            store,
            obstacle
                .map("Commits are not being recorded, because %s."::formatted)
                .orElse(
                    "Its commits wait in %s%s."
                        .formatted(
                            database.db().sideFolder(),
                            end ? " until recording starts again" : "")));
  }
}
