package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** A database that was copied as text, read without the CR that was put before every LF. */
public final class RestoredLineEnds implements Bytes {
  private static final int BLOCK = 1 << 16;

  private final Bytes file;

  /** Where each block of the file starts in the result. The last one is the result's size. */
  private final long[] starts;

  private RestoredLineEnds(Bytes file, long[] starts) {
    this.file = file;
    this.starts = starts;
  }

  /**
   * Empty unless the file is longer than its header says, by no more than its line ends explain.
   */
  public static Optional<RestoredLineEnds> of(PageFiles images, Bytes file) throws IOException {
    FileHeader header = images.header(file);
    if (!header.magic()
        || !Geometry.isPageSize(header.pageSize())
        || declaredSize(header, file) == file.size()) {
      return Optional.empty();
    }
    long[] starts = new long[Math.toIntExact((file.size() + BLOCK - 1) / BLOCK) + 1];
    for (int block = 0; block + 1 < starts.length; block++) {
      String text = textOf(file, block);
      if (hasLoneLineFeed(text)) {
        return Optional.empty();
      }
      starts[block + 1] = starts[block] + restore(text).length;
    }
    RestoredLineEnds restored = new RestoredLineEnds(file, starts);
    long declared = declaredSize(images.header(restored), restored);
    return restored.size() <= declared && declared < file.size()
        ? Optional.of(restored)
        : Optional.empty();
  }

  /**
   * Whether every CR LF seems to have become an LF, which cannot be reversed: the file is a few
   * bytes short, and its last page starts just that much too early.
   */
  public static boolean seemShortened(PageFiles images, Bytes file) throws IOException {
    FileHeader header = images.header(file);
    int pageSize = header.pageSize();
    if (!header.magic() || !Geometry.isPageSize(pageSize) || file.size() < pageSize) {
      return false;
    }
    long declared = declaredSize(header, file);
    return declared > file.size()
        && declared - file.size() < pageSize
        && startsTreePage(file, file.size() - pageSize)
        && !startsTreePage(file, declared - pageSize);
  }

  /**
   * False if the database had a CR LF of its own that the conversion left alone, and is now short
   * of it.
   */
  public boolean isExact(PageFiles images) throws IOException {
    return size() == declaredSize(images.header(this), this);
  }

  @Override
  public long size() {
    return starts[starts.length - 1];
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    int found = Arrays.binarySearch(starts, offset);
    int done = 0;
    for (int block = found >= 0 ? found : -found - 2;
        done < length && block + 1 < starts.length;
        block++) {
      byte[] bytes = restore(textOf(file, block));
      int from = (int) (offset + done - starts[block]);
      int count = Math.min(length - done, bytes.length - from);
      System.arraycopy(bytes, from, into, done, count);
      done += count;
    }
    return done;
  }

  /** A CR LF that lies across two blocks goes with the first. */
  private static String textOf(Bytes file, int block) throws IOException {
    long start = Math.max(0, (long) block * BLOCK - 1);
    String text =
        new String(file.read(start, (int) ((block + 1L) * BLOCK - start) + 1), ISO_8859_1);
    int end = (int) Math.min(text.length(), (block + 1L) * BLOCK - start);
    int from = block == 0 ? 0 : text.startsWith("\r\n") ? 2 : 1;
    return text.substring(from, Math.max(from, text.startsWith("\r\n", end - 1) ? end + 1 : end));
  }

  private static byte[] restore(String text) {
    return text.replace("\r\n", "\n").getBytes(ISO_8859_1);
  }

  private static boolean hasLoneLineFeed(String text) {
    return text.replace("\r\n", "").indexOf('\n') >= 0;
  }

  /** Without a current page count, that is the size in whole pages. */
  private static long declaredSize(FileHeader header, Bytes file) throws IOException {
    return header.pageCountIsCurrent() && header.pageCount() > 0
        ? (long) header.pageCount() * header.pageSize()
        : file.size() - file.size() % header.pageSize();
  }

  private static boolean startsTreePage(Bytes file, long offset) throws IOException {
    byte[] type = file.read(offset, 1);
    return type.length == 1 && Set.of(2, 5, 10, 13).contains((int) type[0]);
  }
}
