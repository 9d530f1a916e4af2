package dev.walguard.domain.snapshot;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Arrays;

/**
 * How a database uses the reserved bytes at the end of each page, which SQLite leaves to
 * extensions.
 */
public enum ReservedBytes {
  /** There are no reserved bytes, or they hold zeros. */
  UNUSED,
  /** They hold the checksums of SQLite's checksum VFS. */
  CHECKSUMS,
  /** They hold something that walguard cannot compute, such as a nonce or a signature. */
  UNKNOWN;

  public static final int CHECKSUM_LENGTH = 8;
  private static final int SAMPLES = 200;

  /**
   * Samples the file's pages to find out how the reserved bytes are used. One correct checksum
   * cannot be chance, however many others are wrong. Any other content counts only if most pages
   * have it, because damage also puts garbage there.
   */
  public static ReservedBytes of(PageFiles pageFiles, Bytes file, Geometry geometry)
      throws IOException {
    int pageSize = geometry.pageSize();
    if (geometry.reservedBytes() == 0 || !Geometry.isPageSize(pageSize)) {
      return UNUSED;
    }
    byte[] zeros = new byte[pageSize];
    long pages = file.size() / pageSize;
    int nonZeroPages = 0;
    int pagesUsingReservedBytes = 0;
    for (long i = 0; i < pages; i += i < SAMPLES ? 1 : pages / SAMPLES) {
      byte[] page = Arrays.copyOf(file.read(i * pageSize, pageSize), pageSize);
      nonZeroPages += Arrays.equals(page, zeros) ? 0 : 1;
      if (!Arrays.equals(page, geometry.usable(), pageSize, zeros, geometry.usable(), pageSize)) {
        if (geometry.reservedBytes() == CHECKSUM_LENGTH && hasRightChecksum(pageFiles, page)) {
          return CHECKSUMS;
        }
        pagesUsingReservedBytes++;
      }
    }
    return pagesUsingReservedBytes * 2 > nonZeroPages ? UNKNOWN : UNUSED;
  }

  public static boolean hasRightChecksum(PageFiles pageFiles, byte[] page) {
    return Arrays.equals(page, pageFiles.withChecksum(page));
  }
}
