package dev.walguard.domain.salvage;

import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/**
 * Writes a sound database file from the records that a {@link PageScan} assigned to their tables.
 *
 * <p>The records are copied without SQL, so they keep their bytes and rowids, no trigger fires, and
 * no collation or function is needed.
 */
public final class Rebuild {
  /**
   * The rebuilt file, with what is needed to finish and verify it.
   *
   * @param expected the digest that each of its tables must have
   * @param emptyIndexes the indexes that were left empty, for SQLite to fill
   * @param sideTables the names of the side tables, by the table or shape that each is for
   */
  public record Result(
      Path file,
      Map<String, RowDigest> expected,
      List<String> emptyIndexes,
      Map<String, String> sideTables) {}

  private final PageFiles pageFiles;
  private final Workspace workspace;
  private final PageScan pageScan;
  private final Map<String, Set<Long>> constraintViolations;
  private final Map<String, RowDigest> expected = new HashMap<>();
  private final List<String> emptyIndexes = new ArrayList<>();
  private final Map<String, List<SetAsideCells>> setAside = new HashMap<>();
  private final long rowsToWrite;
  private long rowsWritten;

  Rebuild(
      PageFiles pageFiles,
      Workspace workspace,
      PageScan pageScan,
      Map<String, Set<Long>> constraintViolations) {
    this.pageFiles = pageFiles;
    this.workspace = workspace;
    this.pageScan = pageScan;
    this.constraintViolations = constraintViolations;
    this.rowsToWrite = pageScan.trees.stream().mapToLong(tree -> tree.digest.rows()).sum();
  }

  /**
   * Writes a database with this schema and no rows. {@code shapes} may be empty if only the schema
   * will be read.
   */
  static Path skeleton(
      PageFiles pageFiles,
      Workspace workspace,
      FileHeader header,
      List<SchemaEntry> entries,
      List<RecordLayout> shapes)
      throws IOException {
    Set<String> withoutRowids =
        shapes.stream()
            .filter(shape -> shape.kind() != RecordLayout.Kind.TABLE)
            .map(RecordLayout::name)
            .collect(Collectors.toSet());
    FileHeader plain = header.toBuilder().readVersion(1).writeVersion(1).build();
    return write(
        pageFiles,
        workspace,
        Optional.empty(),
        plain,
        entries,
        (entry, pageFile, root) ->
            pageFile.tree(root, !withoutRowids.contains(entry.row().name())).finish());
  }

  /**
   * Writes the tables, the indexes and the side tables.
   *
   * @param derivedTables the tables that can be computed again, and so get no side table
   * @param reusableFile the scanned file, if it may be rebuilt in place
   */
  Result run(
      FileHeader header,
      Schema schema,
      Map<BtreeScan, MissingRows> missingRows,
      Set<String> derivedTables,
      Optional<Path> reusableFile)
      throws IOException {
    Set<String> taken =
        schema.entries.stream()
            .map(entry -> entry.row().name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toCollection(HashSet::new));
    Map<String, SideTable> sideTables = new LinkedHashMap<>();
    Map<String, String> sideTableNames = new HashMap<>();
    for (BtreeScan table : pageScan.tables()) {
      String name = table.shape.name();
      MissingRows loss = missingRows.get(table);
      setAside.put(name, new ArrayList<>(table.setAside));
      boolean needed =
          !table.setAside.isEmpty()
              || constraintViolations.containsKey(name)
              || (loss != null && !loss.missing.isEmpty());
      if (needed && !derivedTables.contains(name)) {
        SideTable sideTable =
            SideTable.of(
                SideTable.reserveName("walguard_aside_" + name, taken),
                table,
                Objects.requireNonNull(setAside.get(name)),
                loss == null ? Map.of() : loss.missing);
        sideTables.put(sideTable.name(), sideTable);
        sideTableNames.put(name, sideTable.name());
      }
    }
    pageScan.unownedRows.forEach(
        (shape, cells) -> {
          SideTable sideTable =
              SideTable.of(SideTable.reserveName(shape.tableName(), taken), shape, cells);
          sideTables.put(sideTable.name(), sideTable);
          sideTableNames.put(shape.tableName(), sideTable.name());
        });
    List<SchemaEntry> entries = new ArrayList<>(schema.entries);
    sideTables.values().forEach(sideTable -> entries.add(sideTable.entry(pageScan.encoding)));
    Map<String, BtreeScan> trees =
        pageScan.trees.stream().collect(Collectors.toMap(tree -> tree.shape.name(), tree -> tree));

    Path file =
        write(
            pageFiles,
            workspace,
            reusableFile.filter(unused -> staysMostlyInPlace(missingRows)),
            header,
            entries,
            (entry, pageFile, root) -> {
              SideTable sideTable = sideTables.get(entry.row().name());
              BtreeScan tree = trees.get(entry.row().name());
              PageFiles.NewTree target = pageFile.tree(root, tree == null || tree.hasRowids());
              if (sideTable != null) {
                sideTable.write(pageFiles, pageScan.pages, pageScan.encoding, target);
                expected.put(sideTable.name(), sideTable.written());
              } else if (tree != null && tree.isIndex()) {
                copyIndex(tree, missingRows, target);
              } else if (tree != null) {
                copyTable(tree, target);
              }
              target.finish();
            });
    return new Result(file, expected, emptyIndexes, sideTableNames);
  }

