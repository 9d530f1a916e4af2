package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.BY_NAME;
import static dev.walguard.domain.salvage.AnalysisFixture.PEOPLE;
import static dev.walguard.domain.salvage.AnalysisFixture.WORDS;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static dev.walguard.domain.salvage.AnalysisFixture.people;
import static dev.walguard.domain.salvage.AnalysisFixture.words;
import static dev.walguard.domain.salvage.AnalysisFixture.zeroLeaf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.format.FileHeader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RebuildTest {
  private static final String SIXTEEN = PEOPLE + BY_NAME + people(16);
  private static final String BY_USES = "CREATE INDEX by_uses ON words(uses);";

  private final AnalysisFixture fixture = new AnalysisFixture();

  private Rebuild.Result rebuild(Sheets sheets) throws Exception {
    return fixture.of(sheets).rebuild(Map.of(), Optional.empty());
  }

  private List<Object> leavesTakenWhole(Sheets sheets) throws Exception {
    List<Object> pages = new ArrayList<>();
    fixture.app.program.hook(
        call -> {
          if (call.name().equals("NewTree.appendLeaf")) {
            pages.add(call.arguments().get(1));
          }
          return call.proceed();
        });
    fixture.read(rebuild(sheets));
    return pages;
  }

  /** One row on each leaf, all under the root, and an index of one page. */
  private static Sheets wide(String pragma, int leaves) throws IOException {
    Sheets sheets = file(pragma + World.NOTES + World.BY_BODY);
    List<Entry> dividers = new ArrayList<>();
    List<Entry> index = new ArrayList<>();
    for (int id = 1; id <= leaves; id++) {
      dividers.add(
          Entry.of(id)
              .withChild(sheets.add(Sheet.leaf(true, List.of(Entry.of(id, null, "same"))))));
      index.add(Entry.of(0, "same", id));
    }
    return sheets
        .set(
            sheets.root("notes"),
            Sheet.interior(true, dividers.subList(0, leaves - 1), sheets.count()))
        .set(sheets.root("by_body"), Sheet.leaf(false, index));
  }

  private boolean isRebuiltInPlace(Sheets sheets, int rows) throws Exception {
    Path file = fixture.save(sheets.bytes());
    Rebuild.Result result =
        fixture
            .app
            .get(FileAnalyzer.class)
            .analyze(fixture.workspace, file, RecoverySources.NONE)
            .rebuild(Map.of(), Optional.of(file));
    assertThat(fixture.read(result).rows("notes")).hasSize(rows);
    return result.file().equals(file);
  }

  @Test
  void aSoundFileKeepsItsRowsIndexesAndHeader() throws Exception {
    String script =
        World.WAL
            + "PRAGMA user_version = 7;"
            + SIXTEEN
            + WORDS
            + BY_USES
            + words(20)
            + "CREATE VIEW v";
    Rebuild.Result result = rebuild(file(script));
    assertThat(result.emptyIndexes()).isEmpty();
    Tables tables = fixture.read(result);
    assertThat(tables.names()).containsExactly("people", "by_name", "words", "by_uses", "v");
    assertThat(tables.rows("people")).isEqualTo(Tables.of(script).rows("people"));
    assertThat(tables.rows("words")).isEqualTo(Tables.of(script).rows("words"));
    assertThat(tables.header)
        .extracting(FileHeader::userVersion, FileHeader::readVersion)
        .containsExactly(7, 2);
  }

  @Test
  void progressCountsRowsAndIndexEntries() throws Exception {
    Sheets sheets = file(PEOPLE + BY_NAME + people(8));
    rebuild(sheets);
    assertThat(fixture.steps)
        .containsExactly(
            "writing rows 4/16",
            "writing rows 8/16",
            "writing rows 12/16",
            "writing rows 13/16",
            "writing rows 16/16");
  }

  @Test
  void soundLeavesAreTakenWhole() throws Exception {
    Sheets sheets = file(SIXTEEN);
    assertThat(leavesTakenWhole(sheets)).containsExactly(4, 5, 6, 7, 8, 9, 10, 11);
  }

  @Test
  void onlyTheIndexLeavesAtAndNextToALossAreWrittenAnew() throws Exception {
    assertThat(leavesTakenWhole(zeroLeaf(file(SIXTEEN), "people", 0)))
        .containsExactly(5, 6, 7, 10, 11);
  }

  @Test
  void leavesAroundRowsThatAreRebuiltAreStillTakenWhole() throws Exception {
    assertThat(
            leavesTakenWhole(
                zeroLeaf(file(World.NOTES + World.BY_BODY + World.notes(1, 16)), "notes", 1)))
        .containsExactly(4, 7);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6})
  void aSoundIndexIsKeptLessTheEntriesOfLostRows(int leaf) throws Exception {
    String script = PEOPLE + BY_NAME + people(28);
    Rebuild.Result result = rebuild(zeroLeaf(file(script), "people", leaf));
    List<String> left = new ArrayList<>(Tables.of(script).rows("people"));
    left.subList(leaf * 4, leaf * 4 + 4).clear();
    assertThat(result.emptyIndexes()).isEmpty();
    assertThat(result.sideTables()).isEqualTo(Map.of("people", "walguard_aside_people"));
    assertThat(fixture.read(result).rows("people")).isEqualTo(left);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void rowsThatAnIndexHoldsWholeGoBackInTheirPlace(int leaf) throws Exception {
    String script = World.NOTES + World.BY_BODY + World.notes(1, 12) + WORDS + BY_USES + words(12);
    Rebuild.Result result = rebuild(zeroLeaf(zeroLeaf(file(script), "notes", leaf), "words", leaf));
    assertThat(result.sideTables()).isEmpty();
    assertThat(result.emptyIndexes()).isEmpty();
    Tables tables = fixture.read(result);
    assertThat(tables.rows("notes")).isEqualTo(Tables.of(script).rows("notes"));
    assertThat(tables.rows("words")).isEqualTo(Tables.of(script).rows("words"));
  }

  @Test
  void aRowSetAsideFarFromItsPlaceLeavesTheIndexToo() throws Exception {
    Sheets sheets = file(PEOPLE + BY_NAME + people(11) + "INSERT INTO people VALUES (99, 'z', 30)");
    edit(sheets, 6, last -> edit(sheets, 4, first -> first.add(2, last.remove(3))));
    Rebuild.Result result = rebuild(sheets);
    assertThat(result.emptyIndexes()).isEmpty();
    Tables tables = fixture.read(result);
    assertThat(tables.rows("people")).hasSize(11);
    assertThat(tables.rows("walguard_aside_people"))
        .containsExactly("4|doubtful: its key is out of order|99|99|z|30");
  }

  @Test
  void aBrokenIndexIsLeftForSqliteToFill() throws Exception {
    Rebuild.Result result = rebuild(zeroLeaf(file(SIXTEEN), "by_name", 1));
    assertThat(result.emptyIndexes()).containsExactly("by_name");
    assertThat(fixture.read(result).rows("people")).hasSize(16);
  }

  @Test
  void theIndexOfATableInAnUnknownOrderIsKeptOnlyWhileTheTableIsSound() throws Exception {
    Sheets sheets = file(WORDS.replace("KEY", "KEY COLLATE klingon") + BY_USES + words(12));
    assertThat(rebuild(sheets).emptyIndexes()).isEmpty();
    assertThat(rebuild(zeroLeaf(sheets, "words", 1)).emptyIndexes()).containsExactly("by_uses");
  }

  @Test
  void rowsFromABackupGoBackAndTheIndexIsFilledAnew() throws Exception {
    FileAnalysis analysis = fixture.of(zeroLeaf(file(SIXTEEN), "people", 1));
    analysis.compareWith(fixture.of(file(SIXTEEN)), true);
    Rebuild.Result result = analysis.rebuild(Map.of(), Optional.empty());
    assertThat(result.emptyIndexes()).containsExactly("by_name");
    assertThat(fixture.read(result).rows("people")).isEqualTo(Tables.of(SIXTEEN).rows("people"));
  }

  @Test
  void rowsThatBreakARuleAreSetAsideByRowidOrElseByPosition() throws Exception {
    FileAnalysis analysis =
        fixture.of(file(World.NOTES + World.BY_BODY + World.notes(11, 18) + WORDS + words(8)));
    Map<String, Set<Long>> breakers = Map.of("notes", Set.of(12L, 17L), "words", Set.of(7L));
    Rebuild.Result result = analysis.rebuild(breakers, Optional.empty());
    Tables tables = fixture.read(result);
    String why = "|it breaks a UNIQUE, NOT NULL, CHECK or type rule of its table|";
    assertThat(tables.rows("walguard_aside_notes"))
        .containsExactly("5" + why + "12|12|n012", "6" + why + "17|17|n017");
    assertThat(tables.rows("walguard_aside_words")).containsExactly("10" + why + "null|w007|7");
    assertThat(tables.rows("notes")).hasSize(6).doesNotContain("12|n012", "17|n017");
    assertThat(result.emptyIndexes()).containsExactly("by_body");
    assertThat(analysis.damageReporter().tableAccounts(result.sideTables(), breakers))
        .containsExactlyInAnyOrder(
            TableAccount.untouched("notes", 6)
                .rowsSetAside(2)
                .sideTable("walguard_aside_notes")
                .build(),
            TableAccount.untouched("words", 7)
                .rowsSetAside(1)
                .sideTable("walguard_aside_words")
                .build());
  }

  @Test
  void aConstraintViolationIsFoundOnAPageThatDamageHasSplit() throws Exception {
    Sheets sheets =
        edit(file(PEOPLE + people(4)), 2, rows -> rows.set(0, rows.get(0).nextToDamage()));
    FileAnalysis analysis = fixture.of(sheets);
    Tables tables = fixture.read(analysis.rebuild(Map.of("people", Set.of(3L)), Optional.empty()));
    assertThat(tables.rows("people")).containsExactly("2|p002|30", "4|p004|30");
    assertThat(tables.rows("walguard_aside_people"))
        .hasSize(2)
        .last()
        .asString()
        .endsWith("|3|3|p003|30");
    assertThat(fixture.steps).contains("writing rows 3/3");
  }

  @ParameterizedTest
  @CsvSource({"17, true", "16, false"})
  void theFileIsRebuiltInPlaceOnlyWhereNinePagesInTenAreSoundLeaves(int leaves, boolean inPlace)
      throws Exception {
    assertThat(isRebuiltInPlace(wide("", leaves), leaves)).isEqualTo(inPlace);
  }

  @Test
  void aLostTableLeafDoesNotKeepTheRestFromStayingInPlace() throws Exception {
    assertThat(isRebuiltInPlace(zeroLeaf(wide("", 40), "notes", 3), 40)).isTrue();
  }

  @Test
  void aFileWithAPointerMapOrAnIndexToFillIsNeverRebuiltInPlace() throws Exception {
    assertThat(isRebuiltInPlace(wide("PRAGMA auto_vacuum = FULL;", 40), 40)).isFalse();
    assertThat(isRebuiltInPlace(wide("", 40).set(3, Sheet.ZEROED), 40)).isFalse();
  }

  @Test
  void aRebuildThatFailsLeavesNoFile() throws Exception {
    FileAnalysis analysis = fixture.of(file(SIXTEEN));
    IOException full = new IOException("No space left on device");
    fixture.app.program.fail("NewPageFile.finish", full);
    assertThatThrownBy(() -> analysis.rebuild(Map.of(), Optional.empty())).isSameAs(full);
    assertThat(fixture.world.disk.list(fixture.workspace.scratch().folder())).hasSize(1);
  }
}
