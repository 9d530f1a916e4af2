package dev.walguard.domain.salvage;

import dev.walguard.ports.pages.Cell;
import dev.walguard.ports.pages.Pages;
import java.io.IOException;
import java.util.List;

/** Neighbouring cells of one page, {@code to} excluded. The rows themselves stay in the file. */
record Run(int page, int from, int to, Key first, Key last) {
  List<Cell> cells(Pages pages) throws IOException {
    return pages.tree(page).orElseThrow().cells().subList(from, to);
  }
}
