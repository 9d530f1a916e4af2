package dev.walguard.sqlite.format;

import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds a b-tree from rows in key order, from the bottom up. It keeps one unfinished page in
 * memory for each level.
 */
final class TreeWriter implements PageFiles.NewTree {
  /** A cell without its child pointer. {@code overflow} is the first page of its chain, or zero. */
  private static final class Entry {
    final byte[] body;
    final long rowid;
    final int overflow;
    int child;

    Entry(byte[] body, long rowid, int overflow) {
      this.body = body;
      this.rowid = rowid;
      this.overflow = overflow;
    }
  }

  private static final class Level {
    final List<Entry> entries = new ArrayList<>();
    final boolean leaf;
    int bytes;

    Level(boolean leaf) {
      this.leaf = leaf;
      clear();
    }

    int cellBytes(Entry entry) {
      return leaf ? Math.max(4, entry.body.length) : 4 + entry.body.length;
    }

    void clear() {
      entries.clear();
      bytes = leaf ? 8 : 12;
    }
  }

  private record WholeLeaf(Pages source, int page, long lastRowid) {}

  private final PageWriter file;
  private final int root;
  private final boolean rowids;
  private final int usable;
  private final List<Level> levels = new ArrayList<>(List.of(new Level(/* leaf= */ true)));

  /**
   * A leaf to be copied unchanged. It is held back until it is known whether it is the last leaf,
   * which needs no divider in its parent.
   */
  private @Nullable WholeLeaf wholeLeaf;

  TreeWriter(PageWriter file, int root, boolean rowids) {
    this.file = file;
    this.root = root;
    this.rowids = rowids;
    this.usable = file.geometry().usable();
  }

  @Override
  public void append(Row row) throws IOException {
    writeWholeLeaf();
    add(0, entryOf(row));
  }

  @Override
  public void divide(Row entry) throws IOException {
    Entry divider = entryOf(entry);
    if (wholeLeaf == null) {
      divider.child = write(file.allocate(), levels.get(0), 0);
      levels.get(0).clear();
    } else {
      divider.child = file.placeLeaf(wholeLeaf.source, wholeLeaf.page);
      wholeLeaf = null;
    }
    add(1, divider);
  }

  private Entry entryOf(Row row) throws IOException {
    int local = Records.localBytes(row.size(), usable, rowids);
    int head = Varints.lengthOf(row.size()) + (rowids ? Varints.lengthOf(row.rowid()) : 0);
    byte[] body = new byte[head + local + (local < row.size() ? 4 : 0)];
    int at = Varints.write(body, 0, row.size());
    if (rowids) {
      Varints.write(body, at, row.rowid());
    }
    OverflowWriter overflow = new OverflowWriter(body, head, head + local);
    row.writeTo(overflow);
    overflow.finish();
    return new Entry(body, row.rowid(), overflow.first);
  }

  @Override
  public void appendLeaf(Pages source, int page, long lastRowid) throws IOException {
    if (!levels.get(0).entries.isEmpty()) {
      add(1, writeFullPage(levels.get(0)));
    }
    writeWholeLeaf();
    wholeLeaf = new WholeLeaf(source, page, lastRowid);
  }

  @Override
  public void finish() throws IOException {
    WholeLeaf last = wholeLeaf;
    if (last != null && levels.size() == 1) {
      file.write(root, last.source.bytes(last.page));
      return;
    }
    int right = last == null ? 0 : file.placeLeaf(last.source, last.page);
    for (Level level : levels.subList(last == null ? 0 : 1, levels.size() - 1)) {
      right = write(file.allocate(), level, right);
    }
    Level top = levels.get(levels.size() - 1);
    if (root == 1 && top.bytes + FileHeaderReader.DATABASE_HEADER > usable) {
      // The cells do not fit beside the database header, so they move to a child. Only page 1 may
      // be an interior page without cells.
      write(root, new Level(/* leaf= */ false), write(file.allocate(), top, right));
    } else {
      write(root, top, right);
    }
  }

