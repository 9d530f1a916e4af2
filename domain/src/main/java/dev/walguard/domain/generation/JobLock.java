package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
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
    GENERATIONS(LockRange.WRITER);
    private final LockRange range;

    Kind(LockRange range) {
      this.range = range;
    }
  }

  /** Work that may be refused, or may fail. */
  public interface Work<T> {
    T run() throws Refusal, IOException;
  }

  private final OpenFile file;

  private JobLock(OpenFile file) {
    this.file = file;
  }

  public static JobLock acquire(
      Ports ports,
      DatabaseFiles db,
      Ownership ownership,
      Kind kind,
      Duration wait,
      Progress progress)
      throws Refusal, IOException {
    Optional<String> unprotected = ports.files().whyUnprotected();
    if (unprotected.isPresent()) {
      throw new Refusal(
          Cause.IO,
          "%s cannot be locked here: %s. Nothing was changed. The verbs recover and backup need no lock when they write a new file with --output."
              .formatted(db.main(), unprotected.get()));
    }
    OpenFile file = ports.files().open(ports.tools().records().lockFile(db, ownership), true);
    try {
      for (long start = ports.time().nanos();
          !file.tryLock(kind.range, OpenFile.Lock.WRITE);
          ports.time().pause(PAUSE)) {
        progress.step("waiting for another job", 0, 0);
        if (Duration.ofNanos(ports.time().nanos() - start).compareTo(wait) >= 0) {
          throw RepairErrors.anotherJobRunning(db, wait);
        }
      }
      return new JobLock(file);
    } catch (Refusal | IOException e) {
      file.close();
      throw e;
    }
  }

  /** Runs the work, and releases the lock. */
  public <T> T runAndRelease(Work<T> work) throws Refusal, IOException {
    try (file) {
      return work.run();
    }
  }
}