  /** Writes the b-tree of one schema entry at the given root page. */
  interface TreeFiller {
    void fill(SchemaEntry entry, PageFiles.NewPageFile pageFile, int root) throws IOException;
  }

  /**
   * Whether to rebuild in place, which needs nine pages in ten to be sound leaves and no
   * auto-vacuum. No index may need filling either: SQLite would write it into the freed pages, and
   * that might have to be undone.
   */
  private boolean staysMostlyInPlace(Map<BtreeScan, MissingRows> missingRows) {
    long leaves =
        pageScan.trees.stream()
            .flatMap(tree -> tree.reached.stream())
            .filter(CellRange::wholeLeaf)
            .count();
    return !pageScan.pages.geometry().autoVacuum()
        && leaves * 10 >= pageScan.pages.count() * 9L
        && pageScan.trees.stream()
            .noneMatch(tree -> tree.isIndex() && mustBeFilled(tree, missingRows));
  }

  /** Whether SQLite has to build the index again, because its entries cannot be copied. */
  private boolean mustBeFilled(BtreeScan index, Map<BtreeScan, MissingRows> missingRows) {
    BtreeScan table = Objects.requireNonNull(index.table);
    return index.broken()
        || index.contradicted
        || (missingRows.containsKey(table) && !missingRows.get(table).fromBackup.isEmpty())
        || constraintViolations.containsKey(table.shape.name())
        || (table.broken() && !table.isSearchable());
  }

  static Path write(
      PageFiles pageFiles,
      Workspace workspace,
      Optional<Path> inPlace,
      FileHeader header,
      List<SchemaEntry> entries,
      TreeFiller filler)
      throws IOException {

    Path file = inPlace.isPresent() ? inPlace.get() : workspace.scratch().newFile();
    int roots = (int) entries.stream().filter(SchemaEntry::hasTree).count();
    try (PageFiles.NewPageFile pageFile =
        inPlace.isPresent()
            ? pageFiles.extend(file, header.geometry(), roots)
            : pageFiles.create(file, header.geometry(), roots)) {
      List<SchemaEntry> placed = new ArrayList<>();
      int trees = 0;
      for (SchemaEntry entry : entries) {
        int root = entry.hasTree() ? pageFile.root(trees++) : 0;
        if (root != 0) {
          filler.fill(entry, pageFile, root);
        }
        placed.add(entry.withRoot(root));
      }
      PageFiles.NewTree schema = pageFile.tree(1, /* rowids= */ true);
      for (int i = 0; i < placed.size(); i++) {
        schema.append(pageFiles.row(i + 1L, placed.get(i).values()));
      }
      schema.finish();
      pageFile.finish(header);
      return file;
    } catch (IOException e) {
      workspace.scratch().discard(file);
      throw e;
    }
  }

