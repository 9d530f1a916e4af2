package dev.walguard.domain.salvage;

import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out the schema that a damaged file should have: its stored schema rows, without those that
 * SQLite rejects, and with the objects that a {@link SchemaSource} can supply.
 */
final class Schema {
  private static final Pattern NEWER_SYNTAX =
      Pattern.compile("syntax error|unknown table option|unrecognized token");
  private static final Pattern PRINTABLE_SQL =
      Pattern.compile("CREATE [^\\x00-\\x08\\x0e-\\x1f\\x7f\\uFFFD]*+");
  private static final Pattern AUTOINCREMENT = Pattern.compile("(?i)\\bAUTOINCREMENT\\b");

  /**
   * A schema row that cannot be kept.
   *
   * @param reason why not, or empty if the row only duplicates another
   */
  record Dropped(SchemaEntry entry, Optional<String> reason) {
    boolean isSyntaxError() {
      return reason.filter(text -> NEWER_SYNTAX.matcher(text).find()).isPresent();
    }
  }

  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final IntegrityChecker integrityChecker;
  final List<SchemaEntry> entries = new ArrayList<>();
  final List<Dropped> dropped = new ArrayList<>();

  /** The names of the objects that were taken from schema sources, by source. */
  final Map<String, List<String>> added = new LinkedHashMap<>();

  /** The schema as it was read from the file. */
  final SchemaTree stored;

  private final Workspace workspace;
  private final Pages pages;
  private final FileHeader header;
  private final Map<String, Integer> roots = new HashMap<>();
  private SchemaReader.Described described = new SchemaReader.Described(List.of(), List.of());
  private Optional<String> newerSyntax = Optional.empty();
  private boolean schemaSourceUsed;

  Schema(
      PageFiles pageFiles,
      SchemaReader schemaReader,
      IntegrityChecker integrityChecker,
      Workspace workspace,
      Pages pages,
      FileHeader header)
      throws IOException {
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.integrityChecker = integrityChecker;
    this.workspace = workspace;
    this.pages = pages;
    this.header = header;
    this.stored = new SchemaTree(pages, header, workspace.progress());
    Map<String, SchemaEntry> first = new LinkedHashMap<>();
    for (SchemaEntry entry : stored.entries) {
      SchemaEntry earlier = first.putIfAbsent(entry.identity(), entry);
      if (earlier != null) {
        boolean prefersLater =
            earlier.definition().equals(entry.definition())
                && !holdsRows(earlier)
                && holdsRows(entry);
        first.put(entry.identity(), prefersLater ? entry : earlier);
        dropped.add(
            new Dropped(
                prefersLater ? earlier : entry,
                earlier.definition().equals(entry.definition())
                    ? Optional.empty()
                    : Optional.of("another object has its name")));
      }
    }
    entries.addAll(first.values());
  }

  /**
   * Has SQLite load the schema rows. Each row that it rejects is replaced from a schema source, or
   * dropped.
   */
  void load(List<SchemaSource> schemaSources) throws IOException {
    for (SchemaReader.Answer answer = describe(); newerSyntax.isEmpty(); answer = describe()) {
      if (answer instanceof SchemaReader.Described all) {
        described = all;
        addImplicitObjects();
        entries.forEach(
            entry ->
                roots.put(
                    entry.row().name(),
                    entry.hasTree()
                        ? entry.row().root()
                        : roots.getOrDefault(entry.row().name(), 0)));
        return;
      }
      replaceOrDrop((SchemaReader.Rejected) answer, schemaSources);
    }
  }

