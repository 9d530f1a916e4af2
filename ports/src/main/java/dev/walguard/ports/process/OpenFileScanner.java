package dev.walguard.ports.process;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Lists who has which database files open. */
public interface OpenFileScanner {
  /**
   * Every process's descriptors on files that are called {@code name} or are its rollback journal,
   * that end in {@code -wal} or {@code -shm}, or that such a file is named after; and, in a process
   * with a file called {@code name}, those on the {@code known} files and on files that may be
   * renamed sidecars. What vanishes during the scan is left out, and so is a descriptor that can
   * neither read nor write ({@code O_PATH}).
   *
   * <p>A system that can read other processes' files also reports every writable descriptor of a
   * process that has a sidecar of {@code name} without its main file.
   */
  Scan scan(String name, Set<FileId> known);

  /** The same for this process alone. */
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
   * Whether a scan reports a file by its path. {@code stems} are what the process's sidecars are
   * named after.
   */
  static boolean isWanted(String path, String name, Set<String> stems) {
    return path.endsWith("/" + name)
        || path.endsWith("/" + name + DatabaseFiles.JOURNAL)
        || stems.contains(path)
        || DatabaseFiles.stem(path).isPresent();
  }

  /** Whether a file's name suggests a sidecar that was renamed, as to {@code app.db-wal.bak}. */
  static boolean mayBeRenamedSidecar(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.contains(DatabaseFiles.WAL) || name.contains(DatabaseFiles.SHM);
  }

  /**
   * What a scan saw, and what it could not.
   *
   * @param uninspected processes whose descriptors may not be read
   * @param failure why no process at all could be looked at
   */
  record Scan(List<Descriptor> descriptors, List<Long> uninspected, Optional<String> failure) {
    public static Scan failed(String reason) {
      return new Scan(List.of(), List.of(), Optional.of(reason));
    }
  }
}
