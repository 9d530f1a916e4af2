package dev.walguard.sqlite.io;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The folder into which sqlite-jdbc unpacks SQLite's native library, in order to load it. */
public final class NativeLibraryFolder {
  private NativeLibraryFolder() {}

  /** Returns the system property that names the folder. */
  public static String property() {
    return System.getProperty("org.sqlite.tmpdir") == null ? "java.io.tmpdir" : "org.sqlite.tmpdir";
  }

  /**
   * Returns why no library can be loaded from the folder, as a phrase that follows its name. It is
   * empty if one can, or if sqlite-jdbc has an installed library and does not need the folder.
   */
  public static Optional<String> obstacle() {
    Path probe =
        Path.of(
            System.getProperty(property(), ""),
            "walguard-" + ProcessHandle.current().pid() + "-" + System.nanoTime());
    try {
      Files.createFile(probe, FilePermissions.initial("rwx------"));
      // The umask may have removed the permission, and sqlite-jdbc sets it in the same way.
      boolean executable = !probe.toFile().setExecutable(true) || Files.isExecutable(probe);
      Files.delete(probe);
      return executable || isInstalled() ? Optional.empty() : Optional.of("is mounted noexec");
    } catch (NoSuchFileException e) {
      return isInstalled() ? Optional.empty() : Optional.of("does not exist");
    } catch (IOException e) {
      return isInstalled() ? Optional.empty() : Optional.of("cannot be written");
    }
  }

  private static boolean isInstalled() {
    return System.getProperty("org.sqlite.lib.path") != null
        || Stream.of(System.getProperty("java.library.path", "").split(File.pathSeparator))
            .anyMatch(folder -> new File(folder, System.mapLibraryName("sqlitejdbc")).exists());
  }
}
