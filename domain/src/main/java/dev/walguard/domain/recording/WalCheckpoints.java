package dev.walguard.domain.recording;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;

/**
 * Checkpoints an attached WAL so that it stays bounded, without losing a commit that is not
 * recorded yet.
 *
 * <p>SQLite restarts a WAL when a write begins while the main file has all of its frames. That
 * needs a moment without commits. Under a steady writer, the recorder makes such a moment by
 * holding the writers back, or, if it may not, lets the application's own checkpoint run and
 * watches closely.
 */
final class WalCheckpoints {
  /**
   * A guarded connection's own checkpoint comes only after this many frames, in case nobody
   * records.
   */
  static final int GUARDED_AUTOCHECKPOINT_FRAMES = 20_000;

  private static final int GUARDED_FRAMES = 4000;

  /**
   * Below SQLite's default of 1,000, above which each commit tries a checkpoint that the recorder
   * blocks.
   */
  private static final int PLAIN_FRAMES = 800;

  private static final int EXPOSURE_FRAMES = 1200;

  /** A checkpoint that runs freely may destroy a page that an unfinished image needs. */
  private static final int EXPOSURE_FRAMES_DURING_IMAGE = 60_000;

  private static final long FIRST_IDLE_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long LAST_IDLE_NANOS = Duration.ofSeconds(30).toNanos();
  private static final long EXPOSURE_NANOS = Duration.ofMillis(50).toNanos();
  private static final long OTHER_CHECKPOINT_NANOS = Duration.ofMillis(500).toNanos();
  private static final Duration LOCK_TIMEOUT = Duration.ofMillis(20);
  private static final int LOCK_TRIES = 25;
  private static final Duration PAUSE = Duration.ofMillis(1);

  /**
   * How the writers may be held back.
   *
   * @param lockFile the database's lock file, through which other processes' guarded writers wait
   */
  record WriterControl(RecordingSettings.Writers writers, WriteGate gate, OpenFile lockFile) {}

  private final Time time;
  private final AttachedWal wal;
  private final WalFollower follower;
  private final WriterControl control;
  private final int framesPerCheckpoint;
  private WalReader.WalIndex last = new WalReader.WalIndex(0, 0, 0, 0);
  private long nextAtFrames;
  private long framesAtCheckpoint;
  private long quietSince;
  private long idleNanos = FIRST_IDLE_NANOS;

  WalCheckpoints(Time time, AttachedWal wal, WalFollower follower, WriterControl control) {
    this.time = time;
    this.wal = wal;
    this.follower = follower;
    this.control = control;
    this.framesPerCheckpoint =
        control.writers == RecordingSettings.Writers.GUARDED ? GUARDED_FRAMES : PLAIN_FRAMES;
    this.nextAtFrames = framesPerCheckpoint;
    this.quietSince = time.nanos();
  }

  /** Records the new commits, and checkpoints if that is due. Returns how many frames were new. */
  long copyAndCheckpoint(boolean imageIsUnfinished) throws IOException {
    WalReader.WalIndex index = wal.requireIndex();
    boolean sameWal = index.salts() == last.salts();
    long newFrames = index.frames() - (sameWal ? last.frames() : 0);
    nextAtFrames = sameWal ? nextAtFrames : framesPerCheckpoint;
    if (newFrames > 0) {
      quietSince = time.nanos();
      idleNanos = FIRST_IDLE_NANOS;
    }
    boolean pending = index.backfilled() < index.frames();
    if (pending && wal.sidecars().checkpointRunning() && wal.sidecars().writerRunning()) {
      checkpoint();
    } else if (pending && index.frames() >= nextAtFrames) {
      makeWalRestart(index.frames(), imageIsUnfinished);
      nextAtFrames = index.frames() + framesPerCheckpoint / 4;
    } else if (time.nanos() - quietSince >= idleNanos) {
      tidyWhileIdle(pending);
      quietSince = time.nanos();
      idleNanos = pending ? Math.min(2 * idleNanos, LAST_IDLE_NANOS) : idleNanos;
    }
    last = follower.copy();
    return newFrames;
  }

  /** Checkpoints as far as the writers and readers allow. */
  void checkpoint() throws IOException {
    try (Checkpointer.Session session = wal.openSession()) {
      checkpointRecorded(session);
    }
  }

