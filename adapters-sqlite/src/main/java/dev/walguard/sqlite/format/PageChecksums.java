package dev.walguard.sqlite.format;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Computes the checksum that SQLite's checksum VFS keeps in the last 8 bytes of every page. */
final class PageChecksums {
  private static final int LENGTH = 8;

  private PageChecksums() {}

  /**
   * Returns a copy of the page that ends in its checksum: two running sums over the page's
   * little-endian words, as in a WAL frame.
   */
  static byte[] withChecksum(byte[] page) {
    ByteBuffer words = ByteBuffer.wrap(page.clone()).order(ByteOrder.LITTLE_ENDIAN);
    int first = 0;
    int second = 0;
    while (words.remaining() > LENGTH) {
      first += words.getInt() + second;
      second += words.getInt() + first;
    }
    return words.putInt(first).putInt(second).array();
  }

  /**
   * Returns whether the header reserves room for a checksum, and the complete page ends in a valid
   * one that is not zero.
   */
  static boolean hasValidChecksum(byte[] page, FileHeader header) {
    int pageSize = header.pageSize();
    if (header.reservedBytes() != LENGTH
        || !Geometry.isPageSize(pageSize)
        || page.length != pageSize) {
      return false;
    }
    byte[] checksum = Arrays.copyOfRange(page, pageSize - LENGTH, pageSize);
    return !Arrays.equals(checksum, new byte[LENGTH]) && Arrays.equals(page, withChecksum(page));
  }
}
