package dev.walguard.sqlite.check;

import java.util.Arrays;

/**
 * Reads the cells of b-tree pages, one page after another, and proves each page's layout. It
 * allocates nothing, and so keeps the current cell in its fields. It is for one thread.
 */
final class BtreePage {
  /**
   * A cell that starts near the end of a page may be read this far past it before it is rejected.
   */
  static final int PADDING = 32;

  private static final int DATABASE_HEADER = 100;
  private static final int MIN_CELL = 4;

  /** SQLite's default limit on the length of a row. */
  private static final int MAX_PAYLOAD = 1_000_000_000;

  private final int usable;
  private final int minLocal;
  private final int[] starts;
  private final int[] ends;
  private final long[] used;

  byte[] bytes = new byte[0];
  int number;
  int cellCount;
  private int base;
  private int header;
  private int pointers;
  private int maxLocal;
  private boolean rowids;
  private boolean leaf;

  /** The fields of the cell that {@link #readCell} read last. */
  long rowid;

  int child;
  int payloadStart;
  int payloadSize;
  int localSize;

  /** The first overflow page, which is meaningful only if {@link #overflows}. */
  int overflow;

  BtreePage(int usable) {
    this.usable = usable;
    this.minLocal = (usable - 12) * 32 / 255 - 23;
    this.starts = new int[usable / 6 + 1];
    this.ends = new int[starts.length];
    this.used = new long[usable / Long.SIZE + 1];
  }

  /** Whether the page that starts at this offset claims to be a leaf. */
  static boolean claimsLeaf(byte[] bytes, int number) {
    return (bytes[number == 1 ? DATABASE_HEADER : 0] & 8) != 0;
  }

  static int int32(byte[] bytes, int at) {
    return (bytes[at] << 24) | ((bytes[at + 1] & 0xff) << 16) | uint16(bytes, at + 2);
  }

  private static int uint16(byte[] bytes, int at) {
    return ((bytes[at] & 0xff) << 8) | (bytes[at + 1] & 0xff);
  }

  /** Starts on the page at this offset, which must be of the given kind. */
  void open(byte[] buffer, int offset, int pageNumber, boolean hasRowids, boolean isLeaf)
      throws Doubt {
    bytes = buffer;
    base = offset;
    number = pageNumber;
    rowids = hasRowids;
    leaf = isLeaf;
    header = base + (number == 1 ? DATABASE_HEADER : 0);
    pointers = header + (leaf ? 8 : 12);
    cellCount = uint16(bytes, header + 3);
    maxLocal = rowids ? usable - 35 : (usable - 12) * 64 / 255 - 23;
    Doubt.unless(
        bytes[header] == ((rowids ? 5 : 2) | (leaf ? 8 : 0))
            && pointers - base + cellCount * (2 + MIN_CELL) <= usable);
  }

  int rightChild() {
    return int32(bytes, header + 8);
  }

  boolean overflows() {
    return localSize < payloadSize;
  }

  int overflowPages() {
    return (payloadSize - localSize + usable - 5) / (usable - 4);
  }

  void readCell(int index) throws Doubt {
    int start = uint16(bytes, pointers + 2 * index);
    Doubt.unless(start <= usable - MIN_CELL);
    int at = base + start;
    if (!leaf) {
      child = int32(bytes, at);
      at += 4;
    }
    int size = 0;
    if (leaf || !rowids) {
      int next = bytes[at++];
      size = next & 0x7f;
      // SQLite never starts a length with a byte that adds nothing.
      Doubt.unless(next != (byte) 0x80);
      while (next < 0) {
        Doubt.unless(size <= MAX_PAYLOAD >> 7);
        next = bytes[at++];
        size = (size << 7) | (next & 0x7f);
      }
      Doubt.unless(size <= MAX_PAYLOAD);
    }
    payloadStart = rowids ? readRowid(at) : at;
    payloadSize = size;
    localSize = size;
    int end = payloadStart + size - base;
    if (size > maxLocal) {
      int surplus = minLocal + (size - minLocal) % (usable - 4);
      localSize = surplus <= maxLocal ? surplus : minLocal;
      end = payloadStart + localSize + 4 - base;
      Doubt.unless(end <= usable);
      overflow = int32(bytes, payloadStart + localSize);
    }
    Doubt.unless(end <= usable);
    starts[index] = start;
    ends[index] = Math.max(end, start + MIN_CELL);
  }

  private int readRowid(int from) {
    long value = 0;
    for (int at = from; at < from + 8; at++) {
      int next = bytes[at];
      value = (value << 7) | (next & 0x7f);
      if (next >= 0) {
        rowid = value;
        return at + 1;
      }
    }
    rowid = (value << 8) | (bytes[from + 8] & 0xff);
    return from + 9;
  }

  /**
   * Proves that each byte of the cell content area belongs to one cell or one free block, apart
   * from the fragments that the header counts. Every cell must have been read.
   */
  void checkLayout() throws Doubt {
    int content = ((uint16(bytes, header + 5) - 1) & 0xffff) + 1;
    int firstFree = uint16(bytes, header + 1);
    Doubt.unless(content >= pointers - base + 2 * cellCount && content <= usable);
    int taken = firstFree == 0 ? bytesIfCellsDescend(content) : -1;
    if (taken < 0) {
      Arrays.fill(used, 0);
      taken = markFreeBlocks(firstFree, content);
      for (int i = 0; i < cellCount; i++) {
        taken += mark(starts[i], ends[i], content);
      }
    }
    Doubt.unless(usable - content - taken == (bytes[header + 7] & 0xff));
  }

  /**
   * Returns the cells' total length if each lies below the one before it, as on a page that was
   * filled in order, and otherwise -1.
   */
  private int bytesIfCellsDescend(int content) {
    int total = 0;
    int limit = usable;
    for (int i = 0; i < cellCount; i++) {
      if (ends[i] > limit) {
        return -1;
      }
      limit = starts[i];
      total += ends[i] - limit;
    }
    return limit >= content ? total : -1;
  }

  private int markFreeBlocks(int first, int content) throws Doubt {
    int total = 0;
    for (int at = first; at != 0; ) {
      Doubt.unless(at <= usable - MIN_CELL);
      int next = uint16(bytes, base + at);
      int end = at + uint16(bytes, base + at + 2);
      // Free blocks ascend, and two that are less than a cell apart would have been joined.
      Doubt.unless(end >= at + MIN_CELL && end <= usable && (next == 0 || next >= end + MIN_CELL));
      total += mark(at, end, content);
      at = next;
    }
    return total;
  }

  /** Marks a range as used, and returns its length. */
  private int mark(int start, int end, int content) throws Doubt {
    Doubt.unless(start >= content);
    int last = (end - 1) >>> 6;
    long mask = -1L << start;
    for (int word = start >>> 6; word <= last; word++, mask = -1L) {
      if (word == last) {
        mask &= -1L >>> -end;
      }
      Doubt.unless((used[word] & mask) == 0);
      used[word] |= mask;
    }
    return end - start;
  }
}
