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
 * Writes a new file from the records that a survey placed. No SQL touches them, so they keep their
 * bytes and rowids, no trigger fires, and no collation or function is needed.
 */
public final class Rebuild {
  /**
   * The new file.
   *
   * @param expected what each of its tables must be found to hold
   * @param emptyIndexes the indexes that SQLite has to fill
   * @param sideTables the side tables' names, by the table or shape that each is for
   */
  public record Result(
      Path file,
      Map<String, RowDigest> expected,
      List<String> emptyIndexes,
      Map<String, String> sideTables) {}

  private final Workspace workspace;
  private final PageScan pageScan;
  private final Map<String, Set<Long>> ruleBreakers;
  private final Map<String, RowDigest> expected = new HashMap<>();
  private final List<String> emptyIndexes = new ArrayList<>();
  private final Map<String, List<SetAsideCells>> aside = new HashMap<>();
  private final long rowsToWrite;
  private long rowsWritten;

  Rebuild(Workspace workspace, PageScan pageScan, Map<String, Set<Long>> ruleBreakers) {
    this.workspace = workspace;
    this.pageScan = pageScan;
    this.ruleBreakers = ruleBreakers;
    this.rowsToWrite = pageScan.trees.stream().mapToLong(tree -> tree.digest.rows()).sum();
  }

  /**
   * A file with this schema and no rows. {@code shapes} may be left out if only the schema is read.
   */
  static Path skeleton(
      Workspace workspace, FileHeader header, List<SchemaEntry> entries, List<RecordLayout> shapes)
      throws IOException {
    Set<String> keyed =
        shapes.stream()
            .filter(shape -> shape.kind() != RecordLayout.Kind.TABLE)
            .map(RecordLayout::name)
            .collect(Collectors.toSet());
    FileHeader plain = header.toBuilder().readVersion(1).writeVersion(1).build();
    return write(
        workspace,
        Optional.empty(),
        plain,
        entries,
        (entry, image, root) -> image.tree(root, !keyed.contains(entry.row().name())).finish());
  }

  /**
   * @param unaccounted the tables whose doubtful rows are not worth keeping
   * @param spare the surveyed file, if it may be used up
   */
  Result run(
      FileHeader header,
      Schema schema,
      Map<BtreeScan, MissingRows> losses,
      Set<String> unaccounted,
      Optional<Path> spare)
      throws IOException {
    Set<String> taken =
        schema.entries.stream()
            .map(entry -> entry.row().name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toCollection(HashSet::new));
    Map<String, SideTable> sides = new LinkedHashMap<>();
    Map<String, String> sideNames = new HashMap<>();
    for (BtreeScan table : pageScan.tables()) {
      String name = table.shape.name();
      MissingRows loss = losses.get(table);
      aside.put(name, new ArrayList<>(table.aside));
      boolean needed =
          !table.aside.isEmpty()
              || ruleBreakers.containsKey(name)
              || (loss != null && !loss.missing.isEmpty());
      if (needed && !unaccounted.contains(name)) {
        SideTable side =
            SideTable.of(
                SideTable.unique("walguard_aside_" + name, taken),
                table,
                Objects.requireNonNull(aside.get(name)),
                loss == null ? Map.of() : loss.missing);
        sides.put(side.name(), side);
        sideNames.put(name, side.name());
      }
    }
    pageScan.byShape.forEach(
        (shape, cells) -> {
          SideTable side = SideTable.of(SideTable.unique(shape.tableName(), taken), shape, cells);
          sides.put(side.name(), side);
          sideNames.put(shape.tableName(), side.name());
        });
    List<SchemaEntry> entries = new ArrayList<>(schema.entries);
    sides.values().forEach(side -> entries.add(side.entry(pageScan.encoding)));
    Map<String, BtreeScan> trees =
        pageScan.trees.stream().collect(Collectors.toMap(tree -> tree.shape.name(), tree -> tree));

    Path file =
        write(
            workspace,
            spare.filter(unused -> staysMostlyInPlace(losses)),
            header,
            entries,
            (entry, image, root) -> {
              SideTable side = sides.get(entry.row().name());
              BtreeScan tree = trees.get(entry.row().name());
              PageFiles.NewTree target = image.tree(root, tree == null || tree.hasRowids());
              if (side != null) {
                side.write(workspace.tools().images(), pageScan.pages, pageScan.encoding, target);
                expected.put(side.name(), side.written());
              } else if (tree != null && tree.isIndex()) {
                copyIndex(tree, losses, target);
              } else if (tree != null) {
                copyTable(tree, target);
              }
              target.finish();
            });
    return new Result(file, expected, emptyIndexes, sideNames);
  }

  interface Filler {
    void fill(SchemaEntry entry, PageFiles.NewPageFile image, int root) throws IOException;
  }

  /** SQLite would fill an index into the freed pages, and that may have to be taken back. */
  private boolean staysMostlyInPlace(Map<BtreeScan, MissingRows> losses) {
    long leaves =
        pageScan.trees.stream()
            .flatMap(tree -> tree.reached.stream())
            .filter(CellRange::wholeLeaf)
            .count();
    return !pageScan.pages.geometry().autoVacuum()
        && leaves * 10 >= pageScan.pages.count() * 9L
        && pageScan.trees.stream().noneMatch(tree -> tree.isIndex() && mustBeFilled(tree, losses));
  }

