package dev.walguard.darwin;

import dev.walguard.support.HeaderCheck;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the macOS adapter's numbers against Apple's headers. */
class AppleHeadersTest {
  private static final Map<String, String> IN_C = new HashMap<>();

  static {
    struct("FDINFO", "proc_fdinfo", "FD proc_fd", "TYPE proc_fdtype");
    String stat = " pvip.vip_vi.vi_stat.vst_";
    struct(
        "VNODE",
        "vnode_fdinfowithpath",
        "OPEN_FLAGS pfi.fi_openflags",
        "PATH pvip.vip_path",
        "LENGTH" + stat + "size");
    Stream.of("dev", "mode", "nlink", "ino", "uid", "gid", "mtime", "ctime", "birthtime")
        .forEach(
            field ->
                struct(
                    "VNODE",
                    "vnode_fdinfowithpath",
                    field.toUpperCase(Locale.ROOT) + stat + field));
    struct("STATFS", "statfs", "FLAGS f_flags", "TYPE f_fstypename");
    struct("FLOCK", "flock", "START l_start", "LENGTH l_len", "PID l_pid", "TYPE l_type");
  }

  private static void struct(String prefix, String struct, String... fields) {
    IN_C.put(prefix + "_SIZE", "sizeof(struct " + struct + ")");
    Stream.of(fields)
        .map(field -> field.split(" "))
        .forEach(
            field ->
                IN_C.put(
                    prefix + "_" + field[0], "offsetof(struct " + struct + ", " + field[1] + ")"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"aarch64-macos", "x86_64-macos"})
  void everyOffsetAndConstantIsApples(String target, @TempDir Path folder) throws Exception {
    HeaderCheck.assertMatches(
        Layout.class,
        IN_C,
        target,
        List.of("stddef", "errno", "fcntl", "libproc", "sys/mount"),
        folder);
  }
}
