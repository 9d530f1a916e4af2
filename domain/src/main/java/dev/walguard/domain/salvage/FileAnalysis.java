package dev.walguard.domain.salvage;

import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Parses a possibly damaged database file page by page, to find what is damaged and which rows
 * survive. It is the entry point to salvage.
 *
 * <p>The file must be a copy that belongs to walguard. SQLite never opens it: only its schema rows
 * are given to SQLite, in a separate empty database. {@link #damageReporter} reports the result,
 * and {@link #rebuild} writes the surviving rows into sound b-trees.
 */
public final class FileAnalysis implements AutoCloseable {
  /**
   * Thrown for a file that cannot be analysed and must be left unchanged, such as an encrypted one.
   */
  public static final class Unreadable extends Exception {
    private static final long serialVersionUID = 1;

    private final transient Finding finding;

    Unreadable(Finding finding) {
      super(finding.message());
      this.finding = finding;
    }

    public Finding finding() {
      return finding;
    }
  }

  private final PageFiles pageFiles;
  private final Workspace workspace;
  private final PageFiles.PageFile pageFile;
  private final HeaderInference.Known header;
  private final SqliteVersions versions;
  private final Schema schema;
  private final PageScan pageScan;
  private final Map<BtreeScan, MissingRows> missingRows = new LinkedHashMap<>();

  /**
   * The tables whose rows can be computed again, and so are never reported as lost: full-text
   * indexes and SQLite's statistics.
   */
  private final Set<String> derivedTables = new HashSet<>();

  FileAnalysis(
      PageFiles pageFiles,
      SchemaReader schemaReader,
      IntegrityChecker integrityChecker,
      Workers workers,
      Workspace workspace,
      Path file,
      PageFiles.PageFile pageFile,
      RecoverySources sources)
      throws Unreadable, IOException {
    this.pageFiles = pageFiles;
    this.workspace = workspace;
    this.pageFile = pageFile;
    FileHeader found = pageFiles.header(pageFile);
    int ownVersion = integrityChecker.version();
    this.header =
        requireKnown(
            new HeaderInference(pageFile, found, sources.schemaMap()).infer(sources.hasWal()),
            new SqliteVersions(found.libraryVersion(), ownVersion));
    this.versions = new SqliteVersions(header.header().libraryVersion(), ownVersion);
    Pages pages = pageFile.pages(header.header().geometry());
    this.schema =
        new Schema(pageFiles, schemaReader, integrityChecker, workspace, pages, header.header());
    schema.load(sources.schemaSources());
    if (schema.newerSyntax().isPresent()) {
      throw new Unreadable(
          Finding.note(
              versions.writerIsNewer() ? Finding.Kind.NEWER_SQLITE : Finding.Kind.OTHER_SQLITE,
              "Could not check the database: %s wrote it, and %s does not understand %s. If no SQLite can open it, give repair the right SQL with --schema-from."
                  .formatted(
                      versions.writerName(), versions.ownName(), schema.newerSyntax().get())));
    }
    try (PageFiles.PageFile second = pageFiles.open(file)) {
      this.pageScan =
          pageScan(
              pages,
              new LeafPrefetch.Reader(workers, second.pages(pages.geometry())),
              sources.schemaSources());
    }
    rebuildableFullTextTables()
        .forEach(
            table ->
                table.indexTables().stream()
                    .filter(name -> !name.equals(table.name() + "_config"))
                    .forEach(derivedTables::add));
    derivedTables.addAll(List.of("sqlite_stat1", "sqlite_stat4"));
    for (BtreeScan table : pageScan.tables()) {
      if (table.broken()) {
        missingRowsOf(table).findUsingIndexes(pageFiles, workspace.progress());
      }
    }
  }

  /**
   * Reads a file's schema, however damaged its tables are. Returns empty if no usable header can be
   * inferred.
   */
  public static Optional<SchemaMap> schemaOf(PageFiles pageFiles, Path file) throws IOException {
    try (PageFiles.PageFile pageFile = pageFiles.open(file)) {
      if (!(new HeaderInference(pageFile, pageFiles.header(pageFile), Optional.empty())
              .infer(/* hasWal= */ false)
          instanceof HeaderInference.Known known)) {
        return Optional.empty();
      }
      FileHeader found = known.header();
      List<SchemaRow> rows = schemaRows(pageFile.pages(found.geometry()), found);
      return Optional.of(
          new SchemaMap(
              found.schemaCookie(),
              Math.max(1, found.encoding()),
              found.userVersion(),
              found.applicationId(),
              found.wal(),
              rows));
    }
  }

  /** Reads the rows of {@code sqlite_schema} that can be found in these pages. */
  public static List<SchemaRow> schemaRows(Pages pages, FileHeader header) throws IOException {
    return new SchemaTree(pages, header, Progress.NONE)
        .entries.stream().map(SchemaEntry::row).toList();
  }

  PageScan pageScan() {
    return pageScan;
  }

  Schema schema() {
    return schema;
  }

  public FileHeader header() {
    return header.header();
  }

  public Bytes bytes() {
    return pageFile;
  }

  public SqliteVersions versions() {
    return versions;
  }

  /** Applies a test to the bytes of each page in use, and returns the failing pages by owner. */
  public List<PagesOfOwner> pagesFailing(Predicate<byte[]> test) throws IOException {
    return PagesOfOwner.failing(pageScan, header.reconstructed(), test, workspace.progress());
  }

  public boolean headerReconstructed() {
    return header.reconstructed();
  }

  public boolean schemaBroken() {
    return schema.stored.broken || !schema.added.isEmpty();
  }

  /** Whether any table rows or schema rows have to be recovered, rebuilt or set aside. */
  public boolean needsSalvage() {
    return !missingRows.isEmpty() || !pageScan.unownedRows.isEmpty() || schemaBroken();
  }

  /** Whether pointers or pages are wrong in a way that no SQL statement could have made them. */
  public boolean treesBroken() {
    return header.reconstructed()
        || schema.stored.broken
        || pageScan.freelist.truncated()
        || pageScan.trees.stream().anyMatch(tree -> !tree.gaps.isEmpty());
  }

  public boolean isBroken(String table) {
    return pageScan.tree(table).filter(BtreeScan::broken).isPresent();
  }

  /**
   * Returns the rowids of the documents that a full-text index has and its own content table lacks.
   */
  public List<Long> lostDocuments(SchemaReader.VirtualTable table) throws IOException {
    BtreeScan content =
        table
            .content()
            .filter((table.name() + "_content")::equals)
            .flatMap(pageScan::tree)
            .orElse(null);
    BtreeScan sizes =
        Optional.of(table.name() + "_docsize")
            .filter(table.indexTables()::contains)
            .flatMap(pageScan::tree)
            .orElse(null);
    List<Long> lost = new ArrayList<>();
    for (CellRange range : sizes == null ? List.<CellRange>of() : sizes.reached) {
      for (Cell cell : range.cells(pageScan.pages)) {
        if (content != null && !content.hasRow(RecordKey.ofRowid(cell.rowid()), pageScan.pages)) {
          lost.add(cell.rowid());
        }
      }
    }
    return lost;
  }

  /**
   * Leaves an index out of the rebuild unless it implements a constraint of its table, and returns
   * whether it was left out.
   */
  public boolean dropIndex(String index, String reason) {
    return schema.dropIndex(index, reason);
  }

  /** Whether the b-trees or the freelist have to be rewritten, even if no row is lost. */
  public boolean needsRebuild() {
    return !pageScan.freelist.sound()
        || !schema.abandonedRoots().isEmpty()
        || schema.stored.untidy
        || pageScan.trees.stream().anyMatch(tree -> tree.untidy || tree.broken());
  }

  /** Returns the rowids of the schema rows that must be deleted. */
  public List<Long> rejectedSchemaRows() {
    return schema.dropped.stream().map(drop -> drop.entry().rowid()).toList();
  }

  public Set<SchemaRow> objects() {
    return schema.objects();
  }

  public List<RecordLayout> shapes() {
    return schema.shapes();
  }

  public List<SchemaReader.VirtualTable> virtualTables() {
    return schema.virtualTables();
  }

  /**
   * Returns the full-text tables whose index can be rebuilt, because the table or view with their
   * content exists.
   */
  public List<SchemaReader.VirtualTable> rebuildableFullTextTables() {
    return virtualTables().stream()
        .filter(
            table ->
                table.fullText()
                    && table
                        .content()
                        .filter(
                            content ->
                                schema.entries.stream()
                                    .anyMatch(
                                        entry -> entry.row().name().equalsIgnoreCase(content)))
                        .isPresent())
        .toList();
  }

  /** Returns the digest of each table's rows, by table name. */
  public Map<String, RowDigest> digests() {
    return pageScan.tables().stream()
        .collect(Collectors.toMap(tree -> tree.shape.name(), tree -> tree.digest));
  }

  /**
   * Counts the application's rows, leaving out SQLite's own tables, side tables and full-text
   * indexes.
   */
  public long rows() {
    return pageScan.tables().stream()
        .filter(
            tree ->
                !derivedTables.contains(tree.shape.name())
                    && !tree.shape.name().matches("(?s)(sqlite|walguard)_.*"))
        .mapToLong(tree -> tree.digest.rows())
        .sum();
  }

  /**
   * Checks whether the table is the one that has lost rows, when SQLite reports that an index does
   * not match it.
   */
  public void checkAgainstIndex(String name) throws IOException {
    BtreeScan index = pageScan.tree(name).filter(BtreeScan::isIndex).orElse(null);
    BtreeScan table = index == null ? null : pageScan.tree(index.shape.table()).orElse(null);
    if (index != null && table != null && !table.broken()) {
      index.contradicted = true;
      new IndexCrossCheck(pageScan.pages, pageScan.ownership).recordDisputes(table, index);
      MissingRows loss = missingRowsOf(table);
      loss.findSurplusEntries(index, workspace.progress());
      if (loss.missing.isEmpty()) {
        missingRows.remove(table);
      }
    }
  }

  /**
   * Looks for the lost rows in a backup. If {@code fill} is set they are taken from it, and the
   * backup must then stay open until the rebuild has finished.
   */
  public void compareWith(FileAnalysis backup, boolean fill) throws IOException {
    for (Map.Entry<BtreeScan, MissingRows> loss : missingRows.entrySet()) {
      RecordLayout shape = loss.getKey().shape;
      Optional<BtreeScan> same =
          backup
              .pageScan
              .tree(shape.name())
              .filter(
                  tree ->
                      isEarlierFormOf(tree.shape, shape)
                          && backup.pageScan.encoding.equals(pageScan.encoding));
      if (same.isPresent() && !derivedTables.contains(shape.name())) {
        loss.getValue().compareWithBackup(same.get(), backup.pageScan.pages, fill);
      }
    }
  }

  /**
   * Writes the surviving rows into sound b-trees.
   *
   * @param constraintViolations the rows to set aside, by table: their rowids or, in a WITHOUT
   *     ROWID table, their positions counted from 1
   * @param reusableFile the analysed file, if it may be rebuilt in place. After that, only {@link
   *     #damageReporter} may be called on this analysis.
   */
  public Rebuild.Result rebuild(
      Map<String, Set<Long>> constraintViolations, Optional<Path> reusableFile) throws IOException {
    constraintViolations
        .keySet()
        .forEach(name -> pageScan.tree(name).ifPresent(this::missingRowsOf));
    return new Rebuild(pageFiles, workspace, pageScan, constraintViolations)
        .run(header.header(), schema, missingRows, derivedTables, reusableFile);
  }

  /** Creates a database with the same tables and indexes, and no rows or triggers. */
  public Path createEmptyCopy() throws IOException {
    return Rebuild.skeleton(
        pageFiles,
        workspace,
        header.header(),
        schema.entries.stream().filter(entry -> !entry.row().type().equals("trigger")).toList(),
        schema.shapes());
  }

  public DamageReporter damageReporter() {
    return new DamageReporter(header, schema, pageScan, missingRows, derivedTables);
  }

  @Override
  public void close() {
    pageFile.close();
  }

  /**
   * Scans the pages. It first adds objects from the schema sources if the schema is damaged, and
   * tries them again if the scan finds rows that the schema does not explain.
   */
  private PageScan pageScan(
      Pages pages, LeafPrefetch.Reader secondReader, List<SchemaSource> schemaSources)
      throws IOException {
    for (SchemaSource schemaSource :
        schema.stored.broken ? schemaSources : List.<SchemaSource>of()) {
      if (!schema.complete()) {
        schema.addMissingFrom(schemaSource);
      }
    }
    PageScan found =
        PageScan.of(
            pages, Optional.of(secondReader), header.header(), schema, workspace.progress());
    for (SchemaSource schemaSource : schemaSources) {
      boolean unexplained =
          !found.unownedRows.isEmpty()
              || found.tables().stream()
                  .anyMatch(tree -> tree.gaps.isEmpty() && !tree.setAside.isEmpty());
      if (unexplained && schema.addMissingFrom(schemaSource)) {
        found =
            PageScan.of(
                pages, Optional.of(secondReader), header.header(), schema, workspace.progress());
      }
    }
    return found;
  }

  List<RecordKey> keysFromBackup(BtreeScan table) {
    MissingRows loss = missingRows.get(table);
    return loss == null ? List.of() : loss.fromBackup;
  }

  private MissingRows missingRowsOf(BtreeScan table) {
    return missingRows.computeIfAbsent(table, unused -> new MissingRows(pageScan, table));
  }

  /** Whether the two layouts are the same, apart from columns that have been added since. */
  private static boolean isEarlierFormOf(RecordLayout older, RecordLayout now) {
    return older.kind() == now.kind()
        && older.keyFields() == now.keyFields()
        && older.fields().size() <= now.fields().size()
        && older.fields().equals(now.fields().subList(0, older.fields().size()));
  }

  private static HeaderInference.Known requireKnown(
      HeaderInference.Result result, SqliteVersions versions) throws Unreadable {
    if (result instanceof HeaderInference.Known known) {
      return known;
    }
    if (result instanceof HeaderInference.LaterFormat) {
      throw new Unreadable(
          versions.writerIsNewer()
              ? Finding.note(
                  Finding.Kind.NEWER_SQLITE,
                  "Could not check the database: %s wrote it, in a later file format than %s reads."
                      .formatted(versions.writerName(), versions.ownName()))
              : Finding.problem(
                  Finding.Kind.HEADER,
                  "The header names file format 3, which no release of SQLite up to the one that wrote it can open. Builds with the WAL2 journal mode use that number, so walguard leaves the file alone."));
    }
    throw new Unreadable(
        result.equals(new HeaderInference.Unreadable(/* random= */ true))
            ? Finding.problem(
                Finding.Kind.ENCRYPTED,
                "The file is probably encrypted: its bytes look random, and no page of it can be read. walguard leaves it alone. If your application encrypts its database, that is normal. Otherwise keep the file, and restore a backup.")
            : Finding.problem(
                Finding.Kind.NOT_A_DATABASE,
                "This is not a SQLite database: it has neither the header nor any page of one. Check the path. If this was your database, walguard can read no rows from it, and you need a backup."));
  }
}
