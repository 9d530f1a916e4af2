package dev.walguard.internal.wiring;

import dev.walguard.domain.event.DatabaseListeners;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.internal.SystemTime;
import dev.walguard.internal.Threads;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.internal.jdbc.Recordings;
import dev.walguard.model.Event;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Holds the objects that all {@code WalGuard} instances in a process share, and starts their
 * background threads. They must be shared because POSIX locks belong to the process, and not to a
 * connection.
 */
public final class ProcessState {
  private static final long SWEEP_MILLIS = 50;
  private static final long SLOWEST_SWEEP_MILLIS = 800;
  private static final Duration DEFERRAL = Duration.ofMillis(100);
  private static final AtomicBoolean WORK_DEFERRED = new AtomicBoolean();
  private static final AtomicBoolean SWEEPING = new AtomicBoolean();
  private static final AtomicBoolean SWEEP_REQUESTED = new AtomicBoolean();
  private static final AtomicBoolean POLLING_FOR_HEALS = new AtomicBoolean();

  static final DatabaseListeners LISTENERS = new DatabaseListeners();
  public static final DescriptorCache DESCRIPTOR_CACHE =
      new DescriptorCache(ProcessState::sweepLater);
  public static final GuardRegistry GUARD_REGISTRY =
      new GuardRegistry(
          ProcessState::notifyListeners,
          ProcessState::updateExitHook,
          ProcessState::finishDeferredWorkLater);
  static final OpenConnections OPEN_CONNECTIONS = new OpenConnections(GUARD_REGISTRY);

  static final Recordings RECORDINGS = new Recordings();

  private static final Thread EXIT_HOOK = new Thread(ProcessState::beforeExit, "walguard-exit");
  private static boolean exitHookRegistered;

  private ProcessState() {}

  /**
   * Has every open database checked when the JVM exits. Otherwise a connection that is never closed
   * could leave a deleted WAL unsaved, or leave its WAL beside a file that replaced the database.
   * The hook is registered only while a database is open, because it keeps this class loader alive.
   */
  private static synchronized void updateExitHook() {
    boolean needed = !GUARD_REGISTRY.isEmpty();
    try {
      if (needed && !exitHookRegistered) {
        Runtime.getRuntime().addShutdownHook(EXIT_HOOK);
      } else if (!needed && exitHookRegistered) {
        Runtime.getRuntime().removeShutdownHook(EXIT_HOOK);
      }
      exitHookRegistered = needed;
    } catch (IllegalStateException e) {
      // The JVM is already exiting. A connection that is opened now is checked when it is closed.
    }
  }

  private static void beforeExit() {
    GUARD_REGISTRY.beforeExit();
    RECORDINGS.beforeExit();
  }

  static void notifyListeners(Event event) {
    if (event.type() == Event.Type.HALTED && !POLLING_FOR_HEALS.getAndSet(true)) {
      Threads.daemon("heals", ProcessState::pollForHeals);
    }
    LISTENERS.accept(event);
  }

  private static void finishDeferredWorkLater() {
    if (!WORK_DEFERRED.getAndSet(true)) {
      Threads.daemon(
          "links",
          () -> {
            new SystemTime().pause(DEFERRAL);
            WORK_DEFERRED.set(false);
            GUARD_REGISTRY.finishDeferredWork();
          });
    }
  }

  /**
   * Starts the thread that closes unused descriptors once that can drop no lock. A leftover
   * descriptor on a deleted -shm would make this process appear to be using a deleted WAL.
   */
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

  /**
   * Polls while any database is halted by a lost WAL, so that an idle process stops blocking
   * checkpoints once another process has linked that WAL back.
   */
  private static void pollForHeals() {
    do {
      new SystemTime().pause(Duration.ofMillis(SLOWEST_SWEEP_MILLIS));
      POLLING_FOR_HEALS.set(false);
    } while (GUARD_REGISTRY.resumeHealedGuards() && !POLLING_FOR_HEALS.getAndSet(true));
  }
}
