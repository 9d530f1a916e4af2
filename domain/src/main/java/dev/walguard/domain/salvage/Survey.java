package dev.walguard.domain.salvage;

import dev.walguard.ports.Shape;
import dev.walguard.ports.Watch;
import dev.walguard.ports.pages.Cell;
import dev.walguard.ports.pages.Datum;
import dev.walguard.ports.pages.FileHeader;
import dev.walguard.ports.pages.Pages;
import dev.walguard.ports.pages.TreePage;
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

/** Every page of a file, given to its tree, to the freelist, or to nobody. */
final class Survey {
  /**
   * A pass that finds pages with two owners is repeated without them, and again once they are
   * awarded.
   */
  private static final int PASSES = 6;

  static final int SCHEMA_ID = -1;
  private static final int ABANDONED_ID = -2;

  /** What rows of no known table have in common. */
  record RowShape(boolean rowids, int columns) {
    String tableName() {
      return (rowids ? "walguard_rows_" : "walguard_keyed_") + columns;
    }
  }

  final Pages pages;
  final Charset encoding;
  final boolean schemaComplete;
  final List<Tree> trees = new ArrayList<>();
  final Map<RowShape, List<Aside>> byShape = new LinkedHashMap<>();
  final Claims claims;
  final ContestedPages contested;
  final Freelist freelist;

  /** Set if an orphaned page has cells that could not be read. */
  boolean unplacedCells;

  /**
   * For a file with a broken table: whether no page is left that could have held rows which nobody
   * can now name.
   */
  boolean everyPageIsExplained;

  private Survey(
      Pages pages, FileHeader header, Schema schema, ContestedPages contested, Watch watch)
      throws IOException {
    this.pages = pages;
    this.encoding = header.charset();
    this.schemaComplete = schema.complete();
    this.contested = contested;
    this.claims = new Claims(pages, contested);
    schema.pages().stream().forEach(page -> claims.claim(page, SCHEMA_ID));
    Map<String, Tree> tables = new HashMap<>();
    for (Shape shape : schema.shapes()) {
      Tree tree = new Tree(trees.size() + 1, shape, schema.rootOf(shape.name()), encoding);
      trees.add(tree);
      if (tree.isIndex()) {
        tree.table = Objects.requireNonNull(tables.get(shape.table()));
        tree.table.indexes.add(tree);
      } else {
        tables.put(shape.name(), tree);
      }
      claims.contested.or(new Walk(pages, claims, tree, watch).run());
    }
    for (int root : schema.abandonedRoots()) {
      if (claims.owner(root) == 0) {
        new Walk(
                pages,
                claims,
                new Tree(
                    ABANDONED_ID,
                    new Shape("", "", Shape.Kind.INDEX, List.of(), 0, false),
                    root,
                    encoding),
                watch)
            .run();
      }
    }
    this.freelist = new Freelist(pages, header, claims.claimed());
  }

  static Survey of(Pages pages, FileHeader header, Schema schema, Watch watch) throws IOException {
    ContestedPages contested = new ContestedPages(new BitSet());
    for (int pass = 1; ; pass++) {
      contested.beginPass();
      Survey pageScan = new Survey(pages, header, schema, contested, watch);
      pageScan.contestFreedLeaves();
      boolean again =
          pass < PASSES
              && (contested.bar(pageScan.claims.contested)
                  || new PageArbiter(pageScan, schema, contested).awardPages());
      if (!again) {
        pageScan.keepRowsThatAnIndexKnows();
        new Orphans(pageScan, watch).place();
        pageScan.everyPageIsExplained =
            pageScan.tables().stream().anyMatch(Tree::broken) && pageScan.explainsEveryPage();
        return pageScan;
      }
    }
  }

  List<Tree> tables() {
    return trees.stream().filter(tree -> !tree.isIndex()).toList();
  }

  Optional<Tree> tree(String name) {
    return trees.stream().filter(tree -> tree.shape.name().equals(name)).findFirst();
  }

  /** The rows of {@code sqlite_sequence}. */
  Map<String, Long> counters() throws IOException {
    Map<String, Long> counters = new HashMap<>();
    for (Run run : tree("sqlite_sequence").map(Tree::runs).orElse(List.of())) {
      for (Cell cell : run.cells(pages)) {
        List<Datum> values = cell.values(KeyOrder.MAX_BYTES);
        if (values.size() == 2 && values.get(1).storage() == Datum.Storage.INTEGER) {
          counters.put(new String(values.get(0).bytes(), encoding), values.get(1).bits());
        }
      }
    }
    return counters;
  }

  void setAsideByShape(TreePage page) {
    int columns = page.cells().stream().mapToInt(Cell::columns).max().orElse(0);
    byShape
        .computeIfAbsent(new RowShape(page.rowids(), columns), unused -> new ArrayList<>())
        .add(new Aside(page.number(), 0, page.cells().size(), Aside.Reason.NO_TABLE));
  }

  /**
   * Of two neighbours whose keys are out of order or equal, the indexes may know which is right.
   */
  private void keepRowsThatAnIndexKnows() throws IOException {
    Evidence crossCheck = new Evidence(pages, claims);
    for (Tree table : tables().stream().filter(Tree::ordered).toList()) {
      Map<Key, List<Aside>> known = new TreeMap<>(table.order);
      for (Aside aside : table.aside) {
        Cell row = aside.reason() == Aside.Reason.OUT_OF_ORDER ? aside.cells(pages).get(0) : null;
        if (row != null && crossCheck.about(table, row) == Evidence.Says.THERE) {
          known
              .computeIfAbsent(table.order.keyOf(row).orElseThrow(), unused -> new ArrayList<>())
              .add(aside);
        }
      }
      for (Map.Entry<Key, List<Aside>> rows : known.entrySet()) {
        Key key = rows.getKey();
        if (rows.getValue().size() == 1 && table.spans.touches(key) && !table.overlaps(key, key)) {
          Aside row = rows.getValue().get(0);
          TreePage page = pages.tree(row.page()).orElseThrow();
          table.aside.remove(row);
          claims.place(
              table,
              page,
              new Sorting(table, page, null, null),
              List.of(row.from()),
              run -> table.adopted.put(key, run));
        }
      }
    }
  }

  private boolean explainsEveryPage() throws IOException {
    BitSet explained = claims.claimed();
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
    return byShape.isEmpty() && !unplacedCells && !freelist.truncated();
  }

  /**
   * A leaf that is both in a table and free is free, if the table's indexes do not know its rows.
   */
  private void contestFreedLeaves() throws IOException {
    Evidence crossCheck = new Evidence(pages, claims);
    for (Tree table : freelist.sound() ? List.<Tree>of() : tables()) {
      for (Run run : table.reached) {
        if (freelist.lists(run.page())
            && crossCheck.about(table, run.cells(pages)) == Evidence.Says.NOT_THERE) {
          claims.contested.set(run.page());
        }
      }
    }
  }
}
