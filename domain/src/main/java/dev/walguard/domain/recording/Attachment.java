package dev.walguard.domain.recording;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A recorder's work on a database in WAL mode, from taking its hold on the files to letting go of
 * them.
 */
final class Attachment {
  /** With this many new frames, the writers are busy enough for the next poll to follow at once. */
  private static final int BUSY_FRAMES = 200;

  private final Resumption resumption;
  private final Time time;
  private final WalAttacher.Result.Attached attached;
  private final AttachedWal wal;
  private final HistoryWriter writer;
  private final WalCheckpoints.WriterControl control;
  private @Nullable WalFollower follower;
  private @Nullable WalCheckpoints checkpoints;
  private boolean abandoned;

  Attachment(
      Resumption resumption,
      Time time,
      WalAttacher.Result.Attached attached,
      HistoryWriter writer,
      WalCheckpoints.WriterControl control) {
    this.resumption = resumption;
    this.time = time;
    this.attached = attached;
    this.wal = attached.wal();
    this.writer = writer;
    this.control = control;
    this.abandoned = attached.abandoned();
  }

  AttachedWal wal() {
    return wal;
  }

  boolean hasResumed() {
    return follower != null;
  }

  /** Brings the history up to the database. This may read all of it. */
  void resume(Change.Kind kind, Progress progress) throws IOException {
    WalFollower resumed = resumption.resume(attached, writer, control.gate(), kind, progress);
    follower = resumed;
    checkpoints = new WalCheckpoints(time, wal, resumed, control);
  }

  /**
   * Records the new commits and a little of any image. Returns whether there is more to do at once.
   */
  boolean poll() throws IOException {
    WalFollower current = Objects.requireNonNull(follower);
    checkFiles();
    if (wal.index().isEmpty()) {
      return false;
    }
    abandoned = abandoned && !wal.sidecars().isIndexInUse();
    long newFrames =
        abandoned
            ? 0
            : Objects.requireNonNull(checkpoints).copyAndCheckpoint(writer.isWritingImage());
    current.copy();
    writer.sealIfDue();
    if (newFrames == 0) {
      saveStampIfAtRest();
    }
    return advanceImage(current) || newFrames >= BUSY_FRAMES;
  }

  /** Throws unless the files are in place, and the main file is at most damaged. */
  void checkFiles() throws IOException {
    FileFacts main = wal.main().facts();
    boolean intact = wal.isMainIntact();
    if (!wal.areSidecarsInPlace()
        || (!intact
            && (follower == null
                || wal.wasReplaced()
                || !follower.findsAtMostDamage()
                || wal.wasReplaced()))) {
      throw new Discontinuity("a file of the database was deleted, replaced or overwritten");
    }
    wal.acceptMain(main);
    if (!intact) {
      // SQLite may not be able to open the damaged file, which would end this attachment.
      writer.seal(Optional.empty());
      saveStampIfAtRest();
    }
  }

  /** With the main file's stamp, other processes can tell damage from a write without the WAL. */
  void saveStampIfAtRest() throws IOException {
    if (follower != null
        && follower.isCheckpointed()
        && !writer.hasUnsealedCommits()
        && !writer.saved().checkpointedMain().equals(Optional.of(wal.mainStamp()))) {
      writer.seal(Optional.of(wal.settledMainStamp()));
    }
  }

  private boolean advanceImage(WalFollower current) throws IOException {
    try {
      return writer.advanceImage(current);
    } catch (Discontinuity pageHasChanged) {
      if (wal.wasReplaced() || !current.findsAtMostDamage()) {
        throw pageHasChanged;
      }
      writer.abandonImage();
      return false;
    }
  }

  void checkpoint() throws IOException {
    if (follower != null && checkpoints != null && !abandoned && !follower.isCheckpointed()) {
      checkpoints.checkpoint();
    }
  }

  /** Records and seals the commits so far. */
  void flush() throws IOException {
    if (follower != null && !writer.isBroken()) {
      try {
        follower.copy();
      } finally {
        if (!writer.isBroken()) {
          writer.seal(Optional.empty());
        }
      }
    }
  }

  /** Finishes the image that is being written, if that is worth it. */
  void endImage() throws IOException {
    if (follower != null) {
      follower.copy();
      writer.endImage(follower);
    }
  }

  /**
   * Lets go of a database that is intact, as its last connection would: with a checkpoint, and
   * without a WAL if nobody else has it open.
   */
  void leave() throws IOException {
    checkFiles();
    flush();
    if (follower == null || checkpoints == null || abandoned) {
      return;
    }
    if (!follower.isCheckpointed()) {
      checkpoints.checkpoint();
    }
    writer.seal(follower.isCheckpointed() ? Optional.of(wal.settledMainStamp()) : Optional.empty());
    Checkpointer.Session last = wal.openSession();
    try (last) {
      wal.close();
    }
  }
}