  /** Adds the source's objects that this schema lacks, and returns whether any were added. */
  boolean addMissingFrom(SchemaSource schemaSource) throws IOException {
    Set<String> known =
        Stream.concat(entries.stream(), dropped.stream().map(Dropped::entry))
            .map(SchemaEntry::identity)
            .collect(Collectors.toSet());
    List<SchemaEntry> missing =
        schemaSource.rows().stream()
            .map(row -> SchemaEntry.of(row, header.charset()))
            .filter(entry -> !known.contains(entry.identity()))
            .toList();
    if (missing.isEmpty()) {
      schemaSourceUsed = true;
      return false;
    }
    entries.addAll(missing);
    load(List.of());
    List<SchemaEntry> placed =
        new RootPageCheck(pages, described.shapes(), entries)
            .check(
                missing.stream().filter(entries::contains).toList(),
                schemaSource.origin(),
                new Freelist(pages, header, stored.pagesUsed));
    entries.removeAll(missing);
    // If the stored schema is intact, an object that only walguard's saved schema has was probably
    // dropped on purpose. It counts as lost only if its table's rows are still in the file.
    Set<String> found =
        placed.stream()
            .filter(entry -> entry.row().type().equals("table") && entry.row().root() != 0)
            .map(entry -> entry.row().name())
            .collect(Collectors.toSet());
    List<SchemaEntry> wanted =
        placed.stream()
            .filter(
                entry ->
                    stored.broken
                        || schemaSource.origin() != SchemaSource.Origin.KEPT
                        || found.contains(entry.row().table()))
            .toList();
    entries.addAll(wanted);
    dropped.removeIf(drop -> missing.contains(drop.entry()));
    wanted.forEach(
        entry ->
            added
                .computeIfAbsent(schemaSource.source(), unused -> new ArrayList<>())
                .add(entry.row().name()));
    schemaSourceUsed = true;
    load(List.of());
    return !wanted.isEmpty();
  }

  /** Drops an index that CREATE INDEX made, and returns whether there was one with this name. */
  boolean dropIndex(String index, String reason) {
    Optional<SchemaEntry> entry =
        entries.stream()
            .filter(
                each ->
                    each.row().type().equals("index")
                        && each.row().name().equals(index)
                        && each.row().sql().isPresent())
            .findFirst();
    entry.ifPresent(entries::remove);
    entry.ifPresent(gone -> dropped.add(new Dropped(gone, Optional.of(reason))));
    return entry.isPresent();
  }

  /**
   * Returns the root pages of the dropped indexes. Their pages hold no data that their tables lack.
   */
  List<Integer> abandonedRoots() {
    return dropped.stream()
        .filter(drop -> drop.reason.isPresent() && drop.entry.row().type().equals("index"))
        .map(drop -> drop.entry.row().root())
        .toList();
  }

  Set<SchemaRow> objects() {
    return entries.stream().map(SchemaEntry::definition).collect(Collectors.toSet());
  }

  List<RecordLayout> shapes() {
    return described.shapes();
  }

  List<SchemaReader.VirtualTable> virtualTables() {
    return described.virtualTables();
  }

  int rootOf(String name) {
    return roots.getOrDefault(name, 0);
  }

  BitSet pages() {
    return stored.pagesUsed;
  }

  /** Whether every table that has pages in the file is probably known. */
  boolean complete() {
    return (!stored.broken || schemaSourceUsed)
        && dropped.stream()
            .noneMatch(drop -> drop.reason.isPresent() && drop.entry.row().type().equals("table"));
  }

  /**
   * Returns the error with which walguard's SQLite rejected SQL that looks undamaged, if the
   * version of SQLite that wrote the file explains that error.
   */
  Optional<String> newerSyntax() {
    return newerSyntax;
  }

  /** Whether walguard's SQLite could not parse some schema row, whichever version wrote it. */
  boolean hasSyntaxError() {
    return newerSyntax.isPresent() || dropped.stream().anyMatch(Dropped::isSyntaxError);
  }

  private SchemaReader.Answer describe() throws IOException {
    if (stored.broken
        || schemaSourceUsed
        || entries.stream().anyMatch(entry -> entry.rowid() == 0)) {
      // SQLite must load a table before its indexes and triggers.
      entries.sort(
          Comparator.comparing(entry -> Set.of("index", "trigger").contains(entry.row().type())));
    }
    return describe(entries);
  }

  private SchemaReader.Answer describe(List<SchemaEntry> rows) throws IOException {
    Path skeleton = Rebuild.skeleton(pageFiles, workspace, header, rows, List.of());
    try {
      return schemaReader.describe(skeleton);
    } finally {
      workspace.scratch().discard(skeleton);
    }
  }

