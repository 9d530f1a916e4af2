package dev.walguard.linux;

import static dev.walguard.linux.DirectMapping.call;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Path;

/**
 * The C calls that Java lacks, under their C names. The layouts are those of 64-bit Linux. A
 * function whose native declaration says so reports a failure with a {@link LastErrorException}.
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
  static final int R_OK_W_OK = 6;
  static final int EPOLLIN = 1;
  static final int EPOLL_CTL_ADD = 1;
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
  static final int EBADF = 9;
  static final int EAGAIN = 11;
  static final int EACCES = 13;
  static final int EFAULT = 14;

  static final Charset FILE_NAMES =
      Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  /** The declarations that {@link DirectMapping} binds. */
  static final class Natives {
    private Natives() {}

    private static native int open(byte[] path, int flags) throws LastErrorException;

    private static native long lseek(int fd, long offset, int whence);

    private static native int close(int fd);

    private static native long pread(int fd, byte[] buffer, long count, long offset)
        throws LastErrorException;

    private static native long pwrite(int fd, byte[] buffer, long count, long offset)
        throws LastErrorException;

    private static native long sendfile(int to, int from, long[] offset, long count);

    private static native int ftruncate(int fd, long length) throws LastErrorException;

    private static native int fsync(int fd) throws LastErrorException;

    private static native int fcntl(int fd, int command, byte[] flock) throws LastErrorException;

    private static native long mmap(
        long address, long length, int protection, int flags, int fd, long offset);

    private static native int munmap(long address, long length);

    private static native int inotify_init1(int flags);

    private static native int inotify_add_watch(int fd, byte[] path, int mask);

    private static native int inotify_rm_watch(int fd, int watch);

    private static native int epoll_create1(int flags);

    private static native int epoll_ctl(int epoll, int operation, int fd, byte[] event);

    private static native int epoll_wait(int epoll, long events, int count, int timeout);

    private static native int pipe2(int[] fds, int flags) throws LastErrorException;

    private static native long read(int fd, long address, long count) throws LastErrorException;

    private static native long read(int fd, byte[] buffer, long count) throws LastErrorException;

    private static native long write(int fd, long address, long count) throws LastErrorException;

    private static native long write(int fd, byte[] buffer, long count) throws LastErrorException;

    private static native int access(byte[] path, int mode);
  }

  private LibC() {}

  /** Throws a {@link LinkageError} if native code cannot be loaded. */
  static void load() {
    if (Native.LONG_SIZE != Long.BYTES) {
      throw new UnsatisfiedLinkError("only 64-bit Linux is supported");
    }
    DirectMapping.load();
  }

  static int open(byte[] path, int flags) {
    return (int) call(() -> Natives.open(path, flags));
  }

  static long lseek(int fd, long offset, int whence) {
    return call(() -> Natives.lseek(fd, offset, whence));
  }

  static int close(int fd) {
    return (int) call(() -> Natives.close(fd));
  }

  static long pread(int fd, byte[] buffer, long count, long offset) {
    return call(() -> Natives.pread(fd, buffer, count, offset));
  }

  static long pwrite(int fd, byte[] buffer, long count, long offset) {
    return call(() -> Natives.pwrite(fd, buffer, count, offset));
  }

  static long sendfile(int to, int from, long[] offset, long count) {
    return call(() -> Natives.sendfile(to, from, offset, count));
  }

  static int ftruncate(int fd, long length) {
    return (int) call(() -> Natives.ftruncate(fd, length));
  }

  static int fsync(int fd) {
    return (int) call(() -> Natives.fsync(fd));
  }

  static int fcntl(int fd, int command, byte[] flock) {
    return (int) call(() -> Natives.fcntl(fd, command, flock));
  }

  static long mmap(long address, long length, int protection, int flags, int fd, long offset) {
    return call(() -> Natives.mmap(address, length, protection, flags, fd, offset));
  }

  static int munmap(long address, long length) {
    return (int) call(() -> Natives.munmap(address, length));
  }

  static int inotify_init1(int flags) {
    return (int) call(() -> Natives.inotify_init1(flags));
  }

  static int inotify_add_watch(int fd, byte[] path, int mask) {
    return (int) call(() -> Natives.inotify_add_watch(fd, path, mask));
  }

  static int inotify_rm_watch(int fd, int watch) {
    return (int) call(() -> Natives.inotify_rm_watch(fd, watch));
  }

  static int epoll_create1(int flags) {
    return (int) call(() -> Natives.epoll_create1(flags));
  }

  static int epoll_ctl(int epoll, int operation, int fd, byte[] event) {
    return (int) call(() -> Natives.epoll_ctl(epoll, operation, fd, event));
  }

  static int epoll_wait(int epoll, long events, int count, int timeout) {
    return (int) call(() -> Natives.epoll_wait(epoll, events, count, timeout));
  }

  static int pipe2(int[] fds, int flags) {
    return (int) call(() -> Natives.pipe2(fds, flags));
  }

  static long read(int fd, long address, long count) {
    return call(() -> Natives.read(fd, address, count));
  }

  static long read(int fd, byte[] buffer, long count) {
    return call(() -> Natives.read(fd, buffer, count));
  }

  static long write(int fd, long address, long count) {
    return call(() -> Natives.write(fd, address, count));
  }

  static long write(int fd, byte[] buffer, long count) {
    return call(() -> Natives.write(fd, buffer, count));
  }

  /** Returns zero, or the error number. */
  static int access(byte[] path, int mode) {
    return (int) call(() -> Natives.access(path, mode) == 0 ? 0 : Native.getLastError());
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

  static byte[] name(Path path) {
    return (path + "\0").getBytes(FILE_NAMES);
  }
}
