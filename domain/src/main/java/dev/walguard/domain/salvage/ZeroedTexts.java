package dev.walguard.domain.salvage;

import dev.walguard.domain.MessageText;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the rows whose last overflow page has probably been zeroed. Such a page is well formed,
 * because a link of zero ends the chain, so neither SQLite nor the page scan notices it.
 *
 * <p>A row is reported only if the zeros end a text, which hardly any program stores, and only in a
 * file in which a b-tree page was zeroed too.
 */
final class ZeroedTexts {
  /** Larger records are not decoded, so that the memory stays bounded. */
  private static final int MAX_RECORD_BYTES = 16 << 20;

  private ZeroedTexts() {}

  /** Returns a warning for each table that has such rows, by the table's name. */
  static Map<String, String> find(PageScan pageScan) throws IOException {
    Map<String, String> warnings = new LinkedHashMap<>();
    if (!hasZeroedTreePage(pageScan)) {
      return warnings;
    }
    for (BtreeScan table : pageScan.tables()) {
      long rows = 0;
      for (CellRange range : table.cellRanges()) {
        for (Cell cell : range.wholeLeaf() ? List.<Cell>of() : range.cells(pageScan.pages)) {
          rows += endsInZeroedText(pageScan.pages, cell) ? 1 : 0;
        }
      }
      if (rows > 0) {
        warnings.put(
            table.shape.name(),
            "Table %s has %s in which a long text ends in a page of zeros. Other pages of the file were zeroed, so those values are probably damaged. Repair keeps them as they are; check them."
                .formatted(table.shape.name(), MessageText.count(rows, "row")));
      }
    }
    return warnings;
  }

  private static boolean hasZeroedTreePage(PageScan pageScan) throws IOException {
    for (BtreeScan tree : pageScan.trees) {
      for (KeyGap gap : tree.gaps) {
        if (gap.page() > 0
            && gap.page() <= pageScan.pages.count()
            && isZero(pageScan.pages.bytes(gap.page()))) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean endsInZeroedText(Pages pages, Cell cell) throws IOException {
    return cell.overflowPages() > 0
        && cell.size() <= MAX_RECORD_BYTES
        && isZero(pages.bytes(PageOwnership.lastPage(pages, cell)))
        && cell.values(MAX_RECORD_BYTES).stream()
            .filter(value -> value.storage() == SqlValue.Storage.TEXT)
            .map(SqlValue::bytes)
            .anyMatch(ZeroedTexts::endsInNul);
  }

  /** Two bytes are tested, because a character in UTF-16 can end in one zero byte. */
  private static boolean endsInNul(byte[] text) {
    return text.length >= 2 && text[text.length - 1] == 0 && text[text.length - 2] == 0;
  }

  private static boolean isZero(byte[] page) {
    return Arrays.equals(page, new byte[page.length]);
  }
}
