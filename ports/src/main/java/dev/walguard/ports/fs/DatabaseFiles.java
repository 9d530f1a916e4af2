package dev.walguard.ports.fs;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** The names that belong to one database. {@code main} has its symbolic links resolved. */
public record DatabaseFiles(Path main) {
  public static final String WAL = "-wal";
  public static final String SHM = "-shm";
  public static final String JOURNAL = "-journal";

  /** The main file's path, if this is that of a {@code -wal} or {@code -shm}. */
  public static Optional<String> stem(String path) {
    return path.endsWith(WAL) || path.endsWith(SHM)
        ? Optional.of(path.substring(0, path.length() - WAL.length()))
        : Optional.empty();
  }

  public String name() {
    return String.valueOf(main.getFileName());
  }

  public Path folder() {
    return Objects.requireNonNullElse(main.getParent(), main);
  }

  public Path wal() {
    return sidecarState(WAL);
  }

  public Path shm() {
    return sidecarState(SHM);
  }

  public Path journal() {
    return sidecarState(JOURNAL);
  }

  /** Where walguard keeps all that it knows about this database. */
  public Path sideFolder() {
    return sidecarState(".walguard");
  }

  private Path sidecarState(String suffix) {
    return main.resolveSibling(name() + suffix);
  }
}
