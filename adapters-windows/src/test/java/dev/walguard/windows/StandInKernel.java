package dev.walguard.windows;

import com.sun.jna.Native;
import com.sun.jna.WString;

/**
 * Reads of one file in memory, with the rule of Windows that Wine lacks: a read fails if another
 * handle has write-locked any of its bytes.
 */
final class StandInKernel {
  private StandInKernel() {}

  static Kernel32 withLockedByte(byte[] content, long locked) {
    return (Kernel32)
        java.lang.reflect.Proxy.newProxyInstance(
            Kernel32.class.getClassLoader(),
            new Class<?>[] {Kernel32.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "ReadFile" -> read(content, locked, arguments);
                  case "GetFileSizeEx" -> (((long[]) arguments[1])[0] = content.length) >= 0;
                  case "GetDriveTypeW" ->
                      arguments[0].equals(new WString("N:\\")) ? Layout.DRIVE_REMOTE : 3;
                  default -> throw new AssertionError(method.getName());
                });
  }

  private static boolean read(byte[] content, long locked, Object[] arguments) {
    int offset = (int) Layout.fields((byte[]) arguments[4]).getLong(16);
    int count = Math.min((int) arguments[2], content.length - offset);
    if (count <= 0 || (offset <= locked && locked < offset + count)) {
      Native.setLastError(count <= 0 ? 38 : 33);
      return false;
    }
    System.arraycopy(content, offset, arguments[1], 0, count);
    ((int[]) arguments[3])[0] = count;
    return true;
  }
}
