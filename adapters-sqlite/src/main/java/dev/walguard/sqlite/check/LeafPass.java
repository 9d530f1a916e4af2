package dev.walguard.sqlite.check;

import java.io.IOException;

/**
 * One thread's share of the pass over the file. It takes runs of pages in file order, proves the
 * leaves among them, and records the links of the overflow pages.
 */
final class LeafPass {
  private final PageMap map;
  private final CellChecker cells;
  private final BtreePage page;
  private final int pagesPerRun;
  private final byte[] buffer;
  private RecordView previous = new RecordView();
  private RecordView current = new RecordView();

  LeafPass(PageMap map, CellChecker cells, int pagesPerRun) {
    this.map = map;
    this.cells = cells;
    this.page = new BtreePage(map.geometry.usable());
    this.pagesPerRun = pagesPerRun;
    this.buffer = new byte[pagesPerRun * map.geometry.pageSize() + BtreePage.PADDING];
  }

  void checkRun(int first) throws IOException, Doubt {
    int count = Math.min(pagesPerRun, map.pageCount - first + 1);
    map.read(first, count, buffer);
    for (int i = 0; i < count; i++) {
      int number = first + i;
      int offset = i * map.geometry.pageSize();
      Tree tree = map.treeOfLeaf[number];
      if (tree != null) {
        checkLeaf(tree, number, offset);
      } else if (map.isUnclaimed(number)) {
        map.link[number] = BtreePage.int32(buffer, offset);
      }
    }
  }

  private void checkLeaf(Tree tree, int number, int offset) throws IOException, Doubt {
    page.open(buffer, offset, number, tree.rules.rowids(), /* isLeaf= */ true);
    // With no leaf empty, the order within the leaves also proves that of the keys between them.
    Doubt.unless(page.cellCount > 0 || number == tree.rules.root());
    if (tree.rules.rowids()) {
      checkRows(tree, map.link[number]);
    } else {
      checkEntries(tree, map.link[number]);
    }
    page.checkLayout();
  }

  private void checkRows(Tree tree, int previousLeaf) throws IOException, Doubt {
    boolean checksRecords = tree.checksRecords();
    long floor = map.maxRowid[previousLeaf];
    for (int i = 0; i < page.cellCount; i++) {
      page.readCell(i);
      Doubt.unless(page.rowid > floor || (i == 0 && previousLeaf == 0));
      floor = page.rowid;
      if (page.overflows()) {
        cells.addChain(page);
      }
      try {
        if (checksRecords) {
          cells.check(tree, page, current);
        }
      } catch (Doubt e) {
        tree.inDoubt = true;
        checksRecords = false;
      }
    }
    Doubt.unless(floor <= map.maxRowid[page.number]);
  }

  private void checkEntries(Tree tree, int previousLeaf) throws IOException, Doubt {
    boolean checksRecords = tree.checksRecords();
    for (int i = 0; i < page.cellCount; i++) {
      page.readCell(i);
      if (page.overflows()) {
        cells.addChain(page);
      }
      try {
        if (checksRecords) {
          checkEntry(tree, i, previousLeaf);
        }
      } catch (Doubt e) {
        tree.inDoubt = true;
        checksRecords = false;
      }
    }
  }

  private void checkEntry(Tree tree, int cell, int previousLeaf) throws IOException, Doubt {
    RecordView entry = current;
    RecordView neighbour = previous;
    cells.check(tree, page, entry);
    if (cell > 0 || readKeyAfter(previousLeaf, tree, neighbour)) {
      tree.order.requireAscending(neighbour, entry);
    }
    if (cell == page.cellCount - 1 && readKeyAfter(page.number, tree, neighbour)) {
      tree.order.requireAscending(entry, neighbour);
    }
    previous = entry;
    current = neighbour;
  }

  /** Reads the entry that follows a leaf's own, and returns whether there is one. */
  private boolean readKeyAfter(int leaf, Tree tree, RecordView into) throws Doubt {
    byte[] key = map.nextKey[leaf];
    if (key != null) {
      into.read(key, 0, key.length, tree.fields);
    }
    return key != null;
  }
}
