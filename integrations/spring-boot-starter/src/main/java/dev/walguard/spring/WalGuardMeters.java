package dev.walguard.spring;

import dev.walguard.GuardedDatabase;
import dev.walguard.model.Event;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.File;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * Registers the meters of each guarded database. Their tag {@code name} is that of the data
 * source's bean.
 */
final class WalGuardMeters implements MeterBinder {
  private final WalGuardMonitor monitor;

  WalGuardMeters(WalGuardMonitor monitor) {
    this.monitor = monitor;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    monitor.forEachDatabase((name, database) -> register(registry, name, database));
  }

  private static void register(MeterRegistry registry, String name, GuardedDatabase database) {
    Gauge.builder("walguard.halted", () -> database.state().writable() ? 0 : 1)
        .description("1 while the database refuses writes, and otherwise 0")
        .tag("name", name)
        .register(registry);
    File wal = new File(database.path() + "-wal");
    Gauge.builder("walguard.wal.size", wal::length)
        .description("The length of the WAL")
        .baseUnit("bytes")
        .tag("name", name)
        .register(registry);
    Gauge.builder(
            "walguard.history.lag",
            () -> database.historyLag().map(lag -> lag.toMillis() / 1000.0).orElse(Double.NaN))
        .description("How far the history is behind the database; NaN without a history")
        .baseUnit("seconds")
        .tag("name", name)
        .register(registry);
    // Every counter starts at zero, so that an alert on its increase sees the first event.
    Map<Event.Type, Counter> counters = new EnumMap<>(Event.Type.class);
    for (Event.Type type : Event.Type.values()) {
      counters.put(
          type,
          Counter.builder("walguard.events")
              .description("walguard's events")
              .tags("name", name, "type", type.code())
              .register(registry));
    }
    database.addListener(event -> Objects.requireNonNull(counters.get(event.type())).increment());
  }
}
