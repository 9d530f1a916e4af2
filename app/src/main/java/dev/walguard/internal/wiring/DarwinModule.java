package dev.walguard.internal.wiring;

import dev.walguard.darwin.DarwinFiles;
import dev.walguard.darwin.DarwinMounts;
import dev.walguard.darwin.LibSystem;
import dev.walguard.darwin.LibprocOpenFileScanner;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import java.time.Duration;

/** The Guice module that binds the adapters for macOS. */
public final class DarwinModule extends ServicesModule {
  private static final Duration SCAN_LIMIT = Duration.ofSeconds(10);

  private final LibSystem system;

  public DarwinModule(LibSystem system) {
    this.system = system;
  }

  /**
   * Returns this module if native code can be loaded. Otherwise it returns a module with which
   * databases can be read and examined, but writers cannot be protected.
   */
  static ServicesModule ifLoadable() {
    try {
      return new DarwinModule(LibSystem.load());
    } catch (LinkageError | IllegalCallerException e) {
      return new UnprotectedModule(UnprotectedModule.withoutNativeCode(e));
    }
  }

  @Override
  void bindServices() {
    service(
        OpenFileScanner.class,
        () -> new LibprocOpenFileScanner(system, get(FileLookup.class), SCAN_LIMIT));
    service(OpenFiles.class, () -> new DarwinFiles(system, get(FileLookup.class)));
    service(FileChangeNotifier.class, () -> FileChangeNotifier.NONE);
    service(Mounts.class, () -> new DarwinMounts(system));
  }
}
