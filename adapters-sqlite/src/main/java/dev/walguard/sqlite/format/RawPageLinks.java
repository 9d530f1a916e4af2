package dev.walguard.sqlite.format;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.history.PageLinks;
import java.util.function.IntConsumer;

/** Reads the page numbers in a page, without decoding its records. */
public final class RawPageLinks implements PageLinks {
  private static final int INDEX_INTERIOR = 2;
  private static final int TABLE_INTERIOR = 5;

  @Override
  public void links(byte[] page, int number, Geometry geometry, IntConsumer link) {
    int header = headerOf(number);
    int type = page[header];
    boolean interior = type == INDEX_INTERIOR || type == TABLE_INTERIOR;
    if (!interior && type != PageDecoder.TABLE_LEAF && type != PageDecoder.INDEX_LEAF) {
      link.accept(pageNumberAt(page, 0));
      return;
    }
    if (interior) {
      link.accept(pageNumberAt(page, header + 8));
    }
    int usable = geometry.usable();
    int pointers = header + (interior ? 12 : 8);
    int end = Math.min(usable - 1, pointers + 2 * Varints.unsignedShort(page, header + 3));
    for (int pointer = pointers; pointer < end; pointer += 2) {
      int cell = Varints.unsignedShort(page, pointer);
      int payload = interior ? cell + 4 : cell;
      if (payload >= usable) {
        continue;
      }
      if (interior) {
        link.accept(pageNumberAt(page, cell));
      }
      // Even the smallest page has room for a record of this length.
      if (type != TABLE_INTERIOR && (page[payload] & 0xff) > 90) {
        reportOverflow(page, payload, usable, type == PageDecoder.TABLE_LEAF, link);
      }
    }
  }

  private static void reportOverflow(
      byte[] page, int at, int usable, boolean rowids, IntConsumer link) {
    int length = Varints.lengthAt(page, at, usable);
    long size = length < 0 ? 0 : Varints.read(page, at, length);
    int local = size <= 0 ? 0 : Records.localBytes(size, usable, rowids);
    if (local < size) {
      int pointer =
          at + length + (rowids ? Varints.lengthAt(page, at + length, usable) : 0) + local;
      if (pointer + 4 <= usable) {
        link.accept(pageNumberAt(page, pointer));
      }
    }
  }

  @Override
  public int freePages(byte[] trunk, Geometry geometry, IntConsumer free) {
    int count = Math.min(pageNumberAt(trunk, 4), geometry.usable() / 4 - 2);
    for (int i = 0; i < count; i++) {
      free.accept(pageNumberAt(trunk, 8 + 4 * i));
    }
    return pageNumberAt(trunk, 0);
  }

  @Override
  public int rows(byte[] page, int number) {
    int type = page[headerOf(number)];
    return type == PageDecoder.TABLE_LEAF
            || type == PageDecoder.INDEX_LEAF
            || type == INDEX_INTERIOR
        ? Varints.unsignedShort(page, headerOf(number) + 3)
        : 0;
  }

  private static int headerOf(int number) {
    return number == 1 ? FileHeaderReader.DATABASE_HEADER : 0;
  }

  private static int pageNumberAt(byte[] page, int offset) {
    return (Varints.unsignedShort(page, offset) << 16) | Varints.unsignedShort(page, offset + 2);
  }
}
