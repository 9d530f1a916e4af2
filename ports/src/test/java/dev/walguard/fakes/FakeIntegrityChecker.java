package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Checks fake databases. It refuses to open a WAL database where that would create its sidecars.
 */
public final class FakeIntegrityChecker implements IntegrityChecker {
  private final Disk disk;

  FakeIntegrityChecker(Disk disk) {
    this.disk = disk;
  }

  static Optional<String> unknownCollation(RecordLayout index) {
    return index.fields().stream()
        .map(RecordLayout.Field::collation)
        .filter(name -> !name.matches("BINARY|NOCASE|RTRIM"))
        .findFirst()
        .map(name -> "no such collation sequence: " + name);
  }

  /** What a full-text index should hold. */
  static List<Entry> indexedText(Tables tables, SchemaReader.VirtualTable table)
      throws EngineFailure {
    return new ArrayList<>(
        tables.entries(table.content().orElseThrow()).stream()
            .map(row -> Entry.of(row.rowid(), null, row.values().get(row.values().size() - 1)))
            .toList());
  }

  static Inspection check(Tables tables) {
    List<Complaint> complaints = new ArrayList<>();
    List<String> unchecked = new ArrayList<>();
    tables.damage.forEach((tree, text) -> complaints.add(new Complaint(Topic.PAGES, "", text)));
    for (RecordLayout shape : tables.shapes.values()) {
      try {
        if (unknownCollation(shape).isPresent()) {
          unchecked.add("table " + shape.table() + ": " + unknownCollation(shape).get());
        } else {
          complaint(tables, shape).ifPresent(complaints::add);
        }
      } catch (EngineFailure damaged) {
        // Its pages have had their complaint.
      }
    }
    for (SchemaRow row :
        tables.schema.stream()
            .filter(Dialect::isVirtual)
            .filter(row -> Dialect.virtual(row).rtree())
            .toList()) {
      if (Dialect.shadows(row).stream().map(tables.trees::get).distinct().count() > 1) {
        complaints.add(new Complaint(Topic.RTREE, row.name(), "In RTree main." + row.name()));
      }
    }
    return new Inspection(
        complaints, unchecked, tables.schema.stream().anyMatch(Dialect::isVirtual));
  }

  @Override
  public Inspection inspect(Path database, Reading reading, Progress progress) throws IOException {
    progress.step("checking", 0, 0);
    try {
      return check(read(database, reading));
    } catch (EngineFailure e) {
      return new Inspection(
          List.of(new Complaint(Topic.PAGES, "", e.getMessage())), List.of(), false);
    }
  }

  /** It sees the damage of tables' pages, and no other. */
  @Override
  public Inspection probe(Path database, Reading reading) throws IOException {
    try {
      Tables tables = read(database, reading);
      return new Inspection(
          tables.shapes.values().stream()
              .filter(
                  shape ->
                      shape.kind() != RecordLayout.Kind.INDEX
                          && tables.damage.containsKey(shape.name()))
              .map(
                  shape ->
                      new Complaint(Topic.PAGES, shape.name(), "database disk image is malformed"))
              .toList(),
          List.of(),
          tables.schema.stream().anyMatch(Dialect::isVirtual));
    } catch (EngineFailure e) {
      return new Inspection(
          List.of(new Complaint(Topic.PAGES, "", e.getMessage())), List.of(), false);
    }
  }

  @Override
  public Inspection inspectFullText(
      Path copy, List<SchemaReader.VirtualTable> fullText, Progress progress) throws IOException {
    Tables tables = Tables.read(disk.read(copy));
    Inspection found = new Inspection(new ArrayList<>(), new ArrayList<>(), true);
    for (SchemaReader.VirtualTable table : fullText) {
      Optional<String> tokenizer =
          Dialect.after(
              "tokenize ?= ?", tables.row(table.name()).orElseThrow().sql().orElseThrow());
      try {
        if (tokenizer.isPresent()) {
          found
              .unchecked()
              .add("table " + table.name() + ": no such tokenizer: " + tokenizer.get());
        } else if (!tables
            .entries(table.name() + "_data")
            .equals(
                table.content().isPresent()
                    ? indexedText(tables, table)
                    : tables.entries(table.name() + "_docsize"))) {
          throw Tables.corrupt("fts5: checksum mismatch");
        }
      } catch (EngineFailure e) {
        found.complaints().add(new Complaint(Topic.FULL_TEXT, table.name(), e.getMessage()));
      }
    }
    return found;
  }

  private static Optional<Complaint> complaint(Tables tables, RecordLayout shape)
      throws EngineFailure {
    List<Entry> entries = tables.entries(shape.name());
    if (shape.kind() != RecordLayout.Kind.INDEX) {
      return entries.stream()
          .filter(row -> Tables.lacksAValue(shape, row))
          .findFirst()
          .map(
              row ->
                  shape.name()
                      + "."
                      + shape.fields().stream()
                          .filter(RecordLayout.Field::required)
                          .findFirst()
                          .orElseThrow()
                          .name())
          .map(column -> new Complaint(Topic.RULE, column, "NULL value in " + column));
    }
    boolean inStep = entries.equals(tables.indexOf(shape));
    return inStep && !tables.hasDuplicates(shape, entries)
        ? Optional.empty()
        : Optional.of(
            new Complaint(
                Topic.INDEX,
                shape.name(),
                (inStep ? "non-unique entry" : "wrong # of entries")
                    + " in index "
                    + shape.name()));
  }

  private Tables read(Path database, Reading reading) throws IOException {
    DatabaseFiles db = new DatabaseFiles(database);
    if (reading != Reading.SHARED) {
      return Tables.read(disk.read(database));
    }
    if (Sheets.header(new ArrayBytes(disk.read(database))).readVersion() == 2
        && !(disk.exists(db.wal()) && disk.exists(db.shm()))) {
      throw new AssertionError("SQLite would create sidecars beside " + database);
    }
    return Tables.at(disk, database);
  }

  /** Fake headers record no version. */
  @Override
  public int version() {
    return 0;
  }

  @Override
  public Set<Long> documentsWith(
      Path copy, SchemaReader.VirtualTable table, Predicate<SqlValue> test, Progress progress) {
    throw new AssertionError("there is only one version of the fake SQLite");
  }

  @Override
  public Optional<Set<Long>> differingDocuments(
      Path copy, Path rebuilt, SchemaReader.VirtualTable table, Progress progress) {
    throw new AssertionError("there is only one version of the fake SQLite");
  }

  /** The fake check names no rows. */
  @Override
  public Set<Long> rowsMissingFromUniqueIndexes(Path copy, String table, Progress progress) {
    return Set.of();
  }
}
