package dev.walguard.domain.generation;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Walguard's own descriptors on a database's {@code -wal} and {@code -shm}, through which it reads
 * them and tests and takes their locks even after they were deleted.
 */
public final class OpenSidecars implements AutoCloseable {
  private final OpenFile wal;
  private final FileId walId;
  private final Optional<DescriptorCache.Lease> shm;
  private final WalReader walReader;
  private boolean closed;
  private boolean holdsInUseLock;
  private boolean blocksCheckpoints;

  OpenSidecars(OpenFile wal, Optional<DescriptorCache.Lease> shm, WalReader walReader)
      throws IOException {
    this.wal = wal;
    this.walId = wal.facts().id();
    this.shm = shm;
    this.walReader = walReader;
  }

  public OpenFile wal() {
    return wal;
  }

  public FileId walId() {
    return walId;
  }

  public Optional<OpenFile> shm() {
    return shm.map(DescriptorCache.Lease::file);
  }

  public Optional<FileId> shmId() {
    return shm.map(DescriptorCache.Lease::id);
  }

  /** Reads the WAL's frames, and verifies their checksums. */
  public WalReader.Log log() throws IOException {
    return walReader.read(wal);
  }

  /**
   * Counts the frames up to the last valid commit. It verifies them as {@link #log} does, but reads
   * nothing after them.
   */
  public long committedFrames() throws IOException {
    return walReader.lastCommit(wal, 0);
  }

  /** The salts in the WAL's header; empty if the WAL has no valid header. */
  public OptionalLong salts() throws IOException {
    return walReader.walSalts(wal);
  }

  /** Whether the frame with this number is a commit with these salts. No checksum is verified. */
  public boolean hasCommitAt(long salts, long frame) throws IOException {
    return walReader.hasCommitAt(wal, salts, frame);
  }

  public Optional<WalReader.WalIndex> index() throws IOException {
    return shm.isPresent() ? walReader.walIndex(shm.get().file()) : Optional.empty();
  }

  /**
   * Whether a connection is checkpointing. Only a write lock counts, because a read lock on that
   * byte comes from {@link #blockCheckpoints}.
   */
  public boolean checkpointRunning() throws IOException {
    return isWriteLocked(LockRange.CHECKPOINT);
  }

  public boolean writerRunning() throws IOException {
    return isWriteLocked(LockRange.WRITER);
  }

  /** Whether any connection, in any process, uses this {@code -shm}. */
  public boolean isIndexInUse() throws IOException {
    return holdsInUseLock
        || (shm.isPresent() && shm.get().file().lockedByAnother(LockRange.IN_USE).isPresent());
  }

  private boolean isWriteLocked(LockRange range) throws IOException {
    return shm.isPresent()
        && shm.get().file().lockedByAnother(range).equals(Optional.of(OpenFile.Lock.WRITE));
  }

  /**
   * Takes or releases the read lock that marks the {@code -shm} as in use, so that a new connection
   * does not reset it. SQLite holds such a lock too, but loses it as soon as the application itself
   * opens and closes the {@code -shm}.
   */
  public void setInUseLock(boolean inUse) throws IOException {
    holdsInUseLock = inUse && shm.isPresent();
    if (shm.isPresent() && inUse) {
      shm.get().file().tryLock(LockRange.IN_USE, OpenFile.Lock.READ);
    } else if (shm.isPresent()) {
      shm.get().file().unlock(LockRange.IN_USE);
    }
  }

  /** Stops every process that shares this {@code -shm} from starting a checkpoint. */
  public void blockCheckpoints() throws IOException {
    if (shm.isPresent()) {
      blocksCheckpoints |= shm.get().file().tryLock(LockRange.CHECKPOINT, OpenFile.Lock.READ);
    }
  }

  public void allowCheckpoints() throws IOException {
    if (shm.isPresent() && blocksCheckpoints) {
      blocksCheckpoints = false;
      shm.get().file().unlock(LockRange.CHECKPOINT);
    }
  }

  /**
   * Truncates the WAL to nothing. This stops its checkpoints permanently, in exclusive locking mode
   * too, because a checkpoint ends at the first frame that it cannot read.
   */
  public void emptyWal() throws IOException {
    if (wal.size() > 0) {
      wal.resize(0);
      wal.sync();
    }
  }

  /**
   * Syncs the WAL to disk. Returns false, and does nothing, if the descriptor is already closed.
   */
  public synchronized boolean syncWal() throws IOException {
    if (!closed) {
      wal.sync();
    }
    return !closed;
  }

  @Override
  public void close() throws IOException {
    close(DescriptorCache.Lease::close);
  }

  /** Does the same as {@link #close}, just before this process's SQLite closes the files too. */
  public void closeBeforeSqlite() throws IOException {
    close(DescriptorCache.Lease::closeAtNextSweep);
  }

  private synchronized void close(Consumer<DescriptorCache.Lease> giveBack) throws IOException {
    closed = true;
    wal.close();
    if (shm.isPresent()) {
      DescriptorCache.Lease lease = shm.get();
      try {
        // The descriptor stays open in the cache. Release only the locks that this object took,
        // because those of its other users must stay.
        allowCheckpoints();
        if (holdsInUseLock) {
          lease.file().unlock(LockRange.IN_USE);
        }
      } finally {
        giveBack.accept(lease);
      }
    }
  }
}
