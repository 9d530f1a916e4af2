package dev.walguard.internal;

import java.util.Arrays;
import java.util.Locale;

/** The operating systems that walguard tells apart. */
public enum Platform {
  LINUX,
  MAC,
  WINDOWS,
  OTHER;

  public static Platform current() {
    return named(System.getProperty("os.name", ""));
  }

  public static Platform named(String osName) {
    String name = osName.toUpperCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(platform -> name.startsWith(platform.name()))
        .findFirst()
        .orElse(OTHER);
  }
}
