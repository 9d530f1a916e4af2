package dev.walguard.internal;

import dev.walguard.domain.generation.Guards;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.model.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** What a process has one of, because its locks are the process's and not a connection's. */
public final class ThisProcess {
  private static final long SWEEP_MILLIS = 50;
  private static final long SLOWEST_SWEEP_MILLIS = 800;
  private static final AtomicBoolean SWEEPING = new AtomicBoolean();
  private static final AtomicBoolean PARKED = new AtomicBoolean();
  private static final AtomicBoolean HOOKED = new AtomicBoolean();
  private static final Map<Consumer<Event>, Path> LISTENERS = new ConcurrentHashMap<>();

  public static final Keeper KEEPER = new Keeper(ThisProcess::sweepLater);
  public static final Guards GUARDS = new Guards(KEEPER, ThisProcess::tell);

  private ThisProcess() {}

  /** Tells the listener of one database's events until the result is run. */
  public static Runnable listen(Path database, Consumer<Event> listener) {
    LISTENERS.put(listener, database);
    return () -> LISTENERS.remove(listener);
  }

  /**
   * Connections that are never closed must not leave their WAL unsaved, or beside a replacement.
   */
  static void guardExit() {
    if (!HOOKED.getAndSet(true)) {
      try {
        Runtime.getRuntime().addShutdownHook(new Thread(GUARDS::beforeExit, "walguard-exit"));
      } catch (IllegalStateException e) {
        // The JVM is already exiting; this connection is checked when it is closed.
      }
    }
  }

  private static void tell(Event event) {
    LISTENERS.forEach(
        (listener, database) -> {
          if (database.equals(event.database())) {
            listener.accept(event);
          }
        });
  }

  /** A parked descriptor on a deleted -shm would make this process look like a holder. */
  private static void sweepLater() {
    PARKED.set(true);
    if (!SWEEPING.getAndSet(true)) {
      Thread sweeper = new Thread(ThisProcess::sweep, "walguard-sweeper");
      sweeper.setDaemon(true);
      sweeper.start();
    }
  }

  private static void sweep() {
    long pause = SWEEP_MILLIS;
    do {
      new SystemTime().pause(Duration.ofMillis(pause));
      pause = Math.min(2 * pause, SLOWEST_SWEEP_MILLIS);
      PARKED.set(false);
    } while (KEEPER.sweep());
    SWEEPING.set(false);
    if (PARKED.get()) {
      sweepLater();
    }
  }
}
