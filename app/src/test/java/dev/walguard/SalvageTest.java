package dev.walguard;

import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Account;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.sqlite.store.SchemaMapFile;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class SalvageTest {
  @RegisterExtension final Rig rig = new Rig();
  private Set<String> truth;

  private void shop() throws SQLException {
    Shop.create(rig.db, "");
    truth = Shop.rows(rig.db);
  }

  private void table(String sql) throws SQLException {
    Rig.script(rig.db, "PRAGMA secure_delete = OFF;" + sql);
    truth = Shop.rows(rig.db);
  }

  private RepairReport repair(ImmutableRepairOptions.Builder options) throws SQLException {
    RepairReport report = rig.walGuard().repair(rig.db, options.acceptLoss(true).build());
    assertThat(query(rig.db, "PRAGMA integrity_check")).containsExactly("ok");
    assertThat(Shop.rows(rig.db).stream().filter(row -> !truth.contains(row)))
        .as("wrong rows")
        .isEmpty();
    return report;
  }

  private RepairReport repair() throws SQLException {
    return repair(RepairOptions.builder());
  }

  private List<String> missingIds(String table) throws SQLException {
    Set<String> back = Shop.rows(rig.db);
    return truth.stream()
        .filter(row -> row.startsWith(table + " ") && !back.contains(row))
        .map(row -> row.split(" ")[1])
        .toList();
  }

  @Test
  void theAccountOfALostLeafIsTheTruth() throws Exception {
    shop();
    Damage.zero(rig.db, Damage.pages(rig.db, "orders", "leaf").get(4));
    Account account = repair().account();
    List<String> lost = missingIds("orders");
    TableAccount orders = account.tables().get(0);
    assertThat(orders.lostKeys()).isNotEmpty().containsExactlyInAnyOrderElementsOf(lost);
    assertThat(orders.rowsBack() + orders.rowsLost()).isEqualTo(Shop.ORDERS);
    assertThat(account.danglingKeys())
        .extracting(Account.DanglingKeys::parent, Account.DanglingKeys::rows)
        .containsExactly(tuple("orders", (long) lost.size()));
    assertThat(query(rig.db, "SELECT count(*) FROM search('word*')"))
        .containsExactly("" + orders.rowsBack());
  }

  @Test
  void withoutAnIndexTheParentPageGivesTheRangeThatIsLost() throws Exception {
    table("CREATE TABLE t AS SELECT printf('%0100d', i) AS a" + Damage.series(300));
    Damage.zero(rig.db, Damage.pages(rig.db, "t", "leaf").get(2));
    TableAccount account = repair().account().tables().get(0);
    List<Integer> lost = missingIds("t").stream().map(Integer::valueOf).sorted().toList();
    assertThat(account.lostRanges())
        .containsExactly("after " + (lost.get(0) - 1) + " and up to " + lost.get(lost.size() - 1));
  }

  @Test
  void aRowWithABrokenOverflowChainIsSetAsideAsPartial() throws Exception {
    shop();
    Damage.zero(rig.db, Damage.pages(rig.db, "orders", "overflow").get(1));
    assertThat(repair().account().tables())
        .extracting(TableAccount::rowsSetAside, TableAccount::rowsLost)
        .containsExactly(tuple(1L, 0L));
    assertThat(
            query(
                rig.db,
                "SELECT id || ' ' || (walguard_page > 0) || ' ' || walguard_reason FROM walguard_aside_orders"))
        .singleElement()
        .asString()
        .startsWith("100 1 partial");
  }

  @ParameterizedTest
  @ValueSource(strings = {"itself", "sibling", "other table", "nowhere"})
  void aPointerThatLeadsAstrayCostsNoRow(String target) throws Exception {
    table(
        "CREATE TABLE t AS SELECT 'a' || hex(randomblob(50)) AS a"
            + Damage.series(300)
            + "; CREATE TABLE u AS SELECT 'b' || hex(randomblob(50)) AS a"
            + Damage.series(300)
            + "; CREATE INDEX i ON u(a)");
    int page =
        switch (target) {
          case "itself" -> 2;
          case "sibling" -> Damage.pages(rig.db, "t", "leaf").get(0);
          case "other table" -> Damage.pages(rig.db, "u", "leaf").get(8);
          default -> 1 << 30;
        };
    Damage.writeInt(rig.db, Damage.offset(rig.db, 2) + 8, page);
    assertThat(repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(Shop.rows(rig.db)).isEqualTo(truth);
  }

  @Test
  void theRowsOfAnOutdatedPageAreSetAsideAndNoneIsDoubled() throws Exception {
    table(
        "CREATE TABLE t(id INTEGER PRIMARY KEY, a); INSERT INTO t SELECT 2 * i, printf('%080d', i)"
            + Damage.series(300));
    int leaf = Damage.pages(rig.db, "t", "leaf").get(0);
    byte[] old = Damage.page(rig.db, leaf);
    table(
        "INSERT INTO t SELECT 2 * i + 1, printf('%080d', i)"
            + Damage.series(300)
            + "; UPDATE t SET a = replace(a, '00', '11')");
    Damage.write(rig.db, Damage.offset(rig.db, leaf), old);
    assertThat(repair().account().tables().get(0).rowsSetAside()).isPositive();
    assertThat(query(rig.db, "SELECT id FROM walguard_aside_t INTERSECT SELECT id FROM t"))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletedRowsStayDeletedEvenWithTheFreelistGone(boolean indexed) throws Exception {
    table(
        "CREATE TABLE gone(a, b); INSERT INTO gone SELECT i, hex(randomblob(50))"
            + Damage.series(900)
            + "; CREATE TABLE t(a, b); INSERT INTO t SELECT * FROM gone LIMIT 200;"
            + (indexed ? "CREATE INDEX i ON t(a);" : "")
            + "DROP TABLE gone");
    Damage.zero(rig.db, Damage.pages(rig.db, "t", "internal").get(0));
    Damage.zero(rig.db, ByteBuffer.wrap(Damage.read(rig.db, 32, 4)).getInt());
    repair();
    assertThat(missingIds("t")).hasSize(indexed ? 0 : 200);
  }

  @Test
  void cellsNextToGarbageAreNotPassedOffAsWhole() throws Exception {
    shop();
    byte[] garbage = new byte[700];
    new Random(3).nextBytes(garbage);
    Damage.write(
        rig.db,
        Damage.offset(rig.db, Damage.pages(rig.db, "orders", "leaf").get(1)) + 2010,
        garbage);
    TableAccount orders = repair().account().tables().get(0);
    assertThat(orders.rowsSetAside()).isPositive();
    assertThat(missingIds("orders"))
        .hasSize((int) (orders.rowsSetAside() + orders.rowsLost()))
        .hasSizeLessThan(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "WITHOUT ROWID"})
  void aRowWhoseColumnsAllSurviveInIndexesIsRebuilt(String kind) throws Exception {
    table(
        "CREATE TABLE t(id INTEGER PRIMARY KEY, a TEXT, b REAL) "
            + kind
            + "; CREATE INDEX ia ON t(a); CREATE INDEX ib ON t(b DESC); INSERT INTO t SELECT i, hex(randomblob(30)), i / 2.0"
            + Damage.series(500));
    Damage.zero(rig.db, Damage.pages(rig.db, "t", "leaf").get(3));
    RepairReport report = repair();
    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(report.account().tables().get(0).rowsRebuilt()).isPositive();
    assertThat(Shop.rows(rig.db)).isEqualTo(truth);
  }

  @Test
  void aBackupIsMentionedAndFillsInLostRowsButNotDeletedOnes() throws Exception {
    shop();
    Path backup = rig.walGuard().backup(rig.db, RepairOptions.defaults()).copy();
    table("DELETE FROM orders WHERE id = 3");
    Damage.zero(rig.db, Damage.pages(rig.db, "orders", "leaf").get(0));
    RepairReport dryRun =
        rig.walGuard().repair(rig.db, RepairOptions.builder().dryRun(true).build());
    assertThat(dryRun.backup()).contains(backup);

    TableAccount orders =
        repair(RepairOptions.builder().fillFrom(backup)).account().tables().get(0);
    assertThat(orders.rowsFromBackup())
        .isPositive()
        .isEqualTo(dryRun.account().tables().get(0).rowsInBackup());
    assertThat(orders.keysFromBackup()).contains("2", "4").doesNotContain("3");
    assertThat(Shop.rows(rig.db)).isEqualTo(truth);
  }

  @ParameterizedTest
  @ValueSource(strings = {"map", "backup", "copy", "UTF-8", "UTF-16"})
  void aLostSchemaComesBackFromWhereverThereIsOne(String source) throws Exception {
    shop();
    ImmutableRepairOptions.Builder options = RepairOptions.builder();
    switch (source) {
      case "map" -> rig.guarded().close();
      case "backup" -> rig.walGuard().backup(rig.db, RepairOptions.defaults());
      case "copy" -> options.schemaFrom(Files.copy(rig.db, rig.root.resolve("copy.db")));
      default ->
          options.schemaFrom(
              Files.writeString(
                  rig.root.resolve("schema.sql"),
                  ("BEGIN;\n" + Shop.SCHEMA + "INSERT INTO customers VALUES (1, 2);")
                      .replace("\n", "\r\n"),
                  Charset.forName(source)));
    }
    Damage.zero(rig.db, 1);
    Account account = repair(options).account();
    assertThat(Shop.rows(rig.db)).isEqualTo(truth);
    assertThat(query(rig.db, "PRAGMA user_version"))
        .containsExactly(account.unknownHeaderFields().contains("user_version") ? "0" : "7");
    assertThat(query(rig.db, "SELECT count(*) FROM large")).containsExactly("500");
  }

  @Test
  void theSchemaMapFollowsTheSchemaEvenIfTheProcessIsKilled() throws Exception {
    SqlClientProcess application = rig.client();
    application.must("jdbc:walguard:" + rig.db);
    for (String sql : List.of("CREATE TABLE a(x)", "BEGIN", "CREATE TABLE b(y)", "COMMIT")) {
      application.must(sql);
    }
    application.close();
    assertThat(new SchemaMapFile().read(rig.files()).orElseThrow().rows())
        .extracting(SchemaRow::name)
        .containsExactly("a", "b");
  }

  @Test
  void withNoSchemaAtAllTheRowsAreDeliveredByShape() throws Exception {
    table(
        "CREATE TABLE t AS SELECT i, 'x' AS a"
            + Damage.series(900)
            + "; CREATE TABLE u AS SELECT 1, 2, 3");
    Damage.zero(rig.db, 1);
    repair();
    assertThat(
            query(
                rig.db,
                "SELECT sum(c1) FROM walguard_rows_2 UNION ALL SELECT c3 FROM walguard_rows_3"))
        .containsExactly("405450", "3");
  }

  @Test
  void aHotJournalIsRolledBackBeforeTheRepair() throws Exception {
    shop();
    int leaf = Damage.pages(rig.db, "by_customer", "leaf").get(1);
    Shop.crashAfter(
        rig.db, "PRAGMA cache_size = 1; BEGIN; UPDATE orders SET note = zeroblob(2000)");
    Damage.zero(rig.db, leaf);
    repair();
    assertThat(Shop.rows(rig.db)).isEqualTo(truth);
  }

  @ParameterizedTest
  @ValueSource(strings = {"no schema row", "and a free count too high", "an outdated first page"})
  void aTableThatTheSchemaHasForgottenIsNotDroppedSilently(String harm) throws Exception {
    table("CREATE TABLE t(a); CREATE INDEX i ON t(a)");
    byte[] first = Damage.page(rig.db, 1);
    table(
        "CREATE TABLE w(k PRIMARY KEY, v) WITHOUT ROWID; INSERT INTO w SELECT 'key' || i, i"
            + Damage.series(900));
    Shop.editSchema(rig.db, "DELETE FROM sqlite_master WHERE name = 'w'");
    if (harm.contains("free")) {
      Damage.writeInt(rig.db, 36, 40);
    } else if (harm.contains("first")) {
      Damage.write(rig.db, 0, first);
    }
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isFalse();
    assertThat(repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(query(rig.db, "SELECT count(DISTINCT c1) FROM walguard_keyed_2"))
        .containsExactly("900");
  }

  @Test
  void anIndexThatNeedsAMissingCollationDoesNotStandInTheWayOfTheRows() throws Exception {
    shop();
    List<Integer> pages =
        List.of(
            Damage.pages(rig.db, "orders", "leaf").get(1),
            Damage.pages(rig.db, "by_customer", "leaf").get(1));
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET sql = replace(sql, '(customer', '(customer COLLATE klingon') WHERE name = 'by_customer'");
    for (int page : pages) {
      Damage.zero(rig.db, page);
    }
    assertThat(repair().account().lostObjects()).singleElement().asString().contains("klingon");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRememberedUserVersionIsInDoubtOnceTheSchemaHasMovedOn(boolean migrated) throws Exception {
    shop();
    rig.guarded().close();
    table(migrated ? "CREATE TABLE later(a); PRAGMA user_version = 8" : "");
    Damage.write(rig.db, 0, new byte[100]);
    assertThat(repair().account().lossless()).isEqualTo(!migrated);
  }

  @ParameterizedTest
  @ValueSource(strings = {"leaf", "internal"})
  void soundLeavesStayWhereTheyAreAndAllOtherPagesAreFreedAndEmpty(String lost) throws Exception {
    table(
        "PRAGMA page_size = 512; CREATE TABLE t(id INTEGER PRIMARY KEY, a, b); CREATE INDEX i ON t(a); CREATE TABLE one AS SELECT 1;"
            + "INSERT INTO t SELECT i, i % 97, printf('%*d', iif(i % 5000 = 0, 2000, 60), i)"
            + Damage.series(20_000)
            + "; CREATE TABLE gone AS SELECT 'deleted' || i"
            + Damage.series(2000)
            + "; DROP TABLE gone");
    List<Integer> leaves = Damage.pages(rig.db, "t", "leaf");
    Damage.zero(rig.db, Damage.pages(rig.db, "t", lost).get(4));

    TableAccount account = repair().account().tables().get(0);

    assertThat(missingIds("t")).containsExactlyInAnyOrderElementsOf(account.lostKeys());
    assertThat(Damage.pages(rig.db, "t", "leaf")).containsAll(leaves.subList(1000, 1100));
    assertThat(query(rig.db, "PRAGMA freelist_count")).isNotEqualTo(List.of("0"));
    assertThat(Files.readString(rig.db, StandardCharsets.ISO_8859_1).contains("deleted")).isFalse();
    assertThat(rig.walGuard().diagnose(rig.db).findings()).noneMatch(Finding::isProblem);
  }

  @Test
  void aTextThatEndsInAZeroedPageIsNotCalledWhole() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE letters(id INTEGER PRIMARY KEY, body TEXT); CREATE INDEX by_id ON letters(id); INSERT INTO letters VALUES (1, printf('%.6000c', 'x'))");
    int overflow = Damage.pages(rig.db, "letters", "overflow").get(0);
    Damage.zero(rig.db, Damage.pages(rig.db, "by_id", "leaf").get(0));
    Damage.zero(rig.db, overflow);

    RepairReport report = rig.walGuard().repair(rig.db, RepairOptions.defaults());

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(report.account().doubts()).singleElement().asString().contains("letters", "zeros");
  }

  @Test
  void aBlobOfZerosIsNoDoubtInAFileWithAZeroedPage() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE letters(id INTEGER PRIMARY KEY, title TEXT, body BLOB); CREATE INDEX by_id ON letters(id); INSERT INTO letters VALUES (1, 'blank', zeroblob(6000))");
    Damage.zero(rig.db, Damage.pages(rig.db, "by_id", "leaf").get(0));

    assertThat(rig.walGuard().repair(rig.db, RepairOptions.defaults()).outcome())
        .isEqualTo(RepairReport.Outcome.REPAIRED);
  }
}
