package dev.walguard.sqlite.check;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Records the one use of each page of a file, and proves that no page has two uses or none. In an
 * auto-vacuum file it also proves that the pointer map agrees.
 *
 * <p>One thread fills in the interior pages and the leaves. Several may then read those, and write
 * the elements of different pages.
 */
final class PageMap {
  /** An estimate of what the arrays here take for each page. */
  static final int BYTES_PER_PAGE = 29;

  /** The uses of a page, which are also the types of the pointer map's entries. */
  static final byte ROOT = 1;

  static final byte FREE = 2;
  static final byte FIRST_OVERFLOW = 3;
  static final byte LATER_OVERFLOW = 4;
  static final byte CHILD = 5;
  private static final byte RESERVED = 6;
  private static final int ENTRY_BYTES = 5;

  final Bytes content;
  final Geometry geometry;
  final int pageCount;

  /** For a leaf, its b-tree. */
  final @Nullable Tree[] treeOfLeaf;

  /** For a leaf, the leaf before it in key order. For an unused page, its first four bytes. */
  final int[] link;

  /** For a leaf of a table with rowids, the largest rowid that it may hold. */
  final long[] maxRowid;

  /** For any other leaf but the last, the entry that follows its own. */
  final byte[] @Nullable [] nextKey;

  private final byte[] use;
  private final int[] parent;

  PageMap(Bytes content, Geometry geometry, int pageCount) {
    this.content = content;
    this.geometry = geometry;
    this.pageCount = pageCount;
    this.treeOfLeaf = new Tree[pageCount + 1];
    this.link = new int[pageCount + 1];
    this.maxRowid = new long[pageCount + 1];
    this.nextKey = new byte[pageCount + 1][];
    this.use = new byte[pageCount + 1];
    this.parent = new int[geometry.autoVacuum() ? pageCount + 1 : 0];
    if (geometry.lockPage() <= pageCount) {
      use[geometry.lockPage()] = RESERVED;
    }
    for (int page = 2;
        geometry.autoVacuum() && page <= pageCount;
        page += geometry.usable() / ENTRY_BYTES + 1) {
      if (geometry.mapPageOf(page) <= pageCount) {
        use[geometry.mapPageOf(page)] = RESERVED;
      }
    }
  }

  /** Reads pages that follow each other into the start of the buffer. */
  void read(int first, int count, byte[] into) throws IOException, Doubt {
    int length = count * geometry.pageSize();
    Doubt.unless(
        first >= 1
            && first <= pageCount - count + 1
            && content.read((first - 1L) * geometry.pageSize(), into, length) == length);
  }

  byte[] newPageBuffer() {
    return new byte[geometry.pageSize() + BtreePage.PADDING];
  }

  /** Records a page's use, and the page that points to it. */
  void claim(int page, byte newUse, int from) throws Doubt {
    Doubt.unless(page >= 1 && page <= pageCount && use[page] == 0);
    use[page] = newUse;
    if (parent.length > 0) {
      parent[page] = from;
    }
  }

  /** Whether the page is still without a use, so that it should be an overflow page. */
  boolean isUnclaimed(int page) {
    return use[page] == 0;
  }

  void claimFreelist(int firstTrunk, int expectedPages) throws IOException, Doubt {
    byte[] trunk = newPageBuffer();
    long pages = 0;
    for (int page = firstTrunk; page != 0; page = BtreePage.int32(trunk, 0)) {
      claim(page, FREE, 0);
      read(page, 1, trunk);
      int leaves = BtreePage.int32(trunk, 4);
      Doubt.unless(leaves >= 0 && leaves <= geometry.usable() / 4 - 2);
      for (int i = 0; i < leaves; i++) {
        claim(BtreePage.int32(trunk, 8 + 4 * i), FREE, 0);
      }
      pages += 1 + leaves;
    }
    Doubt.unless(pages == expectedPages);
  }

  /** Follows an overflow chain through {@link #link}, which must be complete by now. */
  void claimOverflowChain(int first, int length, int from) throws Doubt {
    int page = first;
    for (int i = 0, previous = from; i < length; i++, previous = page, page = link[page]) {
      claim(page, i == 0 ? FIRST_OVERFLOW : LATER_OVERFLOW, previous);
    }
    Doubt.unless(page == 0);
  }

  /** Proves that every page has a use, which is the one in the pointer map if there is a map. */
  void requireComplete() throws IOException, Doubt {
    byte[] map = newPageBuffer();
    int mapPage = 0;
    for (int page = 2; page <= pageCount; page++) {
      Doubt.unless(use[page] != 0);
      if (geometry.autoVacuum() && use[page] != RESERVED) {
        if (geometry.mapPageOf(page) != mapPage) {
          mapPage = geometry.mapPageOf(page);
          read(mapPage, 1, map);
        }
        int entry = ENTRY_BYTES * (page - mapPage - 1);
        Doubt.unless(map[entry] == use[page] && BtreePage.int32(map, entry + 1) == parent[page]);
      }
    }
  }
}
