package dev.walguard.domain.recording;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets a recorder hold guarded writers back for a moment, so that they wait instead of getting
 * {@code SQLITE_BUSY}. The writers of other processes take part through the lock file.
 */
public final class WriteGate {
  private static final Duration PAUSE = Duration.ofMillis(1);
  private static final long MAX_WAIT_NANOS = Duration.ofSeconds(2).toNanos();
  private static final Duration CLOSING_TIMEOUT = Duration.ofMillis(100);

  private final Time time;
  private final ReentrantReadWriteLock statements = new ReentrantReadWriteLock(/* fair= */ true);
  private volatile boolean holdsCommitters;
  private volatile boolean committerWaits;
  private volatile boolean recorderIsBehind;

  /** The lock file, while another process is the recorder. */
  private volatile @Nullable OpenFile recorderElsewhere;

  /**
   * How many statements share the lock on {@link #sharedFile}. This object's monitor guards both.
   */
  private int sharers;

  private @Nullable OpenFile sharedFile;

  WriteGate(Time time) {
    this.time = time;
  }

  /**
   * Called before a statement that may take SQLite's write lock. Pass the result to {@link #exit}.
   */
  public boolean enter() {
    statements.readLock().lock();
    return recorderElsewhere != null && share();
  }

  public void exit(boolean entered) {
    if (entered) {
      unshare();
    }
    statements.readLock().unlock();
  }

  /**
   * Called after a commit. Here a connection has no read transaction, which would keep the WAL from
   * restarting.
   */
  public void afterCommit() {
    for (long start = mustWait() ? time.nanos() : 0;
        mustWait() && time.nanos() - start < MAX_WAIT_NANOS;
        time.pause(PAUSE)) {
      committerWaits = true;
    }
  }

  private boolean mustWait() {
    return holdsCommitters || recorderIsBehind;
  }

  /**
   * A writer that is faster than the recorder has to wait for it, or the WAL would keep growing.
   */
  void setRecorderBehind(boolean behind) {
    recorderIsBehind = behind;
  }

  synchronized void setRecorderElsewhere(@Nullable OpenFile lockFile) {
    recorderElsewhere = lockFile;
  }

  /** Has each writer wait after its next commit, and waits briefly for the first to get there. */
  void holdCommitters() {
    committerWaits = false;
    holdsCommitters = true;
    for (int left = 25; !committerWaits && left > 0; left--) {
      time.pause(PAUSE);
    }
  }

  void releaseCommitters() {
    holdsCommitters = false;
  }

  /**
   * Runs the work while no guarded statement can take the write lock. It does not run if one of
   * those takes long.
   */
  void whileClosed(OpenFile lockFile, BestEffort.Cleanup work) throws IOException {
    try {
      if (!statements.writeLock().tryLock(CLOSING_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted");
    }
    try {
      for (long start = time.nanos(); time.nanos() - start < CLOSING_TIMEOUT.toNanos(); ) {
        if (lockFile.tryLock(JobLock.Kind.WRITERS.range(), OpenFile.Lock.WRITE)) {
          work.run();
          return;
        }
      }
    } finally {
      statements.writeLock().unlock();
      lockFile.unlock(JobLock.Kind.WRITERS.range());
    }
  }

  /** A failure is ignored, because history must never fail a write. */
  private synchronized boolean share() {
    OpenFile file = sharers == 0 ? recorderElsewhere : sharedFile;
    try {
      for (long start = time.nanos();
          file != null && time.nanos() - start < MAX_WAIT_NANOS;
          time.pause(PAUSE)) {
        if (sharers > 0 || file.tryLock(JobLock.Kind.WRITERS.range(), OpenFile.Lock.READ)) {
          sharedFile = file;
          sharers++;
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      return false;
    }
  }

  private synchronized void unshare() {
    OpenFile file = sharedFile;
    if (--sharers == 0 && file != null) {
      BestEffort.run(() -> file.unlock(JobLock.Kind.WRITERS.range()));
    }
  }
}
