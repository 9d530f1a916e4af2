package dev.walguard.ports;

import java.io.IOException;
import java.util.List;

/** Reads a WAL frame by frame. */
public interface Frames {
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
}
