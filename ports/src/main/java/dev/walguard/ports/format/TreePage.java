package dev.walguard.ports.format;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A decoded b-tree page, which may be damaged.
 *
 * @param rowids whether the page belongs to a table with rowids, and not to an index
 * @param cells the cells that are well formed, in the page's order
 * @param damagedCells a lower bound on the number of damaged cells
 * @param tidy whether every byte of the page is accounted for
 * @param end the offset at which the last cell or free block ends
 */
public record TreePage(
    int number,
    boolean rowids,
    boolean leaf,
    int rightChild,
    List<Cell> cells,
    int damagedCells,
    boolean tidy,
    int end) {
  /** The pages that it points to, which need not exist. */
  public IntStream children() {
    return leaf
        ? IntStream.empty()
        : IntStream.concat(cells.stream().mapToInt(Cell::child), IntStream.of(rightChild));
  }
}
