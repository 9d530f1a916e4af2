package dev.walguard.ports.process;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Finds the processes that have a database's files open, including files that were deleted. */
public interface OpenFileScanner {
  /**
   * Lists every process's descriptors on files that are called {@code name}, on their rollback
   * journals, on any file whose name ends in {@code -wal} or {@code -shm}, and on the main file
   * that such a file is named after. For a process that has a file called {@code name} open, it
   * also lists the descriptors on the {@code known} files and on files that may be renamed
   * sidecars.
   *
   * <p>Descriptors that vanish during the scan are left out, and so are those that can neither read
   * nor write ({@code O_PATH}).
   *
   * <p>It also reports every writable descriptor of a process that has a sidecar of {@code name}
   * open without its main file.
   */
  Scan scan(String name, Set<FileId> known);

  /**
   * Does the same as {@link #scan}, for a caller that needs the holders of the files at their paths
   * too. On a system where an open file cannot lose its path, only this method finds any holder.
   */
  default Scan scanAllHolders(DatabaseFiles database, Set<FileId> known) {
    return scan(database.name(), known);
  }

  /** Does the same as {@link #scan}, for this process alone. */
  Scan scanOwn(String name, Set<FileId> known);

  /**
   * Whether a descriptor that a scan found is still open on the same file; true if that cannot be
   * known.
   */
  default boolean isStillOpen(Descriptor descriptor) {
    return true;
  }

  /** Whether processes may exist that a scan cannot even list, as outside a pid namespace. */
  default boolean isConfined() {
    return false;
  }

  /** The processes in which SQLite has a lock on the file; empty if that cannot be known. */
  Optional<Set<Long>> lockers(FileId file);

  /** How many descriptors this process has on the file; empty if that cannot be known. */
  OptionalInt countOwn(FileId file);

  /**
   * Does the same as {@link #countOwn} for several files. A file whose count cannot be known is
   * left out.
   */
  default Map<FileId, Integer> countOwnOfEach(Set<FileId> files) {
    Map<FileId, Integer> counts = new HashMap<>();
    files.forEach(file -> countOwn(file).ifPresent(count -> counts.put(file, count)));
    return counts;
  }

  /** Whether a file's name suggests a sidecar that was renamed, as to {@code app.db-wal.bak}. */
  static boolean mayBeRenamedSidecar(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.contains(DatabaseFiles.WAL) || name.contains(DatabaseFiles.SHM);
  }

  /**
   * The result of a scan.
   *
   * @param uninspected the processes whose descriptors could not be read
   * @param failure the reason why no process at all could be inspected
   */
  record Scan(List<Descriptor> descriptors, List<Long> uninspected, Optional<String> failure) {
    public static Scan failed(String reason) {
      return new Scan(List.of(), List.of(), Optional.of(reason));
    }
  }
}
