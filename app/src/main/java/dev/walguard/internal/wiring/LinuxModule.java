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

  /** Why native code cannot be loaded. Only the first attempt to load it reports the cause. */
  private final Optional<String> nativeFailure = loadNativeCode();

  @Override
  void bindServices() {
    service(
        FileLookup.class,
        () -> nativeFailure.isEmpty() ? new NativeLookup(new DiskLookup()) : new DiskLookup());
    service(OpenFileScanner.class, () -> new ProcOpenFileScanner(PROC, get(FileLookup.class)));
    service(OpenFiles.class, () -> openFiles(get(FileLookup.class)));
    service(FileChangeNotifier.class, () -> changeNotifier(get(FileLookup.class)));
    service(Mounts.class, () -> new MountTable(PROC.resolve("self/mountinfo")));
  }

  private static Optional<String> loadNativeCode() {
    try {
      NativeFiles.load();
      return Optional.empty();
    } catch (LinkageError | IllegalCallerException e) {
      return Optional.of(UnprotectedModule.withoutNativeCode(e));
    }
  }

  private Optional<String> whyUnprotected() {
    return Files.isDirectory(PROC.resolve("self/fd"))
        ? nativeFailure
        : Optional.of("/proc is not mounted");
  }

  private OpenFiles openFiles(FileLookup lookup) {
    Optional<String> reason = whyUnprotected();
    return reason.isEmpty() ? new NativeFiles(lookup) : new PortableFiles(lookup, reason);
  }

  /**
   * Uses inotify only with the real file lookup and native code. A {@link FileLookup} that the
   * application has substituted may report changes that never happen on disk, so inotify would not
   * announce them.
   */
  private FileChangeNotifier changeNotifier(FileLookup lookup) {
    return (lookup instanceof NativeLookup || lookup instanceof DiskLookup)
            && whyUnprotected().isEmpty()
        ? new Inotify()
        : FileChangeNotifier.NONE;
  }
}
