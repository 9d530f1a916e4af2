package dev.walguard.internal;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds {@code WALGUARD_HOME}. */
public final class Home {
  public static final String VARIABLE = "WALGUARD_HOME";

  /** Beats the variable, which a running JVM cannot change. */
  public static final String PROPERTY = "walguard.home";

  private Home() {}

  public static Path resolve() {
    String chosen = System.getProperty(PROPERTY, "");
    return chosen.isEmpty() ? of(System.getenv(), Path.of("")) : Path.of(chosen).toAbsolutePath();
  }

  /** That of a process of this user with this environment and working folder. */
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
    Function<String, Optional<Path>> variable =
        name ->
            Optional.ofNullable(environment.get(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    // Java's user.home does not follow $HOME.
    Path home = variable.apply("HOME").orElseGet(() -> Path.of(userHome));
    Path state =
        switch (Platform.named(os)) {
          case WINDOWS ->
              variable.apply("LOCALAPPDATA").orElse(Path.of(userHome, "AppData", "Local"));
          case MAC -> home.resolve("Library/Application Support");
          case LINUX, OTHER ->
              variable
                  .apply("XDG_STATE_HOME")
                  .filter(Path::isAbsolute)
                  .orElse(home.resolve(".local/state"));
        };
    return variable.apply(VARIABLE).orElse(state.resolve("walguard"));
  }
}
