package dev.walguard.domain.salvage;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.format.WalReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Extracts the rows on a retired WAL's own pages, for when the main file that the WAL was written
 * on no longer exists.
 *
 * <p>Rows are never taken from a page outside the WAL, because another generation may have reused
 * that page.
 */
public final class WalRowExtractor {
  /**
   * A new database that holds only the extracted rows.
   *
   * @param schema the retired generation's schema, or the current one if that cannot be read
   * @param ambiguousTables the tables that were given rows which would also fit another table
   */
  public record ExtractedRows(
      Path file, SchemaMap schema, List<String> doubts, Set<String> ambiguousTables) {}

  private record RowLocation(RecordKey key, int page, int cell) {}

  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final IntegrityChecker integrityChecker;
  private final SqlRepairs sqlRepairs;
  private final Workspace workspace;
  private final Pages pages;
  private final FileHeader header;
  private final PageScan current;
  private final List<BtreeScan> trees = new ArrayList<>();
  private final BitSet pagesInWal = new BitSet();
  private final Set<String> ambiguousTables = new TreeSet<>();

  /** The pages that have been accounted for, as schema, free, b-tree or overflow pages. */
  private final BitSet explained = new BitSet();

  private final Map<BtreeScan, List<RowLocation>> rows = new HashMap<>();
  private final Map<PageScan.RowShape, List<SetAsideCells>> unownedRows = new LinkedHashMap<>();

  WalRowExtractor(
      PageFiles pageFiles,
      SchemaReader schemaReader,
      IntegrityChecker integrityChecker,
      SqlRepairs sqlRepairs,
      Workspace workspace,
      Pages pages,
      FileHeader header,
      PageScan current) {
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.integrityChecker = integrityChecker;
    this.sqlRepairs = sqlRepairs;
    this.workspace = workspace;
    this.pages = pages;
    this.header = header;
    this.current = current;
  }

  ExtractedRows extract(WalReader.Log log, Schema currentSchema) throws IOException {
    log.committed().stream()
        .mapToLong(WalReader.Frame::page)
        .filter(page -> page <= pages.count())
        .forEach(page -> pagesInWal.set((int) page));
    Schema walSchema =
        new Schema(pageFiles, schemaReader, integrityChecker, workspace, pages, header);
    walSchema.load(List.of());
    Schema schema =
        walSchema.stored.broken || walSchema.hasSyntaxError() ? currentSchema : walSchema;
    schema
        .shapes()
        .forEach(
            shape ->
                trees.add(
                    new BtreeScan(
                        trees.size() + 1, shape, schema.rootOf(shape.name()), header.charset())));
    explained.or(walSchema.pages());
    leaveOutFreePages();
    for (int top : subtreeRoots()) {
      workspace.progress().step("reading frames", top, pages.count());
      List<TreePage> subtree = subtree(top);
      collectRows(ownerOf(subtree), subtree);
    }
    for (BtreeScan tree : trees) {
      sortAndSetDuplicatesAside(tree);
    }
    long unexplained =
        pagesInWal.stream()
            .filter(page -> !explained.get(page) && !pages.geometry().isSpecial(page))
            .count();
    return new ExtractedRows(
        write(schema),
        new SchemaMap(
            header.schemaCookie(),
            header.encoding(),
            header.userVersion(),
            header.applicationId(),
            /* wal= */ true,
            schema.entries.stream().map(SchemaEntry::row).toList()),
        unexplained == 0
            ? List.of()
            : List.of(
                MessageText.count(unexplained, "page")
                    + " of the deleted WAL held part of a long value whose row is not in that WAL, so that part could not be brought back."),
        ambiguousTables);
  }

  /**
   * Excludes the pages that the generation freed, which still hold their deleted rows. Freeing a
   * page wrote the trunk that lists it, so that trunk is in the WAL.
   */
  private void leaveOutFreePages() throws IOException {
    for (int number = pagesInWal.get(1) ? header.firstTrunk() : 0;
        number > 0 && pagesInWal.get(number) && !explained.get(number); ) {
      explained.set(number);
      Pages.Trunk trunk = pages.trunk(number).orElse(new Pages.Trunk(0, List.of()));
      trunk.leaves().stream()
          .filter(leaf -> leaf > 0 && leaf <= pages.count())
          .forEach(explained::set);
      number = trunk.next();
    }
  }

  /** Returns the b-tree pages in the WAL that no other page in the WAL points to. */
  private List<Integer> subtreeRoots() throws IOException {
    BitSet tops = new BitSet();
    BitSet children = new BitSet();
    for (int number : pagesInWal.stream().toArray()) {
      Optional<TreePage> page = page(number);
      tops.set(number, page.isPresent());
      page.ifPresent(found -> childrenOf(found).forEach(children::set));
    }
    tops.andNot(children);
    return tops.stream().boxed().toList();
  }

