package dev.walguard.domain.watch;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileReference;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/**
 * Keeps a watched program's {@code -wal} and {@code -shm} readable even if their folder is deleted,
 * which also deletes walguard's hard links to them.
 */
final class SidecarReferences implements AutoCloseable {
  private final SidecarOpener sidecarOpener;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final DatabaseFiles db;
  private Optional<FileReference> wal = Optional.empty();
  private Optional<FileReference> shm = Optional.empty();

  SidecarReferences(
      SidecarOpener sidecarOpener, FileLookup lookup, OpenFiles openFiles, DatabaseFiles db) {
    this.sidecarOpener = sidecarOpener;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.db = db;
  }

  /** Replaces the references by references to the files that are at the paths now. */
  void renew() throws IOException {
    close();
    try {
      wal = openFiles.reference(db.wal());
      shm = openFiles.reference(db.shm());
    } catch (NoSuchFileException closedMeanwhile) {
      close();
    }
  }

  Optional<FileId> walId() throws IOException {
    return wal.isPresent() ? lookup.identity(wal.get().handle()) : Optional.empty();
  }

  /** Opens the referenced sidecars, if there are any. The caller closes the result. */
  Optional<OpenSidecars> open() throws IOException {
    return wal.isPresent()
        ? Optional.of(
            sidecarOpener.open(
                wal.get().handle(), shm.map(FileReference::handle), /* writable= */ false))
        : Optional.empty();
  }

  @Override
  public void close() {
    wal.ifPresent(FileReference::close);
    shm.ifPresent(FileReference::close);
    wal = Optional.empty();
    shm = Optional.empty();
  }
}
