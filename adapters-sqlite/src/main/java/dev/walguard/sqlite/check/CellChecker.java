package dev.walguard.sqlite.check;

import java.io.IOException;
import java.util.Arrays;

/**
 * Proves the record of one cell after another, and collects the cells' overflow chains and the
 * {@link IndexSums}. It is for one thread.
 */
final class CellChecker {
  /** A row of which more than this would have to be held in memory is left to SQLite. */
  private static final int MAX_LOADED_BYTES = 1 << 20;

  final IndexSums sums;
  private final PageMap map;
  private final byte[] overflowPage;

  /** Three numbers for each overflow chain: its first page, its length, and its cell's page. */
  private int[] chains = new int[48];

  private int chainNumbers;
  private long chainPages;

  CellChecker(PageMap map, IndexSums sums) {
    this.map = map;
    this.sums = sums;
    this.overflowPage = map.newPageBuffer();
  }

  /** Remembers the overflow chain of the page's current cell, which must have one. */
  void addChain(BtreePage page) throws Doubt {
    chainPages += page.overflowPages();
    // This also bounds the memory and the reads that a damaged file can demand.
    Doubt.unless(chainPages < map.pageCount);
    if (chainNumbers == chains.length) {
      chains = Arrays.copyOf(chains, 2 * chains.length);
    }
    chains[chainNumbers++] = page.overflow;
    chains[chainNumbers++] = page.overflowPages();
    chains[chainNumbers++] = page.number;
  }

  void claimChains() throws Doubt {
    for (int i = 0; i < chainNumbers; i += 3) {
      map.claimOverflowChain(chains[i], chains[i + 1], chains[i + 2]);
    }
  }

  /**
   * Reads the record of the page's current cell into the view, and proves all but its place in the
   * order.
   */
  void check(Tree tree, BtreePage page, RecordView record) throws IOException, Doubt {
    if (page.overflows()) {
      readOverflowing(tree, page, record);
    } else {
      record.read(page.bytes, page.payloadStart, page.payloadSize, tree.fields);
    }
    if (tree.isIndex) {
      Doubt.unless(
          record.count == tree.fields
              && (!tree.endsInRowid || RecordView.isInteger(record.types[tree.fields - 1])));
      sums.add(tree.number, record, 0, tree.ownFields, -1);
      return;
    }
    tree.rowRules.check(record);
    for (int i = 0; i < tree.indexes.length; i++) {
      sums.add(tree.indexes[i], record, page.rowid, tree.indexSources[i], 1);
    }
  }

  /**
   * Reads only as much of the overflow chain as the checks need, which for a large blob is nothing.
   */
  private void readOverflowing(Tree tree, BtreePage page, RecordView record)
      throws IOException, Doubt {
    int available = RecordView.headerLength(page.bytes, page.payloadStart);
    Doubt.unless(available <= page.payloadSize);
    available = Math.max(available, page.localSize);
    record.read(load(page, available), 0, page.payloadSize, tree.fields);
    int keyEnd = record.offsets[Math.min(record.count, tree.rules.order().size())];
    int needed = tree.isIndex ? keyEnd : Math.max(keyEnd, tree.rowRules.neededUpTo(record));
    if (needed > available) {
      record.bytes = load(page, needed);
    }
  }

  /** Returns the start of the cell's payload, with padding. */
  private byte[] load(BtreePage page, int length) throws IOException, Doubt {
    Doubt.unless(length <= MAX_LOADED_BYTES);
    byte[] payload = new byte[length + BtreePage.PADDING];
    System.arraycopy(page.bytes, page.payloadStart, payload, 0, page.localSize);
    int next = page.overflow;
    for (int done = page.localSize; done < length; next = BtreePage.int32(overflowPage, 0)) {
      map.read(next, 1, overflowPage);
      int count = Math.min(length - done, map.geometry.usable() - 4);
      System.arraycopy(overflowPage, 4, payload, done, count);
      done += count;
    }
    return payload;
  }
}
