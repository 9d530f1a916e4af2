package dev.walguard.ports.process;

import dev.walguard.ports.fs.DatabaseFiles;
import java.util.Collection;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Selects, among the open files of one process, those that {@link OpenFileScanner#scan} has to
 * report. It is shared by the adapters, so that all systems report the same files.
 */
public final class ScanFilter {
  private final String suffix;

  /** The paths of the process's open {@code -wal} and {@code -shm} files, without those endings. */
  private final Set<String> stems;

  private final boolean holdsName;
  private final boolean holdsSidecarAlone;

  /**
   * Creates the filter for one process.
   *
   * @param name the database's file name
   * @param openPaths the last paths of all files that the process has open
   */
  public ScanFilter(String name, Collection<String> openPaths) {
    this.suffix = "/" + name;
    this.stems =
        openPaths.stream()
            .flatMap(path -> DatabaseFiles.stem(path).stream())
            .collect(Collectors.toSet());
    this.holdsName = openPaths.stream().anyMatch(path -> path.endsWith(suffix));
    this.holdsSidecarAlone =
        stems.stream().anyMatch(stem -> stem.endsWith(suffix) && !openPaths.contains(stem));
  }

  /**
   * Whether to report a descriptor. The two suppliers are called only if the path does not decide.
   *
   * @param isWritableFile whether the descriptor can write to a regular file, which may then be the
   *     main file under any new name
   * @param isKnown whether the file is one of those that the caller knows by identity
   */
  public boolean wants(String path, BooleanSupplier isWritableFile, BooleanSupplier isKnown) {
    return path.endsWith(suffix)
        || path.endsWith(suffix + DatabaseFiles.JOURNAL)
        || stems.contains(path)
        || DatabaseFiles.stem(path).isPresent()
        || (holdsSidecarAlone && isWritableFile.getAsBoolean())
        || (holdsName && (OpenFileScanner.mayBeRenamedSidecar(path) || isKnown.getAsBoolean()));
  }
}
