package dev.walguard.internal.wiring;

import dev.walguard.linux.Inotify;
import dev.walguard.linux.MountTable;
import dev.walguard.linux.NativeFiles;
import dev.walguard.linux.NativeLookup;
import dev.walguard.linux.ProcOpenFileScanner;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.io.PortableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The Guice module that binds the adapters for Linux. Without native code or /proc, databases can
 * still be read and examined, but writers cannot be protected.
 */
final class LinuxModule extends ServicesModule {
  private static final Path PROC = Path.of("/proc");

  @Override
  void bindServices() {
    service(FileLookup.class, LinuxModule::lookup);
    service(OpenFileScanner.class, () -> new ProcOpenFileScanner(PROC, get(FileLookup.class)));
    service(OpenFiles.class, () -> openFiles(get(FileLookup.class)));
    service(FileChangeNotifier.class, () -> changeNotifier(get(FileLookup.class)));
    service(Mounts.class, () -> new MountTable(PROC.resolve("self/mountinfo")));
  }

  private static FileLookup lookup() {
    try {
      return new NativeLookup(new DiskLookup());
    } catch (LinkageError | IllegalCallerException e) {
      return new DiskLookup();
    }
  }

  private static OpenFiles openFiles(FileLookup lookup) {
    if (!Files.isDirectory(PROC.resolve("self/fd"))) {
      return new PortableFiles(lookup, Optional.of("/proc is not mounted"));
    }
    try {
      return new NativeFiles(lookup);
    } catch (LinkageError | IllegalCallerException e) {
      return new PortableFiles(lookup, Optional.of(UnprotectedModule.withoutNativeCode(e)));
    }
  }

  /**
   * Uses inotify only with the real file lookup and native code. A {@link FileLookup} that the
   * application has substituted may report changes that never happen on disk, so inotify would not
   * announce them.
   */
  private static FileChangeNotifier changeNotifier(FileLookup lookup) {
    return (lookup instanceof NativeLookup || lookup instanceof DiskLookup)
            && openFiles(lookup) instanceof NativeFiles
        ? new Inotify()
        : FileChangeNotifier.NONE;
  }
}
