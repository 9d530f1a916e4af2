package dev.walguard.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds {@code WALGUARD_HOME}, the folder for a user's event log, default session store and saved
 * copies of deleted databases.
 */
public final class Home {
  public static final String VARIABLE = "WALGUARD_HOME";

  /**
   * The system property that overrides the environment variable. It exists because a running JVM
   * cannot change its environment.
   */
  public static final String PROPERTY = "walguard.home";

  private Home() {}

  /**
   * Returns the folder that the system property or the environment variable names. Otherwise it
   * returns a default folder, which is absolute and which no other user has put in place.
   */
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
   * Returns the folder that a process of this user would try first, given that process's
   * environment and working folder.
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
   * Returns the user's home or state folder, which contains the default {@code WALGUARD_HOME}. For
   * a uid without an account, Java may give "?" as the home folder.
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

  /** Lists the fallback folders. /var/tmp comes first, because its files survive a reboot. */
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
