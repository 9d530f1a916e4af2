package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.ports.FileId;
import dev.walguard.ports.Headers;
import dev.walguard.ports.LockRange;
import dev.walguard.ports.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** The guard's own descriptors on the {@code -wal} and {@code -shm} that SQLite is using. */
final class Sidecars implements AutoCloseable {
  private final OpenFile wal;
  private final FileId walId;
  private final Optional<Keeper.Lease> shm;
  private final Headers headers;

  private Sidecars(OpenFile wal, Optional<Keeper.Lease> shm, Headers headers) throws IOException {
    this.wal = wal;
    this.walId = wal.facts().id();
    this.shm = shm;
    this.headers = headers;
  }

  /** In exclusive locking mode there may be no {@code -shm}. */
  static Sidecars hold(Ports ports, Keeper keeper, Path walPath, Optional<Path> shmPath)
      throws IOException {
    OpenFile wal = ports.files().open(walPath, ports.lookup().access(walPath).writable());
    Optional<Keeper.Lease> shm = Optional.empty();
    try {
      if (shmPath.isPresent()) {
        shm = Optional.of(keeper.lease(ports, shmPath.get(), false));
      }
      return new Sidecars(wal, shm, ports.headers());
    } catch (IOException e) {
      wal.close();
      shm.ifPresent(Keeper.Lease::close);
      throw e;
    }
  }

  OpenFile wal() {
    return wal;
  }

  FileId walId() {
    return walId;
  }

  Optional<OpenFile> shm() {
    return shm.map(Keeper.Lease::file);
  }

  Optional<FileId> shmId() {
    return shm.map(Keeper.Lease::id);
  }

  Optional<Headers.WalIndex> index() throws IOException {
    return shm.isPresent() ? headers.walIndex(shm.get().file()) : Optional.empty();
  }

  boolean checkpointRunning() throws IOException {
    return shm.isPresent() && shm.get().file().lockedByAnother(LockRange.CHECKPOINT).isPresent();
  }

  /** SQLite's own lock of this kind is lost as soon as the application reads the {@code -shm}. */
  void showInUse(boolean inUse) throws IOException {
    if (shm.isPresent() && inUse) {
      shm.get().file().tryLock(LockRange.IN_USE, OpenFile.Lock.READ);
    } else if (shm.isPresent()) {
      shm.get().file().unlock(LockRange.IN_USE);
    }
  }

  /** Stops every process that shares this {@code -shm} from starting a checkpoint. */
  void blockCheckpoints() throws IOException {
    if (shm.isPresent()) {
      shm.get().file().tryLock(LockRange.CHECKPOINT, OpenFile.Lock.READ);
    }
  }

  @Override
  public void close() throws IOException {
    wal.close();
    if (shm.isPresent()) {
      try (Keeper.Lease lease = shm.get()) {
        lease.file().unlock(LockRange.CHECKPOINT);
        lease.file().unlock(LockRange.IN_USE);
      }
    }
  }
}
