package dev.walguard.testkit;

import dev.walguard.internal.Home;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives a whole test run a {@code WALGUARD_HOME} of its own. With this on the class path, JUnit's
 * launcher does so before it loads any test class, under a build tool and in an IDE alike. Naming
 * it in {@code @ExtendWith} makes a class fail where that has not happened.
 */
public final class IsolatedHome
    implements org.junit.platform.launcher.LauncherSessionListener,
        org.junit.jupiter.api.extension.BeforeAllCallback {
  private static Path isolated;
  private static List<Path> real;

  @Override
  public void launcherSessionOpened(org.junit.platform.launcher.LauncherSession session) {
    path();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    if (!Home.resolve().equals(installed())) {
      throw new IllegalStateException(
          "The tests have no home of their own, and would write to " + Home.resolve());
    }
  }

  /** The run's home, which is removed when the JVM exits. */
  public static synchronized Path path() {
    if (isolated == null) {
      Map<String, String> withoutOverride = new HashMap<>(System.getenv());
      withoutOverride.remove(Home.VARIABLE);
      real = List.of(Home.resolve(), Home.of(withoutOverride, Path.of("")));
      try {
        isolated = Files.createTempDirectory("walguard-home").toRealPath();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      System.setProperty(Home.PROPERTY, isolated.toString());
      Runtime.getRuntime().addShutdownHook(new Thread(IsolatedHome::remove));
    }
    return isolated;
  }

  /** The home that the run was started with, and the user's default one. */
  static synchronized List<Path> real() {
    path();
    return real;
  }

  private static synchronized Path installed() {
    return isolated;
  }

  private static void remove() {
    try (Stream<Path> tree = Files.walk(installed())) {
      tree.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    } catch (IOException | UncheckedIOException e) {
      // It is in the temporary folder.
    }
  }
}
