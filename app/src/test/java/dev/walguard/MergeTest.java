package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableMerge;
import dev.walguard.support.Damage;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both generations have written. The retired one is this process's, and saw its loss. */
@EnabledOnOs(OS.LINUX)
class MergeTest {
  private static final String SHOP =
      """
      CREATE TABLE customers(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE);
      CREATE TABLE orders(code TEXT PRIMARY KEY, customer REFERENCES customers);
      CREATE TABLE lines(code REFERENCES orders(code), n, PRIMARY KEY (code, n)) WITHOUT ROWID;
      INSERT INTO customers(name) VALUES ('ann'), ('bob'), ('cy');
      """;

  @RegisterExtension final Rig rig = new Rig();

  private void split(String ancestor, String retired, String current, boolean checkpoint)
      throws Exception {
    Rig.script(rig.db, ancestor + "; PRAGMA journal_mode = WAL");
    try (Connection old = rig.guarded()) {
      run(old, retired);
      rig.deleteSidecars();
      rig.outsideWrites(current + (checkpoint ? "; PRAGMA wal_checkpoint(TRUNCATE)" : ""));
    }
  }

  private RescueReport merge(String ancestor, String retired, String current, boolean checkpoint)
      throws Exception {
    split(ancestor, retired, current, checkpoint);
    RescueReport report = rig.rescue();
    assertThat(report.generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(
            checkpoint
                ? RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR
                : RescuedGeneration.Action.MERGED);
    assertThat(rig.walGuard().diagnose(rig.db).findings()).noneMatch(Finding::isProblem);
    return report;
  }

  private List<String> rows(String sql) throws SQLException {
    return query(rig.db, sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(k INTEGER PRIMARY KEY, v)",
        "(k INT PRIMARY KEY, v, g AS (v || k) STORED)",
        "(k, v, PRIMARY KEY (k DESC)) WITHOUT ROWID",
        "(k, v)"
      })
  void insertsUpdatesAndDeletesOfBothSidesAreAllKept(String definition) throws Exception {
    RescueReport report =
        merge(
            "CREATE TABLE \"a\"\"b %s\""
                + definition
                + "; INSERT INTO \"a\"\"b %s\" SELECT i, 'base'"
                + Damage.series(5),
            "INSERT INTO [a\"b %s] VALUES (10, 'old'); UPDATE [a\"b %s] SET v = 'old' WHERE k = 1; DELETE FROM [a\"b %s] WHERE k = 2",
            "INSERT INTO [a\"b %s] VALUES (20, 'new'); UPDATE [a\"b %s] SET v = 'new' WHERE k = 3; DELETE FROM [a\"b %s] WHERE k = 4",
            false);
    assertThat(rows("SELECT k || v FROM [a\"b %s] ORDER BY k"))
        .containsExactly("1old", "3new", "5base", "10old", "20new");
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(report.generations().get(0).tables())
        .extracting(TableMerge::inserted, TableMerge::updated, TableMerge::deleted)
        .containsExactly(tuple(1L, 1L, 1L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIdHandedToTwoRowsSendsTheRetiredOneAsideWithAllThatRefersToIt(boolean checkpoint)
      throws Exception {
    RescueReport report =
        merge(
            SHOP,
            "INSERT INTO customers(name) VALUES ('dee'), ('eve'), ('gone'); DELETE FROM customers WHERE id = 6; INSERT INTO orders VALUES ('d', 4), ('e', 5), ('a', 1); INSERT INTO lines VALUES ('d', 1), ('e', 1)",
            "INSERT INTO customers(name) VALUES ('fay'); INSERT INTO orders VALUES ('f', 4)",
            checkpoint);
    assertThat(rows("SELECT code || name FROM orders JOIN customers ON id = customer ORDER BY 1"))
        .containsExactly("aann", "eeve", "ffay");
    assertThat(
            rows(
                "SELECT id || name FROM walguard_conflicts_customers UNION ALL SELECT code FROM walguard_conflicts_orders UNION ALL SELECT code || n FROM walguard_conflicts_lines"))
        .containsExactly("4dee", "d", "d1");
    assertThat(rows("SELECT code FROM lines UNION ALL SELECT seq FROM sqlite_sequence"))
        .containsExactly("e", "6");
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      UPDATE customers SET name = 'x' WHERE id = 1 | UPDATE customers SET name = 'y' WHERE id = 1 | y,bob,cy       | x   | both changed
      UPDATE customers SET name = 'x' WHERE id = 1 | DELETE FROM customers WHERE id = 1           | bob,cy         | x   | database deleted
      DELETE FROM customers WHERE id = 1           | UPDATE customers SET name = 'y' WHERE id = 1 | y,bob,cy       | ann | database changed
      DELETE FROM customers WHERE id = 1           | INSERT INTO orders VALUES ('a', 1)           | ann,bob,cy     | ann | refer to it
      INSERT INTO customers VALUES (8, 'x')        | INSERT INTO customers VALUES (9, 'x')        | ann,bob,cy,x   | x   | UNIQUE
      """)
  void onAConflictTheCurrentRowStays(
      String retired, String current, String kept, String aside, String reason) throws Exception {
    merge(SHOP, retired, current, false);
    assertThat(rows("SELECT group_concat(name ORDER BY id) FROM customers")).containsExactly(kept);
    assertThat(rows("SELECT name || ': ' || walguard_reason FROM walguard_conflicts_customers"))
        .singleElement()
        .asString()
        .startsWith(aside)
        .contains(reason);
  }

  @Test
  void aRowWhoseParentTheCurrentSideDeletedGoesAsideAndOneWhoseParentWasOnlyChangedStays()
      throws Exception {
    merge(
        SHOP,
        "INSERT INTO orders VALUES ('a', 1), ('b', 2); UPDATE customers SET name = 'x' WHERE id = 2",
        "DELETE FROM customers WHERE id = 1; UPDATE customers SET name = 'y' WHERE id = 2",
        false);
    assertThat(
            rows(
                "SELECT code FROM orders UNION ALL SELECT 'aside ' || code FROM walguard_conflicts_orders"))
        .containsExactly("b", "aside a");
  }

  @Test
  void aParentIsDeletedTogetherWithItsChildren() throws Exception {
    RescueReport report =
        merge(
            SHOP + "INSERT INTO orders VALUES ('a', 1); INSERT INTO lines VALUES ('a', 1)",
            "DELETE FROM lines; DELETE FROM orders; DELETE FROM customers WHERE id = 1",
            "INSERT INTO orders VALUES ('b', 2)",
            false);
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(rows("SELECT name FROM customers UNION ALL SELECT code FROM orders"))
        .containsExactly("bob", "cy", "b");
  }

  @ParameterizedTest
  @CsvSource({"UTF-8, false", "UTF-16be, false", "UTF-16le, true"})
  void valuesKeepTheirBytesAndTriggersDoNotFireAgain(String encoding, boolean checkpoint)
      throws Exception {
    merge(
        "PRAGMA encoding = '"
            + encoding
            + "'; CREATE TABLE t(k PRIMARY KEY, v); CREATE TABLE log(k); CREATE TRIGGER logs AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.k); END",
        "INSERT INTO t VALUES (1, CAST(x'd8ff0000dc41' AS TEXT)), (2, 1.0), (3, zeroblob(20000)), (NULL, 1), (NULL, 2)",
        "INSERT INTO t VALUES (4, 4)",
        checkpoint);
    assertThat(
            rows(
                "SELECT typeof(v) || substr(hex(CAST(v AS BLOB)), 1, 12 * (k = 1)) FROM t WHERE k < 4 ORDER BY k"))
        .containsExactly("textD8FF0000DC41", "real", "blob");
    assertThat(
            rows(
                "SELECT count(*) FROM t UNION ALL SELECT count(*) FROM log UNION ALL SELECT count(*) FROM sqlite_master WHERE name = 'logs'"))
        .containsExactly("6", "6", "1");
  }

  @Test
  void withoutAKeyTheSameRowInsertedOnBothSidesIsTwoRows() throws Exception {
    merge(
        "CREATE TABLE votes(choice)",
        "INSERT INTO votes VALUES ('yes'), ('yes')",
        "INSERT INTO votes VALUES ('yes')",
        false);
    assertThat(rows("SELECT count(*) FROM votes")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fullTextIndexesFollowTheirContent(boolean checkpoint) throws Exception {
    merge(
        """
        CREATE TABLE t(k TEXT PRIMARY KEY, body); CREATE VIRTUAL TABLE f USING fts5(body, content = t); CREATE VIRTUAL TABLE own USING fts4(body);
        CREATE TRIGGER i AFTER INSERT ON t BEGIN INSERT INTO f(rowid, body) VALUES (new.rowid, new.body); END""",
        "INSERT INTO t VALUES ('old', 'word'); INSERT INTO own(rowid, body) VALUES (1, 'word')",
        "INSERT INTO t VALUES ('new', 'word'); INSERT INTO own(rowid, body) VALUES (2, 'word')",
        checkpoint);
    assertThat(
            rows(
                "SELECT count(*) FROM f('word') UNION ALL SELECT count(*) FROM own WHERE own MATCH 'word'"))
        .containsExactly("2", "2");
  }

  @Test
  void aRebuiltIndexThatTheApplicationsOlderSqliteMayRejectIsADoubt() throws Exception {
    split(
        "CREATE VIRTUAL TABLE f USING fts5(body, tokenize = trigram); CREATE TABLE t(a)",
        "INSERT INTO f VALUES ('before' || char(0) || 'after')",
        "INSERT INTO t VALUES (1)",
        true);
    try (RandomAccessFile file = new RandomAccessFile(rig.db.toFile(), "rw")) {
      file.seek(96);
      file.writeInt(3_040_001);
    }
    assertThat(rig.rescue().generations().get(0).doubts())
        .anyMatch(doubt -> doubt.startsWith("Full-text index f was rebuilt by another version"));
  }

  @Test
  void anRtreeIsMergedByItsEntriesAndAnIndexWithoutContentIsReported() throws Exception {
    RescueReport report =
        merge(
            "CREATE VIRTUAL TABLE r USING rtree(id, a, b); CREATE VIRTUAL TABLE f USING fts5(a, content = ''); INSERT INTO r VALUES (1, 1, 1), (2, 2, 2)",
            "INSERT INTO r VALUES (3, 3, 3); DELETE FROM r WHERE id = 1; UPDATE r SET b = 9 WHERE id = 2; INSERT INTO f VALUES ('x')",
            "INSERT INTO r VALUES (4, 4, 4)",
            false);
    assertThat(rows("SELECT id || ' ' || b FROM r ORDER BY id"))
        .containsExactly("2 9.0", "3 3.0", "4 4.0");
    assertThat(report.generations().get(0).doubts())
        .singleElement()
        .asString()
        .contains("virtual table f");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void schemaDifferencesAreReportedAndTheirRowsSetAside(boolean checkpoint) throws Exception {
    RescueReport report =
        merge(
            "CREATE TABLE t(k PRIMARY KEY); CREATE TABLE same(k PRIMARY KEY)",
            "ALTER TABLE t ADD COLUMN extra; INSERT INTO t VALUES (1, 'x'); CREATE TABLE fresh(a); INSERT INTO fresh VALUES (2); INSERT INTO same VALUES (3); PRAGMA user_version = 2",
            "INSERT INTO same VALUES (4)",
            checkpoint);
    assertThat(String.join("\n", report.generations().get(0).doubts()))
        .contains("another table t", "the table fresh", "user_version 2");
    assertThat(
            rows(
                "SELECT k || extra FROM walguard_conflicts_t UNION ALL SELECT a FROM walguard_conflicts_fresh UNION ALL SELECT sum(k) FROM same UNION ALL SELECT count(*) FROM t"))
        .containsExactly("1x", "2", "7", "0");
  }

  @Test
  void withoutTheAncestorRowsGoBackToTheirOwnTablesAndDeletedOnesStayDeleted() throws Exception {
    String fill =
        "INSERT INTO %s SELECT '%s' || i, printf('%%*d', iif(i %% 50 = 0, %d, 200), i)"
            + Damage.series(400).replace("%", "%%")
            + ";";
    List<String> tables = List.of("a", "b", "w");
    Function<String, String> all =
        prefix ->
            tables.stream()
                .map(
                    table ->
                        fill.formatted(table, prefix + table, prefix.equals("base") ? 200 : 9000))
                .collect(Collectors.joining());
    RescueReport report =
        merge(
            "CREATE TABLE a(k PRIMARY KEY, v); CREATE TABLE b(k PRIMARY KEY, v); CREATE TABLE w(k PRIMARY KEY, v) WITHOUT ROWID;"
                + all.apply("base"),
            "PRAGMA wal_autocheckpoint = 0; PRAGMA secure_delete = OFF;"
                + all.apply("old")
                + fill.formatted("a", "deleted", 200)
                + "DELETE FROM a WHERE k LIKE 'deleted%'",
            all.apply("new") + "SELECT 1",
            true);
    for (String table : tables) {
      assertThat(
              rows(
                  "SELECT rtrim(k, '0123456789') || count(*) FROM "
                      + table
                      + " WHERE trim(v) = ltrim(k, 'abdelnosw') GROUP BY rtrim(k, '0123456789')"))
          .containsExactly("base" + table + 400, "new" + table + 400, "old" + table + 400);
    }
    assertThat(rows("SELECT name FROM sqlite_master WHERE name LIKE 'walguard%'")).isEmpty();
    assertThat(report.generations().get(0).tables().get(0).insertedKeys())
        .hasSize(400)
        .contains("'olda1'");
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mergingTwiceChangesNothingAndUndoMakesTheGenerationWaitAgain(boolean checkpoint)
      throws Exception {
    String retired =
        "INSERT INTO customers(name) VALUES ('dee'); INSERT INTO orders VALUES ('d', 4), ('a', 1); INSERT INTO log VALUES (1), (1)";
    merge(
        SHOP + "CREATE TABLE log(a)",
        retired,
        "INSERT INTO customers(name) VALUES ('fay'); INSERT INTO log VALUES (2)",
        checkpoint);
    Set<String> merged = Shop.content(rig.db);
    byte[] bytes = Files.readAllBytes(rig.db);
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.NOTHING_WAITS);
    assertThat(rig.db).hasBinaryContent(bytes);

    rig.walGuard().undo(rig.db, RepairOptions.defaults());
    assertThat(rows("SELECT count(*) FROM orders")).containsExactly("0");
    rig.rescue();
    assertThat(Shop.content(rig.db)).isEqualTo(merged);

    // As if it had been killed right after installing the result.
    shell("sh", "-c", "rm " + rig.files().sideFolder() + "/captures/*/state.json");
    rig.rescue();
    assertThat(Shop.content(rig.db)).isEqualTo(merged);
    assertThat(rows("SELECT count(*) FROM walguard_conflicts_orders")).containsExactly("1");
  }

  @Test
  void aMergeThatHasNoRoomOrMeetsAHolderChangesNothing() throws Exception {
    split(SHOP, "INSERT INTO orders VALUES ('a', 1)", "INSERT INTO orders VALUES ('b', 1)", false);
    Map<String, String> before = rig.snapshot();
    assertRefused(
        Cause.DISK_FULL,
        () ->
            rig.walGuard()
                .rescue(
                    rig.db,
                    RescueOptions.builder()
                        .job(RepairOptions.builder().headroom(1L << 60).build())
                        .build()));
    assertThat(rig.snapshot()).isEqualTo(before);
    SqlClientProcess user = rig.outsider();
    user.must("SELECT count(*) FROM orders");
    assertRefused(Cause.LOCKED, rig::rescue);
    assertThat(rig.captures()).isNotEmpty();
  }

  @Test
  void aRunningApplicationRescuesItselfAndCarriesOn() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = rig.closeLater(rig.walGuard().open(rig.db));
    db.execute(connection -> run(connection, insertion("old")));
    rig.deleteSidecars();
    rig.outsideWrites(insertion("new"));
    assertThat(db.rescue(RescueOptions.defaults()).outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(db.<List<String>>write(connection -> query(connection, "SELECT key FROM notes")))
        .containsExactlyInAnyOrder("base", "old", "new");
  }

  @Test
  void aGenerationThatWasReplacedIsMergedOnlyByName() throws Exception {
    rig.create("WAL");
    Path backup = Files.copy(rig.db, rig.root.resolve("backup.db"));
    try (Connection connection = rig.guarded()) {
      run(connection, insertion("old"));
      shell("cp", backup.toString(), rig.db.toString());
    }
    String name = rig.rescue().generations().get(0).name();
    assertThat(keys(rig.db)).containsExactly("base");
    rig.rescue(name);
    assertThat(keys(rig.db)).containsExactly("base", "old");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVacuumThatRenumbersRowsWithoutAKeyConfusesNoDelete(boolean inRetired) throws Exception {
    String vacuums = "DELETE FROM t WHERE a = 1; VACUUM; INSERT INTO t VALUES (7)";
    String deletes = "DELETE FROM t WHERE a = 3 OR a = 5";
    RescueReport report =
        merge(
            "CREATE TABLE t AS SELECT i AS a" + Damage.series(5),
            inRetired ? vacuums : deletes,
            inRetired ? deletes : vacuums,
            false);
    assertThat(rows("SELECT a FROM t ORDER BY a")).containsExactly("2", "4", "7");
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE);
  }

  @Test
  void twoRowsThatGotOneIdAreTwoRowsEvenIfTheyLookAlike() throws Exception {
    String order = "INSERT INTO carts DEFAULT VALUES; INSERT INTO items VALUES ('%s', 1)";
    merge(
        "CREATE TABLE carts(id INTEGER PRIMARY KEY); CREATE TABLE items(name PRIMARY KEY, cart REFERENCES carts)",
        order.formatted("old"),
        order.formatted("new"),
        false);
    assertThat(
            rows(
                "SELECT name FROM items UNION ALL SELECT 'aside ' || name FROM walguard_conflicts_items"))
        .containsExactly("new", "aside old");
  }

  @Test
  void aValueThatCurrentRowsReferToIsNotChangedUnderThem() throws Exception {
    merge(
        SHOP + "CREATE TABLE notes(name REFERENCES customers(name))",
        "UPDATE customers SET name = 'x' WHERE id = 1",
        "INSERT INTO notes VALUES ('ann')",
        false);
    assertThat(rows("PRAGMA foreign_key_check")).isEmpty();
    assertThat(rows("SELECT name FROM walguard_conflicts_customers")).containsExactly("x");
  }

  @Test
  void uniqueValuesThatAllMovedUpByOneAreNoConflict() throws Exception {
    RescueReport report =
        merge(
            "CREATE TABLE t(id INTEGER PRIMARY KEY, pos UNIQUE); INSERT INTO t SELECT i, i"
                + Damage.series(50),
            "UPDATE t SET pos = -pos - 1; UPDATE t SET pos = -pos",
            "INSERT INTO t VALUES (99, 99)",
            false);
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE);
  }

  @Test
  void aRowIsNotPutIntoATableOfTheSameShapeThatItsNeighboursWereMovedTo() throws Exception {
    merge(
        "CREATE TABLE inbox(id INTEGER PRIMARY KEY, a); CREATE TABLE trash(id INTEGER PRIMARY KEY, a); INSERT INTO inbox SELECT i, zeroblob(200)"
            + Damage.series(110),
        "INSERT INTO inbox VALUES (500, 'old')",
        "INSERT INTO trash SELECT * FROM inbox WHERE id > 80; DELETE FROM inbox WHERE id > 80",
        true);
    assertThat(rows("SELECT count(*) FROM trash WHERE id = 500")).containsExactly("0");
    assertThat(rows("SELECT c2 FROM walguard_conflicts_walguard_rows_2 WHERE typeof(c2) = 'text'"))
        .containsExactly("old");
  }

  @Test
  void aMergeThatDiesJustBeforeItsCommitIsFinishedByTheNext() throws Exception {
    split(
        SHOP,
        "UPDATE customers SET name = 'ada' WHERE id = 1",
        "INSERT INTO orders VALUES ('b', 2)",
        false);
    Faults.Before dying =
        (method, arguments) -> {
          if (method.equals("remove")
              && arguments[0].equals(rig.files().journal())
              && Files.exists(rig.files().journal())) {
            throw new AssertionError("died");
          }
        };
    WalGuard doomed = rig.builder().override(Faults.beforeEachChange(dying)).build();
    assertThatThrownBy(() -> doomed.rescue(rig.db, RescueOptions.builder().build()))
        .hasMessage("died");

    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.MERGED);

    assertThat(rows("SELECT name FROM customers WHERE id = 1 UNION ALL SELECT code FROM orders"))
        .containsExactly("ada", "b");
  }

  @Test
  void theConflictsOfAnEarlierMergeCanBeSetAsideThemselves() throws Exception {
    merge(
        SHOP,
        "CREATE TABLE walguard_conflicts_orders(walguard_reason, _walguard_reason, code); INSERT INTO walguard_conflicts_orders VALUES ('one', 'two', 'three')",
        "INSERT INTO customers(name) VALUES ('fay')",
        false);

    assertThat(
            rows(
                "SELECT _walguard_reason || __walguard_reason || code FROM walguard_conflicts_walguard_conflicts_orders"))
        .containsExactly("onetwothree");
  }
}
