package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.List;

/**
 * Refers to consecutive cells of one b-tree page. It holds only their positions and bounding keys,
 * so the rows stay in the file until they are read.
 *
 * @param from the position of the first cell
 * @param to the position after the last cell
 * @param wholeLeaf whether these are all the cells of a tidy leaf without overflow chains, which
 *     can be copied as a whole page
 */
record CellRange(int page, int from, int to, RecordKey first, RecordKey last, boolean wholeLeaf) {
  CellRange(int page, int from, int to, RecordKey first, RecordKey last) {
    this(page, from, to, first, last, /* wholeLeaf= */ false);
  }

  List<Cell> cells(Pages pages) throws IOException {
    return pages.tree(page).orElseThrow().cells().subList(from, to);
  }
}
