package dev.walguard.sqlite.format;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;

/** The checksum that SQLite's checksum VFS keeps in the last 8 bytes of every page. */
final class PageChecksums {
  private static final int LENGTH = 8;

  private PageChecksums() {}

  /** Two running sums over the page's little-endian words, as in a WAL frame. */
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

  static void writeAll(Path path, int pageSize, Progress progress) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      long pages = file.length() / pageSize;
      byte[] page = new byte[pageSize];
      for (long done = 0; done < pages; done++) {
        progress.step("writing page checksums", done, pages);
        write(file, done * pageSize, page);
      }
    }
  }

  static boolean firstIsRight(RandomAccessFile file, FileHeader header) throws IOException {
    int pageSize = header.pageSize();
    if (header.reservedBytes() != LENGTH
        || !Geometry.isPageSize(pageSize)
        || file.length() < pageSize) {
      return false;
    }
    byte[] page = new byte[pageSize];
    file.seek(0);
    file.readFully(page);
    byte[] checksum = Arrays.copyOfRange(page, pageSize - LENGTH, pageSize);
    return !Arrays.equals(checksum, new byte[LENGTH]) && Arrays.equals(page, withChecksum(page));
  }

  /** Sets right the checksum of the page at this offset. The buffer has the size of a page. */
  static void write(RandomAccessFile file, long offset, byte[] buffer) throws IOException {
    file.seek(offset);
    file.readFully(buffer);
    byte[] wanted = withChecksum(buffer);
    if (!Arrays.equals(buffer, wanted)) {
      file.seek(offset + buffer.length - LENGTH);
      file.write(wanted, buffer.length - LENGTH, LENGTH);
    }
  }
}
