package dev.walguard.domain.generation;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * A file lock that keeps two jobs, such as a repair and a backup, from working on one database at
 * once. The operating system releases it if its process dies.
 */
public final class JobLock {
  private static final Duration PAUSE = Duration.ofMillis(25);

  /**
   * The independent locks in the lock file. {@code GENERATIONS} covers work on retired WALs, which
   * an open may have to do. It is separate from {@code JOBS} so that an open never waits for a
   * backup.
   */
  public enum Kind {
    JOBS(LockRange.DATABASE),
    GENERATIONS(LockRange.WRITER),
    /** Held by a job that replaces the content, so that a recorder lets go of the database. */
    REPLACING(LockRange.CHECKPOINT),
    /** Held by the one process that records the database's history. */
    RECORDER(LockRange.MAIN_FILE_READER),
    /** Shared by other processes' guarded writers, and taken by the recorder to hold them back. */
    WRITERS(LockRange.IN_USE);
    private final LockRange range;

    Kind(LockRange range) {
      this.range = range;
    }

    public LockRange range() {
      return range;
    }
  }

  /** Work that may be refused, or may fail. */
  public interface Work<T> {
    T run() throws Refusal, IOException;
  }

  private final OpenFiles openFiles;
  private final Time time;
  private final RepairRecords repairRecords;

  public JobLock(OpenFiles openFiles, Time time, RepairRecords repairRecords) {
    this.openFiles = openFiles;
    this.time = time;
    this.repairRecords = repairRecords;
  }

  /** Takes the lock, and returns the open lock file. Closing that file releases the lock. */
  public OpenFile acquire(
      DatabaseFiles db, Ownership ownership, Kind kind, Duration wait, Progress progress)
      throws Refusal, IOException {
    Optional<String> unprotected = openFiles.whyUnprotected();
    if (unprotected.isPresent()) {
      throw new Refusal(
          Cause.IO,
          "%s cannot be locked here: %s. Nothing was changed. The verbs recover and backup need no lock when they write a new file with --output."
              .formatted(db.main(), unprotected.get()));
    }
    OpenFile file = open(db, ownership);
    try {
      for (long start = time.nanos();
          !file.tryLock(kind.range, OpenFile.Lock.WRITE);
          time.pause(PAUSE)) {
        progress.step("waiting for another job", 0, 0);
        if (Duration.ofNanos(time.nanos() - start).compareTo(wait) >= 0) {
          throw RepairErrors.anotherJobRunning(db, wait);
        }
      }
      return file;
    } catch (Refusal | IOException e) {
      file.close();
      throw e;
    }
  }

  /** Opens the lock file without taking any lock. */
  public OpenFile open(DatabaseFiles db, Ownership ownership) throws IOException {
    return openFiles.open(repairRecords.lockFile(db, ownership), /* writable= */ true);
  }

  /** Takes the lock, runs the work, and releases the lock. */
  public <T> T run(
      DatabaseFiles db,
      Ownership ownership,
      Kind kind,
      Duration wait,
      Progress progress,
      Work<T> work)
      throws Refusal, IOException {
    OpenFile lock = acquire(db, ownership, kind, wait, progress);
    try (lock) {
      return work.run();
    }
  }
}
