package dev.walguard.internal.wiring;

import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.windows.Kernel32;
import dev.walguard.windows.RestartApi;
import dev.walguard.windows.WindowsFiles;
import dev.walguard.windows.WindowsMounts;
import dev.walguard.windows.WindowsOpenFileScanner;

/** The Guice module that binds the adapters for Windows. */
final class WindowsModule extends ServicesModule {
  private final Kernel32 kernel;

  private WindowsModule(Kernel32 kernel) {
    this.kernel = kernel;
  }

  /**
   * Returns this module if native code can be loaded. Otherwise it returns a module with which
   * databases can be read and examined, but writers cannot be protected.
   */
  static ServicesModule ifLoadable() {
    try {
      return new WindowsModule(Kernel32.load());
    } catch (LinkageError | IllegalCallerException e) {
      return new UnprotectedModule(UnprotectedModule.withoutNativeCode(e));
    }
  }

  @Override
  void bindServices() {
    service(
        OpenFileScanner.class,
        () -> new WindowsOpenFileScanner(RestartApi::load, get(FileLookup.class)));
    service(OpenFiles.class, () -> new WindowsFiles(kernel, get(FileLookup.class)));
    service(FileChangeNotifier.class, () -> FileChangeNotifier.NONE);
    service(Mounts.class, () -> new WindowsMounts(kernel));
  }
}