  /**
   * Finds the row that SQLite rejected. SQLite reports only a name, which a trigger can share with
   * another object. It stops at the first bad row, so loading the rows before the last match shows
   * which of them it was.
   */
  private SchemaEntry findRejectedEntry(SchemaReader.Rejected rejected) throws IOException {
    List<SchemaEntry> named =
        entries.stream().filter(each -> each.row().name().equals(rejected.name())).toList();
    if (named.isEmpty()) {
      throw new IOException(
          "SQLite rejects a schema row that cannot be found: " + rejected.reason());
    }
    SchemaEntry last = named.get(named.size() - 1);
    boolean stopsEarlier =
        named.size() > 1 && describe(entries.subList(0, entries.indexOf(last))).equals(rejected);
    return stopsEarlier ? named.get(0) : last;
  }

  private void replaceOrDrop(SchemaReader.Rejected rejected, List<SchemaSource> schemaSources)
      throws IOException {
    SchemaEntry entry = findRejectedEntry(rejected);
    boolean newer =
        NEWER_SYNTAX.matcher(rejected.reason()).find()
            && PRINTABLE_SQL.matcher(entry.row().sql().orElse("")).matches()
            && new SqliteVersions(header.libraryVersion(), integrityChecker.version())
                .explainSyntaxError(rejected.reason());
    for (SchemaSource schemaSource : entry.rowid() == 0 ? List.<SchemaSource>of() : schemaSources) {
      Optional<SchemaEntry> replacement =
          schemaSource.rows().stream()
              .map(row -> SchemaEntry.of(row, header.charset()))
              .filter(
                  other ->
                      other.identity().equals(entry.identity())
                          && !other.definition().equals(entry.definition()))
              .findFirst();
      if (replacement.isPresent()
          && (!newer || schemaSource.origin() != SchemaSource.Origin.KEPT)) {
        entries.set(entries.indexOf(entry), replacement.get().withRoot(entry.row().root()));
        added
            .computeIfAbsent(schemaSource.source(), unused -> new ArrayList<>())
            .add(entry.row().name());
        return;
      }
    }
    if (newer && entry.rowid() != 0) {
      newerSyntax =
          Optional.of(entry.row().type() + " " + entry.row().name() + ": " + rejected.reason());
    } else {
      entries.remove(entry);
      dropped.add(new Dropped(entry, Optional.of(rejected.reason())));
    }
  }

  /**
   * Adds the missing schema rows that SQLite creates along with a table: the indexes of its
   * constraints, and {@code sqlite_sequence}.
   */
  private void addImplicitObjects() {
    Set<String> names =
        entries.stream().map(entry -> entry.row().name()).collect(Collectors.toSet());
    for (RecordLayout shape : described.shapes()) {
      if (!names.contains(shape.name())) {
        entries.add(
            SchemaEntry.of(
                new SchemaRow("index", shape.name(), shape.table(), 0, Optional.empty()),
                header.charset()));
      }
    }
    boolean hasAutoincrement =
        entries.stream()
            .anyMatch(
                entry ->
                    entry.row().type().equals("table")
                        && AUTOINCREMENT.matcher(entry.row().sql().orElse("")).find());
    if (stored.broken && hasAutoincrement && !names.contains("sqlite_sequence")) {
      entries.add(
          SchemaEntry.of(
              new SchemaRow(
                  "table",
                  "sqlite_sequence",
                  "sqlite_sequence",
                  0,
                  Optional.of("CREATE TABLE sqlite_sequence(name,seq)")),
              header.charset()));
      List<RecordLayout> shapes = new ArrayList<>(described.shapes());
      shapes.add(
          new RecordLayout(
              "sqlite_sequence",
              "sqlite_sequence",
              RecordLayout.Kind.TABLE,
              List.of(
                  new RecordLayout.Field(
                      "name",
                      0,
                      "TEXT",
                      /* required= */ true,
                      /* rowidAlias= */ false,
                      "BINARY",
                      /* descending= */ false),
                  new RecordLayout.Field(
                      "seq",
                      1,
                      "INTEGER",
                      /* required= */ true,
                      /* rowidAlias= */ false,
                      "BINARY",
                      /* descending= */ false)),
              0,
              /* partial= */ false));
      described = new SchemaReader.Described(shapes, described.virtualTables());
    }
  }

  private boolean holdsRows(SchemaEntry entry) throws IOException {
    return pages.tree(entry.row().root()).filter(page -> !page.cells().isEmpty()).isPresent();
  }
}
