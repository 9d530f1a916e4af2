package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.PlainLeaf;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link PlainLeaf} adds to the scan of its tree. Nearly every page is such a leaf, and can
 * be added without decoding each cell.
 *
 * @param rowHashSum what the leaf adds to its table's {@link RowDigest}; zero for an index
 * @param rowidSum what the leaf adds to {@link BtreeScan#rowidSum}
 * @param hasEntriesInGaps whether this is an index page with entries for rows in its table's gaps
 */
record LeafSummary(
    int cells,
    long firstRowid,
    long lastRowid,
    long rowHashSum,
    long rowidSum,
    boolean hasEntriesInGaps) {

  /**
   * Reads a page, and changes nothing in the tree. The result is empty unless the page is a plain
   * leaf of the kind and shape that the tree has. A table is walked before its indexes, so its gaps
   * are known by then.
   */
  static Optional<LeafSummary> of(BtreeScan tree, Pages pages, int page) throws IOException {
    PlainLeaf leaf = pages.plainLeaf(page).orElse(null);
    if (leaf == null || !fits(tree, leaf)) {
      return Optional.empty();
    }
    BtreeScan table = tree.table;
    boolean sumsRowids = table == null || !table.gaps.isEmpty();
    long rowHashSum = 0;
    long rowidSum = 0;
    boolean hasEntriesInGaps = false;
    for (int i = 0; sumsRowids && i < leaf.cells(); i++) {
      long rowid = leaf.rowid(i);
      rowidSum += RowDigest.mix(rowid);
      if (table == null) {
        rowHashSum += RowDigest.hash(rowid, leaf.size(i), leaf.checksum(i));
      } else {
        hasEntriesInGaps |= table.gapIndex.contains(RecordKey.ofRowid(rowid));
      }
    }
    return Optional.of(
        new LeafSummary(
            leaf.cells(),
            leaf.rowid(0),
            leaf.rowid(leaf.cells() - 1),
            rowHashSum,
            rowidSum,
            hasEntriesInGaps));
  }

  /**
   * Whether the rowids lie within the bounds that a parent page gives, where null means unbounded.
   */
  boolean isWithin(@Nullable RecordKey after, @Nullable RecordKey upTo) {
    return (after == null || after.rowid() < firstRowid)
        && (upTo == null || lastRowid <= upTo.rowid());
  }

  /** Adds all the cells of the leaf to the tree. */
  void addTo(BtreeScan tree, int page) {
    tree.digest = new RowDigest(tree.digest.rows() + cells, tree.digest.sum() + rowHashSum);
    tree.rowidSum += rowidSum;
    if (hasEntriesInGaps) {
      tree.pagesInGaps.set(page);
    }
    RecordKey first = tree.table == null ? RecordKey.ofRowid(firstRowid) : RecordKey.NONE;
    RecordKey last = tree.table == null ? RecordKey.ofRowid(lastRowid) : RecordKey.NONE;
    tree.reached.add(new CellRange(page, 0, cells, first, last, /* wholeLeaf= */ true));
  }

  private static boolean fits(BtreeScan tree, PlainLeaf leaf) throws IOException {
    BtreeScan table = tree.table;
    boolean identifiedByRowid =
        leaf.rowids() ? tree.hasRowids() : tree.isIndex() && table != null && table.hasRowids();
    return identifiedByRowid && tree.shapeMatcher.isPossible(leaf.first());
  }
}
