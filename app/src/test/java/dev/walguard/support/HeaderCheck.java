package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.testkit.Children;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Has zig, which ships the headers of macOS and Windows, compile an assertion for each of an
 * adapter's numbers.
 */
public final class HeaderCheck {
  private HeaderCheck() {}

  /**
   * Checks every public constant of the class.
   *
   * @param inC the C expressions of those constants that the headers do not define under the same
   *     name
   */
  public static void assertMatches(
      Class<?> constants, Map<String, String> inC, String target, List<String> headers, Path folder)
      throws Exception {
    assumeTrue(Rig.succeeds("zig", "version"), "zig is not on the PATH");
    StringBuilder source = new StringBuilder();
    headers.forEach(header -> source.append("#include <" + header + ".h>\n"));
    for (java.lang.reflect.Field number : constants.getFields()) {
      source.append(
          "_Static_assert((int) (%s) == %d, \"%s\");\n"
              .formatted(
                  inC.getOrDefault(number.getName(), number.getName()),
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
