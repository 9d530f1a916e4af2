package dev.walguard.internal.wiring;

import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.sqlite.io.PortableFiles;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * The Guice module for a system on which walguard cannot list or lock open files. Databases can be
 * read and examined there, but writers cannot be protected.
 */
public final class UnprotectedModule extends ServicesModule {
  /** Reports every scan as failed, and every lock or count as unknown. */
  private record UnavailableScanner(String reason) implements OpenFileScanner {
    @Override
    public Scan scan(String name, Set<FileId> known) {
      return Scan.failed(reason);
    }

    @Override
    public Scan scanOwn(String name, Set<FileId> known) {
      return Scan.failed(reason);
    }

    @Override
    public Optional<Set<Long>> lockers(FileId file) {
      return Optional.empty();
    }

    @Override
    public OptionalInt countOwn(FileId file) {
      return OptionalInt.empty();
    }
  }

  private final String reason;

  public UnprotectedModule(String reason) {
    this.reason = reason;
  }

  static String withoutNativeCode(Throwable failure) {
    return "native code cannot be loaded ("
        + String.valueOf(failure.getMessage()).lines().findFirst().orElse("")
        + "). If JNA's folder is mounted noexec, start Java with -Djna.tmpdir=FOLDER, naming a folder in which it may write and run files";
  }

  @Override
  void bindServices() {
    service(OpenFileScanner.class, () -> new UnavailableScanner(reason));
    service(OpenFiles.class, () -> new PortableFiles(get(FileLookup.class), Optional.of(reason)));
    service(FileChangeNotifier.class, () -> FileChangeNotifier.NONE);
    service(Mounts.class, () -> path -> Optional.empty());
  }
}
