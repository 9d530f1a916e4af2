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

/** One table or index: the rows that are certainly its own, and the places where it is broken. */
final class BtreeScan {
  final int id;
  final RecordLayout shape;
  final int root;
  final KeyOrder order;
  final ShapeMatcher fit;
  final List<BtreeScan> indexes = new ArrayList<>();

  /** What was reached from the root, in key order. */
  final List<CellRange> reached = new ArrayList<>();

  /** What was found without a parent and put back. */
  final NavigableMap<Key, CellRange> reattached;

  /** Rows that are on no page: rebuilt from indexes, or taken from a backup. */
  final NavigableMap<Key, Row> added;

  final List<KeyGap> gaps = new ArrayList<>();
  final List<SetAsideCells> aside = new ArrayList<>();
  final Set<Key> asideKeys;
  KeyGapIndex spans;
  RowDigest digest = RowDigest.EMPTY;

  /** A sum over the rowids of a table's rows or, if that table has gaps, of an index's entries. */
  long rowidSum;

  int leafDepth = -1;

  /** The rows for which an index has other values, each with the number of such indexes. */
  final Map<Key, Integer> disputedRows = new HashMap<>();

  /** An index's table. */
  @Nullable BtreeScan table;

  /** The pages of an index that have entries for rows in its table's gaps. */
  final BitSet pagesInGaps = new BitSet();

  /** Set if a page's bookkeeping is wrong although its cells are whole. */
  boolean untidy;

  /** Set if its leaves are at different depths. */
  boolean unevenLeafDepth;

  /** Set on an index that SQLite found out of step with its table. */
  boolean contradicted;

  BtreeScan(int id, RecordLayout shape, int root, Charset encoding) {
    this.id = id;
    this.shape = shape;
    this.root = root;
    this.order = new KeyOrder(shape, encoding);
    this.fit = new ShapeMatcher(shape);
    this.reattached = new TreeMap<>(order);
    this.added = new TreeMap<>(order);
    this.asideKeys = new TreeSet<>(order);
    this.spans = new KeyGapIndex(List.of(), order);
  }

  boolean hasRowids() {
    return shape.kind() == RecordLayout.Kind.TABLE;
  }

  boolean isIndex() {
    return shape.kind() == RecordLayout.Kind.INDEX;
  }

  /** Whether keys are checked and can be searched. An index's order is left to SQLite. */
  boolean ordered() {
    return !isIndex() && order.known();
  }

  boolean broken() {
    return !gaps.isEmpty() || !aside.isEmpty() || !reattached.isEmpty();
  }

  /** Where a column of the table is in this tree's records; -1 if it is not stored there. */
  int positionOf(int column) {
    for (int i = 0; column >= 0 && i < shape.fields().size(); i++) {
      if (shape.fields().get(i).column() == column) {
        return i;
      }
    }
    return -1;
  }

  /** All runs, in key order unless this is an index. */
  List<CellRange> runs() {
    if (reattached.isEmpty()) {
      return reached;
    }
    List<CellRange> all = new ArrayList<>(reached);
    all.addAll(reattached.values());
    if (ordered()) {
      all.sort(Comparator.comparing(CellRange::first, order));
    }
    return all;
  }

  boolean overlapsReached(Key first, Key last) {
    return reachedRangeAtOrBefore(last)
        .filter(range -> order.compare(range.last(), first) >= 0)
        .isPresent();
  }

  boolean overlaps(Key first, Key last) {
    Map.Entry<Key, CellRange> floor = reattached.floorEntry(last);
    return overlapsReached(first, last)
        || (floor != null && order.compare(floor.getValue().last(), first) >= 0);
  }

  boolean has(Key key, Pages pages) throws IOException {
    Optional<CellRange> range = rangeContaining(key);
    if (range.isPresent()
        && hasRowids()
        && range.get().last().rowid() - range.get().first().rowid()
            == range.get().to() - range.get().from() - 1L) {
      return true;
    }
    return added.containsKey(key) || row(key, pages).isPresent();
  }

  /** The row with this key among the runs. */
  Optional<Cell> row(Key key, Pages pages) throws IOException {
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

  private Optional<CellRange> rangeContaining(Key key) {
    Predicate<CellRange> endsAtOrAfterKey = range -> order.compare(range.last(), key) >= 0;
    return reachedRangeAtOrBefore(key)
        .filter(endsAtOrAfterKey)
        .or(
            () ->
                Optional.ofNullable(reattached.floorEntry(key))
                    .map(Map.Entry::getValue)
                    .filter(endsAtOrAfterKey));
  }

  private Optional<CellRange> reachedRangeAtOrBefore(Key key) {
    int found =
        Collections.binarySearch(
            reached,
            new CellRange(0, 0, 0, key, key),
            Comparator.comparing(CellRange::first, order));
    int floor = found >= 0 ? found : -found - 2;
    return floor < 0 ? Optional.empty() : Optional.of(reached.get(floor));
  }
}
