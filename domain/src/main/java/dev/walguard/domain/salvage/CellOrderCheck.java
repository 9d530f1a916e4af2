package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the key order of the cells on one b-tree page, and decides which cells can be trusted.
 *
 * <p>A cell is trusted if its key is readable, it is not next to damaged bytes, and it is in order
 * with the other cells. The order is checked only if the tree is {@link BtreeScan#isSearchable}.
 * Cells are identified by their position on the page.
 */
final class CellOrderCheck {
  /** The key of each cell, or null where it cannot be read. */
  private final @Nullable RecordKey[] keys;

  private final KeyOrder order;

  /** The positions of the trusted cells, in key order. */
  private List<Integer> trustedCells = new ArrayList<>();

  private boolean hasSwappedPair;

  private boolean isOutOfBounds;

  CellOrderCheck(BtreeScan tree, TreePage page, @Nullable RecordKey after, @Nullable RecordKey upTo)
      throws IOException {
    this.order = tree.order;
    this.keys = new RecordKey[page.cells().size()];
    for (int i = 0; i < keys.length; i++) {
      Cell cell = page.cells().get(i);
      keys[i] = tree.isIndex() ? RecordKey.NONE : order.keyOf(cell).orElse(null);
      if (keys[i] != null && !cell.besideDamage()) {
        trustedCells.add(i);
      }
    }
    if (!tree.isSearchable() || trustedCells.isEmpty()) {
      return;
    }
    Predicate<Integer> inBounds =
        i ->
            (after == null || order.compare(after, key(i)) < 0)
                && (upTo == null || order.compare(key(i), upTo) <= 0);
    if (firstInversion(trustedCells) < 0) {
      isOutOfBounds =
          !inBounds.test(trustedCells.get(0))
              || !inBounds.test(trustedCells.get(trustedCells.size() - 1));
    } else {
      trustedCells = resolveInversions(trustedCells.stream().filter(inBounds).toList());
    }
  }

  List<Integer> trustedCells() {
    return trustedCells;
  }

  /**
   * Whether the keys are in order but exceed the bounds that the parent page gives. That is typical
   * of an outdated page, or of another table's page.
   */
  boolean isOutOfBounds() {
    return isOutOfBounds;
  }

  /** Whether two cell pointers had changed places. Both cells are then trusted. */
  boolean hasSwappedPair() {
    return hasSwappedPair;
  }

  RecordKey key(int cell) {
    return Objects.requireNonNull(keys[cell]);
  }

  Optional<RecordKey> keyIfReadable(int cell) {
    return Optional.ofNullable(keys[cell]);
  }

  /**
   * Returns the cells to trust on a page whose keys may be out of order. It assumes the smallest
   * damage that explains the order: first two swapped cell pointers, then one wrong key. If either
   * of two neighbours could have the wrong key, both are left out.
   */
  private List<Integer> resolveInversions(List<Integer> cells) {
    int inversion = firstInversion(cells);
    if (inversion < 0) {
      return cells;
    }
    List<Integer> sorted = cells.stream().sorted(Comparator.comparing(this::key, order)).toList();
    if (firstInversion(sorted) < 0
        && IntStream.range(0, cells.size()).filter(i -> !cells.get(i).equals(sorted.get(i))).count()
            == 2) {
      hasSwappedPair = true;
      return sorted;
    }
    List<Integer> suspects =
        Stream.of(cells.get(inversion), cells.get(inversion + 1))
            .filter(cell -> firstInversion(without(cells, List.of(cell))) < 0)
            .toList();
    return suspects.isEmpty() ? cellsInOrderWithAllOthers(cells) : without(cells, suspects);
  }

  /** Keeps the cells whose key is above every key before it and below every key after it. */
  private List<Integer> cellsInOrderWithAllOthers(List<Integer> cells) {
    BitSet outOfOrder = new BitSet();
    for (int direction : new int[] {1, -1}) {
      RecordKey extreme = null;
      for (int n = 0; n < cells.size(); n++) {
        int cell = cells.get(direction > 0 ? n : cells.size() - 1 - n);
        if (extreme != null && Integer.signum(order.compare(key(cell), extreme)) != direction) {
          outOfOrder.set(cell);
        } else {
          extreme = key(cell);
        }
      }
    }
    return cells.stream().filter(cell -> !outOfOrder.get(cell)).toList();
  }

  /**
   * Returns the first list position whose key is not below the next one, or -1 if there is none.
   */
  private int firstInversion(List<Integer> cells) {
    for (int i = 0; i + 1 < cells.size(); i++) {
      if (order.compare(key(cells.get(i)), key(cells.get(i + 1))) >= 0) {
        return i;
      }
    }
    return -1;
  }

  private static List<Integer> without(List<Integer> cells, List<Integer> unwanted) {
    return cells.stream().filter(cell -> !unwanted.contains(cell)).toList();
  }
}
