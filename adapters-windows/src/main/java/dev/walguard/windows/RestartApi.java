package dev.walguard.windows;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.WString;

/**
 * The functions of the Restart Manager ({@code rstrtmgr.dll}) that list the processes which have a
 * file open. Each returns a Windows error code.
 */
@SuppressWarnings("checkstyle:MethodName")
public interface RestartApi extends Library {
  /** Throws a {@link LinkageError} if the system has no Restart Manager. */
  static RestartApi load() {
    return Native.load("rstrtmgr", RestartApi.class);
  }

  int RmStartSession(int[] session, int flags, char[] key);

  int RmRegisterResources(
      int session,
      int fileCount,
      WString[] files,
      int applicationCount,
      long applications,
      int serviceCount,
      long services);

  int RmGetList(int session, int[] needed, int[] count, byte[] processes, int[] rebootReasons);

  int RmEndSession(int session);
}
