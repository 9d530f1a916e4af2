package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.List;

/**
 * Neighbouring cells of one page, {@code to} excluded. The rows themselves stay in the file.
 *
 * @param wholeLeaf whether they are all of a tidy leaf that has no overflow chains
 */
record CellRange(int page, int from, int to, Key first, Key last, boolean wholeLeaf) {
  CellRange(int page, int from, int to, Key first, Key last) {
    this(page, from, to, first, last, false);
  }

  List<Cell> cells(Pages pages) throws IOException {
    return pages.tree(page).orElseThrow().cells().subList(from, to);
  }
}
