package dev.walguard.internal.wiring;

import dev.walguard.internal.Platform;
import java.io.File;

/** Chooses the Guice module that binds the adapters of an operating system. */
final class PlatformModules {
  private PlatformModules() {}

  static ServicesModule of(Platform platform) {
    keepJnaOutOfTheWorkingFolder();
    return switch (platform) {
      case LINUX -> new LinuxModule();
      case MAC -> DarwinModule.ifLoadable();
      case WINDOWS -> WindowsModule.ifLoadable();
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
