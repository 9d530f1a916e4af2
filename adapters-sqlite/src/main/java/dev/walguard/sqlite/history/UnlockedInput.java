package dev.walguard.sqlite.history;

import java.io.IOException;
import java.io.InputStream;

/** A buffered stream for one thread. The JDK's takes a lock for every byte. */
final class UnlockedInput extends InputStream {
  private final InputStream source;
  private final byte[] buffer = new byte[1 << 15];
  private int at;
  private int filled;

  UnlockedInput(InputStream source) {
    this.source = source;
  }

  @Override
  public int read() throws IOException {
    return at < filled || fill() ? buffer[at++] & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length > 0 && at == filled && !fill()) {
      return -1;
    }
    int count = Math.min(length, filled - at);
    System.arraycopy(buffer, at, into, offset, count);
    at += count;
    return count;
  }

  private boolean fill() throws IOException {
    at = 0;
    filled = Math.max(0, source.read(buffer));
    return filled > 0;
  }
}
