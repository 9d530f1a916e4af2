package dev.walguard.windows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The constants and struct layouts of 64-bit Windows. A constant whose name starts with a struct's
 * name is an offset in that struct, or its size.
 */
public final class Layout {
  public static final int GENERIC_READ = 0x80000000;
  public static final int GENERIC_WRITE = 0x40000000;
  public static final int DELETE = 0x10000;
  public static final int FILE_SHARE_READ = 1;
  public static final int FILE_SHARE_WRITE = 2;
  public static final int FILE_SHARE_DELETE = 4;
  public static final int OPEN_EXISTING = 3;
  public static final int FILE_ATTRIBUTE_NORMAL = 0x80;
  public static final int LOCKFILE_FAIL_IMMEDIATELY = 1;
  public static final int LOCKFILE_EXCLUSIVE_LOCK = 2;
  public static final int FILE_END_OF_FILE_INFO_CLASS = 6;
  public static final int DRIVE_REMOTE = 4;
  public static final int CCH_RM_SESSION_KEY = 32;

  public static final int OVERLAPPED_SIZE = 32;
  public static final int OVERLAPPED_OFFSET = 16;

  public static final int RM_PROCESS_INFO_SIZE = 668;
  public static final int RM_PROCESS_INFO_PID = 0;
  public static final int RM_PROCESS_INFO_NAME = 12;

  public static final int ERROR_SUCCESS = 0;
  public static final int ERROR_FILE_NOT_FOUND = 2;
  public static final int ERROR_PATH_NOT_FOUND = 3;
  public static final int ERROR_ACCESS_DENIED = 5;
  public static final int ERROR_LOCK_VIOLATION = 33;
  public static final int ERROR_HANDLE_EOF = 38;
  public static final int ERROR_HANDLE_DISK_FULL = 39;
  public static final int ERROR_DISK_FULL = 112;
  public static final int ERROR_MORE_DATA = 234;

  private Layout() {}

  /** A struct's fields, which are little-endian. */
  public static ByteBuffer fields(byte[] struct) {
    return ByteBuffer.wrap(struct).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** An {@code OVERLAPPED}, which gives a read, a write or a lock its offset in the file. */
  static byte[] overlapped(long offset) {
    return fields(new byte[OVERLAPPED_SIZE]).putLong(OVERLAPPED_OFFSET, offset).array();
  }
}
