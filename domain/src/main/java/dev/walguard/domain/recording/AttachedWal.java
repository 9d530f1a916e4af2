package dev.walguard.domain.recording;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * A recorder's hold on a database in WAL mode: descriptors that can only read, and two of SQLite's
 * read locks.
 *
 * <p>The lock on the main file keeps any connection from removing the WAL as it closes. The lock on
 * the {@code -shm} keeps checkpoints from writing to the main file. SQLite overwrites a frame only
 * after a checkpoint has copied it, so no frame is lost while both are held.
 */
public final class AttachedWal implements AutoCloseable {
  private static final int MAX_INDEX_READS = 100;
  private static final Duration PAUSE = Duration.ofMillis(1);
  private static final long CHECKPOINT_TIMEOUT_NANOS = Duration.ofSeconds(60).toNanos();

  /** A later write may get the same modification time as one that is this recent. */
  static final Duration CLOCK_TICK = Duration.ofMillis(20);

  private final FileLookup lookup;
  private final Time time;
  private final Checkpointer checkpointer;
  private final DatabaseFiles db;
  private final DescriptorCache.Lease main;
  private final OpenSidecars sidecars;
  private final OpenFile shm;
  private final Optional<OpenFile.Mark> overwriteMark;
  private FileFacts mainFacts;
  private long mainSeenAt;
  private boolean closed;

  /** {@code main} must have its read lock already. */
  AttachedWal(
      FileLookup lookup,
      Time time,
      Checkpointer checkpointer,
      DatabaseFiles db,
      DescriptorCache.Lease main,
      OpenSidecars sidecars)
      throws IOException {
    this.lookup = lookup;
    this.time = time;
    this.checkpointer = checkpointer;
    this.db = db;
    this.main = main;
    this.sidecars = sidecars;
    this.shm = sidecars.shm().orElseThrow();
    this.mainFacts = main.file().facts();
    this.mainSeenAt = time.nanos();
    this.overwriteMark = main.file().mark();
  }

  OpenFile main() {
    return main.file();
  }

  OpenSidecars sidecars() {
    return sidecars;
  }

  FileStamp mainStamp() {
    return FileStamp.of(mainFacts);
  }

  /** Returns the main file's stamp once any further write would change it. */
  FileStamp settledMainStamp() throws IOException {
    time.pause(Duration.ofNanos(Math.max(0, mainSeenAt + CLOCK_TICK.toNanos() - time.nanos())));
    requireIntact();
    return mainStamp();
  }

  /** Empty while a connection rebuilds the wal-index. */
  Optional<WalReader.WalIndex> index() throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    for (int reads = 1; index.isEmpty() && reads < MAX_INDEX_READS; reads++) {
      index = sidecars.index();
    }
    return index;
  }

  WalReader.WalIndex requireIndex() throws IOException {
    for (int tries = 0; tries < MAX_INDEX_READS; tries++, time.pause(PAUSE)) {
      Optional<WalReader.WalIndex> index = sidecars.index();
      if (index.isPresent()) {
        return index.get();
      }
    }
    throw new Discontinuity("the -shm cannot be read");
  }

  /** Keeps checkpoints from writing to the main file, after waiting for one that is doing so. */
  void holdCheckpoints() throws IOException {
    for (long start = time.nanos();
        !shm.tryLock(LockRange.MAIN_FILE_READER, OpenFile.Lock.READ);
        time.pause(PAUSE)) {
      if (time.nanos() - start > CHECKPOINT_TIMEOUT_NANOS) {
        throw new Discontinuity("a checkpoint does not end");
      }
    }
    acceptMain(main.file().facts());
  }

  void allowCheckpoints() throws IOException {
    shm.unlock(LockRange.MAIN_FILE_READER);
  }

  /**
   * Whether the main file is as it was, which only something other than SQLite can have changed.
   */
  boolean isMainIntact() throws IOException {
    Optional<FileFacts> atPath = lookup.stat(db.main());
    return atPath
        .filter(
            now ->
                now.id().equals(mainFacts.id())
                    && now.size() == mainFacts.size()
                    && now.modified() == mainFacts.modified())
        .isPresent();
  }

  /** Takes this as the main file's state, after its pages have been compared with the history. */
  void acceptMain(FileFacts facts) {
    mainSeenAt = facts.equals(mainFacts) ? mainSeenAt : time.nanos();
    mainFacts = facts;
  }

  /** Whether another file has taken the main file's path, or was copied over it. */
  boolean wasReplaced() throws IOException {
    return !lookup.pathRefersTo(db.main(), mainFacts.id())
        || (overwriteMark.isPresent() && overwriteMark.get().erased());
  }

  boolean areSidecarsInPlace() throws IOException {
    return lookup.pathRefersTo(db.wal(), sidecars.walId())
        && lookup.identity(db.shm()).equals(sidecars.shmId());
  }

  void requireIntact() throws IOException {
    if (!isMainIntact() || wasReplaced() || !areSidecarsInPlace()) {
      throw new Discontinuity("a file of the database was deleted, replaced or overwritten");
    }
  }

  /** Opens SQLite on the paths, provided that they lead to these files before and after that. */
  Checkpointer.Session openSession() throws IOException {
    requireIntact();
    Checkpointer.Session session = checkpointer.open(db.main());
    try {
      requireIntact();
      return session;
    } catch (IOException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    overwriteMark.ifPresent(OpenFile.Mark::close);
    BestEffort.run(this::allowCheckpoints);
    BestEffort.run(sidecars::close);
    BestEffort.run(() -> main.file().unlock(LockRange.SHARED));
    main.close();
  }
}
