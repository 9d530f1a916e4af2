package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Records which b-tree owns each page during one pass of a {@link PageScan}. It also adds cells to
 * their tree, because keeping a cell claims its overflow pages.
 */
final class PageOwnership {
  private final Pages pages;
  private final int[] owners;
  private final ContestedPages contestedPages;

  /**
   * The pages to withhold in the next pass. They have two owners, do not match their tree's shape,
   * or are really free.
   */
  final BitSet toWithhold = new BitSet();

  /**
   * Starts with no owners. A page that {@code contestedPages} withholds goes only to the claim that
   * has won it.
   */
  PageOwnership(Pages pages, ContestedPages contestedPages) {
    this.pages = pages;
    this.owners = new int[pages.count() + 1];
    this.contestedPages = contestedPages;
  }

  /** Returns the {@link BtreeScan#id} of the page's owner, or zero if it has none. */
  int owner(int page) {
    return page > 0 && page < owners.length ? owners[page] : 0;
  }

  boolean requestTreePage(BtreeScan tree, int page, int parent) throws IOException {
    return contestedPages.requestTreePage(tree, page, parent);
  }

  void claim(int page, int owner) {
    owners[page] = owner;
  }

  BitSet claimed() {
    BitSet claimed = new BitSet();
    IntStream.range(1, owners.length).filter(page -> owners[page] != 0).forEach(claimed::set);
    return claimed;
  }

  /**
   * Adds these cells to the tree's digest, and passes them to {@code ranges} in groups of
   * consecutive cells. A cell whose overflow chain is broken or shared is set aside instead.
   */
  void addCells(
      BtreeScan tree,
      TreePage page,
      CellOrderCheck orderCheck,
      List<Integer> cells,
      Consumer<CellRange> ranges)
      throws IOException {
    int from = -1;
    int to = -1;
    for (int index : cells) {
      Cell cell = page.cells().get(index);
      if (!claimChain(tree, page.number(), cell)) {
        setAside(tree, page, orderCheck, index, SetAsideCells.Reason.PARTIAL);
        continue;
      }
      tree.digest =
          new RowDigest(tree.digest.rows() + 1, tree.digest.sum() + recordCell(tree, page, cell));
      if (index != to && from >= 0) {
        ranges.accept(
            new CellRange(page.number(), from, to, orderCheck.key(from), orderCheck.key(to - 1)));
      }
      from = index == to ? from : index;
      to = index + 1;
    }
    if (from >= 0) {
      ranges.accept(
          new CellRange(page.number(), from, to, orderCheck.key(from), orderCheck.key(to - 1)));
    }
  }

  private static void recordIndexEntry(BtreeScan index, BtreeScan table, int page, RecordKey key) {
    index.rowidSum += RowDigest.mix(key.rowid());
    if (table.gapIndex.contains(key)) {
      index.pagesInGaps.set(page);
    }
  }

  /**
   * Updates the tree's rowid sum, and returns the hash that the cell adds to its digest. A table is
   * walked before its indexes, so its gaps are known when their entries arrive.
   */
  private static long recordCell(BtreeScan tree, TreePage page, Cell cell) throws IOException {
    BtreeScan table = tree.table;
    if (table == null) {
      tree.rowidSum += RowDigest.mix(cell.rowid());
      return RowDigest.hash(cell);
    }
    RecordKey key = table.gaps.isEmpty() ? null : MissingRows.keyOf(table, tree, cell).orElse(null);
    if (key != null) {
      recordIndexEntry(tree, table, page.number(), key);
    }
    return 0;
  }

  /** Sets aside the cells that the order check does not trust, each with the reason. */
  void setAsideUntrustedCells(BtreeScan tree, TreePage page, CellOrderCheck orderCheck) {
    if (orderCheck.trustedCells().size() == page.cells().size()) {
      return;
    }
    Set<Integer> trusted = new HashSet<>(orderCheck.trustedCells());
    for (int i = 0; i < page.cells().size(); i++) {
      if (!trusted.contains(i)) {
        SetAsideCells.Reason byKey =
            orderCheck.keyIfReadable(i).isEmpty()
                ? SetAsideCells.Reason.PARTIAL
                : SetAsideCells.Reason.OUT_OF_ORDER;
        setAside(
            tree,
            page,
            orderCheck,
            i,
            page.cells().get(i).besideDamage() ? SetAsideCells.Reason.BESIDE_DAMAGE : byKey);
      }
    }
  }

  void setAside(
      BtreeScan tree,
      TreePage page,
      CellOrderCheck orderCheck,
      int cell,
      SetAsideCells.Reason reason) {
    tree.setAside.add(new SetAsideCells(page.number(), cell, cell + 1, reason));
    if (!tree.isIndex()) {
      orderCheck.keyIfReadable(cell).ifPresent(tree.setAsideKeys::add);
    }
  }

  /**
   * Whether the cell's overflow chain has exactly the length that its record needs. A cycle never
   * ends, so it fails this test too.
   */
  boolean isChainIntact(Cell cell) throws IOException {
    return isChainIntact(pages, cell);
  }

  static boolean isChainIntact(Pages pages, Cell cell) throws IOException {
    int next = cell.firstOverflowPage();
    for (int left = cell.overflowPages(); left > 0; left--) {
      if (next <= 0 || left > pages.count()) {
        return false;
      }
      next = pages.link(next);
    }
    return next == 0 && cell.columns() > 0;
  }

  /**
   * Claims the cell's overflow pages, and returns whether the chain is intact and belongs to this
   * cell alone.
   */
  boolean claimChain(BtreeScan tree, int leaf, Cell cell) throws IOException {
    if (cell.overflowPages() == 0) {
      return true;
    }
    if (!isChainIntact(cell)) {
      return false;
    }
    boolean granted = contestedPages.requestChain(tree, leaf, cell, pages);
    boolean awardedToAnother = !granted && contestedPages.isAwarded(lastPage(pages, cell));
    boolean soleOwner = granted;
    for (int page = cell.firstOverflowPage(); page != 0; page = pages.link(page)) {
      if (owners[page] != 0) {
        toWithhold.set(page);
        soleOwner = false;
      } else if (!(awardedToAnother && contestedPages.isWithheld(page))) {
        owners[page] = tree.id;
      }
    }
    return soleOwner;
  }

  static int lastPage(Pages pages, Cell cell) throws IOException {
    int page = cell.firstOverflowPage();
    for (int left = cell.overflowPages(); left > 1; left--) {
      page = pages.link(page);
    }
    return page;
  }
}
