package dev.walguard.domain.recording;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.util.Optional;

/** Takes a recorder's hold on a database, if that is in WAL mode and safe to open. */
public final class WalAttacher {
  /** The result of one attempt. */
  sealed interface Result {
    /**
     * The hold has been taken.
     *
     * @param abandoned whether the WAL has frames although no program uses it. It may then be stale
     *     or wanted for a repair, and is not checkpointed
     */
    record Attached(AttachedWal wal, int pageSize, boolean abandoned) implements Result {}

    record RollbackJournal() implements Result {}

    /** There is nothing to record yet. */
    record Empty() implements Result {}
  }

  private final OpenPreconditions openPreconditions;
  private final DescriptorLeases descriptorLeases;
  private final SidecarOpener sidecarOpener;
  private final Checkpointer checkpointer;
  private final HeaderReader headerReader;
  private final FileLookup lookup;
  private final Time time;

  public WalAttacher(
      OpenPreconditions openPreconditions,
      DescriptorLeases descriptorLeases,
      SidecarOpener sidecarOpener,
      Checkpointer checkpointer,
      HeaderReader headerReader,
      FileLookup lookup,
      Time time) {
    this.openPreconditions = openPreconditions;
    this.descriptorLeases = descriptorLeases;
    this.sidecarOpener = sidecarOpener;
    this.checkpointer = checkpointer;
    this.headerReader = headerReader;
    this.lookup = lookup;
    this.time = time;
  }

  /** Refuses whenever a guarded open would, and if a lost WAL waits to be replayed. */
  Result attach(DatabaseFiles db) throws Refusal, IOException {
    if (lookup.size(db.main()) == 0) {
      return new Result.Empty();
    }
    DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false);
    Result result = new Result.RollbackJournal();
    try {
      FileHeader header =
          headerReader
              .database(main.file())
              .orElseThrow(() -> new IOException("it has no SQLite header"));
      if (header.wal()) {
        openPreconditions.check(db.main(), OpenMode.READ);
        result = attach(db, main, header.pageSize());
      }
      return result;
    } finally {
      if (!(result instanceof Result.Attached)) {
        BestEffort.run(() -> main.file().unlock(LockRange.SHARED));
        main.close();
      }
      descriptorLeases.sweep();
    }
  }

  private Result attach(DatabaseFiles db, DescriptorCache.Lease main, int pageSize)
      throws IOException {
    if (!Geometry.isPageSize(pageSize) || lookup.size(db.journal()) > 0) {
      throw new IOException("its header is damaged, or it has an unfinished rollback journal");
    }
    // This lock comes first, so that closing the session cannot checkpoint anything.
    if (!main.file().tryLock(LockRange.SHARED, OpenFile.Lock.READ)) {
      throw new IOException("a connection has it locked exclusively");
    }
    boolean abandoned = lookup.size(db.wal()) > 0 && !sidecarOpener.inUse(db.shm());
    Checkpointer.Session session = checkpointer.open(db.main());
    AttachedWal wal = null;
    try (session) {
      OpenSidecars sidecars =
          sidecarOpener.open(db.wal(), Optional.of(db.shm()), /* writable= */ false);
      wal = new AttachedWal(lookup, time, checkpointer, db, main, sidecars);
      wal.holdCheckpoints();
    } catch (IOException e) {
      if (wal != null) {
        wal.close();
      }
      throw e;
    }
    return new Result.Attached(wal, pageSize, abandoned);
  }

  /** Called once the hold is gone, to close the descriptors that had to wait for SQLite's. */
  void afterDetach() {
    descriptorLeases.sweep();
  }
}
