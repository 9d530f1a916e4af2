package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.List;

/**
 * Refers to consecutive cells of one page that go to a side table, because they cannot safely go
 * back into their own table.
 *
 * @param from the position of the first cell
 * @param to the position after the last cell
 */
record SetAsideCells(int page, int from, int to, Reason reason) {
  /**
   * Why a row is not in its table. The description is stored in the side table's {@code
   * walguard_reason} column.
   */
  enum Reason {
    PARTIAL("partial: its overflow chain is broken"),
    BESIDE_DAMAGE("doubtful: it lies next to damaged bytes"),
    OUT_OF_ORDER("doubtful: its key is out of order"),
    CARVED("doubtful: found on a page whose header is destroyed"),
    STALE("doubtful: on an outdated page, so it may since have been changed or deleted"),
    UNCONFIRMED("doubtful: on a page that nothing points to, so it may have been deleted"),
    OVERWRITTEN(
        "doubtful: the end of its long value is on pages that may since have been reused for other data"),
    CLAIMED_TWICE("doubtful: another page has a row with the same key"),
    NO_TABLE("doubtful: its table is not known"),
    BREAKS_RULE("it breaks a UNIQUE, NOT NULL, CHECK or type rule of its table");

    final String description;

    Reason(String description) {
      this.description = description;
    }
  }

  List<Cell> cells(Pages pages) throws IOException {
    return (reason == Reason.CARVED ? pages.carve(page) : pages.tree(page))
        .orElseThrow()
        .cells()
        .subList(from, to);
  }
}
