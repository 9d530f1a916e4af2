package dev.walguard.sqlite.check;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.util.Arrays;

/**
 * Walks the interior pages of each b-tree, which are about one in a hundred. It records in the
 * {@link PageMap} each leaf's b-tree and the keys between which the leaf lies, so that the leaves
 * can then be checked in any order.
 */
final class InteriorWalk {
  /** SQLite's cursors go no deeper. */
  private static final int MAX_DEPTH = 19;

  private static final int ARRAY_OVERHEAD = 16;

  private final PageMap map;
  private final CellChecker cells;
  private final Progress progress;
  private final RecordView record = new RecordView();
  private final byte[] firstPage;
  private long bytesLeft;
  private int lastLeaf;

  /** {@code maxBytes} limits the memory that the recorded keys may take. */
  InteriorWalk(PageMap map, CellChecker cells, Progress progress, long maxBytes) {
    this.map = map;
    this.cells = cells;
    this.progress = progress;
    this.firstPage = map.newPageBuffer();
    this.bytesLeft = maxBytes;
  }

  void walk(Tree tree) throws IOException, Doubt {
    map.claim(tree.rules.root(), PageMap.ROOT, 0);
    lastLeaf = 0;
    visit(tree, tree.rules.root(), depthOfFirstLeaf(tree));
    map.maxRowid[lastLeaf] = Long.MAX_VALUE;
  }

  /** Every other leaf must be as deep. */
  private int depthOfFirstLeaf(Tree tree) throws IOException, Doubt {
    int number = tree.rules.root();
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
      map.read(number, 1, firstPage);
      if (BtreePage.claimsLeaf(firstPage, number)) {
        return depth;
      }
      BtreePage page = new BtreePage(map.geometry.usable());
      page.open(firstPage, 0, number, tree.rules.rowids(), /* isLeaf= */ false);
      if (page.cellCount > 0) {
        page.readCell(0);
      }
      number = page.cellCount > 0 ? page.child : page.rightChild();
    }
    throw new Doubt();
  }

  private void visit(Tree tree, int number, int levelsBelow) throws IOException, Doubt {
    if (levelsBelow == 0) {
      map.treeOfLeaf[number] = tree;
      map.link[number] = lastLeaf;
      lastLeaf = number;
      return;
    }
    progress.step(FileCheck.STAGE, 0, map.pageCount);
    byte[] bytes = map.newPageBuffer();
    map.read(number, 1, bytes);
    BtreePage page = new BtreePage(map.geometry.usable());
    page.open(bytes, 0, number, tree.rules.rowids(), /* isLeaf= */ false);
    // Page 1 has less room than its only child, so it alone may be an interior page without cells.
    Doubt.unless(page.cellCount > 0 || number == 1);
    for (int i = 0; i < page.cellCount; i++) {
      page.readCell(i);
      map.claim(page.child, PageMap.CHILD, number);
      visit(tree, page.child, levelsBelow - 1);
      recordDivider(tree, page);
    }
    page.checkLayout();
    map.claim(page.rightChild(), PageMap.CHILD, number);
    visit(tree, page.rightChild(), levelsBelow - 1);
  }

  /** Records the page's current cell as the upper bound of the last leaf. */
  private void recordDivider(Tree tree, BtreePage page) throws IOException, Doubt {
    if (tree.rules.rowids()) {
      map.maxRowid[lastLeaf] = page.rowid;
      return;
    }
    if (page.overflows()) {
      cells.addChain(page);
    }
    if (!tree.checksRecords()) {
      return;
    }
    try {
      cells.check(tree, page, record);
    } catch (Doubt e) {
      tree.inDoubt = true;
      return;
    }
    Doubt.unless(page.payloadSize <= bytesLeft);
    int start = page.overflows() ? 0 : page.payloadStart;
    map.nextKey[lastLeaf] = Arrays.copyOfRange(record.bytes, start, start + page.payloadSize);
    bytesLeft -= page.payloadSize + ARRAY_OVERHEAD;
  }
}
