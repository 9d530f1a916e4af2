package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads a WAL and its wal-index without SQLite. */
public interface WalReader {
  /**
   * Lists the WAL's frames. A file that is not a WAL reads as a WAL without frames. The source must
   * stay open while the result is in use.
   */
  Log read(Bytes wal) throws IOException;

  /**
   * Whether the WAL has these salts, and a commit that ends with this frame. An implementation may
   * read that frame alone, and so miss damage before it.
   *
   * @param frame the frame's number, counted from 1
   */
  default boolean hasCommitAt(Bytes wal, long salts, long frame) throws IOException {
    Log log = read(wal);
    return log.salts() == salts && log.committed().size() >= frame;
  }

  /**
   * Returns the number of the frame that ends the last valid commit, or {@code known} if no commit
   * follows that frame. The frames up to {@code known} need not be read again.
   *
   * @param known a frame that ends a commit, counted from 1; or zero
   */
  default long lastCommit(Bytes wal, long known) throws IOException {
    return Math.max(known, read(wal).committed().size());
  }

  /**
   * The frames of a WAL.
   *
   * @param length the offset at which the last valid commit ends
   * @param committed the frames up to that offset
   * @param previous the frames after that offset that remain of commits from before the WAL's last
   *     restart
   */
  record Log(
      Bytes source,
      long salts,
      int pageSize,
      long length,
      List<Frame> committed,
      List<Frame> previous) {
    public long commits() {
      return committed.stream().filter(Frame::commit).count();
    }
  }

  /** One page image. {@code checksum} covers all frames up to this one. */
  record Frame(long page, boolean commit, long checksum, long offset) {}

  /**
   * Returns the newest image of each page up to the WAL's last valid commit; empty if there is no
   * such commit.
   */
  Optional<JournalReader.Overlay> ofWal(Bytes wal) throws IOException;

  /**
   * Returns the newest image of each page among exactly the frames that a wal-index counts. It is
   * empty unless the WAL has the index's salts, and all of those frames are valid.
   */
  default Optional<JournalReader.Overlay> ofWal(Bytes wal, WalIndex index) throws IOException {
    Log log = read(wal);
    return log.salts() == index.salts() && log.committed().size() == index.frames()
        ? ofWal(wal)
        : Optional.empty();
  }

  /**
   * Counts the commit frames after the last valid one, which SQLite would ignore. This works even
   * if the WAL's header is destroyed. The page size is a fallback, and may be 0.
   */
  long strandedCommits(Bytes wal, int pageSize) throws IOException;

  /**
   * Reads the wal-index header; empty if the {@code -shm} is not initialized, or is being rewritten
   * at this instant.
   */
  Optional<WalReader.WalIndex> walIndex(Bytes shm) throws IOException;

  /** The salts that tie a WAL's frames together; empty if it has no header. */
  OptionalLong walSalts(Bytes wal) throws IOException;

  /**
   * Whether the WAL's header shows that the WAL was restarted after a checkpoint. A result of false
   * proves nothing.
   */
  default boolean walWasRestarted(Bytes wal) throws IOException {
    return false;
  }

  /**
   * The state of a WAL according to its wal-index.
   *
   * @param frames the number of committed frames in the WAL
   * @param backfilled the number of frames that checkpoints have copied to the main file
   * @param attempted the number of frames that a checkpoint has begun to copy
   */
  record WalIndex(long salts, long frames, long backfilled, long attempted) {}
}
