package dev.walguard.darwin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * The constants and struct layouts of macOS, which are the same on arm64 and x86-64. A constant
 * whose name starts with a struct's name is an offset in that struct, or its size.
 */
public final class Layout {
  public static final int PROC_ALL_PIDS = 1;
  public static final int PROC_PIDLISTFDS = 1;
  public static final int PROX_FDTYPE_VNODE = 1;
  public static final int PROC_PIDFDVNODEPATHINFO = 2;

  public static final int FDINFO_SIZE = 8;
  public static final int FDINFO_FD = 0;
  public static final int FDINFO_TYPE = 4;

  public static final int VNODE_SIZE = 1200;
  public static final int VNODE_OPEN_FLAGS = 0;
  public static final int VNODE_DEV = 24;
  public static final int VNODE_MODE = 28;
  public static final int VNODE_NLINK = 30;
  public static final int VNODE_INO = 32;
  public static final int VNODE_UID = 40;
  public static final int VNODE_GID = 44;
  public static final int VNODE_MTIME = 64;
  public static final int VNODE_CTIME = 80;
  public static final int VNODE_BIRTHTIME = 96;
  public static final int VNODE_LENGTH = 112;
  public static final int VNODE_PATH = 176;

  public static final int STATFS_SIZE = 2168;
  public static final int STATFS_FLAGS = 64;
  public static final int STATFS_TYPE = 72;
  public static final int MFSTYPENAMELEN = 16;
  public static final int MNT_RDONLY = 1;

  public static final int FLOCK_SIZE = 24;
  public static final int FLOCK_START = 0;
  public static final int FLOCK_LENGTH = 8;
  public static final int FLOCK_PID = 16;
  public static final int FLOCK_TYPE = 20;

  public static final int O_RDONLY = 0;
  public static final int O_RDWR = 2;
  public static final int O_NONBLOCK = 4;
  public static final int O_CLOEXEC = 0x1000000;
  public static final int FWRITE = 2;
  public static final int F_FULLFSYNC = 51;
  public static final int F_OFD_SETLK = 90;
  public static final int F_OFD_GETLK = 92;
  public static final int F_RDLCK = 1;
  public static final int F_UNLCK = 2;
  public static final int F_WRLCK = 3;

  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int ESRCH = 3;
  public static final int EINTR = 4;
  public static final int EBADF = 9;
  public static final int EACCES = 13;
  public static final int EINVAL = 22;
  public static final int EAGAIN = 35;
  public static final int ENOTSUP = 45;

  private Layout() {}

  /** A struct's fields. Both architectures are little-endian. */
  public static ByteBuffer fields(byte[] struct) {
    return ByteBuffer.wrap(struct).order(ByteOrder.LITTLE_ENDIAN);
  }

  static String text(byte[] bytes, int offset, int maxLength) {
    int length = 0;
    while (length < maxLength && bytes[offset + length] != 0) {
      length++;
    }
    return new String(bytes, offset, length, UTF_8);
  }

  static byte[] name(Path path) {
    return (path + "\0").getBytes(UTF_8);
  }
}
