package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads a WAL and its wal-index without SQLite. */
public interface WalReader {
  /** A file that is no WAL reads as one without frames. The source must stay open. */
  Log read(Bytes wal) throws IOException;

  /**
   * Whether the WAL has these salts, and a commit that ends with this frame. It may look at that
   * frame alone, and so miss damage before it.
   *
   * @param frame counts from 1
   */
  default boolean hasCommitAt(Bytes wal, long salts, long frame) throws IOException {
    Log log = read(wal);
    return log.salts() == salts && log.committed().size() >= frame;
  }

  /**
   * The frame that ends the last valid commit, or {@code known} if none follows that frame. It need
   * not read the frames up to {@code known} again.
   *
   * @param known a frame that ends a commit, counted from 1; or zero
   */
  default long lastCommit(Bytes wal, long known) throws IOException {
    return Math.max(known, read(wal).committed().size());
  }

  /**
   * A WAL's frames.
   *
   * @param length where the last valid commit ends
   * @param committed the frames up to there
   * @param previous what is left, behind those, of the commits from before the WAL started again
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

  /** Up to the last valid commit; empty if there is none. */
  Optional<JournalReader.Overlay> ofWal(Bytes wal) throws IOException;

  /**
   * How many commit frames of the WAL lie behind its last valid one, also if its header is gone.
   * The page size is a fallback, and may be 0.
   */
  long strandedCommits(Bytes wal, int pageSize) throws IOException;

  /** Empty if the {@code -shm} is not set up, or is being rewritten this instant. */
  Optional<WalReader.WalIndex> walIndex(Bytes shm) throws IOException;

  /** The salts that tie a WAL's frames together; empty if it has no header. */
  OptionalLong walSalts(Bytes wal) throws IOException;

  /**
   * Whether the WAL's header shows that it has started again after a checkpoint. False proves
   * nothing.
   */
  default boolean walWasRestarted(Bytes wal) throws IOException {
    return false;
  }

  /** How far a WAL reaches, and how far checkpoints have come and tried to come. */
  record WalIndex(long salts, long frames, long backfilled, long attempted) {}
}
