package dev.walguard.ports.history;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The hash of each page of a database, and the root page of the b-tree that uses it. It knows which
 * pages have changed since it was last saved. It is for one thread.
 */
public final class PageTable {
  private long[] hashes = new long[2];
  private int[] roots = new int[1];
  private final BitSet unsaved = new BitSet();
  private int pageCount;
  private Hash total = Hash.NONE;

  /** Creates the table of a database without pages. */
  public PageTable() {}

  public int pageCount() {
    return pageCount;
  }

  /** The hash of the whole database. */
  public Hash total() {
    return total;
  }

  public Hash hash(int page) {
    return page > pageCount ? Hash.NONE : new Hash(hashes[2 * page], hashes[2 * page + 1]);
  }

  /** Returns zero for a page that no b-tree uses. */
  public int root(int page) {
    return page < 1 || page > pageCount ? 0 : roots[page];
  }

  public void setHash(int page, Hash hash) {
    total = total.xor(hash(page)).xor(hash);
    hashes[2 * page] = hash.high();
    hashes[2 * page + 1] = hash.low();
    unsaved.set(page);
  }

  public void setRoot(int page, int root) {
    if (roots[page] != root) {
      roots[page] = root;
      unsaved.set(page);
    }
  }

  /** Drops the pages beyond this count, or adds pages without a hash. */
  public void resize(int count) {
    for (int page = pageCount; page > count; page--) {
      setHash(page, Hash.NONE);
      roots[page] = 0;
    }
    if (count >= roots.length) {
      roots = Arrays.copyOf(roots, count + count / 8 + 1);
      hashes = Arrays.copyOf(hashes, 2 * roots.length);
    }
    pageCount = count;
  }

  /** The roots of all pages, by page number. */
  public int[] copyOfRoots() {
    return Arrays.copyOf(roots, pageCount + 1);
  }

  /** Returns the pages that have changed since the last call. */
  public BitSet takeUnsaved() {
    BitSet pages = unsaved.get(0, pageCount + 1);
    unsaved.clear();
    return pages;
  }
}
