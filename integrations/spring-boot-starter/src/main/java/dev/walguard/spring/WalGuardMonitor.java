package dev.walguard.spring;

import dev.walguard.GuardedDatabase;
import dev.walguard.WalGuardException;
import dev.walguard.jdbc.WalGuardSqliteDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/**
 * Follows the application's guarded databases. It checks their files at intervals, so that a loss
 * is noticed and saved while the application is idle or only reading, and it publishes their events
 * as {@link WalGuardEvent}s. Inject it to heal, repair or rescue a database.
 */
public final class WalGuardMonitor implements SmartLifecycle {
  private static final System.Logger LOGGER = System.getLogger("dev.walguard");

  private final Supplier<Map<String, DataSource>> dataSources;
  private final ApplicationEventPublisher publisher;
  private final Duration interval;
  private final Map<String, GuardedDatabase> databases = new ConcurrentSkipListMap<>();

  /** The data sources that may be guarded but have given no connection yet, with the last error. */
  private final Map<String, String> unreachable = new ConcurrentSkipListMap<>();

  private final List<BiConsumer<String, GuardedDatabase>> observers = new ArrayList<>();
  private volatile @Nullable ScheduledExecutorService timer;

  WalGuardMonitor(
      Supplier<Map<String, DataSource>> dataSources,
      ApplicationEventPublisher publisher,
      Duration interval) {
    this.dataSources = dataSources;
    this.publisher = publisher;
    this.interval = interval;
  }

  /** The guarded databases, by the name of their data source's bean. They must not be closed. */
  public Map<String, GuardedDatabase> databases() {
    return Collections.unmodifiableMap(databases);
  }

  Map<String, String> unreachable() {
    return Collections.unmodifiableMap(unreachable);
  }

  /** Calls the observer for each guarded database, including those that are found later. */
  synchronized void forEachDatabase(BiConsumer<String, GuardedDatabase> observer) {
    observers.add(observer);
    databases.forEach(observer);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // checkAll reports its own failures.
  public void start() {
    Map<String, DataSource> candidates = new HashMap<>(dataSources.get());
    candidates.values().removeIf(source -> !mayBeGuarded(source));
    candidates.forEach(this::examine);
    ScheduledExecutorService started =
        Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread thread = new Thread(work, "walguard-monitor");
              thread.setDaemon(true);
              return thread;
            });
    started.scheduleWithFixedDelay(
        () -> checkAll(candidates),
        interval.toMillis(),
        interval.toMillis(),
        TimeUnit.MILLISECONDS);
    timer = started;
  }

  @Override
  public void stop() {
    ScheduledExecutorService running = timer;
    timer = null;
    if (running != null) {
      // An interrupt would cancel the saving of a lost file.
      running.shutdown();
    }
    for (GuardedDatabase database : databases.values()) {
      try {
        database.close();
      } catch (SQLException e) {
        LOGGER.log(
            System.Logger.Level.WARNING,
            "The listeners of " + database.path() + " could not be removed",
            e);
      }
    }
    databases.clear();
  }

  @Override
  public boolean isRunning() {
    return timer != null;
  }

  /** It starts before the web server, and stops after it. */
  @Override
  public int getPhase() {
    return 0;
  }

  private void checkAll(Map<String, DataSource> candidates) {
    try {
      databases.values().forEach(GuardedDatabase::state);
      candidates.forEach(
          (name, source) -> {
            if (unreachable.containsKey(name)) {
              examine(name, source);
            }
          });
    } catch (RuntimeException e) {
      // An exception would end all later checks.
      LOGGER.log(System.Logger.Level.WARNING, "A check of the guarded databases failed", e);
    }
  }

  private void examine(String name, DataSource source) {
    try (Connection connection = source.getConnection()) {
      if (connection.isWrapperFor(GuardedDatabase.class)) {
        add(name, connection.unwrap(GuardedDatabase.class));
      }
      unreachable.remove(name);
    } catch (SQLException | RuntimeException e) {
      // A data source that hides its URL and fails for its own reasons may not be walguard's at
      // all.
      if (url(source).isPresent() || e instanceof WalGuardException) {
        unreachable.put(name, String.valueOf(e.getMessage()));
      }
    }
  }

  /** A data source that merely wraps another leads to the same database, which is followed once. */
  private synchronized void add(String name, GuardedDatabase database) {
    if (databases.values().stream().noneMatch(known -> known.path().equals(database.path()))) {
      database.addListener(event -> publisher.publishEvent(new WalGuardEvent(name, event)));
      databases.put(name, database);
      observers.forEach(observer -> observer.accept(name, database));
    }
  }

  /**
   * Returns false for a data source whose URL is that of another database, so that it is not
   * opened.
   */
  private static boolean mayBeGuarded(DataSource source) {
    return url(source).map(new WalGuardSqliteDriver()::acceptsURL).orElse(true);
  }

  private static Optional<String> url(DataSource source) {
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(source);
    return Stream.of("jdbcUrl", "url", "URL")
        .filter(properties::isReadableProperty)
        .map(properties::getPropertyValue)
        .filter(Objects::nonNull)
        .map(String::valueOf)
        .findFirst();
  }
}
