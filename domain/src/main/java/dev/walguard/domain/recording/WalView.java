package dev.walguard.domain.recording;

import dev.walguard.domain.rot.PageContents;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Reads a database as it was at one position in its WAL: a page is its last frame before that
 * position, or else it is in the main file.
 */
final class WalView implements PageContents.Source {
  private final WalCommits walCommits;
  private final Bytes main;
  private final Bytes wal;
  final int pageSize;
  private final BitSet inWal = new BitSet();

  /** For each page in {@link #inWal}, its last frame. */
  private int[] frames = new int[0];

  WalView(WalCommits walCommits, Bytes main, Bytes wal, int pageSize) {
    this.walCommits = walCommits;
    this.main = main;
    this.wal = wal;
    this.pageSize = pageSize;
  }

  /** A page beyond the end of the file reads as zeros, as it does for SQLite. */
  @Override
  public byte[] page(int number) throws IOException {
    if (isInWal(number)) {
      return frame(frames[number]);
    }
    byte[] content = new byte[pageSize];
    main.read((number - 1L) * pageSize, content, pageSize);
    return content;
  }

  boolean isInWal(int page) {
    return inWal.get(page);
  }

  /** Returns the pages as they are after the commit that follows this view's position. */
  PageContents.Source after(WalCommits.Commit commit) {
    IntBuffer pages = commit.pages();
    // Each element is a page and the index of one of its frames, so the last frame of a page sorts
    // last.
    long[] sorted = new long[pages.limit()];
    Arrays.setAll(sorted, i -> ((long) pages.get(i) << Integer.SIZE) | i);
    Arrays.sort(sorted);
    return number -> {
      int at =
          -Arrays.binarySearch(sorted, ((long) number << Integer.SIZE) | Integer.MAX_VALUE) - 2;
      if (at < 0 || sorted[at] >>> Integer.SIZE != number) {
        return page(number);
      }
      int index = (int) sorted[at];
      return commit.contents().isEmpty()
          ? frame(commit.end().frames() - sorted.length + 1 + index)
          : commit.contents().get(index);
    };
  }

  /** Moves the position behind the commit. */
  void advance(WalCommits.Commit commit) {
    IntBuffer pages = commit.pages();
    for (int i = 0; i < pages.limit(); i++) {
      int page = pages.get(i);
      if (page <= commit.pageCount()) {
        if (page >= frames.length) {
          frames = Arrays.copyOf(frames, commit.pageCount() + commit.pageCount() / 8 + 1);
        }
        frames[page] = (int) (commit.end().frames() - pages.limit() + 1 + i);
        inWal.set(page);
      }
    }
  }

  /**
   * Called once the main file has all frames up to the position, because SQLite may then overwrite
   * them.
   */
  void forgetFrames() {
    inWal.clear();
  }

  private byte[] frame(long number) throws IOException {
    byte[] content = walCommits.content(wal, pageSize, number);
    if (content.length < pageSize) {
      throw new Discontinuity("the WAL was cut short");
    }
    return content;
  }
}
