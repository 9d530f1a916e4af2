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

/**
 * Allocates and writes the pages of a new database file, from front to back. Only the root pages,
 * the pointer map, the freelist and the header are written out of order.
 */
final class PageWriter implements PageFiles.NewPageFile {
  static final byte ROOT = 1;
  static final byte FIRST_OVERFLOW = 3;
  static final byte LATER_OVERFLOW = 4;
  static final byte CHILD = 5;

  private final PageSink sink;
  private final Geometry geometry;
  private final int[] roots;

  private final Map<Integer, byte[]> pointerMap = new TreeMap<>();

  private int lastPage;

  /** How many pages the file had before it was extended; zero for a new file. */
  private final int oldPages;

  private final BitSet keptLeaves = new BitSet();

  PageWriter(Path path, Geometry geometry, int trees, int oldPages) throws IOException {
    this.oldPages = oldPages;
    this.lastPage = Math.max(1, oldPages);
    this.sink = new PageSink(path, geometry.pageSize());
    this.geometry = geometry;
    this.roots = new int[trees];
    for (int i = 0; i < trees; i++) {
      roots[i] = allocate();
      setPointerMapEntry(roots[i], ROOT, 0);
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
      lastPage = Math.incrementExact(lastPage);
    } while (geometry.isSpecial(lastPage));
    return lastPage;
  }

  /**
   * Copies a leaf to a new page, or keeps it in place if the file is being extended. Returns the
   * leaf's page number.
   */
  int placeLeaf(Pages source, int leaf) throws IOException {
    if (oldPages > 0) {
      keptLeaves.set(leaf);
      return leaf;
    }
    int page = allocate();
    write(page, source.bytes(leaf));
    return page;
  }

  void write(int page, byte[] bytes) throws IOException {
    sink.write(page, bytes);
  }

  /** Records a page's type and parent in the pointer map, if the file has one. */
  void setPointerMapEntry(int page, byte type, int parent) {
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
            .filter(page -> !keptLeaves.get(page) && !geometry.isSpecial(page))
            .toArray();
    writeFreelist(free);
    int largestRoot = roots.length == 0 ? 1 : roots[roots.length - 1];
    sink.writeHeader(
        header.toBuilder()
            .pageCount(lastPage)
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

  /** Free pages are zeroed, so that a later salvage cannot find their old rows. */
  private void writeFreelist(int[] free) throws IOException {
    // Old versions of SQLite report a trunk page as corrupt if it uses its last six slots.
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
