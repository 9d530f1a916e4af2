package dev.walguard.domain.snapshot;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.LockRange;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Compares two database files page by page. The page that holds SQLite's lock bytes is left out.
 */
public final class PageComparison {
  private static final int CHUNK = 1 << 20;
  private static final int MIN_PAGE_SIZE = 512;

  /** Receives one page that differs. */
  public interface Difference {
    void at(long offset, byte[] page, int length) throws IOException;
  }

  private PageComparison() {}

  /**
   * Whether two files of any page size have the same content. It assumes the smallest page size, so
   * that no page with data is left out together with the lock bytes.
   */
  public static boolean same(Bytes one, Bytes other) throws IOException {
    return one.size() == other.size() && differing(one, other, MIN_PAGE_SIZE).isEmpty();
  }

  public static BitSet differing(Bytes one, Bytes other, int pageSize) throws IOException {
    BitSet pages = new BitSet();
    differences(
        one, other, pageSize, (offset, page, length) -> pages.set((int) (offset / pageSize) + 1));
    return pages;
  }

  /** Reports each page of {@code one} that is missing or different in {@code other}. */
  public static void differences(Bytes one, Bytes other, int pageSize, Difference difference)
      throws IOException {
    long size = one.size();
    byte[] ours = new byte[(int) Math.min(CHUNK, size)];
    byte[] theirs = new byte[ours.length];
    for (long offset = 0; offset < size; offset += CHUNK) {
      int length = one.read(offset, ours, ours.length);
      int otherLength = other.read(offset, theirs, theirs.length);
      if (length < Math.min(CHUNK, size - offset)) {
        throw new EOFException("a file shrank while it was being compared");
      }
      for (int at = 0; at < length; at += pageSize) {
        int end = Math.min(length, at + pageSize);
        boolean same = end <= otherLength && Arrays.equals(ours, at, end, theirs, at, end);
        if (!same && offset + at != LockRange.DATABASE.start()) {
          difference.at(offset + at, Arrays.copyOfRange(ours, at, end), end - at);
        }
      }
    }
  }
}
