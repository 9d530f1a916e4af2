package dev.walguard.linux;

import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Optional;

/**
 * An inotify descriptor. Every commit asks whether it has events, and {@code epoll_wait} is the
 * cheapest way to ask. No event is late: when another process's {@code unlink} has returned, {@code
 * epoll_wait} reports its event.
 */
final class InotifyInstance implements AutoCloseable {
  /** The largest size of a {@code struct epoll_event}. Its mask is at offset 0. */
  private static final int EPOLL_EVENT_BYTES = 16;

  private final int fd;
  private final int epoll;
  private final long readyEvent = Native.malloc(EPOLL_EVENT_BYTES);

  private InotifyInstance(int fd, int epoll) {
    this.fd = fd;
    this.epoll = epoll;
  }

  /** Empty if the system refuses, as when the user has too many instances. */
  static Optional<InotifyInstance> open() {
    InotifyInstance instance =
        new InotifyInstance(
            LibC.inotify_init1(LibC.O_NONBLOCK | LibC.O_CLOEXEC),
            LibC.epoll_create1(LibC.O_CLOEXEC));
    byte[] readable =
        ByteBuffer.allocate(EPOLL_EVENT_BYTES)
            .order(ByteOrder.nativeOrder())
            .putInt(LibC.EPOLLIN)
            .array();
    // This also fails if either descriptor could not be opened.
    if (LibC.epoll_ctl(instance.epoll, LibC.EPOLL_CTL_ADD, instance.fd, readable) == 0) {
      return Optional.of(instance);
    }
    instance.close();
    return Optional.empty();
  }

  /** Returns the watch's number, which is negative if it could not be added. */
  int addWatch(Path path, int mask) {
    return LibC.inotify_add_watch(fd, LibC.name(path), mask | LibC.IN_MASK_ADD);
  }

  void removeWatch(int watch) {
    LibC.inotify_rm_watch(fd, watch);
  }

  /** Whether an event is waiting. It also returns true if {@code epoll_wait} fails. */
  boolean hasEvents() {
    return LibC.epoll_wait(epoll, readyEvent, 1, 0) != 0;
  }

  /**
   * Reads waiting events, and returns their length in bytes. Throws a {@link
   * com.sun.jna.LastErrorException} if no event waits.
   */
  int read(byte[] events) {
    return (int) LibC.read(fd, events, events.length);
  }

  @Override
  public void close() {
    LibC.close(epoll);
    LibC.close(fd);
    Native.free(readyEvent);
  }
}
