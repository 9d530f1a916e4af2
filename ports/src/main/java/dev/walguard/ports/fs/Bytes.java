package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** A sequence of bytes that can be read at any offset, such as an open file. */
public interface Bytes {
  Bytes NONE =
      new Bytes() {
        @Override
        public long size() {
          return 0;
        }

        @Override
        public int read(long offset, byte[] into, int length) {
          return 0;
        }
      };

  /** Returns the bytes of an array, which is not copied. */
  static Bytes of(byte[] array) {
    return new Bytes() {
      @Override
      public long size() {
        return array.length;
      }

      @Override
      public int read(long offset, byte[] into, int length) {
        int start = (int) Math.min(offset, array.length);
        int count = Math.min(length, array.length - start);
        System.arraycopy(array, start, into, 0, count);
        return count;
      }
    };
  }

  long size() throws IOException;

  /** Fills the start of {@code into}; returns less than {@code length} only at the end. */
  int read(long offset, byte[] into, int length) throws IOException;

  /**
   * Has the operating system append a range of these bytes to a file directly. Returns how many
   * bytes it appended, which is zero if it cannot.
   */
  default long appendTo(Path file, long offset, long length) throws IOException {
    return 0;
  }

  /** Up to {@code length} bytes; fewer only at the end. */
  default byte[] read(long offset, int length) throws IOException {
    byte[] bytes = new byte[length];
    int count = read(offset, bytes, length);
    return count == length ? bytes : Arrays.copyOf(bytes, count);
  }
}
