package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.BY_NAME;
import static dev.walguard.domain.salvage.AnalysisFixture.PEOPLE;
import static dev.walguard.domain.salvage.AnalysisFixture.accounts;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static dev.walguard.domain.salvage.AnalysisFixture.findings;
import static dev.walguard.domain.salvage.AnalysisFixture.people;
import static dev.walguard.domain.salvage.AnalysisFixture.zeroLeaf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Finding;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.SchemaMap;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamageReporterTest {
  private final AnalysisFixture fixture = new AnalysisFixture();

  private FileAnalysis renamedBehindTheIndexes(int rows) throws Exception {
    Sheets sheets =
        file(PEOPLE + BY_NAME + "CREATE INDEX by_both ON people(name, age);" + people(12));
    for (int leaf : sheets.leaves("people")) {
      edit(
          sheets,
          leaf,
          cells ->
              cells.replaceAll(
                  row -> row.rowid() <= rows ? Entry.of(row.rowid(), null, "other", 30) : row));
    }
    return fixture.of(sheets);
  }

  @Test
  void lostRowsAreCountedInTheFinding() throws Exception {
    assertThat(findings(fixture.of(zeroLeaf(file(PEOPLE + BY_NAME + people(12)), "people", 1))))
        .containsExactly(
            "LOSSY TABLE [people] Table people: page 5 cannot be read. 8 rows back, 4 lost.");
  }

  @Test
  void aFileCutShortOfItsRowsIsLossy() throws Exception {
    Path file =
        fixture.save(Arrays.copyOf(file(PEOPLE + people(12)).bytes(), 4 * Sheets.PAGE_SIZE));
    assertThat(
            findings(
                fixture
                    .app
                    .get(FileAnalyzer.class)
                    .analyze(fixture.workspace, file, RecoverySources.NONE)))
        .containsExactly(
            "LOSSY TRUNCATED [] The file is cut short: it has 4 of its 5 pages. If it is a copy or a download, copy the original again.",
            "LOSSY TABLE [people] Table people: page 5 cannot be read. 8 rows back, an unknown number lost in 1 range of keys.");
  }

  @Test
  void aLeafThatNothingPointsToIsReportedWithItsTable() throws Exception {
    Sheets sheets = file(PEOPLE + people(2));
    sheets.add(Sheet.leaf(true, List.of(Entry.of(9, null, "stray", 30))));
    assertThat(findings(fixture.of(sheets)))
        .containsExactly(
            "LOSSY TABLE [people] Table people: some of its pages have lost their parent. 2 rows back, 1 set aside.");
  }

  @Test
  void rowsOfNoTableAreAccountedUnderTheirSideTable() throws Exception {
    Sheets sheets = file(PEOPLE);
    sheets.add(Sheet.leaf(true, List.of(Entry.of(1, 1), Entry.of(2, 2))));
    sheets.add(Sheet.leaf(true, List.of(Entry.of(3, 3))));
    assertThat(
            fixture
                .of(sheets)
                .damageReporter()
                .tableAccounts(Map.of("walguard_rows_1", "walguard_rows_1_2"), Map.of()))
        .containsExactly(
            TableAccount.untouched("walguard_rows_1_2", 0)
                .rowsSetAside(3)
                .sideTable("walguard_rows_1_2")
                .build());
  }

  @Test
  void anIndexWithMoreRowsThanItsTableNamesThemAsLost() throws Exception {
    FileAnalysis analysis =
        fixture.of(edit(file(PEOPLE + BY_NAME + people(3)), 2, rows -> rows.remove(1)));
    analysis.checkAgainstIndex("people");
    analysis.checkAgainstIndex("absent");
    assertThat(findings(analysis)).isEmpty();

    analysis.checkAgainstIndex("by_name");
    assertThat(accounts(analysis)).extracting(TableAccount::lostKeys).containsExactly(List.of("2"));
    assertThat(findings(analysis))
        .singleElement()
        .asString()
        .startsWith("LOSSY TABLE [people] Table people: an index has rows that it lacks;")
        .endsWith(" 2 rows back, 1 lost.");
    assertThat(fixture.rebuilt(analysis).rows("walguard_aside_people"))
        .singleElement()
        .asString()
        .endsWith("|2|2|p002|null");
  }

  @Test
  void aBrokenTableKeepsItsAccountWhenItsIndexIsQuestioned() throws Exception {
    FileAnalysis analysis =
        fixture.of(zeroLeaf(file(World.NOTES + World.BY_BODY + World.notes(1, 12)), "notes", 1));
    analysis.checkAgainstIndex("by_body");
    assertThat(accounts(analysis)).extracting(TableAccount::rowsRebuilt).containsExactly(4L);
  }

  @Test
  void againstOneIndexTheTableIsTrustedWithANote() throws Exception {
    FileAnalysis analysis = renamedBehindTheIndexes(10);
    analysis.checkAgainstIndex("by_name");
    assertThat(analysis.damageReporter().findings())
        .containsExactly(
            Finding.note(
                Finding.Kind.TABLE,
                "An index has other values than table people for 10 rows (1, 2, 3, 4, 5, 6, 7, 8, 9, 10). Repair keeps the table's; check them."));
    assertThat(analysis.damageReporter().disputes()).isEmpty();
    assertThat(analysis.needsSalvage()).isFalse();
    assertThat(analysis.rebuild(Map.of(), Optional.empty()).emptyIndexes())
        .containsExactly("by_name");
  }

  @Test
  void twoIndexesThatAgreeAgainstTheTableTakeConsent() throws Exception {
    FileAnalysis analysis = renamedBehindTheIndexes(11);
    analysis.checkAgainstIndex("by_name");
    analysis.checkAgainstIndex("by_both");
    String dispute =
        "Several indexes have other values than table people for 11 rows (1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and more). Repair keeps the table's; check them.";
    assertThat(analysis.damageReporter().disputes()).containsExactly(dispute);
    assertThat(findings(analysis)).containsExactly("LOSSY TABLE [people] " + dispute);
  }

  @Test
  void aUserVersionThatNoSchemaMapHasIsInDoubt() throws Exception {
    Sheets sheets = file(PEOPLE);
    sheets.header = Sheets.NO_HEADER;
    DamageReporter damageReporter =
        fixture
            .of(
                sheets,
                new RecoverySources(Optional.empty(), List.of(), Optional.empty(), false, true))
            .damageReporter();
    assertThat(damageReporter.unknownHeaderFields())
        .containsExactly("user_version", "application_id");
    assertThat(damageReporter.headerDoubts())
        .containsExactly(
            "user_version and application_id are not known, and are set to 0. An application that keeps its database version there may run its upgrades again, so make a backup before you start it.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aUserVersionFromTheSchemaMapIsInDoubtOnlyIfTheSchemaHasChangedSince(boolean changed)
      throws Exception {
    SchemaMap map =
        new SchemaMap(
            1, 1, 7, 9, false, fixture.schemaSource(SchemaSource.Origin.KEPT, PEOPLE).rows());
    Sheets sheets = file(changed ? PEOPLE + BY_NAME : PEOPLE);
    sheets.header = Sheets.NO_HEADER;
    FileAnalysis analysis =
        fixture.of(
            sheets,
            new RecoverySources(Optional.of(map), List.of(), Optional.empty(), false, false));
    assertThat(analysis.header().userVersion()).isEqualTo(7);
    assertThat(analysis.damageReporter().headerDoubts())
        .isEqualTo(
            changed
                ? List.of(
                    "user_version and application_id are from a time when the schema was different.")
                : List.of());
  }
}
