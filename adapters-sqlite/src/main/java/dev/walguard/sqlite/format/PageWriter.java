package dev.walguard.sqlite.format;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Writes a new database from front to back. Only roots and the pointer map are filled in later. */
final class PageWriter implements PageFiles.NewPageFile {
  static final byte ROOT = 1;
  static final byte FIRST_OVERFLOW = 3;
  static final byte LATER_OVERFLOW = 4;
  static final byte CHILD = 5;

  private final PageSink sink;
  private final Geometry geometry;
  private final int[] roots;

  private final Map<Integer, byte[]> pointerMap = new TreeMap<>();

  private int last;

  /** How many pages the file had before, and which of them are leaves that stay. */
  private final int oldPages;

  private final BitSet kept = new BitSet();

  PageWriter(Path path, Geometry geometry, int trees, int oldPages) throws IOException {
    this.oldPages = oldPages;
    this.last = Math.max(1, oldPages);
    this.sink = new PageSink(path, geometry.pageSize());
    this.geometry = geometry;
    this.roots = new int[trees];
    for (int i = 0; i < trees; i++) {
      roots[i] = allocate();
      point(roots[i], ROOT, 0);
    }
  }

  Geometry geometry() {
    return geometry;
  }

  @Override
  public int root(int tree) {
    return roots[tree];
  }

  @Override
  public PageFiles.NewTree tree(int root, boolean rowids) {
    return new TreeWriter(this, root, rowids);
  }

  int allocate() {
    do {
      last = Math.incrementExact(last);
    } while (geometry.isSpecial(last));
    return last;
  }

  /** Returns the page that holds the source's leaf from now on. */
  int place(Pages source, int leaf) throws IOException {
    if (oldPages > 0) {
      kept.set(leaf);
      return leaf;
    }
    int page = allocate();
    write(page, source.bytes(leaf));
    return page;
  }

  void write(int page, byte[] bytes) throws IOException {
    sink.write(page, bytes);
  }

  /** Records what a page is, and which page points to it. */
  void point(int page, byte type, int parent) {
    if (geometry.autoVacuum()) {
      int map = geometry.mapPageOf(page);
      byte[] entries = pointerMap.computeIfAbsent(map, unused -> new byte[geometry.pageSize()]);
      int at = 5 * (page - map - 1);
      entries[at] = type;
      Varints.putFixed(entries, at + 1, 4, parent);
    }
  }

  @Override
  public void finish(FileHeader header) throws IOException {
    for (Map.Entry<Integer, byte[]> map : pointerMap.entrySet()) {
      write(map.getKey(), map.getValue());
    }
    int[] free =
        IntStream.rangeClosed(2, oldPages)
            .filter(page -> !kept.get(page) && !geometry.isSpecial(page))
            .toArray();
    writeFreelist(free);
    int largestRoot = roots.length == 0 ? 1 : roots[roots.length - 1];
    sink.writeHeader(
        header.toBuilder()
            .pageCount(last)
            .validFor(header.changeCounter())
            .firstTrunk(free.length == 0 ? 0 : free[0])
            .freePages(free.length)
            .largestRoot(geometry.autoVacuum() ? largestRoot : 0)
            .incrementalVacuum(geometry.autoVacuum() ? header.incrementalVacuum() : 0)
            .build());
    sink.flush();
  }

  @Override
  public void close() throws IOException {
    sink.close();
  }

  /** The pages are zeroed, so that no later salvage meets what was on them. */
  private void writeFreelist(int[] free) throws IOException {
    // Old versions of SQLite take a trunk that uses its last six slots for corrupt.
    int span = 1 + geometry.usable() / 4 - 8;
    for (int i = 0; i < free.length; i++) {
      ByteBuffer page = ByteBuffer.allocate(geometry.pageSize());
      if (i % span == 0) {
        int end = Math.min(free.length, i + span);
        page.putInt(end < free.length ? free[end] : 0).putInt(end - i - 1);
        page.asIntBuffer().put(free, i + 1, end - i - 1);
      }
      write(free[i], page.array());
    }
  }
}
