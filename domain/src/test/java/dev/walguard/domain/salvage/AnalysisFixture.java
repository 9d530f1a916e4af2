package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Builds fake database files for tests, and damages, analyses and rebuilds them. */
final class AnalysisFixture {
  /** Its index holds only some of the columns, so that a lost row cannot be rebuilt. */
  static final String PEOPLE =
      "CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT, age INTEGER);";

  static final String BY_NAME = "CREATE INDEX by_name ON people(name);";
  static final String WORDS =
      "CREATE TABLE words(word TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID;";

  final World world = new World();
  final App app = world.app();
  final List<String> steps = new ArrayList<>();
  final PageFiles pageFiles = app.get(PageFiles.class);
  final Workspace workspace;

  AnalysisFixture() {
    try {
      workspace =
          new Workspace(
              app.get(ScratchSpace.class).in(FakeScratchSpace.TEMPORARY),
              (stage, done, total) -> steps.add(stage + " " + done + "/" + total));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Sheets file(String script) throws IOException {
    return Tables.of(script).sheets();
  }

  static String people(int count) {
    return each(count, "INSERT INTO people VALUES (%1$d, 'p%1$03d', 30);");
  }

  static String words(int count) {
    return each(count, "INSERT INTO words VALUES ('w%1$03d', %1$d);");
  }

  static String each(int count, String statement) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(statement::formatted)
        .collect(Collectors.joining());
  }

  static Sheets zeroLeaf(Sheets sheets, String tree, int leaf) {
    return sheets.set(sheets.leaves(tree).get(leaf), Sheet.ZEROED);
  }

  static Sheets edit(Sheets sheets, int page, Consumer<List<Entry>> change) {
    List<Entry> entries = new ArrayList<>(sheets.tree(page).entries());
    change.accept(entries);
    return sheets.set(page, sheets.tree(page).with(entries));
  }

  static Sheets addSchemaRow(Sheets sheets, Object... values) {
    List<Integer> leaves = sheets.leaves(1);
    return edit(
        sheets,
        leaves.get(leaves.size() - 1),
        rows -> rows.add(Entry.of(rows.get(rows.size() - 1).rowid() + 1, values)));
  }

  /** For a schema that fits on the first page. */
  static Sheets setSql(Sheets sheets, int row, String sql) {
    Entry old = sheets.tree(1).entries().get(row);
    List<SqlValue> values = new ArrayList<>(old.values());
    values.set(4, Entry.sqlValue(sql));
    return edit(sheets, 1, rows -> rows.set(row, Entry.of(old.rowid(), values)));
  }

  static List<String> findings(FileAnalysis analysis) {
    return analysis.damageReporter().findings().stream()
        .map(
            found ->
                "%s %s [%s] %s"
                    .formatted(
                        found.remedy(), found.kind(), found.object().orElse(""), found.message()))
        .toList();
  }

  static List<TableAccount> accounts(FileAnalysis analysis) {
    return analysis.damageReporter().tableAccounts(Map.of(), Map.of());
  }

  static List<String> names(FileAnalysis analysis) {
    return analysis.objects().stream().map(SchemaRow::name).toList();
  }

  Path save(byte[] bytes) throws IOException {
    Path file = workspace.scratch().newFile();
    world.disk.write(file, bytes);
    return file;
  }

  FileAnalysis of(Sheets sheets, SchemaSource... schemaSources) throws Exception {
    return of(
        sheets,
        new RecoverySources(
            Optional.empty(), List.of(schemaSources), Optional.empty(), false, false));
  }

  FileAnalysis of(Sheets sheets, RecoverySources sources) throws Exception {
    return app.get(FileAnalyzer.class).analyze(workspace, save(sheets.bytes()), sources);
  }

  SchemaSource schemaSource(SchemaSource.Origin origin, String script) throws IOException {
    return new SchemaSource("the other copy", app.get(SchemaReader.class).compile(script), origin);
  }

  /**
   * Reads a rebuilt file with the fake SQLite. It asserts that the file has the expected digests,
   * and that it is sound unless an index is still to be filled.
   */
  Tables read(Rebuild.Result result) throws Exception {
    try (FileAnalysis again =
        app.get(FileAnalyzer.class).analyze(workspace, result.file(), RecoverySources.NONE)) {
      assertThat(again.digests()).isEqualTo(result.expected());
      assertThat(again.needsRebuild()).isFalse();
    }
    Tables tables = Tables.at(world.disk, result.file());
    if (result.emptyIndexes().isEmpty()) {
      assertThat(tables.complaints()).isEmpty();
    }
    return tables;
  }

  Tables rebuilt(FileAnalysis analysis) throws Exception {
    return read(analysis.rebuild(Map.of(), Optional.empty()));
  }
}
