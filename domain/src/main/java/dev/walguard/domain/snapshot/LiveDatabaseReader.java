package dev.walguard.domain.snapshot;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Reads a database that other processes may be using, with the locks that a SQLite reader takes but
 * without SQLite. It therefore works when the header is damaged, and never creates a sidecar or
 * recovers a WAL.
 */
public final class LiveDatabaseReader implements SnapshotSource {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final int MIN_TRIES = 4;

  /**
   * A callback that reads the files, and is run again if they changed meanwhile. {@code live} is
   * true if SQLite may open the files in the usual way.
   */
  public interface Reader<T> {
    T read(OpenFile main, boolean live) throws IOException;
  }

  /** The facts that must stay the same while the main file and the WAL are read. */
  private record Stamp(Optional<FileId> main, long size, long modified, OptionalLong salts) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    LiveDatabaseReader create(DatabaseFiles db);
  }

  private final DiskSpaceCheck diskSpaceCheck;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final Time time;
  private final HeaderReader headerReader;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private SidecarState sidecarState = SidecarState.NOTHING;

  public LiveDatabaseReader(
      DiskSpaceCheck diskSpaceCheck,
      DatabaseFileSet.Factory databaseFileSetFactory,
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      Time time,
      HeaderReader headerReader,
      WalReader walReader,
      DatabaseFiles db) {
    this.diskSpaceCheck = diskSpaceCheck;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.time = time;
    this.headerReader = headerReader;
    this.walReader = walReader;
    this.db = db;
  }

  @Override
  public SidecarState sidecarState() {
    return sidecarState;
  }

  /**
   * The mode in which a {@link Reader} may open the files with SQLite. Empty if any open would
   * create, change or delete a sidecar.
   */
  public Optional<IntegrityChecker.Reading> inPlace(boolean live) throws IOException {
    if (live) {
      return Optional.of(IntegrityChecker.Reading.SHARED);
    }
    return hasWal() || lookup.size(db.journal()) > 0
        ? Optional.empty()
        : Optional.of(IntegrityChecker.Reading.MAIN_FILE_ONLY);
  }

  private boolean hasWal() throws IOException {
    return lookup.size(db.wal()) > 0;
  }

  @Override
  public Path take(Workspace workspace, boolean withSidecars) throws Refusal, IOException {
    List<Path> copies = new ArrayList<>();
    return read(
        workspace.progress(),
        /* raw= */ true,
        (main, live) -> {
          for (Path outdatedCopy : copies) {
            workspace.scratch().discard(outdatedCopy);
          }
          try (DatabaseFileSet fileSet =
              databaseFileSetFactory.create(main, db.wal(), abandonedJournal(main))) {
            sidecarState = fileSet.sidecarState(main.facts(), live);
            Bytes content = fileSet.content(withSidecars);
            diskSpaceCheck.requireRoomForCopy(workspace, content.size());
            copies.add(workspace.scratch().copyOf(content, workspace.progress()));
            return copies.get(copies.size() - 1);
          }
        });
  }

  /**
   * Returns the journal unless a running transaction owns it. That transaction cannot have changed
   * the main file while this reader has its lock. On Windows, opening its journal could keep it
   * from creating its next one.
   */
  private Optional<Path> abandonedJournal(OpenFile main) throws IOException {
    return lookup.size(db.journal()) > 0 && main.lockedByAnother(LockRange.RESERVED).isEmpty()
        ? Optional.of(db.journal())
        : Optional.empty();
  }

  /**
   * Runs a reader under the appropriate locks, and retries while the database is busy or changing.
   *
   * @param raw whether the reader reads bytes without SQLite. Checkpoints must then be blocked
   *     here, whereas SQLite blocks them for its own readers
   */
  public <T> T read(Progress progress, boolean raw, Reader<T> reader) throws Refusal, IOException {
    long start = time.nanos();
    for (int tries = 0; tries < MIN_TRIES || time.nanos() - start < TIMEOUT.toNanos(); tries++) {
      progress.step("waiting for other connections", 0, 0);
      try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
        Optional<T> result = tryLocked(main.file(), raw, reader);
        if (result.isPresent()) {
          return result.get();
        }
      }
      time.pause(PAUSE);
    }
    throw RepairErrors.staysBusy(db);
  }

  private <T> Optional<T> tryLocked(OpenFile main, boolean raw, Reader<T> reader)
      throws IOException {
    Optional<OpenFile.Lock> otherLock = main.lockedByAnother(LockRange.SHARED);
    boolean walMode = hasWal() || headerReader.database(main).filter(FileHeader::wal).isPresent();
    if (walMode && (otherLock.isEmpty() || !hasSidecars())) {
      // Take no lock. To other processes, a lock on a WAL database without its sidecars would look
      // like a process that holds a deleted WAL.
      return otherLock.equals(Optional.of(OpenFile.Lock.WRITE))
          ? Optional.empty()
          : readIfUnchanged(main, /* live= */ false, reader);
    }
    if (!walMode && !raw && headerReader.database(main).isPresent()) {
      // Take no lock, to avoid a deadlock: a waiting writer blocks SQLite's reader, and a lock
      // taken here would block that writer.
      return Optional.of(reader.read(main, /* live= */ true));
    }
    if (!main.tryLock(LockRange.SHARED, OpenFile.Lock.READ)) {
      return Optional.empty();
    }
    try {
      if (!walMode) {
        return readIfUnchanged(main, /* live= */ false, reader);
      }
      if (!hasSidecars()) {
        return Optional.empty();
      }
      return raw
          ? readWithCheckpointsBlocked(main, reader)
          : Optional.of(reader.read(main, /* live= */ true));
    } finally {
      main.unlock(LockRange.SHARED);
    }
  }

  private <T> Optional<T> readWithCheckpointsBlocked(OpenFile main, Reader<T> reader)
      throws IOException {
    try (DescriptorCache.Lease shm = descriptorLeases.lease(db.shm(), /* writable= */ false)) {
      try {
        return shm.file().tryLock(LockRange.MAIN_FILE_READER, OpenFile.Lock.READ)
            ? readIfUnchanged(main, /* live= */ true, reader)
            : Optional.empty();
      } finally {
        shm.file().unlock(LockRange.MAIN_FILE_READER);
      }
    }
  }

  private <T> Optional<T> readIfUnchanged(OpenFile main, boolean live, Reader<T> reader)
      throws IOException {
    Stamp before = stamp(main);
    try {
      T result = reader.read(main, live);
      return stamp(main).equals(before) ? Optional.of(result) : Optional.empty();
    } catch (EOFException shrank) {
      return Optional.empty();
    }
  }

  /**
   * Takes the stamp. Appended frames do no harm and are ignored, but a restart of the WAL is
   * detected by its new salts.
   */
  private Stamp stamp(OpenFile main) throws IOException {
    FileFacts facts = main.facts();
    try (DatabaseFileSet fileSet =
        databaseFileSetFactory.create(main, db.wal(), Optional.empty())) {
      Optional<Bytes> wal = fileSet.sidecar(CopyStore.WAL);
      return new Stamp(
          lookup.identity(db.main()),
          facts.size(),
          facts.modified(),
          wal.isPresent() ? walReader.walSalts(wal.get()) : OptionalLong.empty());
    }
  }

  private boolean hasSidecars() throws IOException {
    return lookup.stat(db.wal()).isPresent() && lookup.stat(db.shm()).isPresent();
  }
}