  private void copyTable(BtreeScan table, PageFiles.NewTree target) throws IOException {
    Set<Long> violations = constraintViolations.getOrDefault(table.shape.name(), Set.of());
    RowDigest digest = table.digest;
    NavigableMap<RecordKey, Row> added = new TreeMap<>(table.added);
    for (Row row : added.values()) {
      digest = digest.plus(row);
    }
    long position = 0;
    for (CellRange range : table.cellRanges()) {
      if (range.wholeLeaf()
          && violations.isEmpty()
          && (added.isEmpty() || added.firstKey().rowid() > range.last().rowid())) {
        reportProgress(range);
        target.appendLeaf(pageScan.pages, range.page(), range.last().rowid());
        continue;
      }
      List<Cell> cells = reportProgress(range).cells(pageScan.pages);
      for (int i = 0; i < cells.size(); i++) {
        Cell cell = cells.get(i);
        position++;
        while (!added.isEmpty()
            && table.order.compare(added.firstKey(), table.order.keyOf(cell).orElseThrow()) < 0) {
          target.append(added.pollFirstEntry().getValue());
        }
        if (!violations.isEmpty()
            && violations.contains(table.hasRowids() ? cell.rowid() : position)) {
          Objects.requireNonNull(setAside.get(table.shape.name()))
              .add(
                  new SetAsideCells(
                      range.page(),
                      range.from() + i,
                      range.from() + i + 1,
                      SetAsideCells.Reason.BREAKS_RULE));
          digest = digest.minus(cell);
        } else {
          target.append(cell);
        }
      }
    }
    for (Row row : added.values()) {
      target.append(row);
    }
    expected.put(table.shape.name(), digest);
  }

  /**
   * Copies a sound index, without the entries of rows that are gone. SQLite checks the result
   * later.
   */
  private void copyIndex(
      BtreeScan index, Map<BtreeScan, MissingRows> missingRows, PageFiles.NewTree target)
      throws IOException {
    BtreeScan table = Objects.requireNonNull(index.table);
    if (mustBeFilled(index, missingRows)) {
      emptyIndexes.add(index.shape.name());
      return;
    }
    boolean setAsideOutsideGaps = !table.setAsideKeys.stream().allMatch(table.gapIndex::contains);
    List<CellRange> runs = index.reached;
    IntPredicate untouched =
        i -> !setAsideOutsideGaps && !index.pagesInGaps.get(runs.get(i).page());
    IntPredicate keptLeaf =
        i -> i >= 0 && i < runs.size() && runs.get(i).wholeLeaf() && untouched.test(i);
    // In key order, one entry of an interior page lies between every two index leaves.
    IntPredicate divides = i -> keptLeaf.test(i - 1) && keptLeaf.test(i + 1) && untouched.test(i);
    for (int i = 0; i < runs.size(); i++) {
      CellRange range = reportProgress(runs.get(i));
      if (keptLeaf.test(i)
          && (i == 0 || divides.test(i - 1))
          && (i == runs.size() - 1 || divides.test(i + 1))) {
        target.appendLeaf(pageScan.pages, range.page(), 0);
      } else if (divides.test(i)) {
        target.divide(range.cells(pageScan.pages).get(0));
      } else {
        for (Cell cell : range.cells(pageScan.pages)) {
          if (untouched.test(i) || !pointsToMissingRow(table, index, cell)) {
            target.append(cell);
          }
        }
      }
    }
  }

  private boolean pointsToMissingRow(BtreeScan table, BtreeScan index, Cell entry)
      throws IOException {
    RecordKey key = MissingRows.keyOf(table, index, entry).orElse(null);
    return key != null
        && (table.gapIndex.contains(key) || table.setAsideKeys.contains(key))
        && !table.hasRow(key, pageScan.pages);
  }

  private CellRange reportProgress(CellRange range) throws IOException {
    rowsWritten += range.to() - range.from();
    workspace.progress().step("writing rows", rowsWritten, rowsToWrite);
    return range;
  }
}
