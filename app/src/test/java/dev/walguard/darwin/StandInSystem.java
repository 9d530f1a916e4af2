package dev.walguard.darwin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * libSystem on Linux: real descriptors, files and locks, in Darwin's byte layouts and with its
 * quirks. Its offsets are written out, so that they do not follow a mistake in the adapter's.
 */
@SuppressWarnings("checkstyle:MethodName")
public class StandInSystem implements LibSystem {
  /** Linux's own calls. */
  interface Linux extends com.sun.jna.Library {
    Linux C = Native.load("c", Linux.class);

    int open(byte[] path, int flags);

    int fcntl(int fd, int command, Object... argument);

    int close(int fd);

    long pread(int fd, byte[] buffer, long count, long offset);

    long pwrite(int fd, byte[] buffer, long count, long offset);

    int ftruncate(int fd, long length);

    int fsync(int fd);

    int statx(int folder, String path, int flags, int mask, byte[] buffer);

    String strerror(int errno);
  }

  public final AtomicInteger fullSyncs = new AtomicInteger();

  @Override
  public int proc_listpids(int type, int typeinfo, byte[] buffer, int size) {
    // The kernel's own pid is listed too, and enough of it that a first buffer is too short.
    return cut(
        IntStream.concat(IntStream.generate(() -> 0).limit(300), numbered("/proc")), buffer, size);
  }

  @Override
  public int proc_pidinfo(int pid, int flavor, long arg, byte[] buffer, int size) {
    if (new File("/proc/" + pid + "/fd").list() == null) {
      return fail(0, new File("/proc/" + pid).exists() ? 1 : 3);
    }
    return cut(
        numbered("/proc/" + pid + "/fd")
            .flatMap(fd -> IntStream.of(fd, link(pid, fd).startsWith("/") ? 1 : 6)),
        buffer,
        size);
  }

  @Override
  public int proc_pidfdinfo(int pid, int fd, int flavor, byte[] buffer, int size) {
    String handle = "/proc/" + pid + "/fd/" + fd;
    byte[] statx = new byte[256];
    byte[] own = new byte[256];
    String path = link(pid, fd);
    if (!path.startsWith("/")
        || Linux.C.statx(-100, handle, 0, 0xfff, statx) != 0
        || Linux.C.statx(-100, handle, 0x100, 0xfff, own) != 0) {
      return fail(0, 9);
    }
    ByteBuffer from = Layout.fields(statx);
    ByteBuffer to = Layout.fields(buffer);
    int minor = from.getInt(140);
    to.putInt(0, (Layout.fields(own).getShort(28) & 0200) != 0 ? 3 : 1)
        .putInt(24, (from.getInt(136) << 8) | (minor & 0xff) | ((minor & ~0xff) << 12))
        .putShort(28, from.getShort(28))
        .putShort(30, (short) from.getInt(16))
        .putLong(32, from.getLong(32))
        .putInt(40, from.getInt(20))
        .putInt(44, from.getInt(24))
        .putLong(112, from.getLong(40))
        .put(176, spelling(path.replaceFirst(" \\(deleted\\)$", "")).getBytes(UTF_8));
    Map.of(64, 112, 80, 96, 96, 80)
        .forEach(
            (darwin, linux) ->
                to.putLong(darwin, from.getLong(linux))
                    .putLong(darwin + 8, from.getInt(linux + 8)));
    return 1200;
  }

  /** How the opener spelled the path. */
  protected String spelling(String path) {
    return path;
  }

  @Override
  public int proc_name(int pid, byte[] buffer, int size) {
    ByteBuffer.wrap(buffer).put("program".getBytes(UTF_8));
    return 7;
  }

  @Override
  public int statfs(byte[] path, byte[] buffer) {
    String name = new String(path, 0, path.length - 1, UTF_8);
    Layout.fields(buffer)
        .putInt(64, name.endsWith("share") ? 0x1001 : 0x1000)
        .put(72, (name.endsWith("share") ? "smbfs" : "apfs").getBytes(UTF_8));
    return new File(name).exists() ? 0 : fail(-1, 2);
  }

  /** Opening /dev/fd duplicates the descriptor. */
  @Override
  public int open(byte[] path, int flags, Object... mode) {
    Matcher own = Pattern.compile("/dev/fd/(\\d+)\0").matcher(new String(path, UTF_8));
    return own.matches()
        ? Linux.C.fcntl(Integer.parseInt(own.group(1)), 1030, 0)
        : Linux.C.open(path, (flags & 3) | 0x80000);
  }

  @Override
  public int fcntl(int fd, int command, Object... argument) {
    if (command == 51) {
      fullSyncs.incrementAndGet();
      return fsync(fd);
    }

    ByteBuffer darwin = Layout.fields((byte[]) argument[0]);
    List<Integer> types = List.of(1, 3, 2);
    ByteBuffer linux =
        Layout.fields(new byte[32])
            .putShort(0, (short) types.indexOf((int) darwin.getShort(20)))
            .putLong(8, darwin.getLong(0))
            .putLong(16, darwin.getLong(8));
    if (Linux.C.fcntl(fd, Map.of(90, 37, 92, 36).get(command), (Object) linux.array()) != 0) {
      return fail(-1, Native.getLastError() == 11 ? 35 : Native.getLastError());
    }
    darwin.putShort(20, types.get(linux.getShort(0)).shortValue()).putInt(16, linux.getInt(24));
    return 0;
  }

  @Override
  public int close(int fd) {
    return Linux.C.close(fd);
  }

  @Override
  public long pread(int fd, byte[] buffer, long count, long offset) {
    return Linux.C.pread(fd, buffer, Math.min(count, 100_000), offset);
  }

  @Override
  public long pwrite(int fd, byte[] buffer, long count, long offset) {
    return Linux.C.pwrite(fd, buffer, Math.min(count, 3000), offset);
  }

  @Override
  public int ftruncate(int fd, long length) {
    return Linux.C.ftruncate(fd, length);
  }

  @Override
  public int fsync(int fd) {
    return Linux.C.fsync(fd);
  }

  @Override
  public String strerror(int errno) {
    return Linux.C.strerror(errno);
  }

  static int fail(int result, int errno) {
    Native.setLastError(errno);
    return result;
  }

  private static int cut(IntStream words, byte[] buffer, int size) {
    int[] kept = words.limit(size / Integer.BYTES).toArray();
    Layout.fields(buffer).asIntBuffer().put(kept);
    return kept.length * Integer.BYTES;
  }

  private static IntStream numbered(String folder) {
    return Stream.of(Objects.requireNonNullElse(new File(folder).list(), new String[0]))
        .filter(name -> name.matches("\\d+"))
        .mapToInt(Integer::parseInt);
  }

  private static String link(int pid, int fd) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + pid + "/fd/" + fd)).toString();
    } catch (IOException e) {
      return "";
    }
  }
}
