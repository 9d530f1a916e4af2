package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Dump;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code diff} and {@code revert}, from a history and from a file. */
class RevertTest extends HistoryFixture {
  private static final String SHOP =
      """
      PRAGMA journal_mode = WAL;
      CREATE TABLE customers(id INTEGER PRIMARY KEY, email TEXT UNIQUE, visits INT DEFAULT 0);
      CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INT REFERENCES customers ON DELETE CASCADE, item);
      CREATE INDEX by_customer ON orders(customer);
      CREATE TABLE log(line);
      INSERT INTO customers(email) VALUES ('ann'), ('bob'), ('cy');
      INSERT INTO orders(customer, item) VALUES (1, 'tea'), (2, 'jam'), (3, 'ham'), (1, 'egg');
      """;

  private void commit(String... transactions) throws Exception {
    try (Connection connection = recording("&foreign_keys=true")) {
      for (String sql : transactions) {
        Rig.run(connection, "BEGIN;" + sql + "; COMMIT");
      }
    }
  }

  private Cli revert(Object... flags) {
    return Cli.inProcess(Stream.concat(Stream.of("revert", rig.db), Stream.of(flags)).toArray());
  }

  private List<String> column(String query) throws SQLException {
    return Rig.query(rig.db, query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "PRAGMA auto_vacuum = FULL; PRAGMA page_size = 512",
        "PRAGMA encoding = 'UTF-16be'"
      })
  void aBadDeleteIsTakenBackWhileTheApplicationRuns(String pragmas) throws Exception {
    Ledger.create(rig.db, pragmas);
    SqlClientProcess application = rig.application(urlOptions());
    Ledger.Client client = Ledger.on(application);
    ledger.work(client, 10);
    ledger.commit(client, "DELETE FROM contacts WHERE id > 3");
    ledger.work(client, 10);
    awaitRecorded();
    long culprit =
        rig.walGuard().history(rig.db, options().table("contacts").build()).commits().get(0).id();

    assertThat(Cli.inProcess("diff", rig.db, "--commit", culprit).out())
        .contains("contacts: 0 inserted, 0 updated, 597 deleted");
    assertThat(revert("--commit", culprit, "--table", "contacts").status()).isZero();

    ledger.transactions().get(10).remove(0);
    ledger.work(client, 5);
    ledger.commit(client, "DELETE FROM contacts WHERE id = 9");
    application.exit();
    ledger.assertLatest(rig.db);
    ledger.assertLatest(restoredLatest());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM customers WHERE id < 3",
        "UPDATE customers SET email = upper(email), visits = 7",
        "UPDATE customers SET email = 'x' WHERE id = 1; UPDATE customers SET email = 'ann' WHERE id = 2",
        "INSERT INTO customers(email) VALUES ('dee'); INSERT INTO orders(customer) VALUES (4); INSERT INTO log VALUES (1), (1)",
        "DROP TABLE orders",
        "DROP INDEX by_customer; CREATE VIEW everyone AS SELECT * FROM customers",
        "ALTER TABLE orders RENAME TO purchases",
        "DELETE FROM docs WHERE rowid = 1",
        "DROP TABLE docs",
        "UPDATE boxes SET high = 9; INSERT INTO boxes VALUES (2, 3, 4)",
        "DROP TABLE boxes",
        "UPDATE \"a \"\"b\"\"; c\" SET \"x'y\" = substr(\"x'y\", 2) || '1'"
      })
  void aRevertRestoresTheEarlierStateAndCanItselfBeReverted(String change) throws Exception {
    Rig.script(
        rig.db,
        SHOP
            + """
            CREATE TRIGGER counted AFTER INSERT ON orders BEGIN UPDATE customers SET visits = visits + 1; END;
            CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('red fox'), ('blue jay');
            CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (1, 1, 2);
            CREATE TABLE "a ""b""; c"("x'y"); INSERT INTO "a ""b""; c" VALUES (hex(zeroblob(9000)));
            """);
    List<String> before = Dump.of(rig.db);
    commit(change);
    List<String> after = Dump.of(rig.db);

    Map<String, String> files = rig.snapshot();
    assertThat(revert("--commit", 2, "--dry-run").status()).isZero();
    assertThat(rig.snapshot()).isEqualTo(files);
    Cli result = revert("--commit", 2);
    assertThat(result.status()).as(result.out()).isZero();
    assertThat(Dump.of(rig.db)).isEqualTo(before).isNotEqualTo(after);
    assertThat(column("SELECT body FROM docs('fox')")).containsExactly("red fox");

    commit();
    assertThat(revert("--commit", 3).status()).isZero();
    assertThat(Dump.of(rig.db)).isEqualTo(after);
    assertThat(column("PRAGMA integrity_check")).containsExactly("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "UPDATE customers SET visits = 5 | UPDATE customers SET visits = 6 WHERE id = 1 | customers 1",
        "UPDATE customers SET visits = 5 | UPDATE customers SET visits = 0 WHERE id = 1 | customers 1",
        "UPDATE orders SET item = 0 | DELETE FROM orders WHERE id = 2 | orders 2",
        "DELETE FROM customers WHERE id = 2 | INSERT INTO customers(email) VALUES ('bob') | customers 2, orders 2",
        "DELETE FROM customers WHERE id = 3 | INSERT INTO customers(email) VALUES ('eve') | customers 3, orders 3",
        "DELETE FROM orders WHERE id < 3 | DELETE FROM customers WHERE id = 2 | orders 2",
        "INSERT INTO customers(email) VALUES ('dee') | INSERT INTO orders(customer) VALUES (4) | customers 4"
      })
  void aConflictChangesNothingUnlessItIsSetAside(String change, String later, String expected)
      throws Exception {
    Rig.script(rig.db, SHOP);
    commit(change, later);
    List<String> before = Dump.of(rig.db);
    DiffOptions changes = DiffOptions.builder().commit(2).build();

    RevertReport refused = rig.walGuard().revert(rig.db, RevertOptions.builder(changes).build());
    assertThat(refused.outcome()).isEqualTo(RevertReport.Outcome.NEEDS_CONSENT);
    assertThat(refused.conflicts())
        .extracting(conflict -> conflict.table() + " " + conflict.key())
        .containsExactly(expected.split(", "));
    assertThat(Dump.of(rig.db)).isEqualTo(before);

    assertThat(revert("--commit", 2, "--set-aside").status()).isEqualTo(1);
    for (RevertReport.Conflict conflict : refused.conflicts()) {
      assertThat(column("SELECT id FROM walguard_conflicts_" + conflict.table()))
          .containsExactly(conflict.key());
    }
    assertThat(column("PRAGMA foreign_key_check")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "INSERT INTO orders(id) VALUES (9) | ALTER TABLE orders ADD note; UPDATE orders SET note = 'later'",
        "UPDATE log SET line = 'B' | DELETE FROM log; CREATE TABLE other(x)",
        "UPDATE orders SET id = 9 WHERE id = 1 | DELETE FROM orders",
        "DELETE FROM orders | ALTER TABLE orders RENAME item TO article",
        "ALTER TABLE log RENAME TO journal | INSERT INTO journal VALUES ('later')"
      })
  void laterWorkThatTheRowsAloneDoNotShowIsKeptToo(String change, String later) throws Exception {
    Rig.script(rig.db, SHOP + "INSERT INTO log VALUES ('b')");
    commit(change, later);
    List<String> before = Dump.of(rig.db);

    assertThat(revert("--commit", 2).status()).isIn(3, 4);
    assertThat(Dump.of(rig.db)).isEqualTo(before);
  }

  @Test
  void aTableIsNotDroppedIfThatWouldLoseItsRowsOrBreakALaterTrigger() throws Exception {
    Rig.script(rig.db, SHOP);
    commit(
        "CREATE TABLE seen(id)",
        "CREATE TRIGGER noted AFTER INSERT ON log BEGIN INSERT INTO seen VALUES (1); END",
        "ALTER TABLE orders RENAME TO purchases");
    List<String> before = Dump.of(rig.db);

    assertThat(revert("--commit", 2).status()).isZero();
    assertThat(revert("--commit", 4, "--table", "purchases").status()).isEqualTo(4);
    assertThat(Dump.of(rig.db)).isEqualTo(before);
  }

  @Test
  void wideTablesShiftedUniqueValuesAndSimilarNamesComeBackFromACopy() throws Exception {
    String columns =
        IntStream.range(0, 250).mapToObj(i -> "c" + i).collect(Collectors.joining(", "));
    Rig.script(
        rig.db,
        "CREATE TABLE wide(%s); INSERT INTO wide(c249) VALUES (1); CREATE TABLE \"Ä\"(a); CREATE TABLE \"ä\" AS SELECT 1;"
                .formatted(columns)
            + "CREATE TABLE ranks(id INTEGER PRIMARY KEY, place UNIQUE); INSERT INTO ranks SELECT i, i * 97 % 211"
            + Damage.series(210));
    Path copy = Files.copy(rig.db, rig.root.resolve("copy.db"));
    Rig.script(
        rig.db,
        "UPDATE wide SET c249 = 2; DELETE FROM \"ä\"; UPDATE ranks SET place = -place; UPDATE ranks SET place = 1 - place");

    assertThat(revert("--from", copy).status()).isZero();
    assertThat(Dump.of(rig.db)).isEqualTo(Dump.of(copy));
  }

  @Test
  void keepingASetAsideVersionTouchesNoOtherRow() throws Exception {
    Rig.script(
        rig.db,
        SHOP
            + "CREATE TABLE tags(name TEXT PRIMARY KEY, uses); INSERT INTO tags VALUES (NULL, 1), (NULL, 7)");
    commit(
        "INSERT INTO log VALUES ('bad'); UPDATE tags SET uses = 2 WHERE uses = 1",
        "DELETE FROM log; INSERT INTO log VALUES ('innocent'); UPDATE tags SET uses = 3 WHERE uses = 2");
    revert("--commit", 2, "--set-aside");

    assertThat(Cli.inProcess("conflicts", rig.db, "--table", "log", "--keep", "set-aside").status())
        .isEqualTo(3);
    assertThat(
            Cli.inProcess("conflicts", rig.db, "--table", "tags", "--keep", "set-aside").status())
        .isZero();
    assertThat(column("SELECT line FROM log UNION ALL SELECT uses FROM tags"))
        .containsExactly("innocent", "1", "7");
  }

  @Test
  void aSecondRevertDoesNotDoubleRowsWithoutAKey() throws Exception {
    Rig.script(rig.db, SHOP + "INSERT INTO log VALUES ('a'), ('b')");
    commit("DELETE FROM log", "INSERT INTO log VALUES ('c'), ('d')");

    assertThat(revert("--commit", 2).status()).isZero();
    assertThat(revert("--commit", 2).status()).isEqualTo(3);
    assertThat(column("SELECT line FROM log")).containsExactlyInAnyOrder("a", "b", "c", "d");
  }

  @Test
  void laterColumnsAndVacuumsDoNotGetInTheWay() throws Exception {
    Rig.script(rig.db, SHOP + "INSERT INTO log VALUES ('a'), ('b'), ('c')");
    commit(
        "INSERT INTO log VALUES ('bad'); UPDATE customers SET visits = 9",
        "DELETE FROM log WHERE line = 'a'",
        "ALTER TABLE customers ADD city; UPDATE customers SET city = 'Oslo'");
    Rig.script(rig.db, "VACUUM");

    assertThat(revert("--commit", 2).status()).isZero();

    assertThat(column("SELECT line FROM log")).containsExactly("b", "c");
    assertThat(column("SELECT DISTINCT visits || city FROM customers")).containsExactly("0Oslo");
  }

  @Test
  void whatCannotBeTakenBackIsNamed() throws Exception {
    Rig.script(rig.db, SHOP + "CREATE VIRTUAL TABLE terms USING fts5(body, content='')");
    commit("ALTER TABLE orders DROP COLUMN item; INSERT INTO terms(rowid, body) VALUES (1, 'x')");

    Cli result = revert("--commit", 2);

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).contains("item", "terms");
    assertThat(revert("--commit", 2, "--table", "nothing").status()).isEqualTo(2);
    assertThat(revert().status()).isEqualTo(2);
  }

  @Test
  void aSpanOfTimeIsShownRowByRow() throws Exception {
    Rig.script(rig.db, SHOP);
    commit("DELETE FROM orders");
    commit("UPDATE customers SET visits = x'00ff' WHERE id = 1", "INSERT INTO log VALUES (1.5)");
    Instant since = commits().get(2).time().minusMillis(1);

    assertThat(Cli.inProcess("diff", rig.db, "--since", since, "--rows").out().lines())
        .containsExactly(
            "customers: 0 inserted, 1 updated, 0 deleted",
            "log: 1 inserted, 0 updated, 0 deleted",
            "updated customers 1: visits from 0 to x'00ff'",
            "inserted log 1: line = 1.5");
    assertThat(Cli.inProcess("diff", rig.db, "--since", since, "--rows", "--json").out())
        .contains("\"after\":{\"id\":1,\"email\":\"ann\",\"visits\":{\"hex\":\"00ff\"}}");
  }

  @Test
  void aTableThatAMigrationEmptiedComesBackFromABackupAndThatCanBeReversed() throws Exception {
    Rig.script(rig.db, SHOP);
    Path backup = rig.walGuard().backup(rig.db, RepairOptions.defaults()).copy();
    Rig.script(
        rig.db,
        "DELETE FROM orders; ALTER TABLE orders ADD paid DEFAULT 0; CREATE TABLE fresh AS SELECT 1; UPDATE customers SET visits = 1");
    List<String> migrated = Dump.of(rig.db);

    assertThat(Cli.inProcess("restore", rig.db, "--dry-run").out())
        .contains("Table fresh would lose 1 new row", "changes to 3 rows", "4 deleted rows");
    Cli result = revert("--from", backup, "--table", "orders", "--json");

    assertThat(result.status()).isZero();
    assertThat(column("SELECT item || paid FROM orders"))
        .containsExactly("tea0", "jam0", "ham0", "egg0");
    assertThat(column("SELECT sum(visits) FROM customers")).containsExactly("3");
    assertThat(revert("--from", result.json().get("replaced").getAsString()).status()).isZero();
    assertThat(Dump.of(rig.db)).isEqualTo(migrated);
  }

  @Test
  void theMissingRowsOfAnOldFileJoinAFreshOneWithoutChangingOwners() throws Exception {
    Path old = rig.root.resolve("old.db");
    Rig.script(old, SHOP);
    Rig.script(
        rig.db,
        SHOP
            + "DELETE FROM orders; DELETE FROM customers; INSERT INTO customers(email) VALUES ('new')");

    assertThat(revert("--from", old, "--missing-only").status()).isEqualTo(3);
    assertThat(revert("--from", old, "--missing-only", "--set-aside").status()).isEqualTo(1);

    assertThat(column("SELECT email FROM customers ORDER BY id"))
        .containsExactly("new", "bob", "cy");
    assertThat(column("SELECT item FROM orders")).containsExactly("jam", "ham");
    assertThat(column("SELECT item FROM walguard_conflicts_orders"))
        .containsExactlyInAnyOrder("tea", "egg");
  }

  @Test
  void aRevertIsRefusedWhileAProgramHoldsADeletedWal() throws Exception {
    Rig.script(rig.db, SHOP);
    commit("DELETE FROM orders");
    rig.outsider().must("INSERT INTO log VALUES (1)");
    rig.deleteSidecars();

    assertThat(revert("--commit", 2).status()).isEqualTo(3);
    assertThat(rig.files().wal()).doesNotExist();
  }
}
