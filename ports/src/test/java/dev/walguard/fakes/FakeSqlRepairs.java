package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Changes fake databases. It refuses any file outside a scratch folder. */
public final class FakeSqlRepairs implements SqlRepairs {
  private final Disk disk;

  FakeSqlRepairs(Disk disk) {
    this.disk = disk;
  }

  static Path requireScratch(Path file) {
    if (!file.getParent().toString().matches(".*scratch(-\\d+)?")) {
      throw new AssertionError(file + " is not a file of walguard's own");
    }
    return file;
  }

  static void save(Disk disk, Path copy, Tables tables) throws IOException {
    byte[] bytes = tables.sheets().bytes();
    Node file = disk.require(requireScratch(copy));
    disk.resize(file, bytes.length);
    disk.write(file, 0, bytes);
  }

  @Override
  public void dropSchemaRows(Path copy, List<Long> rowids) throws IOException {
    TableReader reader = new TableReader(disk.read(copy));
    for (Entry entry : reader.schema()) {
      if (!rowids.contains(entry.rowid())) {
        reader.tables().load(Tables.schemaRow(entry));
      }
    }
    save(disk, copy, reader.withRows());
  }

  @Override
  public void reindex(Path copy, String index, Progress progress) throws IOException {
    Tables tables = Tables.read(disk.read(copy));
    RecordLayout shape = tables.shape(index);
    Optional<String> missing = FakeIntegrityChecker.unknownCollation(shape);
    if (missing.isPresent()) {
      throw new EngineFailure(257, missing.get(), new IOException());
    }
    tables.trees.put(index, tables.indexOf(shape));
    if (tables.hasDuplicates(shape, tables.entries(index))) {
      throw Tables.constraint(shape.table());
    }
    save(disk, copy, tables);
  }

  @Override
  public void rebuildFullText(Path copy, SchemaReader.VirtualTable table, Progress progress)
      throws IOException {
    Tables tables = Tables.read(disk.read(copy));
    for (String shadow : table.indexTables()) {
      if (tables.row(shadow).isEmpty()) {
        tables.run("CREATE TABLE " + shadow + "(id INTEGER PRIMARY KEY, data)");
      }
      tables.trees.put(shadow, FakeIntegrityChecker.indexedText(tables, table));
    }
    save(disk, copy, tables);
  }

  @Override
  public Entries rebuildRtree(Path copy, String table, Progress progress) throws IOException {
    Tables tables = Tables.read(disk.read(copy));
    List<Entry> kept = tables.entries(table + "_node");
    List<Long> lost =
        tables.entries(table + "_rowid").stream()
            .filter(entry -> !kept.contains(entry))
            .map(Entry::rowid)
            .toList();
    tables.trees.put(table + "_rowid", kept);
    tables.trees.put(table + "_parent", kept);
    save(disk, copy, tables);
    return new Entries(
        kept.size(), lost, tables.row(table).orElseThrow().sql().orElseThrow().contains("+"));
  }

  @Override
  public Set<Long> ruleBreakers(
      Path copy, Path empty, RecordLayout table, Set<Long> doubted, Progress progress)
      throws IOException {
    Tables judge = Tables.read(disk.read(requireScratch(empty)));
    List<Entry> rows = Tables.read(disk.read(copy)).entries(table.name());
    Set<Long> breakers = new HashSet<>();
    for (int i :
        IntStream.range(0, rows.size())
            .boxed()
            .sorted(Comparator.comparing(at -> doubted.contains(at + 1L)))
            .toList()) {
      try {
        judge.insert(table.name(), rows.get(i).rowid(), rows.get(i).values());
      } catch (EngineFailure e) {
        breakers.add(table.kind() == RecordLayout.Kind.TABLE ? rows.get(i).rowid() : i + 1);
      }
    }
    return breakers;
  }

  @Override
  public void tryWriting(Path copy) throws IOException {
    Tables.read(disk.read(requireScratch(copy)));
  }

  @Override
  public List<Dangling> danglingKeys(Path copy, Set<String> parents, Progress progress)
      throws IOException {
    Tables tables = Tables.read(disk.read(copy));
    List<Dangling> dangling = new ArrayList<>();
    for (Reference key : Reference.in(tables)) {
      long rows =
          tables.entries(key.child().name()).stream()
              .filter(row -> key.dangles(tables, row))
              .count();
      if (rows > 0 && parents.contains(key.parent().name())) {
        dangling.add(new Dangling(key.child().name(), key.parent().name(), rows));
      }
    }
    return dangling;
  }
}
