package dev.walguard.testkit;

import dev.walguard.internal.Home;
import dev.walguard.sqlite.io.DiskLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The one way for a test to start a process. None can reach the user's real home. */
public final class Children {
  private Children() {}

  /** A launch with the run's own home. */
  public static ProcessBuilder command(String... command) {
    ProcessBuilder launch = new ProcessBuilder(command);
    launch.environment().put(Home.VARIABLE, IsolatedHome.path().toString());
    return launch;
  }

  /** Starts it, unless its home is missing or leads into the real one. */
  public static Process start(ProcessBuilder launch) throws IOException {
    check(launch, IsolatedHome.real());
    return launch.start();
  }

  /**
   * Throws unless the child has a home of its own outside these. Paths are compared with their
   * links resolved.
   */
  public static void check(ProcessBuilder launch, List<Path> realHomes) throws IOException {
    if (launch.environment().getOrDefault(Home.VARIABLE, "").isEmpty()) {
      throw new IllegalArgumentException("The child has no " + Home.VARIABLE + " of its own.");
    }
    Path home = new DiskLookup().resolve(homeOf(launch));
    for (Path real : realHomes) {
      if (home.startsWith(new DiskLookup().resolve(real))) {
        throw new IllegalArgumentException(
            "The child's home, " + home + ", is the real one or inside it.");
      }
    }
  }

  /** What the child would resolve. */
  public static Path homeOf(ProcessBuilder launch) {
    return Home.of(
        launch.environment(),
        launch.directory() == null ? Path.of("") : launch.directory().toPath());
  }
}
