package dev.walguard.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairReport;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The database was made by SQLite 3.40.1, from the script that lies beside it in the resources. */
class OtherSqliteTest extends RepairFixture {
  @BeforeEach
  void copyTheOlderDatabase() throws Exception {
    try (InputStream older = OtherSqliteTest.class.getResourceAsStream("older.db")) {
      Files.copy(older, rig.db);
    }
  }

  @Test
  void whatOnlyTheVersionsDisagreeOnIsANoteAndIsLeftAlone() throws Exception {
    assertThat(Rig.query(rig.db, "PRAGMA integrity_check")).hasSizeGreaterThan(5);
    byte[] before = bytes();

    Diagnosis diagnosis = diagnose();

    assertThat(problems(diagnosis.findings())).isEmpty();
    assertThat(String.join(" ", messages(diagnosis.findings(), Finding.Kind.OTHER_SQLITE)))
        .contains(
            "by_reading",
            "by_rounded",
            "by_label",
            "by_day",
            "in_march",
            "clips",
            "sums",
            "3.40.1");
    assertThat(repair(DEFAULTS).outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
    assertThat(bytes()).isEqualTo(before);
    rig.walGuard().backup(rig.db, recovered(), DEFAULTS);
    assertThat(recovered()).hasBinaryContent(before);
  }

  @Test
  void repairOfOtherDamageKeepsTheOlderVersionsEntries() throws Exception {
    List<String> entries = olderEntries();
    Damage.zero(rig.db, pageOf("by_name", "leaf", 0));

    assertThat(repair(DEFAULTS).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);

    assertThat(olderEntries()).isEqualTo(entries);
    assertThat(Rig.query(rig.db, "PRAGMA integrity_check(people)")).containsExactly("ok");
    assertThat(problems(diagnose().findings())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "people, Bruno, Bruce, by_name",
    "measures, 1234.5, 9234.5, by_reading",
    "by_rounded, folder, holder, by_rounded",
    "clips_content, plain, slain, clips",
    "sums_content, other, otter, sums",
    "visits, 2023-05-06, 2023-05-07, by_day"
  })
  void realDamageBesideTheDifferencesIsFound(
      String object, String text, String with, String damaged) throws Exception {
    replace(pageOf(object, "leaf", 0), text, with);

    assertThat(problems(diagnose().findings()))
        .extracting(Finding::object)
        .contains(Optional.of(damaged));
  }

  @ParameterizedTest
  @ValueSource(strings = {"by_reading", "by_rounded", "by_label", "clips_data"})
  void rebuildingAnIndexThatTheWriterMayRejectTakesConsent(String destroyed) throws Exception {
    Damage.zero(rig.db, pageOf(destroyed, "leaf", 0));
    byte[] before = bytes();

    RepairReport report = repair(DEFAULTS);

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(report.account().doubts()).singleElement().asString().contains("3.40.1");
    assertThat(bytes()).isEqualTo(before);
  }

  @Test
  void aFullTextIndexWhoseSearchesFailIsDamaged() throws Exception {
    runAsTheSameVersion(
        "INSERT INTO clips SELECT hex(i * 7919)"
            + Damage.series(3000)
            + "; UPDATE clips_idx SET pgno = pgno + 4 WHERE pgno > 2");

    assertThat(problems(diagnose().findings()))
        .extracting(Finding::object)
        .contains(Optional.of("clips"));
  }

  @Test
  void onceOurVersionWritesTheDatabaseTheIndexesAreRebuiltForIt() throws Exception {
    Rig.script(rig.db, "DROP TABLE measures");

    assertThat(repair(DEFAULTS).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);

    assertThat(Rig.query(rig.db, "PRAGMA integrity_check")).containsExactly("ok");
  }

  @ParameterizedTest
  @CsvSource({
    "3040001, from, false",
    "3999000, from, true",
    "-1, from, false",
    "3034001, returning, true",
    "3040001, returning, false"
  })
  void sqlThatCannotBeParsedIsHealthyOnlyIfTheWritersVersionExplainsIt(
      int writer, String column, boolean healthy) throws Exception {
    String sql = "CREATE TABLE people(id INTEGER PRIMARY KEY, name, height, " + column + ")";
    Shop.editSchema(rig.db, "UPDATE sqlite_master SET sql = '" + sql + "' WHERE name = 'people'");
    Damage.writeInt(rig.db, 96, writer);

    assertThat(diagnose().healthy()).isEqualTo(healthy);
  }

  private List<String> olderEntries() throws Exception {
    List<String> entries = new ArrayList<>(Rig.query(rig.db, "SELECT hex(block) FROM clips_data"));
    entries.addAll(Rig.query(rig.db, "SELECT hex(root) FROM sums_segdir"));
    for (String table : List.of("measures", "prices")) {
      entries.addAll(Rig.query(rig.db, "PRAGMA integrity_check(" + table + ")"));
    }
    return entries;
  }
}
