package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.addSchemaRow;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static dev.walguard.domain.salvage.AnalysisFixture.findings;
import static dev.walguard.domain.salvage.AnalysisFixture.names;
import static dev.walguard.domain.salvage.AnalysisFixture.setSql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {
  private static final String NOTES_SQL = World.NOTES.replace(";", "");
  private static final String INDEXED = World.NOTES + World.BY_BODY + World.notes(1, 2);
  private static final String TAGS = "CREATE TABLE tags(a, b, c);";
  private static final String VIEW = "CREATE VIEW recent AS SELECT 1;";
  private static final String GARBLED = "CREATE TABLE notes(id\u0001";
  private static final String NEWER = NOTES_SQL + " FROM THE FUTURE";

  private final AnalysisFixture fixture = new AnalysisFixture();

  private static Sheets broken(Sheets sheets) {
    return addSchemaRow(sheets, "junk");
  }

  private static Sheets withoutSecondSchemaRow(String script) throws IOException {
    return edit(file(script), 1, rows -> rows.remove(1));
  }

  @Test
  void aDoubledRowIsDroppedWithoutLoss() throws Exception {
    FileAnalysis analysis =
        fixture.of(addSchemaRow(file(INDEXED), "table", "notes", "notes", 2, NOTES_SQL));
    assertThat(findings(analysis))
        .containsExactly(
            "LOSSLESS DUPLICATE_SCHEMA_ROW [notes] The schema lists table notes twice.");
    assertThat(analysis.rejectedSchemaRows()).containsExactly(3L);
    assertThat(analysis.damageReporter().lostObjects()).isEmpty();
    assertThat(analysis.schema().complete()).isTrue();
    assertThat(analysis.needsRebuild()).isFalse();
  }

  @Test
  void aDoubledIndexAbandonsNoPages() throws Exception {
    FileAnalysis analysis =
        fixture.of(
            addSchemaRow(
                file(INDEXED), "index", "by_body", "notes", 3, World.BY_BODY.replace(";", "")));
    assertThat(analysis.needsRebuild()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, 1, 1", "0, 0, 2", "1, 0, 2", "1, 1, 2"})
  void ofTwoDuplicatesTheLaterIsKeptOnlyIfItAloneHasRows(
      int earlierRows, int laterRows, long rejected) throws Exception {
    Sheets sheets = file(World.NOTES + World.notes(1, earlierRows));
    int root =
        sheets.add(Sheet.leaf(true, Collections.nCopies(laterRows, Entry.of(9, null, "later"))));
    FileAnalysis analysis =
        fixture.of(addSchemaRow(sheets, "table", "notes", "notes", root, NOTES_SQL));
    assertThat(analysis.rejectedSchemaRows()).containsExactly(rejected);
    assertThat(analysis.schema().rootOf("notes")).isEqualTo(rejected == 1 ? root : 2);
  }

  @Test
  void anotherTableOfTheSameNameIsLostAndItsRowsAreSetAside() throws Exception {
    Sheets sheets = file(World.NOTES);
    int root = sheets.add(Sheet.leaf(true, List.of(Entry.of(9, 1, 2, 3))));
    FileAnalysis analysis =
        fixture.of(
            addSchemaRow(sheets, "table", "NOTES", "NOTES", root, "CREATE TABLE NOTES(a, b, c)"));
    assertThat(findings(analysis))
        .startsWith(
            "LOSSY SCHEMA [NOTES] SQLite cannot load table NOTES (another object has its name), so it cannot be kept.");
    assertThat(analysis.damageReporter().lostObjects())
        .containsExactly("table NOTES: CREATE TABLE NOTES(a, b, c)");
    assertThat(analysis.schema().complete()).isFalse();
    assertThat(analysis.damageReporter().schemaDoubts()).isEmpty();
    assertThat(fixture.rebuilt(analysis).rows("walguard_rows_3")).hasSize(1);
  }

  @Test
  void anIndexThatCannotBeLoadedIsLostAndItsPagesAreNoOrphans() throws Exception {
    FileAnalysis analysis =
        fixture.of(setSql(file(INDEXED), 1, "CREATE INDEX by_body ON notes(gone)"));
    assertThat(findings(analysis))
        .containsExactly(
            "LOSSY INDEX_DEFINITION [by_body] SQLite cannot load index by_body (no such column: gone), so it cannot be kept.");
    assertThat(analysis.schema().complete()).isTrue();
    assertThat(analysis.needsRebuild()).isTrue();
    assertThat(analysis.needsSalvage()).isFalse();
    assertThat(fixture.rebuilt(analysis).names()).containsExactly("notes");
  }

  @Test
  void aGarbledTableTakesItsIndexWithIt() throws Exception {
    FileAnalysis analysis = fixture.of(setSql(file(INDEXED), 0, GARBLED));
    assertThat(analysis.rejectedSchemaRows()).containsExactly(1L, 2L);
    assertThat(analysis.schema().abandonedRoots()).containsExactly(3);
  }

  @Test
  void aGarbledTriggerDoesNotCostTheTableOfTheSameName() throws Exception {
    FileAnalysis analysis =
        fixture.of(addSchemaRow(file(INDEXED), "trigger", "notes", "notes", 0, "\u0001"));
    assertThat(analysis.rejectedSchemaRows()).containsExactly(3L);
  }

  @Test
  void readableSqlThatIsNotUnderstoodIsLeftToANewerSqliteWhateverWalguardRemembers()
      throws Exception {
    Sheets sheets = setSql(file(INDEXED), 0, NEWER);
    sheets.header = sheets.header.toBuilder().libraryVersion(3_999_000).build();
    SchemaSource kept = fixture.schemaSource(SchemaSource.Origin.KEPT, INDEXED);
    assertThatThrownBy(() -> fixture.of(sheets, kept))
        .isInstanceOfSatisfying(
            FileAnalysis.Unreadable.class,
            e -> {
              assertThat(e.finding().kind()).isEqualTo(Finding.Kind.NEWER_SQLITE);
              assertThat(e.finding().isProblem()).isFalse();
            })
        .hasMessageContaining("does not understand table notes: syntax error.");
  }

  static Stream<Arguments> replaceable() {
    return Stream.of(
        Arguments.of(GARBLED, SchemaSource.Origin.KEPT),
        Arguments.of(NEWER, SchemaSource.Origin.NAMED),
        Arguments.of(NEWER, SchemaSource.Origin.SCRIPT));
  }

  @ParameterizedTest
  @MethodSource("replaceable")
  void aSchemaSourcesSqlReplacesWhatIsRejectedAndTheRootStays(
      String sql, SchemaSource.Origin origin) throws Exception {
    FileAnalysis analysis =
        fixture.of(
            setSql(file(INDEXED), 0, sql),
            fixture.schemaSource(origin, TAGS),
            fixture.schemaSource(origin, TAGS + INDEXED));
    assertThat(analysis.damageReporter().schemaDoubts())
        .containsExactly("1 schema object came from the other copy, which may be out of date.");
    assertThat(findings(analysis)).containsExactly("LOSSY SCHEMA [] The schema is damaged.");
    assertThat(analysis.schemaBroken()).isTrue();
    assertThat(analysis.treesBroken()).isFalse();
    assertThat(fixture.rebuilt(analysis).rows("notes")).containsExactly("1|n001", "2|n002");
  }

  @Test
  void aSchemaSourceWithTheSameFaultIsNoHelpAndOneWithAnotherIsTriedOnce() throws Exception {
    Sheets sheets = setSql(file(World.NOTES), 0, GARBLED);
    FileAnalysis same = fixture.of(sheets, schemaSourceOfNotes(GARBLED));
    assertThat(same.rejectedSchemaRows()).containsExactly(1L);
    assertThat(same.schemaBroken()).isFalse();

    assertThat(
            fixture
                .of(sheets, schemaSourceOfNotes(NEWER), schemaSourceOfNotes(GARBLED + "x"))
                .damageReporter()
                .lostObjects())
        .hasSize(1);
  }

  private static SchemaSource schemaSourceOfNotes(String sql) {
    return new SchemaSource(
        "a copy",
        List.of(new SchemaRow("table", "notes", "notes", 2, Optional.of(sql))),
        SchemaSource.Origin.NAMED);
  }

  @Test
  void aRejectionOfNoKnownRowIsAFailureThatLeavesNothingOpen() {
    fixture.app.program.hook(
        call ->
            call.name().equals("SchemaReader.describe")
                ? new SchemaReader.Rejected("?", "odd")
                : call.proceed());
    assertThatThrownBy(() -> fixture.of(file(INDEXED)))
        .isInstanceOf(IOException.class)
        .hasMessageEndingWith("cannot be found: odd");
    assertThat(fixture.app.openFiles()).isEmpty();
  }

  @Test
  void aBrokenSchemaIsInDoubtUntilASchemaSourceConfirmsIt() throws Exception {
    FileAnalysis alone = fixture.of(broken(file(INDEXED)));
    assertThat(findings(alone)).containsExactly("LOSSY SCHEMA [] The schema is damaged.");
    assertThat(alone.damageReporter().schemaDoubts())
        .singleElement()
        .asString()
        .startsWith("Part of the schema is destroyed");
    assertThat(List.of(alone.schemaBroken(), alone.treesBroken(), alone.needsSalvage()))
        .containsOnly(true);

    FileAnalysis vouched =
        fixture.of(broken(file(INDEXED)), fixture.schemaSource(SchemaSource.Origin.KEPT, INDEXED));
    assertThat(findings(vouched)).containsExactly("LOSSLESS SCHEMA [] The schema is damaged.");
  }

  @Test
  void theFirstSchemaSourceThatExplainsTheFileIsTheOnlyOneUsed() throws Exception {
    FileAnalysis analysis =
        fixture.of(
            file(INDEXED).set(1, Sheet.ZEROED),
            fixture.schemaSource(SchemaSource.Origin.KEPT, INDEXED + VIEW),
            fixture.schemaSource(SchemaSource.Origin.KEPT, INDEXED + TAGS));
    assertThat(analysis.damageReporter().schemaDoubts())
        .containsExactly("3 schema objects came from the other copy, which may be out of date.");
    Tables result = fixture.rebuilt(analysis);
    assertThat(result.names()).containsExactlyInAnyOrder("notes", "by_body", "recent");
    assertThat(result.rows("notes")).hasSize(2);
  }

  @Test
  void whatASchemaSourceHasWrongIsNotCountedAsLost() throws Exception {
    List<SchemaRow> rows =
        new ArrayList<>(fixture.schemaSource(SchemaSource.Origin.NAMED, INDEXED).rows());
    Collections.reverse(rows);
    rows.add(new SchemaRow("table", "odd", "odd", 0, Optional.of("CREATE TABLE odd")));
    FileAnalysis analysis =
        fixture.of(
            file(INDEXED).set(1, Sheet.ZEROED),
            new SchemaSource("a copy", rows, SchemaSource.Origin.NAMED));
    assertThat(names(analysis)).containsExactlyInAnyOrder("notes", "by_body");
    assertThat(analysis.damageReporter().lostObjects()).isEmpty();
  }

  @Test
  void theFilesOwnLossesAreStillCountedAfterASchemaSourceIsUsed() throws Exception {
    Sheets sheets = broken(setSql(file(INDEXED), 1, "CREATE INDEX by_body ON notes(gone)"));
    assertThat(
            fixture
                .of(sheets, fixture.schemaSource(SchemaSource.Origin.KEPT, World.NOTES + VIEW))
                .rejectedSchemaRows())
        .containsExactly(2L);
  }

  @Test
  void aSchemaThatExplainsEveryRowNeedsNoSchemaSource() throws Exception {
    Sheets sheets = file(World.NOTES + World.notes(1, 2));
    SchemaSource schemaSource = fixture.schemaSource(SchemaSource.Origin.NAMED, World.NOTES + VIEW);
    assertThat(names(fixture.of(sheets, schemaSource))).containsExactly("notes");
    assertThat(
            names(
                fixture.of(
                    edit(sheets, 2, rows -> rows.set(1, rows.get(1).nextToDamage())),
                    schemaSource)))
        .containsExactly("notes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        TAGS + "INSERT INTO tags VALUES (1, 2, 3);",
        "CREATE TABLE tags(a INTEGER PRIMARY KEY, b TEXT); INSERT INTO tags VALUES (7, 'like a note');"
      })
  void aVanishedTableComesBackFromTheMapBecauseItsRowsAreThere(String tags) throws Exception {
    String script = World.NOTES + tags + World.notes(1, 2);
    SchemaSource map =
        fixture.schemaSource(
            SchemaSource.Origin.KEPT,
            script + VIEW + "CREATE TRIGGER tagged AFTER INSERT ON tags;");
    Tables result = fixture.rebuilt(fixture.of(withoutSecondSchemaRow(script), map));
    assertThat(result.names()).containsExactly("notes", "tags", "tagged");
    assertThat(result.rows("tags")).isEqualTo(Tables.of(script).rows("tags"));
  }

  @Test
  void aSchemaSourceThatTheUserNamedSuppliesAllItsObjects() throws Exception {
    String script = World.NOTES + TAGS + "INSERT INTO tags VALUES (1, 2, 3);";
    assertThat(
            names(
                fixture.of(
                    withoutSecondSchemaRow(script),
                    fixture.schemaSource(SchemaSource.Origin.NAMED, script + VIEW))))
        .containsExactlyInAnyOrder("notes", "tags", "recent");
  }

  @Test
  void aTableThatWasDroppedSinceTheMapWasMadeStaysDropped() throws Exception {
    Sheets sheets =
        withoutSecondSchemaRow(World.NOTES + TAGS + "INSERT INTO tags VALUES (1, 2, 3);");
    FileAnalysis analysis = fixture.of(sheets);
    assertThat(
            analysis
                .schema()
                .addMissingFrom(fixture.schemaSource(SchemaSource.Origin.KEPT, World.NOTES)))
        .isFalse();
    assertThat(
            analysis
                .schema()
                .addMissingFrom(
                    fixture.schemaSource(
                        SchemaSource.Origin.KEPT, World.NOTES + "CREATE TABLE old(a);")))
        .isFalse();
    assertThat(names(analysis)).containsExactly("notes");
  }

  @Test
  void objectsKeepTheirOrderUnlessTheSchemaIsBroken() throws Exception {
    assertThat(fixture.rebuilt(fixture.of(file(INDEXED + TAGS))).names())
        .containsExactly("notes", "by_body", "tags");
    Sheets indexFirst =
        edit(file(INDEXED), 1, rows -> rows.add(Entry.of(3, rows.remove(0).values())));
    assertThat(fixture.rebuilt(fixture.of(broken(indexFirst))).names())
        .containsExactly("notes", "by_body");
  }

  @Test
  void aLostCounterTableIsMadeAnewOnlyIfATableCounts() throws Exception {
    String counting = "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT);";
    FileAnalysis analysis = fixture.of(broken(file(counting)));
    assertThat(analysis.shapes())
        .extracting(RecordLayout::name)
        .containsExactly("t", "sqlite_sequence");
    assertThat(findings(analysis))
        .contains(
            "LOSSLESS TABLE [sqlite_sequence] Table sqlite_sequence: its root page is not known.");
    assertThat(fixture.rebuilt(analysis).names()).containsExactly("t", "sqlite_sequence");

    assertThat(
            fixture.of(broken(file(counting + "CREATE TABLE sqlite_sequence(name,seq)"))).shapes())
        .hasSize(2);
    assertThat(
            names(
                fixture.of(broken(file(World.NOTES + "CREATE VIEW v AS SELECT 'AUTOINCREMENT'")))))
        .containsExactlyInAnyOrder("notes", "v");
  }

  @Test
  void theLostIndexOfAConstraintIsMadeAnewAndNeverGivenUp() throws Exception {
    String name = "sqlite_autoindex_notes_1";
    List<RecordLayout> shapes = fixture.of(file(INDEXED.replace("by_body", name))).shapes();
    fixture.app.program.hook(
        call ->
            call.name().equals("SchemaReader.describe")
                ? new SchemaReader.Described(shapes, List.of())
                : call.proceed());
    FileAnalysis analysis = fixture.of(file(World.NOTES));
    assertThat(analysis.dropIndex(name, "why")).isFalse();
    assertThat(analysis.objects())
        .contains(new SchemaRow("index", name, "notes", 0, Optional.empty()));
    assertThat(analysis.rebuild(Map.of(), Optional.empty()).emptyIndexes()).containsExactly(name);
  }

  @Test
  void anIndexCanBeGivenUpButATableCannot() throws Exception {
    FileAnalysis analysis = fixture.of(file(INDEXED));
    assertThat(analysis.dropIndex("notes", "why")).isFalse();
    assertThat(analysis.dropIndex("other", "why")).isFalse();
    assertThat(analysis.dropIndex("by_body", "no such collation")).isTrue();
    assertThat(analysis.damageReporter().lostObjects())
        .containsExactly("index by_body: CREATE INDEX by_body ON notes(body)");
    assertThat(fixture.rebuilt(analysis).names()).containsExactly("notes");
  }

  @Test
  void aSchemaSourceIsNotTriedOnObjectsThatTheFileHasOrHasRejected() throws Exception {
    FileAnalysis analysis =
        fixture.of(setSql(file(INDEXED), 1, "CREATE INDEX by_body ON notes(gone)"));
    assertThat(
            analysis
                .schema()
                .addMissingFrom(fixture.schemaSource(SchemaSource.Origin.NAMED, INDEXED)))
        .isFalse();
    assertThat(names(analysis)).containsExactly("notes");
  }
}