  /**
   * Lists the WAL's pages from this one down. Only a few keep their cells, as a sample, because all
   * the cells might not fit in memory.
   */
  private List<TreePage> subtree(int top) throws IOException {
    List<TreePage> found = new ArrayList<>();
    Deque<Integer> waiting = new ArrayDeque<>(List.of(top));
    int samples = 8;
    while (!waiting.isEmpty()) {
      TreePage page = page(waiting.remove()).orElse(null);
      if (page != null) {
        explained.set(page.number());
        childrenOf(page).forEach(waiting::add);
        boolean sample = hasRecords(page) && samples-- > 0;
        found.add(
            new TreePage(
                page.number(),
                page.rowids(),
                page.leaf(),
                0,
                sample ? page.cells() : List.of(),
                0,
                /* tidy= */ true,
                0));
      }
    }
    return found;
  }

  /**
   * Finds the tree that a subtree belongs to. If its top page is not a root, that page was in its
   * tree before the generations split, and probably still is in the current database.
   */
  private Optional<BtreeScan> ownerOf(List<TreePage> subtree) throws IOException {
    TreePage top = subtree.get(0);
    List<Cell> sample = subtree.stream().flatMap(page -> page.cells().stream()).toList();
    List<BtreeScan> fitting =
        trees.stream()
            .filter(
                tree ->
                    tree.hasRowids() == top.rowids()
                        && tree.shapeMatcher.grade(sample) != ShapeMatcher.Grade.IMPOSSIBLE)
            .toList();
    List<BtreeScan> withSameRow = new ArrayList<>();
    for (BtreeScan tree : fitting) {
      if (tree.root == top.number()) {
        return Optional.of(tree);
      }
      if (!tree.isIndex() && anyIsInCurrentDatabase(tree, sample)) {
        withSameRow.add(tree);
      }
    }
    Optional<BtreeScan> currentOwner =
        fitting.stream()
            .filter(
                tree ->
                    inCurrent(tree)
                        .filter(same -> same.id == current.ownership.owner(top.number()))
                        .isPresent())
            .findFirst();
    List<BtreeScan> tables = fitting.stream().filter(tree -> !tree.isIndex()).toList();
    if (tables.size() > 1) {
      // Applications move rows between tables of the same shape, so finding a row in one of them
      // proves nothing by itself.
      Optional<BtreeScan> owner =
          currentOwner.filter(tree -> withSameRow.isEmpty() || withSameRow.contains(tree));
      owner
          .filter(tree -> !tree.isIndex())
          .ifPresent(tree -> ambiguousTables.add(tree.shape.name()));
      return owner;
    }
    return withSameRow.stream()
        .findFirst()
        .or(() -> currentOwner)
        .or(
            () ->
                fitting.stream()
                    .findFirst()
                    .filter(first -> fitting.size() == 1 || tables.isEmpty()));
  }

  private void collectRows(Optional<BtreeScan> owner, List<TreePage> subtree) throws IOException {
    for (TreePage listed : subtree) {
      TreePage page = pages.tree(listed.number()).orElseThrow();
      for (int i = 0; hasRecords(page) && i < page.cells().size(); i++) {
        Cell cell = page.cells().get(i);
        boolean whole = followChain(cell);
        BtreeScan tree = owner.orElse(null);
        if (tree != null && tree.isIndex()) {
          continue;
        }
        Optional<RecordKey> key = tree == null ? Optional.empty() : tree.order.keyOf(cell);
        if (tree != null
            && key.isPresent()
            && whole
            && tree.order.isKnown()
            && tree.shapeMatcher.isPossible(cell)) {
          rows.computeIfAbsent(tree, unused -> new ArrayList<>())
              .add(new RowLocation(key.get(), page.number(), i));
        } else if (tree == null || !anyIsInCurrentDatabase(tree, List.of(cell))) {
          unownedRows
              .computeIfAbsent(
                  new PageScan.RowShape(page.rowids(), cell.columns()), unused -> new ArrayList<>())
              .add(
                  new SetAsideCells(
                      page.number(),
                      i,
                      i + 1,
                      whole ? SetAsideCells.Reason.NO_TABLE : SetAsideCells.Reason.OVERWRITTEN));
        }
      }
    }
  }

  /**
   * Marks the cell's overflow pages as explained, and returns whether the whole record is in the
   * WAL.
   */
  private boolean followChain(Cell cell) throws IOException {
    int next = cell.firstOverflowPage();
    boolean whole = true;
    for (int left = Math.min(cell.overflowPages(), pages.count()); left > 0; left--) {
      if (next <= 0 || next > pages.count()) {
        return false;
      }
      whole &= pagesInWal.get(next);
      explained.set(next, explained.get(next) || whole);
      next = pages.link(next);
    }
    return whole && next == 0;
  }

