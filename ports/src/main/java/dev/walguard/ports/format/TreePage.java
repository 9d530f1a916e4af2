package dev.walguard.ports.format;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A b-tree page.
 *
 * @param rowids whether it is of the kind that tables with rowids use
 * @param cells the cells that are well formed, in the page's order
 * @param damagedCells how many others there are, at least
 * @param tidy whether every byte of it is accounted for
 * @param end where its last cell or free block ends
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
