package dev.walguard.internal.wiring;

import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.internal.SystemTime;
import dev.walguard.internal.Threads;
import dev.walguard.model.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** What a process has one of, because its locks are the process's and not a connection's. */
public final class ProcessState {
  private static final long SWEEP_MILLIS = 50;
  private static final long SLOWEST_SWEEP_MILLIS = 800;
  private static final AtomicBoolean SWEEPING = new AtomicBoolean();
  private static final AtomicBoolean SWEEP_REQUESTED = new AtomicBoolean();
  private static final AtomicBoolean POLLING_FOR_HEALS = new AtomicBoolean();
  private static final AtomicBoolean EXIT_HOOK_REGISTERED = new AtomicBoolean();
  private static final Set<Subscription> LISTENERS = ConcurrentHashMap.newKeySet();

  public static final DescriptorCache DESCRIPTOR_CACHE =
      new DescriptorCache(ProcessState::sweepLater);
  public static final GuardRegistry GUARD_REGISTRY =
      new GuardRegistry(DESCRIPTOR_CACHE, ProcessState::notifyListeners);

  private ProcessState() {}

  private record Subscription(Path database, Consumer<Event> listener) {}

  public static void listen(Path database, Consumer<Event> listener) {
    LISTENERS.add(new Subscription(database, listener));
  }

  public static void stopListening(Path database, Consumer<Event> listener) {
    LISTENERS.remove(new Subscription(database, listener));
  }

  /**
   * Connections that are never closed must not leave their WAL unsaved, or beside a replacement.
   */
  static void registerExitHook() {
    if (!EXIT_HOOK_REGISTERED.getAndSet(true)) {
      try {
        Runtime.getRuntime()
            .addShutdownHook(new Thread(GUARD_REGISTRY::beforeExit, "walguard-exit"));
      } catch (IllegalStateException e) {
        // The JVM is already exiting; this connection is checked when it is closed.
      }
    }
  }

  static void notifyListeners(Event event) {
    if (event.type() == Event.Type.HALTED && !POLLING_FOR_HEALS.getAndSet(true)) {
      Threads.daemon("heals", ProcessState::pollForHeals);
    }
    LISTENERS.stream()
        .filter(each -> each.database.equals(event.database()))
        .forEach(each -> EventPublisher.notifyListener(each.listener, event));
  }

  /** A parked descriptor on a deleted -shm would make this process look like a holder. */
  private static void sweepLater() {
    SWEEP_REQUESTED.set(true);
    if (!SWEEPING.getAndSet(true)) {
      Threads.daemon("sweeper", ProcessState::sweep);
    }
  }

  private static void sweep() {
    long pause = SWEEP_MILLIS;
    do {
      new SystemTime().pause(Duration.ofMillis(pause));
      pause = Math.min(2 * pause, SLOWEST_SWEEP_MILLIS);
      SWEEP_REQUESTED.set(false);
    } while (DESCRIPTOR_CACHE.sweep());
    SWEEPING.set(false);
    if (SWEEP_REQUESTED.get()) {
      sweepLater();
    }
  }

  private static void pollForHeals() {
    do {
      new SystemTime().pause(Duration.ofMillis(SLOWEST_SWEEP_MILLIS));
      POLLING_FOR_HEALS.set(false);
    } while (GUARD_REGISTRY.followHeals() && !POLLING_FOR_HEALS.getAndSet(true));
  }
}
