package dev.walguard.linux;

import com.sun.jna.LastErrorException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One inotify instance, which passes each event to the listeners of its watch. Each user may have
 * only about a hundred instances, so the whole process shares it. It is open only while it has
 * watches. Callers synchronize on this object.
 */
final class InotifyQueue {
  /** Receives the events of its watches. */
  interface Listener {
    /**
     * Called for each event. After events were lost, it is called with {@link LibC#IN_Q_OVERFLOW}.
     *
     * @param name the file within a watched folder; empty for an event of the watched file itself
     */
    void event(int watch, int mask, String name);

    /** Whether the listener is no longer wanted, so that its watches may be removed. */
    default boolean hasExpired() {
      return false;
    }
  }

  /**
   * The size of a {@code struct inotify_event} without its name. The watch descriptor is at offset
   * 0, the mask at 4, and the length of the name at 12.
   */
  private static final int EVENT_BYTES = 16;

  private static final int BUFFER_BYTES = 4096;

  /**
   * Closing an instance takes milliseconds, so an unused one is kept this long for the next watch.
   */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private static final long JUST_NOW_NANOS = 1_000;
  private static final int NO_WATCH = -1;

  private final Map<Integer, Set<Listener>> listenersByWatch = new HashMap<>();
  private final Map<Listener, List<Integer>> watchesByListener = new HashMap<>();
  private final boolean listenersExpire;
  private final byte[] events = new byte[BUFFER_BYTES];
  private @Nullable InotifyInstance instance;
  private boolean cleanerRunning;
  private long lastDelivery = System.nanoTime();

  InotifyQueue(boolean listenersExpire) {
    this.listenersExpire = listenersExpire;
  }

  /** Adds a watch, and returns its number, which is negative if that failed. */
  int watch(Path path, int mask, Listener listener) {
    if (instance == null) {
      instance = InotifyInstance.open().orElse(null);
    }
    int watch = instance == null ? NO_WATCH : instance.addWatch(path, mask);
    if (watch >= 0) {
      watchesByListener.computeIfAbsent(listener, unused -> new ArrayList<>()).add(watch);
      listenersByWatch.computeIfAbsent(watch, unused -> new HashSet<>()).add(listener);
    }
    startCleanerIfNeeded();
    return watch;
  }

  boolean isWatching(Listener listener) {
    return watchesByListener.containsKey(listener);
  }

  void remove(Listener listener) {
    for (int watch :
        Objects.requireNonNullElse(watchesByListener.remove(listener), List.<Integer>of())) {
      Set<Listener> listeners = listenersByWatch.get(watch);
      if (listeners != null && listeners.remove(listener) && listeners.isEmpty()) {
        listenersByWatch.remove(watch);
        Objects.requireNonNull(instance).removeWatch(watch);
      }
    }
    startCleanerIfNeeded();
  }

  /** Delivers all events that are pending now. A flood of further events counts as an overflow. */
  void deliver() {
    for (int reads = 0; instance != null && instance.hasEvents(); reads++) {
      try {
        deliver(instance.read(events));
      } catch (LastErrorException e) {
        reads = Integer.MAX_VALUE;
      }
      if (reads >= BUFFER_BYTES / EVENT_BYTES) {
        reportOverflow();
        return;
      }
    }
  }

  /**
   * Like {@link #deliver()}, unless the last delivery ended within the last microsecond. The check
   * after one commit then serves as the check before the next. That adds almost no risk, because a
   * file can also be deleted during the statement, which takes much longer.
   */
  void deliverUnlessJustDone() {
    if (System.nanoTime() - lastDelivery > JUST_NOW_NANOS) {
      deliver();
      lastDelivery = System.nanoTime();
    }
  }

  private void deliver(int length) {
    ByteBuffer fields = ByteBuffer.wrap(events).order(ByteOrder.nativeOrder());
    for (int at = 0; at < length; at += EVENT_BYTES + fields.getInt(at + 12)) {
      int watch = fields.getInt(at);
      if (watch < 0) {
        reportOverflow();
      }
      int nameLength = 0;
      while (nameLength < fields.getInt(at + 12) && events[at + EVENT_BYTES + nameLength] != 0) {
        nameLength++;
      }
      for (Listener listener : listenersByWatch.getOrDefault(watch, Set.of())) {
        listener.event(
            watch,
            fields.getInt(at + 4),
            new String(events, at + EVENT_BYTES, nameLength, LibC.FILE_NAMES));
      }
    }
  }

  private void reportOverflow() {
    watchesByListener
        .keySet()
        .forEach(listener -> listener.event(NO_WATCH, LibC.IN_Q_OVERFLOW, ""));
  }

  /**
   * The cleaner frees the instance, so that an application which is deployed again and again leaks
   * none.
   */
  private void startCleanerIfNeeded() {
    if (!cleanerRunning && instance != null && (listenersExpire || watchesByListener.isEmpty())) {
      cleanerRunning = true;
      Thread cleaner = new Thread(this::clean, "walguard-inotify");
      cleaner.setDaemon(true);
      cleaner.start();
    }
  }

  private void clean() {
    InotifyInstance closing = null;
    for (boolean again = true; again; ) {
      LockSupport.parkNanos(LINGER.toNanos());
      synchronized (this) {
        watchesByListener.keySet().stream()
            .filter(Listener::hasExpired)
            .toList()
            .forEach(this::remove);
        if (watchesByListener.isEmpty()) {
          closing = instance;
          instance = null;
        }
        again = listenersExpire && instance != null;
        cleanerRunning = again;
      }
    }
    if (closing != null) {
      closing.close();
    }
  }
}
