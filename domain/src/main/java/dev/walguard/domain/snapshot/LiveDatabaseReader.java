package dev.walguard.domain.snapshot;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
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

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private SidecarState sidecarState = SidecarState.NOTHING;

  public LiveDatabaseReader(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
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
    return hasWal() || ports.lookup().size(db.journal()) > 0
        ? Optional.empty()
        : Optional.of(IntegrityChecker.Reading.MAIN_FILE_ONLY);
  }

  private boolean hasWal() throws IOException {
    return ports.lookup().size(db.wal()) > 0;
  }

  @Override
  public Path take(Workspace workspace, boolean withSidecars) throws Refusal, IOException {
    List<Path> copies = new ArrayList<>();
    return read(
        workspace.progress(),
        true,
        (main, live) -> {
          for (Path outdatedCopy : copies) {
            workspace.scratch().discard(outdatedCopy);
          }
          try (DatabaseFileSet fileSet = new DatabaseFileSet(ports, main, db.wal(), db.journal())) {
            sidecarState = fileSet.sidecarState(main.facts(), live);
            Bytes content = fileSet.content(withSidecars);
            DiskSpaceCheck.requireRoomForCopy(ports, workspace, content.size());
            copies.add(workspace.scratch().copyOf(content, workspace.progress()));
            return copies.get(copies.size() - 1);
          }
        });
  }

  /**
   * Runs a reader under the appropriate locks, and retries while the database is busy or changing.
   *
   * @param raw whether the reader reads bytes without SQLite. Checkpoints must then be blocked
   *     here, whereas SQLite blocks them for its own readers
   */
  public <T> T read(Progress progress, boolean raw, Reader<T> reader) throws Refusal, IOException {
    long start = ports.time().nanos();
    for (int tries = 0;
        tries < MIN_TRIES || ports.time().nanos() - start < TIMEOUT.toNanos();
        tries++) {
      progress.step("waiting for other connections", 0, 0);
      try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
        Optional<T> result = tryLocked(main.file(), raw, reader);
        if (result.isPresent()) {
          return result.get();
        }
      }
      ports.time().pause(PAUSE);
    }
    throw RepairErrors.staysBusy(db);
  }

  private <T> Optional<T> tryLocked(OpenFile main, boolean raw, Reader<T> reader)
      throws IOException {
    Optional<OpenFile.Lock> otherLock = main.lockedByAnother(LockRange.SHARED);
    boolean walMode =
        hasWal()
            || ports
                .headerReader()
                .database(main)
                .filter(HeaderReader.DatabaseHeader::wal)
                .isPresent();
    if (walMode && (otherLock.isEmpty() || !hasSidecars())) {
      // Take no lock. To other processes, a lock on a WAL database without its sidecars would look
      // like a process that holds a deleted WAL.
      return otherLock.equals(Optional.of(OpenFile.Lock.WRITE))
          ? Optional.empty()
          : readIfUnchanged(main, false, reader);
    }
    if (!walMode && !raw && ports.headerReader().database(main).isPresent()) {
      // Take no lock, to avoid a deadlock: a waiting writer blocks SQLite's reader, and a lock
      // taken here would block that writer.
      return Optional.of(reader.read(main, true));
    }
    if (!main.tryLock(LockRange.SHARED, OpenFile.Lock.READ)) {
      return Optional.empty();
    }
    try {
      if (!walMode) {
        return readIfUnchanged(main, false, reader);
      }
      if (!hasSidecars()) {
        return Optional.empty();
      }
      return raw ? readWithCheckpointsBlocked(main, reader) : Optional.of(reader.read(main, true));
    } finally {
      main.unlock(LockRange.SHARED);
    }
  }

  private <T> Optional<T> readWithCheckpointsBlocked(OpenFile main, Reader<T> reader)
      throws IOException {
    try (DescriptorCache.Lease shm = descriptorCache.lease(ports, db.shm(), false)) {
      try {
        return shm.file().tryLock(LockRange.MAIN_FILE_READER, OpenFile.Lock.READ)
            ? readIfUnchanged(main, true, reader)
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
    try (DatabaseFileSet fileSet = new DatabaseFileSet(ports, main, db.wal(), db.journal())) {
      Optional<Bytes> wal = fileSet.sidecar(CopyStore.WAL);
      return new Stamp(
          ports.lookup().identity(db.main()),
          facts.size(),
          facts.modified(),
          wal.isPresent() ? ports.walReader().walSalts(wal.get()) : OptionalLong.empty());
    }
  }

  private boolean hasSidecars() throws IOException {
    return ports.lookup().stat(db.wal()).isPresent() && ports.lookup().stat(db.shm()).isPresent();
  }
}
