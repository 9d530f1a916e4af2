package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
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
final class WindowsModule extends AbstractModule {
  private final Kernel32 kernel;

  private WindowsModule(Kernel32 kernel) {
    this.kernel = kernel;
  }

  /**
   * Returns this module if native code can be loaded. Otherwise it returns a module with which
   * databases can be read and examined, but writers cannot be protected.
   */
  static com.google.inject.Module ifLoadable() {
    try {
      return new WindowsModule(Kernel32.load());
    } catch (LinkageError | IllegalCallerException e) {
      return new UnprotectedModule(UnprotectedModule.withoutNativeCode(e));
    }
  }

  @Override
  protected void configure() {
    com.google.inject.Provider<FileLookup> lookup = getProvider(FileLookup.class);
    bind(OpenFileScanner.class)
        .toProvider(() -> new WindowsOpenFileScanner(RestartApi::load, lookup.get()));
    bind(OpenFiles.class).toProvider(() -> new WindowsFiles(kernel, lookup.get()));
    bind(FileChangeNotifier.class).toInstance(FileChangeNotifier.NONE);
    bind(Mounts.class).toInstance(new WindowsMounts(kernel));
  }
}
