package dev.walguard.domain.salvage;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Tells a damaged index from one that another version of SQLite has merely computed differently.
 *
 * <p>An index that walguard's SQLite reports as wrong is rebuilt on a copy, and the two are
 * compared row by row. The versions explain the report only if every differing row has values that
 * {@link VersionDependence} recognizes as version-dependent.
 */
public final class VersionDifferences {
  private interface Change {
    void apply(Path copy) throws IOException;
  }

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    VersionDifferences create(Workspace workspace, Path file, FileAnalysis analysis);
  }

  private final FileAnalyzer fileAnalyzer;
  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final IntegrityChecker integrityChecker;
  private final SqlRepairs sqlRepairs;
  private final Workspace workspace;
  private final Path file;
  private final FileAnalysis analysis;
  private final PageScan pageScan;
  private final VersionDependence versionDependence;

  public VersionDifferences(
      FileAnalyzer fileAnalyzer,
      PageFiles pageFiles,
      SchemaReader schemaReader,
      IntegrityChecker integrityChecker,
      SqlRepairs sqlRepairs,
      Workspace workspace,
      Path file,
      FileAnalysis analysis) {
    this.fileAnalyzer = fileAnalyzer;
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.integrityChecker = integrityChecker;
    this.sqlRepairs = sqlRepairs;
    this.workspace = workspace;
    this.file = file;
    this.analysis = analysis;
    this.pageScan = analysis.pageScan();
    this.versionDependence = new VersionDependence(pageScan.encoding);
  }

  /** Returns the note for an index entry that SQLite reports as imprecise but tolerates. */
  public static Finding roundingNote(String index) {
    return Finding.note(
        Finding.Kind.OTHER_SQLITE,
        "Index "
            + index
            + " holds numbers whose last digits another version of SQLite rounded differently. That is no damage, and it is left as it is.");
  }

  /**
   * Whether the difference in versions explains everything that walguard's SQLite finds wrong with
   * the index.
   */
  public boolean explainIndex(String name) throws IOException {
    BtreeScan index = computedIndex(name).orElse(null);
    BtreeScan table = index == null ? null : index.table;
    if (index == null
        || table == null
        || index.broken()
        || table.broken()
        || !table.isSearchable()) {
      return false;
    }
    SchemaReader.Computation computation = computation(index);
    Path rebuilt = null;
    try {
      rebuilt = changedCopy(copy -> sqlRepairs.reindex(copy, name, workspace.progress()));
      try (FileAnalysis after = fileAnalyzer.analyze(workspace, rebuilt, RecoverySources.NONE)) {
        return new IndexComparison(pageScan, after.pageScan(), name)
            .differsOnlyAs(
                (row, difference) -> isExplainedByVersions(index, computation, row, difference));
      }
    } catch (EngineFailure e) {
      rethrowSystemFailure(e);
      // A unique index can fail to rebuild because two values that differ in the writer's SQLite
      // are equal in walguard's.
      return Classifier.ofSystemFailure(e) == Cause.CONSTRAINT
          && (index.shape.partial() || index.digest.rows() == table.digest.rows())
          && indexMayDiffer(name);
    } catch (FileAnalysis.Unreadable e) {
      return false;
    } finally {
      if (rebuilt != null) {
        workspace.scratch().discard(rebuilt);
      }
    }
  }

  /**
   * Whether the difference in versions explains everything that walguard's SQLite finds wrong with
   * a full-text index.
   */
  public boolean explainFullText(SchemaReader.VirtualTable table) throws IOException {
    Set<Long> sensitive = versionDependentDocuments(table);
    if (sensitive.isEmpty() || table.indexTables().stream().anyMatch(analysis::isBroken)) {
      return false;
    }
    Path rebuilt = null;
    try {
      rebuilt = changedCopy(copy -> sqlRepairs.rebuildFullText(copy, table, workspace.progress()));
      return integrityChecker
          .differingDocuments(file, rebuilt, table, workspace.progress())
          .filter(differing -> !differing.isEmpty() && sensitive.containsAll(differing))
          .isPresent();
    } catch (EngineFailure e) {
      rethrowSystemFailure(e);
      return false;
    } finally {
      if (rebuilt != null) {
        workspace.scratch().discard(rebuilt);
      }
    }
  }

  /**
   * Whether the SQLite that wrote the file may reject this index or full-text index after
   * walguard's SQLite has rebuilt it.
   */
  public boolean mayReject(String name) throws IOException {
    for (SchemaReader.VirtualTable table : analysis.virtualTables()) {
      if (table.name().equals(name)) {
        return !versionDependentDocuments(table).isEmpty();
      }
    }
    return indexMayDiffer(name);
  }

  private boolean indexMayDiffer(String name) throws IOException {
    BtreeScan index = computedIndex(name).orElse(null);
    BtreeScan table = index == null ? null : index.table;
    if (index == null || table == null) {
      return false;
    }
    SchemaReader.Computation computation = computation(index);
    boolean fractions = computesFractions(index);
    for (CellRange range : table.reached) {
      for (Cell row : range.cells(pageScan.pages)) {
        List<SqlValue> inputs = inputs(table, computation, row);
        boolean parsesText =
            fractions
                && inputs.stream().anyMatch(input -> input.storage() == SqlValue.Storage.TEXT);
        if (parsesText || versionDependence.mayDiffer(computation, inputs, fractions)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean computesFractions(BtreeScan index) throws IOException {
    for (CellRange range : index.reached) {
      for (Cell entry : range.cells(pageScan.pages)) {
        for (int i = 0; i < Math.min(entry.columns(), index.shape.fields().size()); i++) {
          if (entry.storage(i) == SqlValue.Storage.REAL && isComputed(index, i)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private boolean isExplainedByVersions(
      BtreeScan index,
      SchemaReader.Computation computation,
      RecordKey key,
      IndexComparison.Difference difference)
      throws IOException {
    BtreeScan table = Objects.requireNonNull(index.table);
    Optional<Cell> row = table.findRow(key, pageScan.pages);
    if (row.isEmpty()) {
      return false;
    }
    List<SqlValue> inputs = inputs(table, computation, row.get());
    List<SqlValue> stored = difference.stored;
    List<SqlValue> rebuilt = difference.rebuilt;
    if (stored == null || rebuilt == null || stored.size() != rebuilt.size()) {
      return index.shape.partial()
          && versionDependence.mayDiffer(computation, inputs, /* numeric= */ false);
    }
    for (int i = 0; i < stored.size(); i++) {
      SqlValue before = stored.get(i);
      SqlValue after = rebuilt.get(i);
      boolean numeric =
          VersionDependence.isNumber(before)
              && VersionDependence.isNumber(after)
              && (VersionDependence.isReal(before) || VersionDependence.isReal(after));
      boolean accepted =
          isComputed(index, i)
              ? VersionDependence.equalButForRounding(before, after)
                  || versionDependence.mayDiffer(computation, inputs, numeric)
              : before.equals(after);
      if (!accepted) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the index if its entries could depend on the version. Returns empty if the versions are
   * the same, or if the index only copies columns.
   */
  private Optional<BtreeScan> computedIndex(String name) {
    return pageScan
        .tree(name)
        .filter(tree -> tree.isIndex() && analysis.versions().differ())
        .filter(index -> !computation(index).equals(SchemaReader.Computation.NONE));
  }

  private SchemaReader.Computation computation(BtreeScan index) {
    return schemaReader.computationOfIndex(
        sql(index.shape.table()).orElse(""),
        sql(index.shape.name()),
        index.shape.fields().stream().map(RecordLayout.Field::name).toList());
  }

  private Set<Long> versionDependentDocuments(SchemaReader.VirtualTable table) throws IOException {
    if (!analysis.versions().differ() || !analysis.rebuildableFullTextTables().contains(table)) {
      return Set.of();
    }
    boolean trigram = sql(table.name()).orElse("").toLowerCase(Locale.ROOT).contains("trigram");
    try {
      return integrityChecker.documentsWith(
          file,
          table,
          value -> versionDependence.tokensMayDiffer(value, trigram),
          workspace.progress());
    } catch (EngineFailure e) {
      rethrowSystemFailure(e);
      return Set.of();
    }
  }

  private static boolean isComputed(BtreeScan index, int field) {
    int column = index.shape.fields().get(field).column();
    return column != RecordLayout.ROWID
        && Objects.requireNonNull(index.table).positionOf(column) < 0;
  }

  private static List<SqlValue> inputs(
      BtreeScan table, SchemaReader.Computation computation, Cell row) throws IOException {
    List<SqlValue> values = row.values(KeyOrder.MAX_BYTES);
    List<RecordLayout.Field> fields = table.shape.fields();
    return IntStream.range(0, Math.min(values.size(), fields.size()))
        .filter(i -> computation.words().contains(fields.get(i).name().toLowerCase(Locale.ROOT)))
        .mapToObj(values::get)
        .toList();
  }

  private Optional<String> sql(String name) {
    return analysis.schema().entries.stream()
        .map(SchemaEntry::row)
        .filter(row -> row.name().equals(name) && !row.type().equals("trigger"))
        .findFirst()
        .flatMap(SchemaRow::sql);
  }

  private Path changedCopy(Change change) throws IOException {
    Path copy;
    try (PageFiles.PageFile source = pageFiles.open(file)) {
      copy = workspace.scratch().copyOf(source, workspace.progress());
    }
    try {
      change.apply(copy);
      return copy;
    } catch (IOException e) {
      workspace.scratch().discard(copy);
      throw e;
    }
  }

  private static void rethrowSystemFailure(EngineFailure failure) throws EngineFailure {
    Cause cause = Classifier.ofSystemFailure(failure);
    if (cause == Cause.DISK_FULL || cause == Cause.IO) {
      throw failure;
    }
  }
}
