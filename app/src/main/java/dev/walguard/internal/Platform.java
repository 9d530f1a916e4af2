package dev.walguard.internal;

import java.util.Arrays;
import java.util.Locale;

/** The operating systems that have a module. */
enum Platform {
  LINUX,
  MAC,
  WINDOWS,
  OTHER;

  static Platform named(String osName) {
    String name = osName.toUpperCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(platform -> name.startsWith(platform.name()))
        .findFirst()
        .orElse(OTHER);
  }

  com.google.inject.Module module() {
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
}
