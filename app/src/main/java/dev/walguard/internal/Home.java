package dev.walguard.internal;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds {@code WALGUARD_HOME}. */
public final class Home {
  private Home() {}

  public static Path resolve() {
    return resolve(
        System.getenv(), System.getProperty("os.name", ""), System.getProperty("user.home", ""));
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
    return variable.apply("WALGUARD_HOME").orElse(state.resolve("walguard")).toAbsolutePath();
  }
}
