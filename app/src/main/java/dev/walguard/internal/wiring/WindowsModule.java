package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.sqlite.io.PortableFiles;
import dev.walguard.windows.WindowsMounts;
import dev.walguard.windows.WindowsOpenFileScanner;
import java.util.Optional;

/**
 * Binds the adapters for Windows. Windows cannot delete a file that SQLite has open, so no process
 * can hold a deleted WAL, and no checkpoint needs to be blocked.
 */
public final class WindowsModule extends AbstractModule {
  @Override
  protected void configure() {
    com.google.inject.Provider<FileLookup> lookup = getProvider(FileLookup.class);
    bind(OpenFileScanner.class).toInstance(new WindowsOpenFileScanner());
    bind(OpenFiles.class).toProvider(() -> new PortableFiles(lookup.get(), Optional.empty()));
    bind(FileChangeNotifier.class).toInstance(FileChangeNotifier.NONE);
    bind(Mounts.class).toInstance(new WindowsMounts());
  }
}
