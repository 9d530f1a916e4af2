package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Facts about paths. Nothing here opens a file, so nothing here can drop a lock. */
public interface FileLookup {
  /** What the path names now, following links; empty only if it names nothing. */
  Optional<FileFacts> stat(Path path) throws IOException;

  /** The absolute path with every link resolved, as SQLite does. Its end need not exist. */
  Path resolve(Path path) throws IOException;

  /**
   * What this process may do with a path. Sidecars come and go, and one that is gone denies
   * nothing.
   */
  Access access(Path path) throws IOException;

  /** The volume that holds the path; empty if it will not say. */
  Optional<Space> space(Path path);

  default Optional<FileId> identity(Path path) throws IOException {
    return stat(path).map(FileFacts::id);
  }

  /** Whether the path names this very file now. */
  default boolean names(Path path, FileId file) throws IOException {
    return identity(path).equals(Optional.of(file));
  }

  /** The file's length, or zero if there is none. */
  default long size(Path path) throws IOException {
    return stat(path).map(FileFacts::size).orElse(0L);
  }

  /** The length of a database with its WAL and journal. */
  default long size(DatabaseFiles db) throws IOException {
    return size(db.main()) + size(db.wal()) + size(db.journal());
  }

  /**
   * This process's rights, with the names of its user and, if it lacks one, of the file's owner.
   */
  record Access(boolean readable, boolean writable, String owner, String user) {}

  /** Bytes that this process can still write on a volume, and the volume's size. */
  record Space(long free, long total) {}
}
