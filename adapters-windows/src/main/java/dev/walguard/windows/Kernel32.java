package dev.walguard.windows;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.WString;

/**
 * The functions of {@code kernel32.dll} that Java lacks, under their Win32 names. A handle or a
 * pointer is a {@code long}, so only 64-bit Windows is supported.
 */
@SuppressWarnings("checkstyle:MethodName")
public interface Kernel32 extends Library {
  long INVALID_HANDLE_VALUE = -1;

  /** Throws a {@link LinkageError} if native code cannot be loaded. */
  static Kernel32 load() {
    if (Native.POINTER_SIZE != Long.BYTES) {
      throw new UnsatisfiedLinkError("only 64-bit Windows is supported");
    }
    return Native.load("kernel32", Kernel32.class);
  }

  long CreateFileW(
      WString name, int access, int sharing, long security, int creation, int flags, long template);

  boolean CloseHandle(long handle);

  boolean ReadFile(long handle, byte[] buffer, int count, int[] done, byte[] overlapped);

  boolean WriteFile(long handle, byte[] buffer, int count, int[] done, byte[] overlapped);

  boolean GetFileSizeEx(long handle, long[] size);

  boolean SetFileInformationByHandle(long handle, int kind, long[] information, int size);

  boolean FlushFileBuffers(long handle);

  boolean LockFileEx(
      long handle, int flags, int reserved, int lengthLow, int lengthHigh, byte[] overlapped);

  boolean UnlockFileEx(long handle, int reserved, int lengthLow, int lengthHigh, byte[] overlapped);

  int GetDriveTypeW(WString root);
}
