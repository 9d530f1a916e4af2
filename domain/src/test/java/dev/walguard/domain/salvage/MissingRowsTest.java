package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_LENGTH;
import static dev.walguard.domain.salvage.DamagedFileFixture.BY_SIZE;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static dev.walguard.domain.salvage.DamagedFileFixture.SOME_BODIES;
import static dev.walguard.domain.salvage.DamagedFileFixture.WORDS;
import static dev.walguard.domain.salvage.DamagedFileFixture.account;
import static dev.walguard.domain.salvage.DamagedFileFixture.bodies;
import static dev.walguard.domain.salvage.DamagedFileFixture.lengths;
import static dev.walguard.domain.salvage.DamagedFileFixture.note;
import static dev.walguard.domain.salvage.DamagedFileFixture.notes;
import static dev.walguard.domain.salvage.DamagedFileFixture.twelveNotes;
import static dev.walguard.domain.salvage.DamagedFileFixture.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissingRowsTest {
  @ParameterizedTest
  @CsvSource({"0, up to 4", "1, after 4 and up to 8", "2, after 8"})
  void withoutAnIndexOnlyTheRangeOfALostLeafIsKnown(int leaf, String range) throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.zeroLeaf("notes", leaf);
    assertThat(file.account("notes"))
        .isEqualTo(TableAccount.untouched("notes", 8).addLostRanges(range).build());
  }

  @Test
  void aSoundIndexNamesEveryLostRow() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.zeroLeaf("notes", 1);
    assertThat(file.account("notes"))
        .isEqualTo(
            TableAccount.untouched("notes", 8).rowsLost(4).addLostKeys("5", "6", "7", "8").build());
    assertThat(file.progress.get("comparing indexes"))
        .contains((long) file.leaf("by_body", 1))
        .doesNotContain((long) file.leaf("by_body", 0), (long) file.leaf("by_body", 2));
  }

  @Test
  void aPartialOrBrokenIndexLeavesTheRangeOpen() throws Exception {
    DamagedFileFixture broken = twelveNotes(BY_BODY);
    broken.zeroLeaf("by_body", 2);
    for (DamagedFileFixture file : List.of(broken, twelveNotes(SOME_BODIES))) {
      file.zeroLeaf("notes", 1);
      assertThat(file.account("notes").rowsLost()).isEqualTo(4);
      assertThat(file.account("notes").lostRanges()).containsExactly("after 4 and up to 8");
    }
  }

  @Test
  void aRowWhoseEveryColumnIsInAnIndexIsRebuilt() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY + BY_SIZE);
    file.zeroLeaf("notes", 1);
    assertThat(file.account("notes"))
        .isEqualTo(TableAccount.untouched("notes", 12).rowsRebuilt(4).build());
    assertThat(file.tree("notes").added.get(RecordKey.ofRowid(6)).values(Integer.MAX_VALUE))
        .isEqualTo(note(6).values());
  }

  @Test
  void aRowWithoutARowidIsRebuiltAroundItsKey() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(WORDS + BY_LENGTH)
            .fill("words", words(1, 12))
            .fill("by_length", lengths(1, 12));
    file.edit(file.leaf("by_length", 1), 2, entry -> entry.withChain(99, 1));
    file.zeroLeaf("words", 1);
    List<List<SqlValue>> rebuilt = new ArrayList<>();
    for (Row row : file.tree("words").added.values()) {
      rebuilt.add(row.values(Integer.MAX_VALUE));
    }
    assertThat(rebuilt).isEqualTo(words(6, 7).stream().map(Entry::values).toList());
    assertThat(file.account("words").lostRanges())
        .containsExactly("after ('n005') and up to ('n009')");
  }

  @Test
  void aMalformedIndexEntryNamesNoRow() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.rewrite(
        file.leaf("by_body", 1),
        Entry.of(0, "n006", 6),
        Entry.of(0, "n007", "seven"),
        Entry.of(0, "n008", 0, 8));
    file.zeroLeaf("notes", 1);
    assertThat(file.account("notes").lostKeys()).containsExactly("5", "6");
  }

  @Test
  void anEntryOutsideTheGapsIsNoLostRow() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.rewrite(file.leaf("notes", 2), note(10), note(11), note(12));
    file.zeroLeaf("notes", 1);
    assertThat(file.account("notes").lostKeys()).containsExactly("5", "6", "7", "8");
  }

  @Test
  void anIndexWithAsManyEntriesButOtherRowidsIsStillCompared() throws Exception {
    DamagedFileFixture file =
        new DamagedFileFixture(NOTES + BY_BODY)
            .fill("notes", notes(1, 12))
            .fill("by_body", bodies(1, 8));
    file.zeroLeaf("notes", 1);
    assertThat(file.account("notes").rowsLost()).isEqualTo(4);
  }

  @Test
  void anIndexWithTheSameRowidsIsNotReadAgain() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.untidy(file.leaf("notes", 0), 1);
    assertThat(file.account("notes").whole()).isTrue();
    assertThat(file.progress).doesNotContainKey("comparing indexes");
  }

  @Test
  void rowsThatBreakARuleMoveFromTheTableToTheSideTable() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.edit(file.leaf("notes", 1), 2, Entry::nextToDamage);
    assertThat(
            file.analysis()
                .damageReporter()
                .tableAccounts(Map.of("notes", "side"), Map.of("notes", Set.of(1L, 2L))))
        .containsExactly(
            TableAccount.untouched("notes", 9).rowsSetAside(3).sideTable("side").build());
  }

  @Test
  void aTableWithoutARootHasLostNothingIfEveryPageIsExplained() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES);
    file.editSchema(0, 3, 0);
    assertThat(file.gaps("notes")).containsExactly(".. ROOTLESS");
    assertThat(file.account("notes").lostRanges()).isEmpty();
    file.zero(2);
    assertThat(file.account("notes").lostRanges()).containsExactly("any key");
  }

  @Test
  void onePageDoesNotCloseTwoGaps() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.zeroLeaf("notes", 0);
    file.point("notes", 1, 0);
    assertThat(file.account("notes").lostRanges()).containsExactly("up to 8");
  }

  @Test
  void aPageDoesNotCloseTheGapOfDamagedCells() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    int leaf = file.leaf("notes", 1);
    file.rewrite(leaf, note(5));
    file.untidy(leaf, 3);
    file.orphan(note(7));
    assertThat(file.account("notes").lostRanges()).containsExactly("after 4 and up to 8");
  }

  @ParameterizedTest
  @CsvSource({
    "none, 13",
    "agrees with the index, 13",
    "partial, 13",
    "broken, 13",
    "agrees with the table,"
  })
  void anIndexWithMoreRowsIsTrustedUnlessASoundOneAgreesWithTheTable(String second, String lost)
      throws Exception {
    String other =
        second.equals("partial")
            ? "CREATE INDEX other ON notes(body) WHERE body IS NOT NULL"
            : "CREATE INDEX other ON notes(body)";
    DamagedFileFixture file = twelveNotes(second.equals("none") ? BY_BODY : BY_BODY + other);
    file.rewrite(file.leaf("by_body", 2), bodies(10, 13).toArray(Entry[]::new));
    if (!second.equals("none")) {
      file.fill("other", bodies(1, second.equals("agrees with the index") ? 13 : 12));
    }
    if (second.equals("broken")) {
      file.untidy(file.leaf("other", 0), 1);
    }
    assertThat(lostAfterIndexComparison(file)).isEqualTo(lost == null ? List.of() : List.of(lost));
  }

  @Test
  void aTableIsTrustedAgainstAPartialIndexOrOneWithNoMoreRows() throws Exception {
    DamagedFileFixture partial =
        new DamagedFileFixture(NOTES + SOME_BODIES)
            .fill("notes", notes(1, 2))
            .fill("by_body", bodies(1, 3));
    DamagedFileFixture fewer =
        new DamagedFileFixture(NOTES + BY_BODY)
            .fill("notes", notes(1, 3))
            .fill("by_body", bodies(3, 4));
    DamagedFileFixture asMany =
        new DamagedFileFixture(NOTES + BY_BODY)
            .fill("notes", notes(1, 3))
            .fill("by_body", bodies(2, 4));
    asMany.untidy(asMany.sheets.root("by_body"), 1);
    for (DamagedFileFixture file : List.of(partial, fewer, asMany)) {
      assertThat(lostAfterIndexComparison(file)).isEmpty();
    }
  }

  @Test
  void aBackupsRowsInALostRangeAreCountedOrTaken() throws Exception {
    DamagedFileFixture file = twelveNotes("");
    file.zeroLeaf("notes", 1);
    file.orphan(note(6));
    assertThat(compared(file, false).rowsInBackup()).isEqualTo(3);
    assertThat(compared(file, false).rowsBack()).isEqualTo(9);
    assertThat(compared(file, true))
        .isEqualTo(
            TableAccount.untouched("notes", 12)
                .rowsFromBackup(3)
                .addKeysFromBackup("5", "7", "8")
                .build());
  }

  @Test
  void aRowDeletedSinceTheBackupStaysDeletedOutsideTheGaps() throws Exception {
    DamagedFileFixture file = new DamagedFileFixture(NOTES).fill("notes", notes(3, 14));
    file.rewrite(file.leaf("notes", 0), note(3), note(4));
    file.zeroLeaf("notes", 1);
    assertThat(compared(file, true).keysFromBackup()).containsExactly("7", "8", "9", "10");
  }

  @Test
  void aRowThatASoundIndexNoLongerHasIsNotTakenFromTheBackup() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.rewrite(file.leaf("by_body", 1), bodies(7, 8).toArray(Entry[]::new));
    file.zeroLeaf("notes", 1);
    assertThat(compared(file, true))
        .isEqualTo(
            TableAccount.untouched("notes", 11)
                .rowsFromBackup(3)
                .addKeysFromBackup("5", "7", "8")
                .build());
  }

  @Test
  void aRowSetAsideGetsItsOlderCopyFromTheBackup() throws Exception {
    DamagedFileFixture file = twelveNotes(BY_BODY);
    file.edit(file.leaf("notes", 1), 1, entry -> entry.withChain(99, 1));
    assertThat(compared(file, true))
        .isEqualTo(
            TableAccount.untouched("notes", 12)
                .rowsSetAside(1)
                .rowsFromBackup(1)
                .addKeysFromBackup("6")
                .build());
  }

  @Test
  void aRowThatOnlyAnIndexStillHasIsTakenFromTheBackup() throws Exception {
    FileAnalysis analysis =
        new DamagedFileFixture(NOTES + BY_BODY)
            .fill("notes", notes(1, 3))
            .fill("by_body", bodies(1, 4))
            .analysis();
    analysis.checkAgainstIndex("by_body");
    analysis.compareWith(twelveNotes("").analysis(), true);
    assertThat(account(analysis, "notes"))
        .isEqualTo(
            TableAccount.untouched("notes", 4).rowsFromBackup(1).addKeysFromBackup("4").build());
  }

  private static TableAccount compared(DamagedFileFixture file, boolean fill) throws Exception {
    FileAnalysis analysis = file.analysis();
    analysis.compareWith(twelveNotes("").analysis(), fill);
    return account(analysis, "notes");
  }

  private static List<String> lostAfterIndexComparison(DamagedFileFixture file) throws Exception {
    FileAnalysis analysis = file.analysis();
    analysis.checkAgainstIndex("by_body");
    return analysis.damageReporter().tableAccounts(Map.of(), Map.of()).stream()
        .flatMap(account -> account.lostKeys().stream())
        .toList();
  }
}
