package dev.walguard.linux;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Watches database files through inotify. The whole process shares one inotify instance, because
 * each user may have only about a hundred.
 */
public final class Inotify implements FileChangeNotifier {
  private static final int NAME_EVENTS = LibC.IN_ATTRIB | LibC.IN_MOVE_SELF | LibC.IN_DELETE_SELF;

  /**
   * The size of a {@code struct inotify_event} without its name. The watch descriptor is at offset
   * 0, and the length of the name at offset 12.
   */
  private static final int EVENT_BYTES = 16;

  private static final Map<Integer, Set<InotifySubscription>> SUBSCRIPTIONS = new HashMap<>();

  /**
   * Closing an instance takes milliseconds, so an unused one is kept this long for the next watch.
   */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private static final int CLOSED = -1;

  /** This field and the next two are guarded by {@link #SUBSCRIPTIONS}. */
  private static int instance = CLOSED;

  /** The address of the instance's {@code struct pollfd}. */
  private static long poll;

  private static boolean closeScheduled;

  @Override
  public Optional<Subscription> watch(DatabaseFiles database) {
    synchronized (SUBSCRIPTIONS) {
      if (!openInstance()) {
        return Optional.empty();
      }
      InotifySubscription subscription = new InotifySubscription();
      // Every commit writes to the sidecars, so their writes are not watched. A program that
      // overwrites one is noticed when it closes the file.
      if (!subscription.watch(database.main(), NAME_EVENTS | LibC.IN_MODIFY)
          || !subscription.watch(database.wal(), NAME_EVENTS | LibC.IN_CLOSE_WRITE)
          || !subscription.watch(database.shm(), NAME_EVENTS | LibC.IN_CLOSE_WRITE)) {
        subscription.close();
        return Optional.empty();
      }
      for (Path folder = database.folder(); folder != null; folder = folder.getParent()) {
        // A folder that may not be read cannot be watched. That is tolerable, because the files
        // stay together when it moves.
        subscription.watch(folder, LibC.IN_MOVE_SELF);
      }
      return Optional.of(subscription);
    }
  }

  private static boolean openInstance() {
    if (instance == CLOSED) {
      instance = LibC.inotify_init1(LibC.O_NONBLOCK | LibC.O_CLOEXEC);
      if (instance != CLOSED) {

        poll = Native.malloc(Long.BYTES);
        new Pointer(poll).setInt(0, instance);
        new Pointer(poll).setShort(Integer.BYTES, LibC.POLLIN);
      }
    }
    return instance != CLOSED;
  }

  /**
   * Frees the instance soon, so that an application which is deployed again and again leaks none.
   */
  private static void closeInstanceIfUnused() {
    if (SUBSCRIPTIONS.isEmpty() && instance != CLOSED && !closeScheduled) {
      closeScheduled = true;
      Thread closer = new Thread(Inotify::closeInstanceAfterLinger, "walguard-inotify");
      closer.setDaemon(true);
      closer.start();
    }
  }

  private static void closeInstanceAfterLinger() {
    LockSupport.parkNanos(LINGER.toNanos());
    int closing = CLOSED;
    synchronized (SUBSCRIPTIONS) {
      closeScheduled = false;
      if (SUBSCRIPTIONS.isEmpty()) {
        closing = instance;
        instance = CLOSED;
        Native.free(poll);
      }
    }
    if (closing != CLOSED) {
      LibC.close(closing);
    }
  }

  /**
   * Reads the pending events, and flags their subscriptions. If events may be missing or have no
   * watch, as after an overflow of the queue, it flags every subscription.
   */
  private static void deliver(int fd) {
    byte[] events = new byte[4096];
    ByteBuffer fields = ByteBuffer.wrap(events).order(ByteOrder.nativeOrder());
    boolean all;
    try {
      long length = LibC.read(fd, events, events.length);
      all = length > events.length / 2;
      for (int at = 0; at < length; at += EVENT_BYTES + fields.getInt(at + 12)) {
        all |= fields.getInt(at) < 0;
        SUBSCRIPTIONS
            .getOrDefault(fields.getInt(at), Set.of())
            .forEach(subscription -> subscription.changed = true);
      }
    } catch (LastErrorException e) {
      all = true;
    }
    if (all) {
      SUBSCRIPTIONS
          .values()
          .forEach(
              subscriptions -> subscriptions.forEach(subscription -> subscription.changed = true));
    }
  }

  private static final class InotifySubscription implements Subscription {
    private final List<Integer> watches = new ArrayList<>();
    private boolean changed;

    boolean watch(Path path, int events) {
      int watch = LibC.inotify_add_watch(instance, LibC.name(path), events | LibC.IN_MASK_ADD);
      if (watch >= 0) {
        watches.add(watch);
        SUBSCRIPTIONS.computeIfAbsent(watch, unused -> new HashSet<>()).add(this);
      }
      return watch >= 0;
    }

    @Override
    public boolean hasChanged() {
      synchronized (SUBSCRIPTIONS) {
        if (!watches.isEmpty() && LibC.poll(poll, 1, 0) != 0) {
          deliver(instance);
        }
        boolean was = changed;
        changed = false;
        return was;
      }
    }

    @Override
    public void close() {
      synchronized (SUBSCRIPTIONS) {
        for (int watch : watches) {
          Set<InotifySubscription> subscriptions = SUBSCRIPTIONS.get(watch);
          if (subscriptions != null && subscriptions.remove(this) && subscriptions.isEmpty()) {
            SUBSCRIPTIONS.remove(watch);
            LibC.inotify_rm_watch(instance, watch);
          }
        }
        watches.clear();
        closeInstanceIfUnused();
      }
    }
  }
}
