package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.sqlite.io.PortableFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Windows cannot unlink a held file, so it has no retired holders and needs no pin. */
public final class WindowsModule extends AbstractModule {
  @Override
  protected void configure() {
    com.google.inject.Provider<FileLookup> lookup = getProvider(FileLookup.class);
    bind(OpenFileScanner.class).toInstance(new NoHolders());
    bind(OpenFiles.class).toProvider(() -> new PortableFiles(lookup.get(), Optional.empty()));
    bind(FileChangeNotifier.class).toInstance(FileChangeNotifier.NONE);
    bind(Mounts.class)
        .toInstance(
            path -> Optional.of(new Mounts.Mount(isShare(path) ? "smb" : "windows", false)));
  }

  private static boolean isShare(Path path) {
    return path.toString().startsWith("\\\\");
  }

  private static final class NoHolders implements OpenFileScanner {
    @Override
    public Scan scan(String name, Set<FileId> known) {
      return new Scan(List.of(), List.of(), Optional.empty());
    }

    @Override
    public Scan scanOwn(String name, Set<FileId> known) {
      return scan(name, known);
    }

    @Override
    public Optional<Set<Long>> lockers(FileId file) {
      return Optional.empty();
    }

    /** Locks there belong to a handle, so closing another one is always safe. */
    @Override
    public OptionalInt countOwn(FileId file) {
      return OptionalInt.of(0);
    }
  }
}
