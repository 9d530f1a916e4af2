package dev.walguard.linux;

import com.sun.jna.Function;
import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * The C calls that Java lacks, under their C names. The layouts are those of 64-bit Linux. A
 * function that is declared as {@code throwing} reports a failure with a {@link
 * LastErrorException}.
 *
 * <p>JNA's direct mapping would be faster, but it keeps the class loader alive for good.
 */
@SuppressWarnings("checkstyle:MethodName")
final class LibC {
  static final int O_RDONLY = 0;
  static final int O_RDWR = 2;
  static final int SEEK_END = 2;
  static final int O_NONBLOCK = 0x800;
  static final int O_CLOEXEC = 0x80000;
  static final int O_PATH = 0x200000;
  static final int F_OFD_GETLK = 36;
  static final int F_OFD_SETLK = 37;
  static final short F_RDLCK = 0;
  static final short F_WRLCK = 1;
  static final short F_UNLCK = 2;
  static final int PROT_READ_WRITE = 3;
  static final int MAP_PRIVATE = 2;
  static final int AT_EMPTY_PATH = 0x1000;
  static final int STATX_BTIME = 0x800;
  static final short POLLIN = 1;
  static final int IN_MODIFY = 0x2;
  static final int IN_ATTRIB = 0x4;
  static final int IN_CLOSE_WRITE = 0x8;
  static final int IN_CLOSE_NOWRITE = 0x10;
  static final int IN_OPEN = 0x20;
  static final int IN_MOVED_FROM = 0x40;
  static final int IN_MOVED_TO = 0x80;
  static final int IN_DELETE = 0x200;
  static final int IN_DELETE_SELF = 0x400;
  static final int IN_MOVE_SELF = 0x800;
  static final int IN_Q_OVERFLOW = 0x4000;
  static final int IN_IGNORED = 0x8000;
  static final int IN_MASK_ADD = 0x20000000;
  static final int ENOENT = 2;
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int EACCES = 13;
  static final int EFAULT = 14;

  private static final NativeLibrary LIBRARY = openLibrary();
  private static final Function OPEN = throwing("open");
  private static final Function LSEEK = plain("lseek");
  private static final Function CLOSE = plain("close");
  private static final Function PREAD = throwing("pread");
  private static final Function PWRITE = throwing("pwrite");
  private static final Function SENDFILE = plain("sendfile");
  private static final Function FTRUNCATE = throwing("ftruncate");
  private static final Function FSYNC = throwing("fsync");
  private static final Function FCNTL = throwing("fcntl");
  private static final Function MMAP = plain("mmap");
  private static final Function MUNMAP = plain("munmap");
  private static final Function INOTIFY_INIT1 = plain("inotify_init1");
  private static final Function INOTIFY_ADD_WATCH = plain("inotify_add_watch");
  private static final Function INOTIFY_RM_WATCH = plain("inotify_rm_watch");
  private static final Function POLL = plain("poll");
  private static final Function PIPE2 = throwing("pipe2");
  private static final Function READ = throwing("read");
  private static final Function WRITE = throwing("write");

  /** Older C libraries lack statx. */
  private static final Optional<Function> STATX = optional("statx");

  static {
    LIBRARY.close();
  }

  static final Charset FILE_NAMES =
      Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private LibC() {}

  /** Throws a {@link LinkageError} if native code cannot be loaded. */
  static void load() {}

  static int open(byte[] path, int flags) {
    return OPEN.invokeInt(new Object[] {path, flags});
  }

  static long lseek(int fd, long offset, int whence) {
    return LSEEK.invokeLong(new Object[] {fd, offset, whence});
  }

  static int close(int fd) {
    return CLOSE.invokeInt(new Object[] {fd});
  }

  static long pread(int fd, byte[] buffer, long count, long offset) {
    return PREAD.invokeLong(new Object[] {fd, buffer, count, offset});
  }

  static long pwrite(int fd, byte[] buffer, long count, long offset) {
    return PWRITE.invokeLong(new Object[] {fd, buffer, count, offset});
  }

  static long sendfile(int to, int from, long[] offset, long count) {
    return SENDFILE.invokeLong(new Object[] {to, from, offset, count});
  }

  static int ftruncate(int fd, long length) {
    return FTRUNCATE.invokeInt(new Object[] {fd, length});
  }