  private void writeWholeLeaf() throws IOException {
    if (wholeLeaf != null) {
      Entry divider = dividerAfter(wholeLeaf.lastRowid);
      divider.child = file.placeLeaf(wholeLeaf.source, wholeLeaf.page);
      wholeLeaf = null;
      add(1, divider);
    }
  }

  private static Entry dividerAfter(long rowid) {
    byte[] key = new byte[Varints.lengthOf(rowid)];
    Varints.write(key, 0, rowid);
    return new Entry(key, rowid, 0);
  }

  private void add(int depth, Entry entry) throws IOException {
    if (depth == levels.size()) {
      levels.add(new Level(/* leaf= */ false));
    }
    Level level = levels.get(depth);
    if (level.bytes + level.cellBytes(entry) + 2 > usable) {
      add(depth + 1, writeFullPage(level));
    }
    level.entries.add(entry);
    level.bytes += level.cellBytes(entry) + 2;
  }

  /** Writes a full page, and returns the divider that points to it from the level above. */
  private Entry writeFullPage(Level level) throws IOException {
    Entry divider = level.entries.get(level.entries.size() - 1);
    if (rowids && level.leaf) {
      divider = dividerAfter(divider.rowid);
    } else {
      level.entries.remove(level.entries.size() - 1);
    }
    divider.child = write(file.allocate(), level, divider.child);
    level.clear();
    return divider;
  }

  private int write(int number, Level level, int right) throws IOException {
    byte[] page = new byte[file.geometry().pageSize()];
    int head = number == 1 ? FileHeaderReader.DATABASE_HEADER : 0;
    int pointer = head + (level.leaf ? 8 : 12);
    int content = usable;
    for (Entry entry : level.entries) {
      content -= level.cellBytes(entry);
      Varints.putFixed(page, pointer, 2, content);
      pointer += 2;
      System.arraycopy(entry.body, 0, page, content + (level.leaf ? 0 : 4), entry.body.length);
      if (!level.leaf) {
        link(page, content, entry.child, number);
      }
      if (entry.overflow != 0) {
        file.setPointerMapEntry(entry.overflow, PageWriter.FIRST_OVERFLOW, number);
      }
    }
    int interior = rowids ? PageDecoder.TABLE_INTERIOR : PageDecoder.INDEX_INTERIOR;
    int leaf = rowids ? PageDecoder.TABLE_LEAF : PageDecoder.INDEX_LEAF;
    page[head] = (byte) (level.leaf ? leaf : interior);
    Varints.putFixed(page, head + 3, 2, level.entries.size());
    Varints.putFixed(page, head + 5, 2, content);
    if (!level.leaf) {
      link(page, head + 8, right, number);
    }
    file.write(number, page);
    return number;
  }

  private void link(byte[] page, int at, int child, int parent) {
    Varints.putFixed(page, at, 4, child);
    file.setPointerMapEntry(child, PageWriter.CHILD, parent);
  }

  /**
   * Receives a record's bytes, and writes the first part into the cell and the rest into overflow
   * pages.
   */
  private final class OverflowWriter implements Row.Sink {
    private byte[] target;
    private int at;
    private int limit;
    private int page;
    int first;

    OverflowWriter(byte[] cell, int start, int limit) {
      this.target = cell;
      this.at = start;
      this.limit = limit;
    }

    @Override
    public void accept(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        if (at == limit) {
          startOverflowPage();
        }
        int count = Math.min(length - done, limit - at);
        System.arraycopy(bytes, offset + done, target, at, count);
        at += count;
        done += count;
      }
    }

    private void startOverflowPage() throws IOException {
      int next = file.allocate();
      if (page == 0) {
        first = next;
        Varints.putFixed(target, limit, 4, next);
      } else {
        Varints.putFixed(target, 0, 4, next);
        file.setPointerMapEntry(next, PageWriter.LATER_OVERFLOW, page);
      }
      finish();
      page = next;
      target = new byte[file.geometry().pageSize()];
      at = 4;
      limit = usable;
    }

    void finish() throws IOException {
      if (page != 0) {
        file.write(page, target);
      }
    }
  }
}
