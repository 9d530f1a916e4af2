package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.accounts;
import static dev.walguard.domain.salvage.AnalysisFixture.each;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static dev.walguard.domain.salvage.AnalysisFixture.findings;
import static dev.walguard.domain.salvage.AnalysisFixture.zeroLeaf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Finding;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileAnalysisTest {
  private static final String PLAIN = World.NOTES + World.notes(1, 12);
  private static final String INDEXED = PLAIN + World.BY_BODY;
  private static final String SEARCH =
      "CREATE VIRTUAL TABLE search USING fts5(body);"
          + each(12, "INSERT INTO search VALUES ('text %d');");

  private final AnalysisFixture fixture = new AnalysisFixture();

  private static String needs(FileAnalysis analysis) {
    return ((analysis.headerReconstructed() ? "header " : "")
            + (analysis.schemaBroken() ? "schema " : "")
            + (analysis.treesBroken() ? "trees " : "")
            + (analysis.needsRebuild() ? "rebuild " : "")
            + (analysis.needsSalvage() ? "salvage" : ""))
        .strip();
  }

  private static Arguments damage(
      String name, Consumer<Sheets> damage, String needs, String... findings) {
    return Arguments.of(Named.of(name, damage), needs, List.of(findings));
  }

  static Stream<Arguments> harms() {
    return Stream.of(
        damage("none", s -> {}, ""),
        damage(
            "magic",
            s -> s.header = s.header.toBuilder().magic(false).build(),
            "header trees",
            "LOSSLESS HEADER [] The header is damaged."),
        damage(
            "whole header",
            s -> s.header = Sheets.NO_HEADER,
            "header trees",
            "LOSSY HEADER [] The header is damaged. Not known any more: journal_mode, user_version, application_id."),
        damage(
            "freelist",
            s -> s.header = s.header.toBuilder().freePages(2).build(),
            "rebuild",
            "LOSSLESS FREELIST [] The list of free pages is wrong."),
        damage(
            "freelist and header",
            s -> s.header = s.header.toBuilder().magic(false).freePages(2).build(),
            "header trees rebuild",
            "LOSSLESS HEADER [] The header is damaged."),
        damage(
            "length",
            s -> s.header = s.header.toBuilder().pageCount(11).build(),
            "trees",
            "LOSSLESS TRUNCATED [] The file is cut short: it has 9 of its 11 pages. If it is a copy or a download, copy the original again."),
        damage(
            "untidy schema",
            s -> s.set(1, s.tree(1).untidy(0)),
            "rebuild",
            "LOSSLESS SCHEMA [] The schema is damaged."),
        damage(
            "untidy leaf",
            s -> s.set(4, s.tree(4).untidy(0)),
            "rebuild",
            "LOSSLESS TABLE [notes] Table notes: a page's record of its free space is wrong."),
        damage(
            "index leaf",
            s -> s.set(8, Sheet.ZEROED),
            "trees rebuild",
            "LOSSLESS INDEX [by_body] Index by_body: page 8 cannot be read."),
        damage(
            "index leaves",
            s -> s.set(7, Sheet.ZEROED).set(8, Sheet.ZEROED).set(9, Sheet.ZEROED),
            "trees rebuild",
            "LOSSLESS INDEX [by_body] Index by_body: page 7 cannot be read, and it is damaged in 2 more places."),
        damage(
            "table leaf",
            s -> s.set(5, Sheet.ZEROED),
            "trees rebuild salvage",
            "LOSSLESS TABLE [notes] Table notes: page 5 cannot be read."),
        damage(
            "null pointer",
            s -> s.set(2, s.tree(2).withRightChild(0)),
            "trees rebuild salvage",
            "LOSSLESS TABLE [notes] Table notes: page 0 cannot be read."),
        damage(
            "foreign rows",
            s -> s.add(Sheet.leaf(true, List.of(Entry.of(1, 1, 2, 3), Entry.of(2, 4, 5, 6)))),
            "salvage",
            "LOSSY ORPHANS [] Found 2 rows with 3 columns, but not the table that they belong to. A repair keeps them in a separate table."));
  }

  @ParameterizedTest
  @MethodSource("harms")
  void eachKindOfDamageIsNamedAndAsksForNoMoreThanItNeeds(
      Consumer<Sheets> damage, String needs, List<String> findings) throws Exception {
    Sheets sheets = file(INDEXED);
    damage.accept(sheets);
    FileAnalysis analysis = fixture.of(sheets);
    assertThat(needs(analysis)).isEqualTo(needs);
    assertThat(findings(analysis)).isEqualTo(findings);
  }

  @Test
  void onlyTheTreeThatDamageReachedIsBroken() throws Exception {
    FileAnalysis analysis = fixture.of(zeroLeaf(file(INDEXED), "notes", 0));
    assertThat(Stream.of("notes", "by_body", "absent").filter(analysis::isBroken))
        .containsExactly("notes");
  }

  @Test
  void anAnalysisLeavesNothingBehindOnceClosed() throws Exception {
    Sheets sheets = file(INDEXED);
    try (FileAnalysis analysis = fixture.of(sheets)) {
      assertThat(analysis.header()).isEqualTo(sheets.header);
      assertThat(analysis.pageScan().tables()).hasSize(1);
    }
    assertThat(fixture.app.openFiles()).isEmpty();
    assertThat(fixture.world.disk.list(fixture.workspace.scratch().folder())).hasSize(1);
  }

  static Stream<Arguments> unreadable() throws IOException {
    byte[] random = new byte[4096];
    new Random(1).nextBytes(random);
    Sheets later = file(PLAIN);
    later.header = later.header.toBuilder().readVersion(3).writeVersion(3).build();
    byte[] withoutEvidence = later.bytes();
    later.header = later.header.toBuilder().libraryVersion(3_999_000).build();
    return Stream.of(
        Arguments.of(withoutEvidence, Finding.Kind.HEADER, true),
        Arguments.of(random, Finding.Kind.ENCRYPTED, true),
        Arguments.of(new byte[4096], Finding.Kind.NOT_A_DATABASE, true),
        Arguments.of(later.bytes(), Finding.Kind.NEWER_SQLITE, false));
  }

  @ParameterizedTest
  @MethodSource("unreadable")
  void aFileThatCannotBeAnalysedIsClosedAndHasNoSchema(
      byte[] bytes, Finding.Kind kind, boolean problem) throws IOException {
    Path file = fixture.save(bytes);
    assertThatThrownBy(
            () ->
                fixture
                    .app
                    .get(FileAnalyzer.class)
                    .analyze(fixture.workspace, file, RecoverySources.NONE))
        .isInstanceOfSatisfying(
            FileAnalysis.Unreadable.class,
            e ->
                assertThat(e.finding())
                    .extracting(Finding::kind, Finding::isProblem)
                    .containsExactly(kind, problem));
    assertThat(FileAnalysis.schemaOf(fixture.pageFiles, file)).isEmpty();
    assertThat(fixture.app.openFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSchemaIsReadHoweverDamagedTheTablesAre(boolean wal) throws IOException {
    Sheets sheets =
        file((wal ? World.WAL : "") + "PRAGMA user_version = 7; PRAGMA application_id = 9;" + PLAIN)
            .set(2, Sheet.ZEROED);
    assertThat(FileAnalysis.schemaOf(fixture.pageFiles, fixture.save(sheets.bytes())))
        .contains(
            new SchemaMap(
                1,
                1,
                7,
                9,
                wal,
                List.of(
                    new SchemaRow(
                        "table", "notes", "notes", 2, Optional.of(World.NOTES.replace(";", ""))))));
  }

  @Test
  void onlyTheUsersRowsAreCounted() throws Exception {
    String script =
        INDEXED
            + SEARCH
            + Stream.of("sqlite_stat1", "sqlite_sequence", "walguard_rows_1")
                .map("CREATE TABLE %1$s(a); INSERT INTO %1$s VALUES (1);"::formatted)
                .collect(Collectors.joining());
    assertThat(fixture.of(file(script)).rows()).isEqualTo(12 + 12);
  }

  @Test
  void onlyFullTextIndexesWhoseContentIsThereCanBeRebuilt() throws Exception {
    FileAnalysis analysis =
        fixture.of(
            file(
                World.NOTES
                    + "CREATE VIRTUAL TABLE own USING fts5(body); CREATE VIRTUAL TABLE outer USING fts5(body, content=NOTES);"
                    + "CREATE VIRTUAL TABLE bare USING fts5(body, content=''); CREATE VIRTUAL TABLE stray USING fts5(body, content=gone);"
                    + "CREATE VIRTUAL TABLE boxes USING rtree(id, content=notes);"));
    assertThat(analysis.virtualTables()).hasSize(5);
    assertThat(analysis.rebuildableFullTextTables())
        .extracting(SchemaReader.VirtualTable::name)
        .containsExactly("own", "outer");
  }

  @Test
  void aFullTextIndexNamesTheRowsThatItsContentLost() throws Exception {
    FileAnalysis analysis = fixture.of(zeroLeaf(file(SEARCH), "search_content", 1));
    assertThat(analysis.lostDocuments(analysis.virtualTables().get(0)))
        .containsExactly(5L, 6L, 7L, 8L);
    assertThat(
            analysis.lostDocuments(
                new SchemaReader.VirtualTable(
                    "search", "fts5", Optional.of("search_content"), List.of())))
        .isEmpty();
    assertThat(
            analysis.lostDocuments(
                new SchemaReader.VirtualTable(
                    "search", "fts5", Optional.of("other"), List.of("search_docsize"))))
        .isEmpty();
    assertThat(analysis.damageReporter().damagedFullTextShadows()).isEmpty();
  }

  @Test
  void damageToAFullTextIndexIsNoLossAndIsNotFilledFromABackup() throws Exception {
    Sheets sheets = zeroLeaf(file(SEARCH), "search_data", 1);
    FileAnalysis analysis =
        fixture.of(
            edit(
                sheets,
                sheets.leaves("search_docsize").get(0),
                rows -> rows.set(0, rows.get(0).nextToDamage())));
    analysis.compareWith(fixture.of(file(SEARCH)), true);
    assertThat(accounts(analysis)).isEmpty();
    assertThat(analysis.damageReporter().damagedFullTextShadows())
        .containsExactly("search_data", "search_docsize");
    Rebuild.Result result = analysis.rebuild(Map.of(), Optional.empty());
    assertThat(result.sideTables()).isEmpty();
    assertThat(fixture.read(result).rows("search_data")).hasSize(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id INTEGER PRIMARY KEY, body TEXT, more|4",
            "id INTEGER PRIMARY KEY, body TEXT, more, added|4",
        "id INTEGER PRIMARY KEY, body TEXT|0", "id INTEGER PRIMARY KEY, title TEXT, more|0"
      })
  void aBackupHelpsOnlyIfTheTableHasAtMostGainedColumnsSince(String columns, long found)
      throws Exception {
    FileAnalysis older =
        fixture.of(
            file(
                "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, more);"
                    + World.notes(1, 12)));
    FileAnalysis analysis =
        fixture.of(
            zeroLeaf(
                file("CREATE TABLE notes(" + columns + ");" + World.notes(1, 12)), "notes", 1));
    analysis.compareWith(older, false);
    assertThat(accounts(analysis))
        .extracting(TableAccount::rowsInBackup, TableAccount::rowsBack)
        .containsExactly(tuple(found, 8L));
  }

  @Test
  void aBackupWithoutTheTableIsNoHelp() throws Exception {
    FileAnalysis analysis = fixture.of(zeroLeaf(file(PLAIN), "notes", 1));
    analysis.compareWith(fixture.of(file("CREATE TABLE other(a)")), true);
    assertThat(analysis.damageReporter().tableAccounts(Map.of(), Map.of()).get(0).rowsBack())
        .isEqualTo(8);
  }

  @Test
  void anEmptyCopyHasTheTablesAndIndexesButNoRowsTriggersOrWal() throws Exception {
    FileAnalysis analysis =
        fixture.of(
            file(
                World.WAL
                    + INDEXED
                    + AnalysisFixture.WORDS
                    + "CREATE TRIGGER noted AFTER INSERT ON notes"));
    Tables twin = Tables.at(fixture.world.disk, analysis.createEmptyCopy());
    assertThat(twin.names()).containsExactly("notes", "by_body", "words");
    assertThat(twin.rows("notes")).isEmpty();
    assertThat(twin.complaints()).isEmpty();
    assertThat(twin.header.readVersion()).isEqualTo(1);
  }

  @Test
  void theSettingsOfAFullTextTableCountAsRowsAndItsIndexDoesNot() throws Exception {
    Sheets sheets =
        file(
            SEARCH + "CREATE TABLE search_config(k); INSERT INTO search_config VALUES ('version')");
    List<RecordLayout> shapes = fixture.of(sheets).shapes();
    SchemaReader.VirtualTable search =
        new SchemaReader.VirtualTable(
            "search",
            "fts5",
            Optional.of("search_content"),
            List.of("search_data", "search_docsize", "search_config"));
    fixture.app.program.hook(
        call ->
            call.name().equals("SchemaReader.describe")
                ? new SchemaReader.Described(shapes, List.of(search))
                : call.proceed());
    assertThat(fixture.of(sheets).rows()).isEqualTo(12 + 1);
  }
}
