package dev.walguard.darwin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has zig, which ships Apple's headers, compile an assertion for each of the adapter's numbers. */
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
    assumeTrue(Rig.succeeds("zig", "version"), "zig is not on the PATH");
    StringBuilder source = new StringBuilder();
    Stream.of("stddef", "errno", "fcntl", "libproc", "sys/mount")
        .forEach(header -> source.append("#include <" + header + ".h>\n"));
    for (java.lang.reflect.Field number : Layout.class.getFields()) {
      source.append(
          "_Static_assert((%s) == %d, \"%s\");\n"
              .formatted(
                  IN_C.getOrDefault(number.getName(), number.getName()),
                  number.getInt(null),
                  number.getName()));
    }
    Path file = Files.writeString(folder.resolve("layout.c"), source);
    ProcessBuilder zig =
        Children.command(
            "zig",
            "cc",
            "-target",
            target,
            "-c",
            file.toString(),
            "-o",
            folder.resolve("layout.o").toString());
    zig.environment().put("ZIG_GLOBAL_CACHE_DIR", folder.toString());
    Cli compiled = Cli.of(zig, folder);
    assertThat(compiled.status()).as(compiled.err()).isZero();
  }
}