  private boolean mustBeFilled(BtreeScan index, Map<BtreeScan, MissingRows> losses) {
    BtreeScan table = Objects.requireNonNull(index.table);
    return index.broken()
        || index.contradicted
        || (losses.containsKey(table) && !losses.get(table).fromBackup.isEmpty())
        || ruleBreakers.containsKey(table.shape.name())
        || (table.broken() && !table.ordered());
  }

  static Path write(
      Workspace workspace,
      Optional<Path> inPlace,
      FileHeader header,
      List<SchemaEntry> entries,
      Filler filler)
      throws IOException {
    PageFiles images = workspace.tools().images();
    Path file = inPlace.isPresent() ? inPlace.get() : workspace.scratch().newFile();
    int roots = (int) entries.stream().filter(SchemaEntry::hasTree).count();
    try (PageFiles.NewPageFile image =
        inPlace.isPresent()
            ? images.extend(file, header.geometry(), roots)
            : images.create(file, header.geometry(), roots)) {
      List<SchemaEntry> placed = new ArrayList<>();
      int trees = 0;
      for (SchemaEntry entry : entries) {
        int root = entry.hasTree() ? image.root(trees++) : 0;
        if (root != 0) {
          filler.fill(entry, image, root);
        }
        placed.add(entry.withRoot(root));
      }
      PageFiles.NewTree schema = image.tree(1, true);
      for (int i = 0; i < placed.size(); i++) {
        schema.append(images.row(i + 1L, placed.get(i).values()));
      }
      schema.finish();
      image.finish(header);
      return file;
    } catch (IOException e) {
      workspace.scratch().discard(file);
      throw e;
    }
  }

  private void copyTable(BtreeScan table, PageFiles.NewTree target) throws IOException {
    Set<Long> breakers = ruleBreakers.getOrDefault(table.shape.name(), Set.of());
    RowDigest digest = table.digest;
    NavigableMap<Key, Row> added = new TreeMap<>(table.added);
    for (Row row : added.values()) {
      digest = digest.plus(row);
    }
    long position = 0;
    for (CellRange run : table.runs()) {
      if (run.wholeLeaf()
          && breakers.isEmpty()
          && (added.isEmpty() || added.firstKey().rowid() > run.last().rowid())) {
        step(run);
        target.appendLeaf(pageScan.pages, run.page(), run.last().rowid());
        continue;
      }
      List<Cell> cells = step(run).cells(pageScan.pages);
      for (int i = 0; i < cells.size(); i++) {
        Cell cell = cells.get(i);
        position++;
        while (!added.isEmpty()
            && table.order.compare(added.firstKey(), table.order.keyOf(cell).orElseThrow()) < 0) {
          target.append(added.pollFirstEntry().getValue());
        }
        if (!breakers.isEmpty() && breakers.contains(table.hasRowids() ? cell.rowid() : position)) {
          Objects.requireNonNull(aside.get(table.shape.name()))
              .add(
                  new SetAsideCells(
                      run.page(),
                      run.from() + i,
                      run.from() + i + 1,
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

  /** A sound index is kept, less the entries of rows that are gone. SQLite checks the result. */
  private void copyIndex(
      BtreeScan index, Map<BtreeScan, MissingRows> losses, PageFiles.NewTree target)
      throws IOException {
    BtreeScan table = Objects.requireNonNull(index.table);
    if (mustBeFilled(index, losses)) {
      emptyIndexes.add(index.shape.name());
      return;
    }
    boolean asideElsewhere = !table.asideKeys.stream().allMatch(table.spans::touches);
    List<CellRange> runs = index.reached;
    IntPredicate untouched = i -> !asideElsewhere && !index.pagesInGaps.get(runs.get(i).page());
    IntPredicate keptLeaf =
        i -> i >= 0 && i < runs.size() && runs.get(i).wholeLeaf() && untouched.test(i);
    // Between two leaves lies one entry of an interior page.
    IntPredicate divides = i -> keptLeaf.test(i - 1) && keptLeaf.test(i + 1) && untouched.test(i);
    for (int i = 0; i < runs.size(); i++) {
      CellRange run = step(runs.get(i));
      if (keptLeaf.test(i)
          && (i == 0 || divides.test(i - 1))
          && (i == runs.size() - 1 || divides.test(i + 1))) {
        target.appendLeaf(pageScan.pages, run.page(), 0);
      } else if (divides.test(i)) {
        target.divide(run.cells(pageScan.pages).get(0));
      } else {
        for (Cell cell : run.cells(pageScan.pages)) {
          if (untouched.test(i) || !standsForMissingRow(table, index, cell)) {
            target.append(cell);
          }
        }
      }
    }
  }

  private boolean standsForMissingRow(BtreeScan table, BtreeScan index, Cell entry)
      throws IOException {
    Key key = MissingRows.keyOf(table, index, entry).orElse(null);
    return key != null
        && (table.spans.touches(key) || table.asideKeys.contains(key))
        && !table.has(key, pageScan.pages);
  }

  private CellRange step(CellRange run) throws IOException {
    rowsWritten += run.to() - run.from();
    workspace.progress().step("writing rows", rowsWritten, rowsToWrite);
    return run;
  }
}
