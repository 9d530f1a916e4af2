package dev.walguard.domain.rot;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;

/** Judges a page by its own bytes, to tell damage from the pages of another database file. */
public final class PageContents {
  /** More sound pages than this do not change by accident. */
  private static final int FEW_PAGES = 8;

  private static final byte[] MAGIC = "SQLite format 3\0".getBytes(StandardCharsets.US_ASCII);

  /**
   * The pages of a database at one moment. One beyond the end reads as zeros. The caller must not
   * change what it gets.
   */
  public interface Source {
    byte[] page(int number) throws IOException;
  }

  private PageContents() {}

  public static Source of(Bytes file, int pageSize) {
    return number -> Arrays.copyOf(file.read((number - 1L) * pageSize, pageSize), pageSize);
  }

  /** Whether these changes to a file are damage, and not a copy that was written over it. */
  public static boolean areDamage(BitSet changed, Source file, int pageCount) throws IOException {
    int plausible = 0;
    for (int page = changed.nextSetBit(0);
        page >= 0 && plausible <= FEW_PAGES;
        page = changed.nextSetBit(page + 1)) {
      plausible += isPlausible(page, file.page(page)) ? 1 : 0;
    }
    return plausible <= FEW_PAGES && 2 * plausible <= pageCount;
  }

  /**
   * Whether the page starts as a page in use does. An overflow page starts with a page number,
   * whose first byte is zero in a file of less than 16 million pages.
   */
  public static boolean isPlausible(int number, byte[] page) {
    return number == 1
        ? Arrays.equals(page, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
        : isTreePage(page) || (page[0] == 0 && !isBlank(page));
  }

  /** Whether a page other than the first has the type of a b-tree page. */
  public static boolean isTreePage(byte[] page) {
    return page[0] == 2 || page[0] == 5 || page[0] == 10 || page[0] == 13;
  }

  public static boolean isBlank(byte[] page) {
    return Arrays.equals(page, new byte[page.length]);
  }

  /** Returns these pages as a file. */
  public static Bytes asBytes(Source pages, int pageSize, int pageCount) {
    return new Bytes() {
      @Override
      public long size() {
        return (long) pageSize * pageCount;
      }

      @Override
      public int read(long offset, byte[] into, int length) throws IOException {
        int done = 0;
        for (long at = offset; done < length && at < size(); at = offset + done) {
          int count = (int) Math.min(length - done, pageSize - at % pageSize);
          System.arraycopy(
              pages.page((int) (at / pageSize) + 1), (int) (at % pageSize), into, done, count);
          done += count;
        }
        return done;
      }
    };
  }
}
