package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
import dev.walguard.linux.Inotify;
import dev.walguard.linux.MountTable;
import dev.walguard.linux.NativeFiles;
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
final class LinuxModule extends AbstractModule {
  private static final Path PROC = Path.of("/proc");

  @Override
  protected void configure() {
    com.google.inject.Provider<FileLookup> lookup = getProvider(FileLookup.class);
    bind(OpenFileScanner.class).toProvider(() -> new ProcOpenFileScanner(PROC, lookup.get()));
    bind(OpenFiles.class).toProvider(() -> openFiles(lookup.get()));
    bind(FileChangeNotifier.class).toProvider(() -> changeNotifier(lookup.get()));
    bind(Mounts.class).toInstance(new MountTable(PROC.resolve("self/mountinfo")));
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
    return lookup instanceof DiskLookup && openFiles(lookup) instanceof NativeFiles
        ? new Inotify()
        : FileChangeNotifier.NONE;
  }
}
