package dev.walguard.sqlite.history;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Encodes a page as ranges of its previous content, with new bytes between them. A general
 * compressor with the previous page as its dictionary gives about the same size, but takes ten
 * times as long, and could not keep up with a writer. An instance is for one thread.
 *
 * <p>The encoding is a series of steps: a count of new bytes, those bytes, and unless the page is
 * complete, the length and the offset of a range to copy.
 */
final class PageDelta {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Moved bytes are searched for only after this many that are not where they were. */
  private static final int BYTES_BEFORE_SEARCH = 48;

  private static final int INDEX_BITS = 11;

  /** Where the previous page has each word, by the word's hash. */
  private final int[] offsets = new int[1 << INDEX_BITS];

  void encode(byte[] previous, byte[] page, OutputStream out) throws IOException {
    int size = page.length;
    int done = 0;
    int shift = 0;
    boolean indexed = false;
    for (int at = 0; at <= size - Long.BYTES; ) {
      long word = (long) WORDS.get(page, at);
      int from = findNearby(previous, word, at, shift);
      if (from < 0 && (indexed || at - done >= BYTES_BEFORE_SEARCH)) {
        if (!indexed) {
          index(previous);
          indexed = true;
        }
        from = has(previous, offsets[slot(word)], word) ? offsets[slot(word)] : -1;
      }
      if (from < 0) {
        at++;
        continue;
      }
      for (; at > done && from > 0 && page[at - 1] == previous[from - 1]; at--) {
        from--;
      }
      int most = size - Math.max(at, from);
      int length = Arrays.mismatch(page, at, at + most, previous, from, from + most);
      length = length < 0 ? most : length;
      Fields.writeNumber(out, at - done);
      out.write(page, done, at - done);
      Fields.writeNumber(out, length);
      Fields.writeNumber(out, from);
      shift = from - at;
      at += length;
      done = at;
    }
    if (done < size) {
      Fields.writeNumber(out, size - done);
      out.write(page, done, size - done);
    }
  }

  static void decode(DataInputStream in, byte[] previous, byte[] into) throws IOException {
    int size = into.length;
    for (int done = 0; done < size; ) {
      int added = Fields.readInt(in, size - done);
      in.readFully(into, done, added);
      done += added;
      if (done < size) {
        int length = Fields.readInt(in, size - done);
        Fields.require(length > 0, "a page has an empty range");
        System.arraycopy(previous, Fields.readInt(in, size - length), into, done, length);
        done += length;
      }
    }
  }

  /** Inserting or deleting a cell moves the cell pointers after it by two bytes. */
  private static int findNearby(byte[] previous, long word, int at, int lastShift) {
    if (has(previous, at, word)) {
      return at;
    }
    if (has(previous, at + lastShift, word)) {
      return at + lastShift;
    }
    if (has(previous, at - 2, word)) {
      return at - 2;
    }
    return has(previous, at + 2, word) ? at + 2 : -1;
  }

  private static boolean has(byte[] previous, int at, long word) {
    return at >= 0 && at <= previous.length - Long.BYTES && (long) WORDS.get(previous, at) == word;
  }

  /** Entries from earlier pages may stay, because each is compared before it is used. */
  private void index(byte[] previous) {
    int step = Math.max(Long.BYTES, previous.length >> (INDEX_BITS - 1));
    for (int at = 0; at <= previous.length - Long.BYTES; at += step) {
      offsets[slot((long) WORDS.get(previous, at))] = at;
    }
  }

  private static int slot(long word) {
    return (int) ((word * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - INDEX_BITS));
  }
}
