package dev.walguard.ports.fs;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/**
 * The paths of one database's files.
 *
 * @param main the main file, with its symbolic links resolved
 * @param workDir the folder that takes a capture when the side folder cannot
 */
public record DatabaseFiles(Path main, Optional<Path> workDir) {
  public static final String WAL = "-wal";
  public static final String SHM = "-shm";
  public static final String JOURNAL = "-journal";

  public DatabaseFiles(Path main) {
    this(main, Optional.empty());
  }

  public DatabaseFiles withWorkDir(Optional<Path> folder) {
    return new DatabaseFiles(main, folder);
  }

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
    return withSuffix(WAL);
  }

  public Path shm() {
    return withSuffix(SHM);
  }

  public Path journal() {
    return withSuffix(JOURNAL);
  }

  /** The folder beside the database in which walguard keeps its records, captures and backups. */
  public Path sideFolder() {
    return withSuffix(".walguard");
  }

  private Path withSuffix(String suffix) {
    return main.resolveSibling(name() + suffix);
  }
}
