package dev.walguard.darwin;

import com.sun.jna.Native;
import java.util.Map;

/**
 * The C functions of macOS that Java lacks, under their C names. The {@code proc_} functions return
 * zero on failure, and truncate their result to fit the buffer.
 */
@SuppressWarnings("checkstyle:MethodName")
public interface LibSystem extends com.sun.jna.Library {
  /** Throws a {@link LinkageError} if native code cannot be loaded. */
  static LibSystem load() {
    // On Intel, the plain name is the old call with 32-bit inodes.
    com.sun.jna.FunctionMapper names =
        (library, method) ->
            method.getName().equals("statfs") && com.sun.jna.Platform.isIntel()
                ? "statfs$INODE64"
                : method.getName();
    return Native.load("System", LibSystem.class, Map.of(OPTION_FUNCTION_MAPPER, names));
  }

  int proc_listpids(int type, int typeinfo, byte[] buffer, int size);

  int proc_pidinfo(int pid, int flavor, long arg, byte[] buffer, int size);

  int proc_pidfdinfo(int pid, int fd, int flavor, byte[] buffer, int size);

  int proc_name(int pid, byte[] buffer, int size);

  int statfs(byte[] path, byte[] buffer);

  /** Variadic, as in C: on arm64 such arguments go on the stack. */
  int open(byte[] path, int flags, Object... mode);

  int fcntl(int fd, int command, Object... argument);

  int close(int fd);

  long pread(int fd, byte[] buffer, long count, long offset);

  long pwrite(int fd, byte[] buffer, long count, long offset);

  int ftruncate(int fd, long length);

  int fsync(int fd);

  String strerror(int errno);
}
