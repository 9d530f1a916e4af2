package dev.walguard.domain.salvage;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads the rows of {@code sqlite_schema} from a possibly damaged file, including those on pages
 * that can no longer be reached from page 1.
 */
final class SchemaTree {
  private static final RecordLayout SHAPE =
      new RecordLayout(
          "sqlite_schema",
          "sqlite_schema",
          RecordLayout.Kind.TABLE,
          IntStream.range(0, 5)
              .mapToObj(
                  i ->
                      new RecordLayout.Field(
                          "",
                          i,
                          "",
                          /* required= */ false,
                          /* rowidAlias= */ false,
                          "BINARY",
                          /* descending= */ false))
              .toList(),
          0,
          /* partial= */ false);

  final List<SchemaEntry> entries = new ArrayList<>();
  final BitSet pagesUsed;

  /** Whether part of the schema table could not be read, so that rows may be missing. */
  final boolean broken;

  /**
   * Whether a page's free-space records or cell order are wrong, even if all the rows are there.
   */
  final boolean untidy;

  SchemaTree(Pages pages, FileHeader header, Progress progress) throws IOException {
    PageOwnership ownership = new PageOwnership(pages, new ContestedPages(new BitSet()));
    BtreeScan tree = new BtreeScan(1, SHAPE, 1, header.charset());
    new BtreeWalker(pages, Optional.empty(), ownership, tree, progress).run();
    boolean unreadableRows = false;
    for (CellRange range : tree.reached) {
      for (Cell cell : range.cells(pages)) {
        Optional<SchemaEntry> entry = SchemaEntry.of(cell, header.charset());
        entry.ifPresent(entries::add);
        unreadableRows |= entry.isEmpty();
      }
    }
    if (!tree.gaps.isEmpty()) {
      findOrphanedRows(pages, header, ownership, tree, progress);
    }
    ownership.claim(1, tree.id);
    this.pagesUsed = ownership.claimed();
    this.broken = tree.broken() || unreadableRows;
    this.untidy = tree.untidy;
  }

  private void findOrphanedRows(
      Pages pages, FileHeader header, PageOwnership ownership, BtreeScan tree, Progress progress)
      throws IOException {
    Freelist freelist = new Freelist(pages, header, ownership.claimed());
    Set<String> known =
        entries.stream().map(SchemaEntry::identity).collect(Collectors.toCollection(HashSet::new));
    for (int number = 2; number <= pages.count(); number++) {
      progress.step("looking for the schema", number, pages.count());
      boolean unclaimed = ownership.owner(number) == 0 && !freelist.probablyFree(number);
      List<Cell> cells =
          unclaimed
              ? pages
                  .tree(number)
                  .filter(page -> page.rowids() && page.leaf())
                  .map(TreePage::cells)
                  .orElse(List.of())
              : List.of();
      if (cells.isEmpty()
          || SchemaEntry.of(cells.get(0), header.charset())
              .filter(SchemaTree::looksLikeSchemaRow)
              .isEmpty()) {
        continue;
      }
      ownership.claim(number, 1);
      for (Cell cell : cells) {
        if (!cell.besideDamage() && ownership.claimChain(tree, number, cell)) {
          SchemaEntry.of(cell, header.charset())
              .filter(entry -> known.add(entry.identity()))
              .ifPresent(entries::add);
        }
      }
    }
    entries.sort(Comparator.comparingLong(SchemaEntry::rowid));
  }

  private static boolean looksLikeSchemaRow(SchemaEntry entry) {
    return entry
        .row()
        .sql()
        .map(sql -> sql.startsWith("CREATE "))
        .orElse(entry.row().name().startsWith("sqlite_autoindex_"));
  }
}
