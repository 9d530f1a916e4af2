package dev.walguard;

import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.RescueReport;
import dev.walguard.support.Rig;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rows that both sides of a merge wrote, and keys that one side used again. To save time, each test
 * merges many cases at once: {@code #} in their SQL stands for a suffix of the case's own.
 */
@EnabledOnOs(OS.LINUX)
class MergeIdentityTest {
  private static final String CHILDREN =
      "CREATE TABLE c#(id INTEGER PRIMARY KEY, p REFERENCES p# ON DELETE CASCADE);";
  private static final String PEOPLE = "INSERT INTO p#(k, name) VALUES (1, 'ann'), (2, 'bob');";
  private static final String BY_ROWID =
      "CREATE TABLE p#(k INTEGER PRIMARY KEY, name, n DEFAULT 0);" + PEOPLE + CHILDREN;
  private static final String BY_TEXT =
      "CREATE TABLE p#(k TEXT PRIMARY KEY, name, n DEFAULT 0);" + PEOPLE + CHILDREN;
  private static final String WITHOUT_ROWID =
      "CREATE TABLE p#(k PRIMARY KEY, name, n DEFAULT 0) WITHOUT ROWID;" + PEOPLE + CHILDREN;
  private static final String KEYLESS =
      "CREATE TABLE p#(k UNIQUE, name, n DEFAULT 0);"
          + PEOPLE
          + "CREATE TABLE c#(id, p REFERENCES p#(k));";
  private static final String REUSE =
      "DELETE FROM p# WHERE k = 2; INSERT INTO p#(k, name) VALUES (2, 'eve');";
  private static final String ORDER = "INSERT INTO c# VALUES (7, 2);";
  private static final String OWNERS = "SELECT c.id || name FROM c# c JOIN p# ON k = +p";

  @RegisterExtension final Rig rig = new Rig();

  /** What one side and the other do, and what a query gives if the first is retired, or current. */
  private record Case(
      String schema, String one, String other, String query, String ifRetired, String ifCurrent) {
    Case(String schema, String one, String other, String query, String expected) {
      this(schema, one, other, query, expected, expected);
    }
  }

  private static String atOnce(String statements) {
    return "BEGIN;" + statements + "COMMIT;";
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theOtherSidesRowsAreNotAttachedToARowThatTookOverAKey(boolean firstIsRetired)
      throws Exception {
    List<Case> cases = new ArrayList<>();
    for (String schema : List.of(BY_ROWID, BY_TEXT, WITHOUT_ROWID, KEYLESS)) {
      cases.add(new Case(schema, REUSE, ORDER, OWNERS, "7bob", ""));
      cases.add(new Case(schema, atOnce(REUSE), ORDER, OWNERS, "7bob", ""));
      cases.add(new Case(schema, REUSE.replace("eve", "bob"), ORDER, OWNERS, "7bob", ""));
    }
    cases.add(
        new Case(BY_ROWID, REUSE + "INSERT INTO c# VALUES (8, 2);", ORDER, OWNERS, "7bob", "8eve"));
    cases.add(
        new Case(BY_ROWID, REUSE.replace('2', '1'), ORDER.replace('2', '1'), OWNERS, "7ann", ""));
    cases.add(
        new Case(
            BY_ROWID + "INSERT INTO c# VALUES (7, 1);",
            REUSE,
            "UPDATE c# SET p = 2;",
            OWNERS,
            "7bob",
            "7ann"));
    cases.add(
        new Case(
            "CREATE TABLE p#(a, b COLLATE NOCASE, name, PRIMARY KEY (b DESC, a)) WITHOUT ROWID; INSERT INTO p# VALUES (1, 'x', 'bob'); CREATE TABLE c#(a, b, FOREIGN KEY (b, a) REFERENCES p#);",
            "DELETE FROM p#; INSERT INTO p# VALUES (1, 'X', 'eve');",
            "INSERT INTO c# VALUES (1, 'x');",
            "SELECT name FROM p# JOIN c# USING (a, b)",
            "bob",
            ""));
    cases.add(
        new Case(
            "CREATE TABLE p#(k INTEGER PRIMARY KEY, mail UNIQUE); INSERT INTO p# VALUES (1, 'a@'), (2, 'b@'); CREATE TABLE c#(mail REFERENCES p#(mail));",
            "DELETE FROM p# WHERE k = 1; INSERT INTO p# VALUES (3, 'a@');",
            "INSERT INTO c# VALUES ('a@');",
            "SELECT k FROM p# JOIN c# USING (mail)",
            "1",
            ""));
    cases.add(
        new Case(
            "CREATE TABLE p#(k INTEGER PRIMARY KEY, name, boss REFERENCES p#);" + PEOPLE,
            REUSE,
            "INSERT INTO p# VALUES (9, 'cy', 2);",
            "SELECT b.name FROM p# e JOIN p# b ON b.k = e.boss",
            "bob",
            ""));
    // The new order and its line have the very values of the old ones.
    String chain = "INSERT INTO c# VALUES (1, 2); INSERT INTO l# VALUES (1, 1);";
    String lines =
        BY_ROWID
            + "CREATE TABLE l#(id INTEGER PRIMARY KEY, c REFERENCES c# ON DELETE CASCADE); CREATE TABLE n#(note, l REFERENCES l#);"
            + chain;
    String notes =
        "SELECT note || name FROM n# JOIN l# l ON l.id = l JOIN c# c ON c.id = c JOIN p# ON k = +p";
    String bobsNote = "INSERT INTO n# VALUES ('b', 1);";
    String evesNote = "INSERT INTO n# VALUES ('e', 1);";
    cases.add(new Case(lines, REUSE + chain + evesNote, bobsNote, notes, "bbob", "eeve"));
    cases.add(new Case(lines, REUSE + chain + evesNote, ORDER, notes, "", "eeve"));

    assertEachHasAConflict(cases, merge(cases, firstIsRetired));
  }

  @Test
  void aKeyThatWasUsedAgainIsFoundInATableThatHasGainedAColumn() throws Exception {
    List<Case> cases =
        List.of(
            new Case(BY_ROWID, ORDER, "ALTER TABLE p# ADD extra;" + REUSE, OWNERS, ""),
            new Case(
                BY_ROWID,
                REUSE,
                "ALTER TABLE c# ADD extra; INSERT INTO c# VALUES (7, 2, 0);",
                OWNERS,
                "7bob"),
            new Case(
                BY_ROWID,
                REUSE,
                "CREATE TABLE x#(p REFERENCES p#); INSERT INTO x# VALUES (2);",
                "SELECT name FROM x# JOIN p# ON k = p",
                "bob"));
    assertEachHasAConflict(cases, merge(cases, true));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRowThatBothSidesWroteIsAConflictWhateverItsValues(boolean firstIsRetired) throws Exception {
    String add = "UPDATE p# SET n = n + 10 WHERE k = 2;";
    String sum = "SELECT sum(n) || '/' || count(*) FROM p#";
    String delete = "DELETE FROM p# WHERE k = 2;";
    List<Case> cases = new ArrayList<>();
    for (String schema : List.of(BY_ROWID, BY_TEXT, WITHOUT_ROWID, KEYLESS)) {
      cases.add(new Case(schema, add, add, sum, "10/2"));
      cases.add(new Case(schema, add, delete, sum, "0/1", "10/2"));
      cases.add(new Case(schema, add + add.replace('+', '-'), add, sum, "10/2", "0/2"));
      cases.add(new Case(schema, REUSE.replace("eve", "bob"), delete, sum, "0/1", "0/2"));
      String insert = "INSERT INTO p# VALUES (3, 'cy', 1);";
      cases.add(new Case(schema, insert, insert, sum, "1/3"));
    }
    String counted =
        BY_ROWID
            + "CREATE TRIGGER t# AFTER INSERT ON c# BEGIN UPDATE p# SET n = n + 1 WHERE k = new.p; END;";
    cases.add(
        new Case(
            counted,
            ORDER,
            ORDER.replace('7', '8'),
            "SELECT count(*) || '/' || max(n) FROM c# JOIN p# ON k = p",
            "2/1"));

    assertEachHasAConflict(cases, merge(cases, firstIsRetired));
  }

  @Test
  void afterAVacuumAKeylessRowThatBothSidesUpdatedIsNotDoubled() throws Exception {
    String counter = "CREATE TABLE p#(n); INSERT INTO p# VALUES (100);";
    String pay = "UPDATE p# SET n = n - 10;";
    List<Case> cases =
        List.of(
            new Case(counter, pay, pay + "VACUUM;", "SELECT n FROM p#", "90"),
            new Case(counter, pay, pay + pay, "SELECT n FROM p#", "80"),
            new Case(counter, pay, "DELETE FROM p#;", "SELECT n FROM p#", ""),
            new Case(counter, "DELETE FROM p#;", pay, "SELECT n FROM p#", "90"));
    assertEachHasAConflict(cases, merge(cases, true));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUpdateThatCanBeToldFromANewRowMergesWithoutConflictOrDoubt(boolean firstIsRetired)
      throws Exception {
    String rename = "UPDATE p# SET name = 'rob' WHERE k = 2;";
    String cy = "INSERT INTO p#(k, name) VALUES (3, 'cy');";
    List<Case> cases = new ArrayList<>();
    for (String schema : List.of(BY_ROWID, BY_TEXT, WITHOUT_ROWID, KEYLESS)) {
      cases.add(new Case(schema, "UPDATE p# SET n = 5;", ORDER, OWNERS, "7bob"));
      cases.add(
          new Case(
              schema,
              REUSE + ORDER,
              "INSERT INTO c# VALUES (6, 1);",
              OWNERS + " ORDER BY 1",
              "6ann,7eve"));
      cases.add(
          new Case(
              schema, "DELETE FROM p#;", "DELETE FROM p# WHERE k = 1;", "SELECT k FROM p#", ""));
    }
    cases.add(new Case(BY_ROWID + cy, rename, ORDER, OWNERS, "7rob"));
    cases.add(new Case(BY_TEXT + cy, rename, ORDER, OWNERS, "7rob"));
    cases.add(
        new Case(BY_ROWID.replaceFirst("KEY", "KEY AUTOINCREMENT"), rename, ORDER, OWNERS, "7rob"));
    cases.add(
        new Case(
            WITHOUT_ROWID + "INSERT INTO c# VALUES (1, 2), (2, 1);",
            rename,
            ORDER,
            OWNERS + " WHERE id = 7",
            "7rob"));

    assertThat(merge(cases, firstIsRetired).outcome()).isEqualTo(RescueReport.Outcome.DONE);
  }

  @Test
  void whatCannotBeToldIsMergedWithADoubtThatNamesTheTable() throws Exception {
    String counted =
        BY_ROWID
            + "INSERT INTO c# VALUES (1, 1); UPDATE p# SET n = 1; CREATE TRIGGER d# AFTER DELETE ON c# BEGIN UPDATE p# SET n = n - 1; END; CREATE TRIGGER i# AFTER INSERT ON c# BEGIN UPDATE p# SET n = n + 1; END;";
    RescueReport report =
        merge(
            List.of(
                new Case(
                    BY_ROWID + "UPDATE p# SET name = NULL;",
                    "UPDATE p# SET n = 5;",
                    ORDER,
                    "SELECT n FROM c# JOIN p# ON k = p",
                    "5"),
                new Case(
                    counted, atOnce("DELETE FROM c#;" + ORDER), "DELETE FROM c#;", OWNERS, "7bob")),
            true);

    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(report.generations().get(0).doubts())
        .satisfiesExactly(
            doubt -> assertThat(doubt).contains("table p_0", "reuses the id of a deleted one"),
            doubt -> assertThat(doubt).contains("table c_1", "triggers ran twice"));
  }

  /** Each child stores the name of the parent that it was written for. */
  @Test
  void inRandomWorkloadsNoChildEndsUpWithAnotherParent() throws Exception {
    long seed = Long.getLong("merge.seed", 1);
    Random random = new Random(seed);
    List<String> parents =
        List.of(
            "(k INTEGER PRIMARY KEY, name, n)",
            "(k INT PRIMARY KEY, name, n)",
            "(k PRIMARY KEY, name, n) WITHOUT ROWID");
    List<Case> cases = new ArrayList<>();
    for (int i = 0; i < Integer.getInteger("merge.cases", 30); i++) {
      cases.add(
          new Case(
              "CREATE TABLE p#"
                  + parents.get(i % parents.size())
                  + "; CREATE TABLE c#(id INTEGER PRIMARY KEY, p REFERENCES p# ON DELETE CASCADE, name);"
                  + workload(random, "base", 12),
              workload(random, "one", 6),
              workload(random, "other", 6),
              "SELECT 'seed "
                  + seed
                  + ": ' || c.name FROM c# c LEFT JOIN p# p ON k = p WHERE c.name IS NOT p.name",
              ""));
    }
    assertThat(merge(cases, true).generations().get(0).tables())
        .anyMatch(table -> table.conflicts() > 0)
        .anyMatch(table -> table.inserted() > 0);
  }

  private static String workload(Random random, String side, int steps) {
    StringBuilder sql = new StringBuilder();
    for (int step = 0; step < steps; step++) {
      String insert =
          "INSERT INTO p# SELECT coalesce(max(k), 0) + 1, '%s%d', 0 FROM p#;".formatted(side, step);
      String deleteLast = "DELETE FROM p# WHERE k = (SELECT max(k) FROM p#);";
      String any = " ORDER BY k DESC LIMIT 1 OFFSET " + random.nextInt(2);
      sql.append(
          switch (random.nextInt(9)) {
            case 0, 1 -> insert;
            case 2 -> deleteLast + insert;
            case 3 -> atOnce(deleteLast + insert);
            case 4 -> "UPDATE p# SET n = n + 1 WHERE k = (SELECT k FROM p#" + any + ");";
            case 5 -> "DELETE FROM p# WHERE k = (SELECT k FROM p#" + any + ");";
            case 6 -> "INSERT INTO c#(p, name) SELECT k, name FROM p#" + any + ";";
            default ->
                "INSERT OR IGNORE INTO c# SELECT "
                    + random.nextInt(1000)
                    + ", k, name FROM p#"
                    + any
                    + ";";
          });
    }
    return sql.toString();
  }

  private RescueReport merge(List<Case> cases, boolean firstIsRetired) throws Exception {
    String fast =
        "PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON; PRAGMA wal_autocheckpoint = 0;";
    Rig.script(
        rig.db,
        "PRAGMA page_size = 512; PRAGMA journal_mode = WAL;" + fast + script(cases, Case::schema));
    try (Connection retired = rig.guarded()) {
      run(retired, fast + script(cases, firstIsRetired ? Case::one : Case::other));
      rig.deleteSidecars();
      rig.outsideWrites(fast + script(cases, firstIsRetired ? Case::other : Case::one));
    }
    RescueReport report = rig.rescue();
    SoftAssertions softly = new SoftAssertions();
    try (Connection merged = Rig.plain(rig.db)) {
      for (int i = 0; i < cases.size(); i++) {
        Case each = cases.get(i);
        softly
            .assertThat(String.join(",", query(merged, each.query.replace("#", "_" + i))))
            .as("%s", each)
            .isEqualTo(firstIsRetired ? each.ifRetired : each.ifCurrent);
      }
      softly.assertThat(query(merged, "PRAGMA foreign_key_check")).isEmpty();
    }
    softly.assertAll();
    return report;
  }

  private void assertEachHasAConflict(List<Case> cases, RescueReport report) throws Exception {
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    try (Connection merged = Rig.plain(rig.db)) {
      for (int i = 0; i < cases.size(); i++) {
        List<String> tables =
            query(
                merged,
                "SELECT name FROM sqlite_master WHERE name GLOB 'walguard_conflicts_?_" + i + "'");
        assertThat(tables).as("%s", cases.get(i)).isNotEmpty();
        assertThat(query(merged, "SELECT * FROM " + tables.get(0))).isNotEmpty();
      }
    }
  }

  private static String script(List<Case> cases, Function<Case, String> part) {
    return IntStream.range(0, cases.size())
        .mapToObj(i -> part.apply(cases.get(i)).replace("#", "_" + i))
        .collect(Collectors.joining());
  }
}
