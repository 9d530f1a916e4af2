package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the entries of a stored index with those of the same index after walguard's SQLite has
 * rebuilt it.
 */
final class IndexComparison {
  /**
   * The stored and the rebuilt index entry of one row. Either is null if that index has no entry
   * for the row, apart from one that both indexes share.
   */
  static final class Difference {
    @Nullable List<SqlValue> stored;
    @Nullable List<SqlValue> rebuilt;
  }

  /** Decides whether the difference in one row's entries is acceptable. */
  interface DifferenceFilter {
    boolean accepts(RecordKey row, Difference difference) throws IOException;
  }

  /** About how many differences are held in memory at a time. */
  private static final int BATCH_SIZE = 100_000;

  private final BtreeScan table;
  private final Entries stored;
  private final Entries rebuilt;

  IndexComparison(PageScan before, PageScan after, String index) throws IOException {
    this.stored = Entries.of(before, index);
    this.rebuilt = Entries.of(after, index);
    this.table = Objects.requireNonNull(stored.index.table);
  }

  /**
   * Returns true if the indexes differ, the filter accepts every difference, and the stored index
   * is otherwise sound: its entries are in order, and no row has two differing entries.
   */
  boolean differsOnlyAs(DifferenceFilter filter) throws IOException {
    long differing = stored.countMissingFrom(rebuilt) + rebuilt.countMissingFrom(stored);
    if (differing == 0 || !stored.inOrder()) {
      return false;
    }
    long batches = differing / BATCH_SIZE + 1;
    for (long batch = 0; batch < batches; batch++) {
      Map<RecordKey, Difference> differences = new HashMap<>();
      if (!collectDifferences(stored, rebuilt, batch, batches, differences)
          || !collectDifferences(rebuilt, stored, batch, batches, differences)) {
        return false;
      }
      for (Map.Entry<RecordKey, Difference> row : differences.entrySet()) {
        if (!filter.accepts(row.getKey(), row.getValue())) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Adds this batch's entries that {@code side} has and {@code other} lacks. Returns false if an
   * entry has no readable row key, or is a second stored entry for one row.
   */
  private boolean collectDifferences(
      Entries side, Entries other, long batch, long batches, Map<RecordKey, Difference> differences)
      throws IOException {
    for (CellRange range : side.index.reached) {
      for (Cell entry : range.cells(side.pages)) {
        if (other.has(RowDigest.hash(entry))) {
          continue;
        }
        RecordKey row = MissingRows.keyOf(table, side.index, entry).orElse(null);
        if (row == null) {
          return false;
        }
        if (Math.floorMod(row.hashCode(), batches) == batch) {
          Difference difference = differences.computeIfAbsent(row, unused -> new Difference());
          if (side.equals(rebuilt)) {
            difference.rebuilt = entry.values(KeyOrder.MAX_BYTES);
          } else if (difference.stored == null) {
            difference.stored = entry.values(KeyOrder.MAX_BYTES);
          } else {
            return false;
          }
        }
      }
    }
    return true;
  }

  /** An index with the sorted hashes of its entries, for fast membership tests. */
  private static final class Entries {
    final BtreeScan index;
    final Pages pages;
    private final long[] hashes;

    private Entries(BtreeScan index, Pages pages, long[] hashes) {
      this.index = index;
      this.pages = pages;
      this.hashes = hashes;
    }

    static Entries of(PageScan pageScan, String name) throws IOException {
      BtreeScan index = pageScan.tree(name).orElseThrow();
      LongStream.Builder hashes = LongStream.builder();
      for (CellRange range : index.reached) {
        for (Cell entry : range.cells(pageScan.pages)) {
          hashes.add(RowDigest.hash(entry));
        }
      }
      return new Entries(index, pageScan.pages, hashes.build().sorted().toArray());
    }

    boolean has(long hash) {
      return Arrays.binarySearch(hashes, hash) >= 0;
    }

    long countMissingFrom(Entries other) {
      return Arrays.stream(hashes).filter(hash -> !other.has(hash)).count();
    }

    boolean inOrder() throws IOException {
      RecordKey previous = null;
      for (CellRange range : index.order.isKnown() ? index.reached : List.<CellRange>of()) {
        for (Cell entry : range.cells(pages)) {
          RecordKey key = index.order.keyOf(entry).orElse(null);
          if (key == null || (previous != null && index.order.compare(previous, key) >= 0)) {
            return false;
          }
          previous = key;
        }
      }
      return true;
    }
  }
}