  /**
   * The application's close no longer checkpoints, so the main file is brought up to date here. A
   * WAL that nobody uses is emptied too, because SQLite would apply it to a backup that is copied
   * over the database.
   */
  private void tidyWhileIdle(boolean pending) throws IOException {
    boolean unused = !wal.sidecars().isIndexInUse() && wal.sidecars().wal().size() > 0;
    if (pending || unused) {
      try (Checkpointer.Session session = wal.openSession()) {
        if (checkpointRecorded(session) && unused) {
          session.truncate();
        }
      }
    }
  }

  private void makeWalRestart(long frames, boolean imageIsUnfinished) throws IOException {
    try (Checkpointer.Session session = wal.openSession()) {
      boolean farBehind =
          control.writers == RecordingSettings.Writers.GUARDED && frames > 2L * framesPerCheckpoint;
      // This first checkpoint does most of the work while the writers go on.
      if (!farBehind && checkpointRecorded(session)) {
        return;
      }
      switch (control.writers) {
        case UNDISTURBED -> {
          if (frames >= (imageIsUnfinished ? EXPOSURE_FRAMES_DURING_IMAGE : EXPOSURE_FRAMES)) {
            awaitApplicationsCheckpoint();
          }
        }
        case LOCKED_OUT -> checkpointUnderWriteLock(session, LOCK_TRIES);
        case GUARDED -> checkpointBehindGate(session);
      }
    }
  }

  private void checkpointBehindGate(Checkpointer.Session session) throws IOException {
    control.gate.holdCommitters();
    try {
      if (!checkpointRecorded(session) && !isBlockedByReader()) {
        control.gate.whileClosed(control.lockFile, () -> checkpointUnderWriteLock(session, 1));
      }
    } finally {
      control.gate.releaseCommitters();
    }
  }

  /** Whether no commit has spoiled the last checkpoint, so that the write lock would not help. */
  private boolean isBlockedByReader() throws IOException {
    return wal.requireIndex().frames() == framesAtCheckpoint;
  }

  private void checkpointUnderWriteLock(Checkpointer.Session session, int tries)
      throws IOException {
    for (int left = tries; left > 0; left--) {
      follower.copy();
      if (session.beginWrite(LOCK_TIMEOUT)) {
        checkpointInTransaction(session);
        return;
      }
    }
  }

  /** Returns whether the main file has all commits afterwards. */
  private boolean checkpointRecorded(Checkpointer.Session session) throws IOException {
    session.beginRead();
    checkpointInTransaction(session);
    return follower.isCheckpointed();
  }

  /**
   * The open transaction keeps every checkpoint from going beyond the commits that are recorded
   * here. It is ended.
   */
  private void checkpointInTransaction(Checkpointer.Session session) throws IOException {
    try {
      framesAtCheckpoint = follower.copy().frames();
      wal.requireIntact();
      wal.allowCheckpoints();
      try {
        session.checkpoint();
        awaitWaitingCheckpoint();
      } finally {
        wal.holdCheckpoints();
      }
      follower.copy();
    } finally {
      session.end();
    }
  }

  /**
   * An application's FULL, RESTART or TRUNCATE checkpoint holds the write lock, and tries again
   * only after a pause.
   */
  private void awaitWaitingCheckpoint() throws IOException {
    for (long start = time.nanos();
        wal.sidecars().checkpointRunning()
            && wal.index().filter(index -> index.backfilled() < framesAtCheckpoint).isPresent()
            && time.nanos() - start < OTHER_CHECKPOINT_NANOS; ) {
      time.pause(PAUSE);
    }
  }

  /**
   * Lets go of the WAL until the application's checkpoint has copied all of it. If this thread is
   * held up for long meanwhile, commits are overwritten before they are recorded, and the follower
   * notices.
   */
  private void awaitApplicationsCheckpoint() throws IOException {
    follower.expose();
    wal.allowCheckpoints();
    try {
      for (long start = time.nanos();
          follower.copyWhileExposed()
              && (time.nanos() - start < EXPOSURE_NANOS || wal.sidecars().checkpointRunning()); ) {
        time.pause(PAUSE);
      }
    } finally {
      wal.holdCheckpoints();
    }
  }
}
