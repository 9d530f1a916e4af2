package dev.walguard.sqlite.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;

/**
 * Buffers the reads of a file that does not change. It reads ahead for as long as the reads move
 * forward.
 */
final class ReadAhead implements Bytes {
  private static final int WINDOW_BYTES = 64 << 10;

  private final Bytes file;
  private final byte[] window = new byte[WINDOW_BYTES];
  private long start;
  private int filled;
  private long lastMiss = -WINDOW_BYTES;

  ReadAhead(Bytes file) {
    this.file = file;
  }

  @Override
  public long size() throws IOException {
    return file.size();
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    if (offset < start || offset + length > start + filled) {
      boolean forward = follows(offset, start + filled) || follows(offset, lastMiss);
      if (!forward || length > WINDOW_BYTES / 4) {
        lastMiss = offset + length;
        return file.read(offset, into, length);
      }
      filled = 0;
      start = offset;
      filled = file.read(offset, window, WINDOW_BYTES);
    }
    int count = (int) Math.min(length, start + filled - offset);
    System.arraycopy(window, (int) (offset - start), into, 0, count);
    return count;
  }

  /** Small gaps count as moving forward, because other trees' pages lie between a table's pages. */
  private static boolean follows(long offset, long end) {
    return offset >= end && offset - end < WINDOW_BYTES / 4;
  }
}