  private boolean anyIsInCurrentDatabase(BtreeScan tree, List<Cell> cells) throws IOException {
    BtreeScan same = inCurrent(tree).filter(BtreeScan::isSearchable).orElse(null);

    for (Cell cell : cells) {
      Optional<RecordKey> key =
          same == null || !PageOwnership.isChainIntact(pages, cell)
              ? Optional.empty()
              : same.order.keyOf(cell);
      Optional<Cell> row =
          same != null && key.isPresent()
              ? same.findRow(key.get(), current.pages)
              : Optional.empty();
      if (row.isPresent() && RowDigest.hash(row.get()) == RowDigest.hash(cell)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Writes the result. It has the tables and the indexes of their constraints, and no other
   * objects.
   */
  private Path write(Schema schema) throws IOException {
    List<SchemaEntry> entries =
        new ArrayList<>(
            schema.entries.stream()
                .filter(
                    entry ->
                        entry.hasTree()
                            && (entry.row().type().equals("table") || entry.row().sql().isEmpty()))
                .toList());
    Set<String> taken =
        entries.stream()
            .map(entry -> entry.row().name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toCollection(HashSet::new));
    Map<String, SideTable> sideTables = new HashMap<>();
    unownedRows.forEach(
        (shape, cells) -> {
          SideTable sideTable =
              SideTable.of(SideTable.reserveName(shape.tableName(), taken), shape, cells);
          sideTables.put(sideTable.name(), sideTable);
          entries.add(sideTable.entry(header.charset()));
        });
    Map<String, BtreeScan> byName =
        trees.stream().collect(Collectors.toMap(tree -> tree.shape.name(), tree -> tree));
    Path file =
        Rebuild.write(
            pageFiles,
            workspace,
            Optional.empty(),
            header.toBuilder().readVersion(1).writeVersion(1).build(),
            entries,
            (entry, pageFile, root) -> {
              BtreeScan tree = byName.get(entry.row().name());
              SideTable sideTable = sideTables.get(entry.row().name());
              PageFiles.NewTree target = pageFile.tree(root, tree == null || tree.hasRowids());
              if (sideTable != null) {
                sideTable.write(pageFiles, pages, header.charset(), target);
              } else if (tree != null) {
                append(tree, target);
              }
              target.finish();
            });
    for (SchemaEntry entry : entries) {
      if (entry.row().type().equals("index")) {
        sqlRepairs.reindex(file, entry.row().name(), workspace.progress());
      }
    }
    return file;
  }

  /**
   * Sorts a table's rows by key, and sets aside all rows that share a key. A program that kept
   * writing after its main file was overwritten can leave one key on two pages.
   */
  private void sortAndSetDuplicatesAside(BtreeScan tree) throws IOException {
    List<RowLocation> locations =
        rows.getOrDefault(tree, List.of()).stream()
            .sorted(Comparator.comparing(RowLocation::key, tree.order))
            .toList();
    List<RowLocation> unique = new ArrayList<>();
    for (int i = 0; i < locations.size(); i++) {
      RowLocation location = locations.get(i);
      if ((i > 0 && tree.order.compare(locations.get(i - 1).key, location.key) == 0)
          || (i + 1 < locations.size()
              && tree.order.compare(location.key, locations.get(i + 1).key) == 0)) {
        unownedRows
            .computeIfAbsent(
                new PageScan.RowShape(tree.hasRowids(), cellAt(location).columns()),
                unused -> new ArrayList<>())
            .add(
                new SetAsideCells(
                    location.page,
                    location.cell,
                    location.cell + 1,
                    SetAsideCells.Reason.CLAIMED_TWICE));
      } else {
        unique.add(location);
      }
    }
    rows.put(tree, unique);
  }

  private void append(BtreeScan tree, PageFiles.NewTree target) throws IOException {
    for (RowLocation location : rows.getOrDefault(tree, List.of())) {
      target.append(cellAt(location));
    }
  }

  private Cell cellAt(RowLocation location) throws IOException {
    return pages.tree(location.page).orElseThrow().cells().get(location.cell);
  }

  private Optional<BtreeScan> inCurrent(BtreeScan tree) {
    return current
        .tree(tree.shape.name())
        .filter(
            same ->
                same.shape.kind() == tree.shape.kind()
                    && same.shape.keyFields() == tree.shape.keyFields());
  }

  private Optional<TreePage> page(int number) throws IOException {
    return pagesInWal.get(number) && !explained.get(number)
        ? pages.tree(number).filter(TreePage::tidy)
        : Optional.empty();
  }

  private IntStream childrenOf(TreePage page) {
    return page.children().filter(child -> child > 0 && child <= pages.count());
  }

  private static boolean hasRecords(TreePage page) {
    return page.leaf() || !page.rowids();
  }
}
