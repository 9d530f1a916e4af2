package dev.walguard.darwin;

import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Opens files on macOS through the C library, because Java offers neither the locks nor the full
 * sync that walguard needs.
 */
public final class DarwinFiles implements OpenFiles {
  private final LibSystem system;
  private final FileLookup lookup;
  private final boolean ownLocks;

  public DarwinFiles(LibSystem system, FileLookup lookup) {
    this.system = system;
    this.lookup = lookup;
    this.ownLocks = supportsOwnLocks(system);
  }

  @Override
  public OpenFile open(Path path, boolean writable) throws IOException {
    int flags = (writable ? Layout.O_RDWR : Layout.O_RDONLY) | Layout.O_CLOEXEC | Layout.O_NONBLOCK;
    return new DarwinFile(
        system,
        lookup,
        path,
        (int) DarwinFile.call(system, path, () -> system.open(Layout.name(path), flags)),
        ownLocks);
  }

  @Override
  public Optional<String> whyUnprotected() {
    return Optional.empty();
  }

  @Override
  public boolean hasOwnLocks() {
    return ownLocks;
  }

  @Override
  public boolean needsFullSync() {
    return true;
  }

  /**
   * Tests for open-file-description locks, which are public from macOS 14 on. The test works on any
   * file.
   */
  private static boolean supportsOwnLocks(LibSystem system) {
    int fd =
        system.open(
            Layout.name(Path.of(System.getProperty("java.home"), "lib", "modules")),
            Layout.O_RDONLY | Layout.O_CLOEXEC);
    boolean known =
        fd >= 0
            && system.fcntl(
                    fd,
                    Layout.F_OFD_GETLK,
                    (Object) DarwinFile.flock(Layout.F_RDLCK, LockRange.SHARED))
                == 0;
    if (fd >= 0) {
      system.close(fd);
    }
    return known;
  }
}
