package dev.walguard.linux;

import com.sun.jna.LastErrorException;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
   * The {@code struct pollfd} of the inotify instance. The instance is never closed, because that
   * takes milliseconds.
   */
  private static @Nullable Memory poll;

  @Override
  public Optional<Subscription> watch(DatabaseFiles database) {
    synchronized (SUBSCRIPTIONS) {
      Memory instance = instance();
      if (instance == null) {
        return Optional.empty();
      }
      InotifySubscription subscription = new InotifySubscription(instance);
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

  private static @Nullable Memory instance() {
    int fd = poll == null ? LibC.inotify_init1(LibC.O_NONBLOCK | LibC.O_CLOEXEC) : -1;
    if (fd >= 0) {
      poll = new Memory(Long.BYTES);
      poll.setInt(0, fd);
      poll.setShort(Integer.BYTES, LibC.POLLIN);
    }
    return poll;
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
    private final long address;
    private final int fd;
    private final List<Integer> watches = new ArrayList<>();
    private boolean changed;

    InotifySubscription(Memory instance) {
      this.address = Pointer.nativeValue(instance);
      this.fd = instance.getInt(0);
    }

    boolean watch(Path path, int events) {
      int watch = LibC.inotify_add_watch(fd, LibC.name(path), events | LibC.IN_MASK_ADD);
      if (watch >= 0) {
        watches.add(watch);
        SUBSCRIPTIONS.computeIfAbsent(watch, unused -> new HashSet<>()).add(this);
      }
      return watch >= 0;
    }

    @Override
    public boolean hasChanged() {
      synchronized (SUBSCRIPTIONS) {
        if (LibC.poll(address, 1, 0) != 0) {
          deliver(fd);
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
            LibC.inotify_rm_watch(fd, watch);
          }
        }
        watches.clear();
      }
    }
  }
}
