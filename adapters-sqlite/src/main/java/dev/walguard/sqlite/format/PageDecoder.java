package dev.walguard.sqlite.format;

import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one b-tree page, which may be damaged, into its cells. It checks that every byte of the
 * page belongs to a cell, a free block or a fragment.
 */
final class PageDecoder {
  static final int INDEX_INTERIOR = 2;
  static final int TABLE_INTERIOR = 5;
  static final int INDEX_LEAF = 10;
  static final int TABLE_LEAF = 13;

  private final FilePages file;
  private final byte[] page;
  private final int number;
  private final int head;
  private final int usable;
  private final int limit;
  private final List<PageCell> cells = new ArrayList<>();

  /** The bytes that belong to cells and, once {@link #markFreeBlocks} has run, to free blocks. */
  private final BitSet used;

  private boolean rowids = true;
  private boolean leaf = true;
  private int damaged;

  /**
   * {@code length} is the number of the page's bytes that the file has, which is less than a page
   * if the file is truncated.
   */
  PageDecoder(FilePages file, byte[] page, int length, int number) {
    this.file = file;
    this.page = page;
    this.number = number;
    this.head = number == 1 ? FileHeaderReader.DATABASE_HEADER : 0;
    this.usable = file.geometry().usable();
    this.limit = Math.min(usable, length);
    this.used = new BitSet(usable);
  }

  Optional<TreePage> decode() throws IOException {
    int type = page[head];
    rowids = type == TABLE_LEAF || type == TABLE_INTERIOR;
    leaf = type == TABLE_LEAF || type == INDEX_LEAF;
    int count = Varints.unsignedShort(page, head + 3);
    int pointers = head + (leaf ? 8 : 12);
    int pointersEnd = pointers + 2 * count;
    if ((!rowids && !leaf && type != INDEX_INTERIOR) || pointersEnd + 4 * count > usable) {
      return Optional.empty();
    }
    for (int at = pointers; at < pointersEnd; at += 2) {
      int start = Varints.unsignedShort(page, at);
      add(start < pointersEnd ? null : PageCell.at(file, page, start, limit, rowids, leaf));
    }
    int content =
        Varints.unsignedShort(page, head + 5) == 0 ? 65536 : Varints.unsignedShort(page, head + 5);
    boolean freeBlocksSound = markFreeBlocks(pointersEnd);
    boolean tidy = damaged == 0 && freeBlocksSound && isAllAccountedFor(content, pointersEnd);
    if (!tidy) {
      examineGaps(Math.max(pointersEnd, Math.min(content, usable)));
    }
    int right = leaf ? 0 : (int) Varints.fixed(page, head + 8, 4);
    return Optional.of(
        new TreePage(
            number, rowids, leaf, right, List.copyOf(cells), damaged, tidy, used.length()));
  }

  /**
   * Finds the cells of a table leaf without using its header. Cells are packed against the end of a
   * page, so they are chained backwards from there.
   */
  Optional<TreePage> carve() throws IOException {
    Map<Integer, PageCell> byEnd = new HashMap<>();
    for (int start = head + 8; start < limit; start++) {
      PageCell cell = PageCell.at(file, page, start, limit, /* rowids= */ true, /* leaf= */ true);
      if (cell != null && cell.columns() > 0) {
        byEnd.putIfAbsent(cell.end, cell);
      }
    }
    for (PageCell cell = byEnd.get(usable); cell != null; cell = byEnd.get(cell.start)) {
      cell.besideDamage = true;
      cells.add(cell);
    }
    cells.sort(Comparator.comparingLong(PageCell::rowid));
    return cells.size() < 2
        ? Optional.empty()
        : Optional.of(
            new TreePage(
                number,
                /* rowids= */ true,
                /* leaf= */ true,
                0,
                List.copyOf(cells),
                1,
                /* tidy= */ false,
                usable));
  }

  private void add(@Nullable PageCell cell) {
    if (cell == null) {
      damaged++;
      return;
    }
    if (isUsed(cell.start, cell.end)) {
      damaged++;
      // An overlap casts doubt on the other cell, unless this is just a second pointer to it.
      cells.stream()
          .filter(
              other ->
                  other.start != cell.start && other.start < cell.end && cell.start < other.end)
          .forEach(other -> other.besideDamage = true);
      return;
    }
    used.set(cell.start, cell.end);
    cells.add(cell);
  }

  private boolean markFreeBlocks(int pointersEnd) {
    int floor = pointersEnd;
    for (int at = Varints.unsignedShort(page, head + 1);
        at != 0;
        at = Varints.unsignedShort(page, at)) {
      if (at < floor || at + 4 > limit) {
        return false;
      }
      int end = at + Varints.unsignedShort(page, at + 2);
      if (end < at + 4 || end > usable || isUsed(at, end)) {
        return false;
      }
      used.set(at, end);
      floor = end;
    }
    return true;
  }

  private boolean isAllAccountedFor(int content, int pointersEnd) {
    int first = used.nextSetBit(0);
    return content >= pointersEnd
        && (first < 0 || first >= content)
        && usable - content - used.cardinality() == (page[head + 7] & 0xff);
  }

  /**
   * Examines the bytes that belong to no cell or free block. They are a damaged cell, a cell that
   * lost its pointer, or free space.
   */
  private void examineGaps(int content) throws IOException {
    boolean cellsWereDamaged = damaged > 0;
    for (PageCell cell : cells) {
      int next = used.nextSetBit(cell.end);
      cell.besideDamage |= cellsWereDamaged && (next < 0 ? usable : next) - cell.end >= 4;
    }
    for (int at = used.nextClearBit(content); at < limit; ) {
      int next = used.nextSetBit(at);
      int end = next < 0 ? limit : Math.min(next, limit);
      PageCell hidden = leaf || !rowids ? PageCell.at(file, page, at, end, rowids, leaf) : null;
      if (hidden != null) {
        hidden.besideDamage = true;
        cells.add(hidden);
      }
      boolean lostDivider = !leaf && end - at >= 5;
      damaged += !cellsWereDamaged && (hidden != null || lostDivider) ? 1 : 0;
      at = used.nextClearBit(hidden == null ? end : hidden.end);
    }
  }

  private boolean isUsed(int start, int end) {
    int next = used.nextSetBit(start);
    return next >= 0 && next < end;
  }
}
