package dev.walguard.internal;

import dev.walguard.internal.wiring.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds {@code WALGUARD_HOME}. */
public final class Home {
  public static final String VARIABLE = "WALGUARD_HOME";

  /** Beats the variable, which a running JVM cannot change. */
  public static final String PROPERTY = "walguard.home";

  private Home() {}

  /** The folder that was chosen, or else a default that is absolute and this user's own. */
  public static Path resolve() {
    String chosen = System.getProperty(PROPERTY, "");
    if (!chosen.isEmpty()) {
      return Path.of(chosen).toAbsolutePath();
    }
    Map<String, String> environment = System.getenv();
    String os = System.getProperty("os.name", "");
    if (variable(environment, VARIABLE).isPresent() || Platform.named(os) == Platform.WINDOWS) {
      return of(environment, Path.of(""));
    }
    String userHome = System.getProperty("user.home", "");
    return PrivateFolders.ofThisUser()
        .choose(
            resolve(environment, os, userHome),
            base(environment, os, userHome),
            temporaryFolders());
  }

  /**
   * The folder that a process of this user with this environment and working folder tries first.
   */
  public static Path of(Map<String, String> environment, Path workingFolder) {
    return workingFolder
        .resolve(
            resolve(
                environment,
                System.getProperty("os.name", ""),
                System.getProperty("user.home", "")))
        .toAbsolutePath();
  }

  static Path resolve(Map<String, String> environment, String os, String userHome) {
    String below =
        switch (Platform.named(os)) {
          case WINDOWS -> "walguard";
          case MAC -> "Library/Application Support/walguard";
          case LINUX, OTHER ->
              stateHome(environment, os).isPresent() ? "walguard" : ".local/state/walguard";
        };
    return variable(environment, VARIABLE).orElse(base(environment, os, userHome).resolve(below));
  }

  /**
   * The folder that the environment gives this user. For a uid without an account it may be "?".
   */
  private static Path base(Map<String, String> environment, String os, String userHome) {
    if (Platform.named(os) == Platform.WINDOWS) {
      return variable(environment, "LOCALAPPDATA").orElse(Path.of(userHome, "AppData", "Local"));
    }
    // Java's user.home does not follow $HOME.
    return stateHome(environment, os)
        .or(() -> variable(environment, "HOME").filter(Path::isAbsolute))
        .orElseGet(() -> Path.of(userHome));
  }

  private static Optional<Path> stateHome(Map<String, String> environment, String os) {
    return variable(environment, "XDG_STATE_HOME")
        .filter(path -> path.isAbsolute() && Platform.named(os) != Platform.MAC);
  }

  /** Files in /var/tmp outlast a restart of the system. */
  private static List<Path> temporaryFolders() {
    return List.of(
        Path.of("/var/tmp"),
        Path.of(System.getProperty("java.io.tmpdir", "/tmp")).toAbsolutePath());
  }

  private static Optional<Path> variable(Map<String, String> environment, String name) {
    return Optional.ofNullable(environment.get(name))
        .filter(value -> !value.isEmpty())
        .map(Path::of);
  }
}
