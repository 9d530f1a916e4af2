package dev.walguard.sqlite.format;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PlainLeaf;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/**
 * Validates and summarizes an undamaged b-tree leaf in one fast pass. Any page that it rejects is
 * left to {@link PageDecoder}.
 */
final class LeafScan implements PlainLeaf {
  private static final int POINTERS = 8;

  private final FilePages file;
  private final byte[] page;
  private final int usable;
  private final boolean table;
  private final long[] rowids;
  private final int[] records;
  private final int[] sizes;
  private final CRC32C sum = new CRC32C();

  private LeafScan(FilePages file, byte[] page, int cells) {
    this.file = file;
    this.page = page;
    this.usable = file.geometry().usable();
    this.table = page[0] == PageDecoder.TABLE_LEAF;
    this.rowids = new long[cells];
    this.records = new int[cells];
    this.sizes = new int[cells];
  }

  /** {@code page} must be a complete page, and not page 1. */
  static Optional<PlainLeaf> of(FilePages file, byte[] page) {
    int cells = Varints.unsignedShort(page, 3);
    int content = Varints.unsignedShort(page, 5);
    if ((page[0] != PageDecoder.TABLE_LEAF && page[0] != PageDecoder.INDEX_LEAF)
        || cells == 0
        || content < POINTERS + 2 * cells
        || content >= file.geometry().usable()) {
      return Optional.empty();
    }
    LeafScan scan = new LeafScan(file, page, cells);
    return scan.isPlain(content) ? Optional.of(scan) : Optional.empty();
  }

  private boolean isPlain(int content) {
    long[] used = new long[usable / Long.SIZE + 1];
    int unexplained = usable - content - (page[7] & 0xff);
    for (int cell = 0; cell < rowids.length; cell++) {
      int start = Varints.unsignedShort(page, POINTERS + 2 * cell);
      int end = start < content ? -1 : parseCell(cell, start);
      if (end < 0
          || !markUsed(used, start, end)
          || (table && cell > 0 && rowids[cell] <= rowids[cell - 1])) {
        return false;
      }
      unexplained -= end - start;
    }
    int floor = content;
    for (int at = Varints.unsignedShort(page, 1); at != 0; at = Varints.unsignedShort(page, at)) {
      int end = at < floor || at + 4 > usable ? -1 : at + Varints.unsignedShort(page, at + 2);
      if (end < at + 4 || end > usable || !markUsed(used, at, end)) {
        return false;
      }
      unexplained -= end - at;
      floor = end;
    }
    return unexplained == 0;
  }

  /** Returns where the cell ends; -1 unless it is well formed and all on the page. */
  private int parseCell(int cell, int start) {
    int length = Varints.lengthAt(page, start, usable);
    long size = length < 0 ? -1 : Varints.read(page, start, length);
    int record = start + length;
    if (size < 2 || size > usable || Records.localBytes(size, usable, table) < size) {
      return -1;
    }
    if (table) {
      length = Varints.lengthAt(page, record, usable);
      if (length < 0) {
        return -1;
      }
      rowids[cell] = Varints.read(page, record, length);
      record += length;
    }
    int end = record + (int) size;
    int header =
        Math.max(end, start + 4) > usable ? -1 : Records.headerLength(page, record, end, size);
    if (header < 0 || Records.columns(page, record, header, size) < 0) {
      return -1;
    }
    if (!table) {
      OptionalLong last = Records.lastInteger(page, record, header, end);
      if (last.isEmpty()) {
        return -1;
      }
      rowids[cell] = last.getAsLong();
    }
    records[cell] = record;
    sizes[cell] = (int) size;
    return Math.max(end, start + 4);
  }

  /** Marks the range of bytes as used, and returns whether all of them were unused before. */
  private static boolean markUsed(long[] used, int start, int end) {
    int last = (end - 1) / Long.SIZE;
    long clash = 0;
    long mask = -1L << start;
    for (int word = start / Long.SIZE; word < last; word++, mask = -1L) {
      clash |= used[word] & mask;
      used[word] |= mask;
    }
    mask &= -1L >>> -end;
    clash |= used[last] & mask;
    used[last] |= mask;
    return clash == 0;
  }

  @Override
  public boolean rowids() {
    return table;
  }

  @Override
  public int cells() {
    return rowids.length;
  }

  @Override
  public long rowid(int cell) {
    return rowids[cell];
  }

  @Override
  public int size(int cell) {
    return sizes[cell];
  }

  @Override
  public long checksum(int cell) {
    sum.reset();
    sum.update(page, records[cell], sizes[cell]);
    return sum.getValue();
  }

  @Override
  public Cell first() throws IOException {
    return Objects.requireNonNull(
        PageCell.at(
            file, page, Varints.unsignedShort(page, POINTERS), usable, table, /* leaf= */ true));
  }
}
