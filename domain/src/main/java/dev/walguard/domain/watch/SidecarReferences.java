package dev.walguard.domain.watch;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileReference;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/**
 * Keeps a watched program's {@code -wal} and {@code -shm} readable even if their folder is deleted,
 * which also deletes walguard's hard links to them.
 */
final class SidecarReferences implements AutoCloseable {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private Optional<FileReference> wal = Optional.empty();
  private Optional<FileReference> shm = Optional.empty();

  SidecarReferences(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
  }

  /** Replaces the references by references to the files that are at the paths now. */
  void renew() throws IOException {
    close();
    try {
      wal = ports.files().reference(db.wal());
      shm = ports.files().reference(db.shm());
    } catch (NoSuchFileException closedMeanwhile) {
      close();
    }
  }

  Optional<FileId> walId() throws IOException {
    return wal.isPresent() ? ports.lookup().identity(wal.get().handle()) : Optional.empty();
  }

  /** Opens the referenced sidecars, if there are any. The caller closes the result. */
  Optional<OpenSidecars> open() throws IOException {
    return wal.isPresent()
        ? Optional.of(
            OpenSidecars.open(
                ports, descriptorCache, wal.get().handle(), shm.map(FileReference::handle), false))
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
