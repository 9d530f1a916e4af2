package dev.walguard.linux;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** The C calls that Java lacks, under their C names. The layouts are those of 64-bit Linux. */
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
  static final int IN_DELETE_SELF = 0x400;
  static final int IN_MOVE_SELF = 0x800;
  static final int IN_MASK_ADD = 0x20000000;
  static final int ENOENT = 2;
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int EACCES = 13;
  static final int EFAULT = 14;

  static {
    if (Native.LONG_SIZE != Long.BYTES) {
      throw new UnsatisfiedLinkError("only 64-bit Linux is supported");
    }
    Native.register("c");
  }

  private static final Charset FILE_NAMES =
      Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private LibC() {}

  /** Throws a {@link LinkageError} if native code cannot be loaded. */
  static void load() {}

  static native int open(byte[] path, int flags) throws LastErrorException;

  static native long lseek(int fd, long offset, int whence);

  static native int close(int fd);

  static native long pread(int fd, byte[] buffer, long count, long offset)
      throws LastErrorException;

  static native long pwrite(int fd, byte[] buffer, long count, long offset)
      throws LastErrorException;

  static native long sendfile(int to, int from, long[] offset, long count);

  static native int ftruncate(int fd, long length) throws LastErrorException;

  static native int fsync(int fd) throws LastErrorException;

  static native int fcntl(int fd, int command, byte[] flock) throws LastErrorException;

  static native long mmap(
      long address, long length, int protection, int flags, int fd, long offset);

  static native int munmap(long address, long length);

  static native int inotify_init1(int flags);

  static native int inotify_add_watch(int fd, byte[] path, int mask);

  static native int inotify_rm_watch(int fd, int watch);

  static native int poll(long fds, long count, int timeout);

  static native int pipe2(int[] fds, int flags) throws LastErrorException;

  static native long read(int fd, long address, long count) throws LastErrorException;

  static native long read(int fd, byte[] buffer, long count) throws LastErrorException;

  static native long write(int fd, long address, long count) throws LastErrorException;

  static native long write(int fd, byte[] buffer, long count) throws LastErrorException;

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
    try {
      // Older C libraries lack statx, so it is looked up here and not bound with the required
      // functions.
      int result =
          com.sun.jna.Function.getFunction("c", "statx")
              .invokeInt(new Object[] {fd, "", AT_EMPTY_PATH, STATX_BTIME, statx});
      ByteBuffer fields = ByteBuffer.wrap(statx).order(ByteOrder.nativeOrder());
      return result == 0 && (fields.getInt(0) & STATX_BTIME) != 0 && fields.getLong(80) > 0
          ? OptionalLong.of(TimeUnit.SECONDS.toNanos(fields.getLong(80)) + fields.getInt(88))
          : OptionalLong.empty();
    } catch (UnsatisfiedLinkError e) {
      return OptionalLong.empty();
    }
  }

  static byte[] name(Path path) {
    return (path + "\0").getBytes(FILE_NAMES);
  }
}
