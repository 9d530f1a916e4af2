package dev.walguard.domain.history;

import dev.walguard.domain.rot.PageHasher;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.WritableBytes;
import dev.walguard.ports.history.Hash;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The file into which a history is replayed. It keeps the pages that were changed last in memory,
 * because most commits change the same few.
 */
final class ReplayFile {
  private static final int CACHE_BYTES = 32 << 20;
  private static final int RUN_BYTES = 1 << 18;

  private final WritableBytes file;
  private final int pageSize;
  private final Map<Integer, byte[]> unwritten =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  /** Empties the file. */
  ReplayFile(WritableBytes file, int pageSize) throws IOException {
    this.file = file;
    this.pageSize = pageSize;
    file.resize(0);
  }

  /** The caller must not change the result. */
  byte[] read(int page) throws IOException {
    byte[] content = unwritten.get(page);
    if (content == null) {
      content = new byte[pageSize];
      file.read(offset(page), content, pageSize);
    }
    return content;
  }

  /** Takes the array over, and returns one that the caller may use in its place. */
  byte[] write(int page, byte[] content) throws IOException {
    byte[] spare = unwritten.put(page, content);
    if (unwritten.size() > CACHE_BYTES / pageSize) {
      Iterator<Map.Entry<Integer, byte[]>> entries = unwritten.entrySet().iterator();
      Map.Entry<Integer, byte[]> oldest = entries.next();
      spare = oldest.getValue();
      file.write(offset(oldest.getKey()), spare, pageSize);
      entries.remove();
    }
    return spare == null ? new byte[pageSize] : spare;
  }

  /** Writes out what is in memory, and gives the file this many pages. */
  void finish(int pageCount) throws IOException {
    Run run = new Run();
    for (Map.Entry<Integer, byte[]> page : new TreeMap<>(unwritten).entrySet()) {
      run.add(page.getKey(), page.getValue());
    }
    run.flush();
    unwritten.clear();
    file.resize(offset(pageCount + 1));
  }

  /** Reads a range of pages back from the finished file, and returns the XOR of their hashes. */
  Hash hash(int first, int last, Progress progress) throws IOException {
    PageHasher hasher = new PageHasher();
    byte[] run = new byte[RUN_BYTES];
    Hash total = Hash.NONE;
    for (int page = first; page <= last; ) {
      progress.step("verifying", page - first, last - first + 1);
      int length =
          file.read(offset(page), run, (int) Math.min(RUN_BYTES, offset(last + 1) - offset(page)));
      if (length < pageSize) {
        throw new EOFException("the restored file was cut short");
      }
      for (int at = 0; at + pageSize <= length; at += pageSize, page++) {
        total =
            page == PageHasher.lockPage(pageSize)
                ? total
                : total.xor(hasher.of(page, run, at, pageSize));
      }
    }
    return total;
  }

  private long offset(int page) {
    return (page - 1L) * pageSize;
  }

  /**
   * Writes pages past the cache, and those that follow each other together. Each thread may have
   * one.
   */
  final class Run {
    private final byte[] buffer = new byte[RUN_BYTES];
    private int first;
    private int length;

    void add(int page, byte[] content) throws IOException {
      if (length == RUN_BYTES || page != first + length / pageSize) {
        flush();
        first = page;
      }
      System.arraycopy(content, 0, buffer, length, pageSize);
      length += pageSize;
    }

    void flush() throws IOException {
      if (length > 0) {
        file.write(
            offset(first), length == RUN_BYTES ? buffer : Arrays.copyOf(buffer, length), length);
      }
      length = 0;
    }
  }
}