  static int fsync(int fd) {
    return FSYNC.invokeInt(new Object[] {fd});
  }

  static int fcntl(int fd, int command, byte[] flock) {
    return FCNTL.invokeInt(new Object[] {fd, command, flock});
  }

  static long mmap(long address, long length, int protection, int flags, int fd, long offset) {
    return MMAP.invokeLong(new Object[] {address, length, protection, flags, fd, offset});
  }

  static int munmap(long address, long length) {
    return MUNMAP.invokeInt(new Object[] {address, length});
  }

  static int inotify_init1(int flags) {
    return INOTIFY_INIT1.invokeInt(new Object[] {flags});
  }

  static int inotify_add_watch(int fd, byte[] path, int mask) {
    return INOTIFY_ADD_WATCH.invokeInt(new Object[] {fd, path, mask});
  }

  static int inotify_rm_watch(int fd, int watch) {
    return INOTIFY_RM_WATCH.invokeInt(new Object[] {fd, watch});
  }

  static int poll(long fds, long count, int timeout) {
    return POLL.invokeInt(new Object[] {fds, count, timeout});
  }

  static int pipe2(int[] fds, int flags) {
    return PIPE2.invokeInt(new Object[] {fds, flags});
  }

  static long read(int fd, long address, long count) {
    return READ.invokeLong(new Object[] {fd, address, count});
  }

  static long read(int fd, byte[] buffer, long count) {
    return READ.invokeLong(new Object[] {fd, buffer, count});
  }

  static long write(int fd, long address, long count) {
    return WRITE.invokeLong(new Object[] {fd, address, count});
  }

  static long write(int fd, byte[] buffer, long count) {
    return WRITE.invokeLong(new Object[] {fd, buffer, count});
  }

  /** A {@code struct flock}: type at 0, whence at 2, start at 8, length at 16, pid at 24. */
  static byte[] flock(short type, long start, long length) {
    byte[] flock = new byte[32];
    ByteBuffer.wrap(flock)
        .order(ByteOrder.nativeOrder())
        .putShort(0, type)
        .putLong(8, start)
        .putLong(16, length);
    return flock;
  }

  static short lockType(byte[] flock) {
    return ByteBuffer.wrap(flock).order(ByteOrder.nativeOrder()).getShort(0);
  }

  static int lockOwner(byte[] flock) {
    return ByteBuffer.wrap(flock).order(ByteOrder.nativeOrder()).getInt(24);
  }

  /** In a {@code struct statx} the mask is at 0, and the birth time at 80. */
  static OptionalLong birthTime(int fd) {
    byte[] statx = new byte[256];
    int result =
        STATX
            .map(
                call ->
                    call.invokeInt(
                        new Object[] {fd, new byte[1], AT_EMPTY_PATH, STATX_BTIME, statx}))
            .orElse(-1);
    ByteBuffer fields = ByteBuffer.wrap(statx).order(ByteOrder.nativeOrder());
    return result == 0 && (fields.getInt(0) & STATX_BTIME) != 0 && fields.getLong(80) > 0
        ? OptionalLong.of(TimeUnit.SECONDS.toNanos(fields.getLong(80)) + fields.getInt(88))
        : OptionalLong.empty();
  }

  static byte[] name(Path path) {
    return (path + "\0").getBytes(FILE_NAMES);
  }

  /**
   * Opens the C library. Close it after looking functions up, because JNA keeps a thread, and so
   * its class loader, alive while any library is open. The C library is never unloaded, so its
   * functions stay valid. The option makes this instance private, so that closing it affects nobody
   * else.
   */
  private static NativeLibrary openLibrary() {
    if (Native.LONG_SIZE != Long.BYTES) {
      throw new UnsatisfiedLinkError("only 64-bit Linux is supported");
    }
    return NativeLibrary.getInstance("c", Map.of("owner", LibC.class));
  }

  private static Function throwing(String name) {
    return LIBRARY.getFunction(name, Function.THROW_LAST_ERROR);
  }

  private static Function plain(String name) {
    return LIBRARY.getFunction(name);
  }

  private static Optional<Function> optional(String name) {
    try {
      return Optional.of(plain(name));
    } catch (UnsatisfiedLinkError e) {
      return Optional.empty();
    }
  }
}
