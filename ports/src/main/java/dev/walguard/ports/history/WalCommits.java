package dev.walguard.ports.history;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.List;

/** Reads the commits of a live WAL one after another, and verifies their checksums. */
public interface WalCommits {
  /**
   * The end of a commit, or the start of a WAL.
   *
   * @param frames how many frames lie before it
   * @param checksum the running checksum of those frames; unused at the start
   */
  record Position(long salts, long frames, long checksum) {
    public static Position start(long salts) {
      return new Position(salts, 0, 0);
    }
  }

  /**
   * One commit.
   *
   * @param pageCount the size of the database after it
   * @param pages the page in each of its frames. A page may be there more than once
   * @param contents the content of each frame; none if the commit is too large to be kept in memory
   */
  record Commit(Position end, int pageCount, IntBuffer pages, List<byte[]> contents) {}

  /**
   * Returns some of the valid commits that follow a position, and none that ends after {@code
   * lastFrame}. The result is empty only if no such commit follows. The commits are found even if
   * the WAL has been restarted since, for as long as their frames are not overwritten.
   */
  List<Commit> read(Bytes wal, int pageSize, Position after, long lastFrame) throws IOException;

  /** Whether the frame before the position still has its salts and checksum. */
  boolean holds(Bytes wal, int pageSize, Position position) throws IOException;

  /** Returns the page in a frame, which is counted from 1. It is shorter if the WAL ends there. */
  byte[] content(Bytes wal, int pageSize, long frame) throws IOException;
}
