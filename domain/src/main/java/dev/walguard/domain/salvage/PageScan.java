package dev.walguard.domain.salvage;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Assigns every page of a possibly damaged file to a table, an index, the schema or the freelist,
 * or leaves it without an owner.
 *
 * <p>{@link #of} walks every b-tree, resolves the pages that two pointers lead to, and then places
 * the orphans.
 */
final class PageScan {
  /**
   * Limits how often the trees are walked. A pass that finds pages with two owners is repeated with
   * those pages withheld, and again once they are awarded.
   */
  private static final int MAX_PASSES = 6;

  static final int SCHEMA_ID = -1;

  /**
   * The owner of the pages of indexes that are dropped from the schema. It keeps those pages from
   * looking like lost rows.
   */
  private static final int ABANDONED_ID = -2;

  /**
   * Groups the rows of no known table by whether they have rowids and by their number of columns.
   * Each group gets one side table.
   */
  record RowShape(boolean rowids, int columns) {
    String tableName() {
      return (rowids ? "walguard_rows_" : "walguard_keyed_") + columns;
    }
  }

  final Pages pages;
  final Charset encoding;
  final boolean schemaComplete;
  final List<BtreeScan> trees = new ArrayList<>();

  /** The rows that belong to no known table. */
  final Map<RowShape, List<SetAsideCells>> unownedRows = new LinkedHashMap<>();

  final PageOwnership ownership;
  final ContestedPages contested;
  final Freelist freelist;

  /** Set if an orphaned page has cells that could not be read. */
  boolean hasUnreadableOrphanCells;

  /**
   * Whether no page is left over that could have held unknown rows. It is computed only if a table
   * is damaged, and is false otherwise.
   */
  boolean everyPageIsExplained;

  /** A warning for each table in which {@link ZeroedTexts} has found rows, by the table's name. */
  Map<String, String> zeroedTexts = Map.of();

  private PageScan(
      Pages pages,
      Optional<LeafPrefetch.Reader> secondReader,
      FileHeader header,
      Schema schema,
      ContestedPages contested,
      Progress progress)
      throws IOException {
    this.pages = pages;
    this.encoding = header.charset();
    this.schemaComplete = schema.complete();
    this.contested = contested;
    this.ownership = new PageOwnership(pages, contested);
    schema.pages().stream().forEach(page -> ownership.claim(page, SCHEMA_ID));
    Map<String, BtreeScan> tables = new HashMap<>();
    for (RecordLayout shape : schema.shapes()) {
      BtreeScan tree =
          new BtreeScan(trees.size() + 1, shape, schema.rootOf(shape.name()), encoding);
      trees.add(tree);
      if (tree.isIndex()) {
        tree.table = Objects.requireNonNull(tables.get(shape.table()));
        tree.table.indexes.add(tree);
      } else {
        tables.put(shape.name(), tree);
      }
      ownership.toWithhold.or(
          new BtreeWalker(pages, secondReader, ownership, tree, progress).run());
    }
    for (int root : schema.abandonedRoots()) {
      if (ownership.owner(root) == 0) {
        new BtreeWalker(
                pages,
                secondReader,
                ownership,
                new BtreeScan(
                    ABANDONED_ID,
                    new RecordLayout(
                        "", "", RecordLayout.Kind.INDEX, List.of(), 0, /* partial= */ false),
                    root,
                    encoding),
                progress)
            .run();
      }
    }
    this.freelist = new Freelist(pages, header, ownership.claimed());
  }

  static PageScan of(
      Pages pages,
      Optional<LeafPrefetch.Reader> secondReader,
      FileHeader header,
      Schema schema,
      Progress progress)
      throws IOException {
    ContestedPages contested = new ContestedPages(new BitSet());
    for (int pass = 1; ; pass++) {
      contested.beginPass();
      PageScan pageScan = new PageScan(pages, secondReader, header, schema, contested, progress);
      pageScan.withholdFreedLeaves();
      boolean repeatScan =
          pass < MAX_PASSES
              && (contested.withhold(pageScan.ownership.toWithhold)
                  || new ContestedPageResolver(pageScan, schema, contested).awardPages());
      if (!repeatScan) {
        pageScan.reattachRowsConfirmedByIndexes();
        new OrphanPagePlacer(pageScan, progress).place();
        pageScan.everyPageIsExplained =
            pageScan.tables().stream().anyMatch(BtreeScan::broken) && pageScan.explainsEveryPage();
        pageScan.zeroedTexts = ZeroedTexts.find(pageScan);
        return pageScan;
      }
    }
  }

  List<BtreeScan> tables() {
    return trees.stream().filter(tree -> !tree.isIndex()).toList();
  }

  Optional<BtreeScan> tree(String name) {
    return trees.stream().filter(tree -> tree.shape.name().equals(name)).findFirst();
  }

  /**
   * Reads the highest rowid that each AUTOINCREMENT table has used from {@code sqlite_sequence}.
   */
  Map<String, Long> autoincrementCounters() throws IOException {
    Map<String, Long> counters = new HashMap<>();
    for (CellRange range : tree("sqlite_sequence").map(BtreeScan::cellRanges).orElse(List.of())) {
      for (Cell cell : range.cells(pages)) {
        List<SqlValue> values = cell.values(KeyOrder.MAX_BYTES);
        if (values.size() == 2 && values.get(1).storage() == SqlValue.Storage.INTEGER) {
          counters.put(new String(values.get(0).bytes(), encoding), values.get(1).bits());
        }
      }
    }
    return counters;
  }

  void setAsideByShape(TreePage page) {
    int columns = page.cells().stream().mapToInt(Cell::columns).max().orElse(0);
    unownedRows
        .computeIfAbsent(new RowShape(page.rowids(), columns), unused -> new ArrayList<>())
        .add(
            new SetAsideCells(
                page.number(), 0, page.cells().size(), SetAsideCells.Reason.NO_TABLE));
  }

  /**
   * Puts back rows that were set aside because their keys were equal or out of order, if the
   * indexes confirm exactly one row with that key.
   */
  private void reattachRowsConfirmedByIndexes() throws IOException {
    IndexCrossCheck crossCheck = new IndexCrossCheck(pages, ownership);
    for (BtreeScan table : tables().stream().filter(BtreeScan::isSearchable).toList()) {
      Map<RecordKey, List<SetAsideCells>> confirmed = new TreeMap<>(table.order);
      for (SetAsideCells aside : table.setAside) {
        Cell row =
            aside.reason() == SetAsideCells.Reason.OUT_OF_ORDER ? aside.cells(pages).get(0) : null;
        if (row != null && crossCheck.lookUp(table, row) == IndexCrossCheck.Answer.PRESENT) {
          confirmed
              .computeIfAbsent(table.order.keyOf(row).orElseThrow(), unused -> new ArrayList<>())
              .add(aside);
        }
      }
      for (Map.Entry<RecordKey, List<SetAsideCells>> rows : confirmed.entrySet()) {
        RecordKey key = rows.getKey();
        if (rows.getValue().size() == 1
            && table.gapIndex.contains(key)
            && !table.overlaps(key, key)) {
          SetAsideCells row = rows.getValue().get(0);
          TreePage page = pages.tree(row.page()).orElseThrow();
          table.setAside.remove(row);
          ownership.addCells(
              table,
              page,
              new CellOrderCheck(table, page, null, null),
              List.of(row.from()),
              range -> table.reattached.put(key, range));
        }
      }
    }
  }

  private boolean explainsEveryPage() throws IOException {
    BitSet explained = ownership.claimed();
    trees.stream()
        .flatMap(tree -> tree.gaps.stream())
        .filter(gap -> gap.page() > 0 && gap.page() <= pages.count())
        .forEach(gap -> explained.set(gap.page()));
    for (int page = explained.nextClearBit(2);
        page <= pages.count();
        page = explained.nextClearBit(page + 1)) {
      if (!freelist.probablyFree(page)
          && !pages.geometry().isSpecial(page)
          && pages.tree(page).filter(TreePage::tidy).isEmpty()) {
        return false;
      }
    }
    return unownedRows.isEmpty() && !hasUnreadableOrphanCells && !freelist.truncated();
  }

  /**
   * Finds leaves that are both in a table and on the freelist. Such a leaf counts as free if its
   * rows are absent from the table's indexes.
   */
  private void withholdFreedLeaves() throws IOException {
    IndexCrossCheck crossCheck = new IndexCrossCheck(pages, ownership);
    for (BtreeScan table : freelist.sound() ? List.<BtreeScan>of() : tables()) {
      for (CellRange range : table.reached) {
        if (freelist.isListed(range.page())
            && crossCheck.lookUp(table, range.cells(pages)) == IndexCrossCheck.Answer.ABSENT) {
          ownership.toWithhold.set(range.page());
        }
      }
    }
  }
}
