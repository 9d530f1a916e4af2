package dev.walguard.internal.wiring;

import java.io.File;
import java.util.Arrays;
import java.util.Locale;

/**
 * The operating systems that walguard tells apart, each with the Guice module that binds its
 * adapters.
 */
public enum Platform {
  LINUX,
  MAC,
  WINDOWS,
  OTHER;

  public static Platform named(String osName) {
    String name = osName.toUpperCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(platform -> name.startsWith(platform.name()))
        .findFirst()
        .orElse(OTHER);
  }

  com.google.inject.Module module() {
    keepJnaOutOfTheWorkingFolder();
    return switch (this) {
      case LINUX -> new LinuxModule();
      case MAC -> DarwinModule.ifLoadable();
      case WINDOWS -> new WindowsModule();
      case OTHER ->
          new UnprotectedModule(
              "walguard cannot list or lock open files on "
                  + System.getProperty("os.name", "this system"));
    };
  }

  /**
   * JNA unpacks its native library under {@code user.home}. For a uid without an account, that
   * property is "?", so JNA would create a folder named "?" in the working folder.
   */
  private static void keepJnaOutOfTheWorkingFolder() {
    if (!new File(System.getProperty("user.home", "")).isAbsolute()
        && System.getenv("XDG_CACHE_HOME") == null) {
      System.getProperties()
          .putIfAbsent("jna.tmpdir", System.getProperty("java.io.tmpdir", "/tmp"));
    }
  }
}
