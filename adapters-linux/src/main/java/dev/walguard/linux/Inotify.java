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

/** Alarms through one inotify instance for the whole process: a user has only about a hundred. */
public final class Inotify implements FileChangeNotifier {
  private static final int NAMES = LibC.IN_ATTRIB | LibC.IN_MOVE_SELF | LibC.IN_DELETE_SELF;

  /** A {@code struct inotify_event} has its watch at 0, and the length of its name at 12. */
  private static final int EVENT = 16;

  private static final Map<Integer, Set<Bell>> BELLS = new HashMap<>();

  /** A {@code struct pollfd}. The instance is never closed, which would take milliseconds. */
  private static @Nullable Memory poll;

  @Override
  public Optional<Subscription> watch(DatabaseFiles database) {
    synchronized (BELLS) {
      Memory instance = instance();
      if (instance == null) {
        return Optional.empty();
      }
      Bell bell = new Bell(instance);
      // Every commit writes to the sidecars, so a program that overwrites one is heard as it closes
      // it.
      if (!bell.watch(database.main(), NAMES | LibC.IN_MODIFY)
          || !bell.watch(database.wal(), NAMES | LibC.IN_CLOSE_WRITE)
          || !bell.watch(database.shm(), NAMES | LibC.IN_CLOSE_WRITE)) {
        bell.close();
        return Optional.empty();
      }
      for (Path folder = database.folder(); folder != null; folder = folder.getParent()) {
        // One that may not be read cannot be watched. The files stay together when it moves.
        bell.watch(folder, LibC.IN_MOVE_SELF);
      }
      return Optional.of(bell);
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

  /** Whatever cannot be told apart, such as an overflow of the queue, rings them all. */
  private static void deliver(int fd) {
    byte[] events = new byte[4096];
    ByteBuffer fields = ByteBuffer.wrap(events).order(ByteOrder.nativeOrder());
    boolean all;
    try {
      long length = LibC.read(fd, events, events.length);
      all = length > events.length / 2;
      for (int at = 0; at < length; at += EVENT + fields.getInt(at + 12)) {
        all |= fields.getInt(at) < 0;
        BELLS.getOrDefault(fields.getInt(at), Set.of()).forEach(bell -> bell.rung = true);
      }
    } catch (LastErrorException e) {
      all = true;
    }
    if (all) {
      BELLS.values().forEach(bells -> bells.forEach(bell -> bell.rung = true));
    }
  }

  private static final class Bell implements Subscription {
    private final long address;
    private final int fd;
    private final List<Integer> watches = new ArrayList<>();
    private boolean rung;

    Bell(Memory instance) {
      this.address = Pointer.nativeValue(instance);
      this.fd = instance.getInt(0);
    }

    boolean watch(Path path, int events) {
      int watch = LibC.inotify_add_watch(fd, LibC.name(path), events | LibC.IN_MASK_ADD);
      if (watch >= 0) {
        watches.add(watch);
        BELLS.computeIfAbsent(watch, unused -> new HashSet<>()).add(this);
      }
      return watch >= 0;
    }

    @Override
    public boolean hasChanged() {
      synchronized (BELLS) {
        if (LibC.poll(address, 1, 0) != 0) {
          deliver(fd);
        }
        boolean was = rung;
        rung = false;
        return was;
      }
    }

    @Override
    public void close() {
      synchronized (BELLS) {
        for (int watch : watches) {
          Set<Bell> bells = BELLS.get(watch);
          if (bells != null && bells.remove(this) && bells.isEmpty()) {
            BELLS.remove(watch);
            LibC.inotify_rm_watch(fd, watch);
          }
        }
        watches.clear();
      }
    }
  }
}
