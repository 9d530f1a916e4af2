package dev.walguard.fakes;

import dev.walguard.ports.fs.Bytes;
import java.io.EOFException;
import java.io.IOException;

/** An array, to read. */
public record ArrayBytes(byte[] array) implements Bytes {
  /** Throws if the source turns out shorter than it said. */
  public static byte[] all(Bytes source) throws IOException {
    int size = Math.toIntExact(source.size());
    byte[] bytes = source.read(0, size);
    if (bytes.length < size) {
      throw new EOFException("a file shrank while it was being copied");
    }
    return bytes;
  }

  @Override
  public long size() {
    return array.length;
  }

  @Override
  public int read(long offset, byte[] into, int length) {
    int count = (int) Math.max(0, Math.min(length, array.length - offset));
    System.arraycopy(array, (int) Math.min(offset, array.length), into, 0, count);
    return count;
  }
}
