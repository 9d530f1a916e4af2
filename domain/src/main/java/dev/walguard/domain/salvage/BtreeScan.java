package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a scan of a damaged file found out about one table or index: which cells certainly
 * belong to its b-tree, and where that b-tree is damaged.
 *
 * <p>{@link BtreeWalker} fills it first. {@link OrphanPagePlacer} and {@link MissingRows} add to
 * it.
 */
final class BtreeScan {
  /** The number under which {@link PageOwnership} records this tree's pages. */
  final int id;

  final RecordLayout shape;

  /** The number of the root page, or zero if it is not known. */
  final int root;

  final KeyOrder order;
  final ShapeMatcher shapeMatcher;

  /** The indexes on this table. Empty if this tree is an index. */
  final List<BtreeScan> indexes = new ArrayList<>();

  /**
   * The cells that were reached from the root, in key order. For an index, the entries of
   * reattached orphan pages follow at the end.
   */
  final List<CellRange> reached = new ArrayList<>();

  /**
   * The rows that were put back into the table after the walk, by the first key of each range. Most
   * come from orphan pages.
   */
  final NavigableMap<RecordKey, CellRange> reattached;

  /**
   * The rows that are on no page of the file, because they were rebuilt from indexes or taken from
   * a backup.
   */
  final NavigableMap<RecordKey, Row> added;

  final List<KeyGap> gaps = new ArrayList<>();

  /** The cells that go to a side table instead of back into this tree. */
  final List<SetAsideCells> setAside = new ArrayList<>();

  /** The keys of the rows in {@link #setAside}, as far as they can be read. */
  final Set<RecordKey> setAsideKeys;

  /** A searchable form of {@link #gaps}, which is built when the walk ends. */
  KeyGapIndex gapIndex;

  /**
   * The count and hash of the cells in {@link #reached} and {@link #reattached}. An index's entries
   * are only counted.
   */
  RowDigest digest = RowDigest.EMPTY;

  /**
   * The sum of the hashed rowids of a table's rows or of an index's entries. For an index it is
   * computed only if the table has gaps. Equal sums show that both have the same rowids.
   */
  long rowidSum;

  /** The depth of the leaf that was visited last, or -1 if no leaf was reached. */
  int leafDepth = -1;

  /**
   * The rows for which an index has other values than the table, each with the number of such
   * indexes.
   */
  final Map<RecordKey, Integer> disputedRows = new HashMap<>();

  /** The table that this index is on. Null if this tree is a table. */
  @Nullable BtreeScan table;

  /** The pages of an index that have entries for rows in its table's gaps. */
  final BitSet pagesInGaps = new BitSet();

  /**
   * Set if a page's free-space records or the order of its cell pointers are wrong, even if its
   * cells are intact.
   */
  boolean untidy;

  /** Set if the leaves are at different depths, which never happens in a sound b-tree. */
  boolean unevenLeafDepth;

  /** Set on an index that SQLite reported as not matching its table. */
  boolean contradicted;

  BtreeScan(int id, RecordLayout shape, int root, Charset encoding) {
    this.id = id;
    this.shape = shape;
    this.root = root;
    this.order = new KeyOrder(shape, encoding);
    this.shapeMatcher = new ShapeMatcher(shape);
    this.reattached = new TreeMap<>(order);
    this.added = new TreeMap<>(order);
    this.setAsideKeys = new TreeSet<>(order);
    this.gapIndex = new KeyGapIndex(List.of(), order);
  }

  boolean hasRowids() {
    return shape.kind() == RecordLayout.Kind.TABLE;
  }

  boolean isIndex() {
    return shape.kind() == RecordLayout.Kind.INDEX;
  }

  /**
   * Whether the order of the keys is checked, so that rows can be searched by key. This is false
   * for a table with an unknown collation, and for an index, whose order is left to SQLite to
   * check.
   */
  boolean isSearchable() {
    return !isIndex() && order.isKnown();
  }

  /** Whether the tree has a gap, or has cells that were set aside or reattached. */
  boolean broken() {
    return !gaps.isEmpty() || !setAside.isEmpty() || !reattached.isEmpty();
  }

  /**
   * Returns the position of a table column in this tree's records, or -1 if they do not store it.
   */
  int positionOf(int column) {
    for (int i = 0; column >= 0 && i < shape.fields().size(); i++) {
      if (shape.fields().get(i).column() == column) {
        return i;
      }
    }
    return -1;
  }

  /**
   * Returns the reached and the reattached cells together, in key order if the tree is {@link
   * #isSearchable}.
   */
  List<CellRange> cellRanges() {
    if (reattached.isEmpty()) {
      return reached;
    }
    List<CellRange> all = new ArrayList<>(reached);
    all.addAll(reattached.values());
    if (isSearchable()) {
      all.sort(Comparator.comparing(CellRange::first, order));
    }
    return all;
  }

  boolean overlapsReached(RecordKey first, RecordKey last) {
    return reachedRangeAtOrBefore(last)
        .filter(range -> order.compare(range.last(), first) >= 0)
        .isPresent();
  }

  /**
   * Whether a reached or reattached cell range overlaps the keys from {@code first} to {@code
   * last}.
   */
  boolean overlaps(RecordKey first, RecordKey last) {
    Map.Entry<RecordKey, CellRange> floor = reattached.floorEntry(last);
    return overlapsReached(first, last)
        || (floor != null && order.compare(floor.getValue().last(), first) >= 0);
  }

  /**
   * Whether the table has a row with this key, on a page or in {@link #added}. A range of
   * consecutive rowids answers without reading its page.
   */
  boolean hasRow(RecordKey key, Pages pages) throws IOException {
    Optional<CellRange> range = rangeContaining(key);
    if (range.isPresent()
        && hasRowids()
        && range.get().last().rowid() - range.get().first().rowid()
            == range.get().to() - range.get().from() - 1L) {
      return true;
    }
    return added.containsKey(key) || findRow(key, pages).isPresent();
  }

  /** Finds the row with this key among the reached and reattached cells. */
  Optional<Cell> findRow(RecordKey key, Pages pages) throws IOException {
    Optional<CellRange> range = rangeContaining(key);
    List<Cell> cells = range.isPresent() ? range.get().cells(pages) : List.of();
    for (int low = 0, high = cells.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      int comparison = order.compare(order.keyOf(cells.get(middle)).orElseThrow(), key);
      if (comparison == 0) {
        return Optional.of(cells.get(middle));
      }
      low = comparison < 0 ? middle + 1 : low;
      high = comparison < 0 ? high : middle;
    }
    return Optional.empty();
  }

  private Optional<CellRange> rangeContaining(RecordKey key) {
    Predicate<CellRange> endsAtOrAfterKey = range -> order.compare(range.last(), key) >= 0;
    return reachedRangeAtOrBefore(key)
        .filter(endsAtOrAfterKey)
        .or(
            () ->
                Optional.ofNullable(reattached.floorEntry(key))
                    .map(Map.Entry::getValue)
                    .filter(endsAtOrAfterKey));
  }

  private Optional<CellRange> reachedRangeAtOrBefore(RecordKey key) {
    int found =
        Collections.binarySearch(
            reached,
            new CellRange(0, 0, 0, key, key),
            Comparator.comparing(CellRange::first, order));
    int floor = found >= 0 ? found : -found - 2;
    return floor < 0 ? Optional.empty() : Optional.of(reached.get(floor));
  }
}
