package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.model.Cause;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.Setback;
import dev.walguard.model.TableAccount;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of lossless damage is named by the diagnosis, and mended by its own rung. */
class RepairStepsTest {
  @RegisterExtension final Rig rig = new Rig();

  interface Harm {
    void to(Path file) throws Exception;
  }

  private static Harm sql(String sql) {
    return file -> Shop.editSchema(file, sql);
  }

  private static Arguments harm(Finding.Kind kind, String object, Rung rung, Harm harm) {
    return Arguments.of(kind, object, rung, harm);
  }

  static Stream<Arguments> lossless() {
    return Stream.of(
        harm(
            Finding.Kind.DUPLICATE_SCHEMA_ROW,
            "orders",
            Rung.MEND_SCHEMA,
            sql("INSERT INTO sqlite_master SELECT * FROM sqlite_master WHERE name = 'orders'")),
        harm(Finding.Kind.INDEX, "by_customer", Rung.REBUILD_FILE, Shop::zeroAnIndexLeaf),
        harm(
            Finding.Kind.INDEX,
            "by_customer",
            Rung.REINDEX,
            file -> {
              String edit =
                  "UPDATE sqlite_master SET sql = 'CREATE INDEX by_customer ON orders(customer, total)%s' WHERE name = 'by_customer'";
              Shop.editSchema(file, edit.formatted(" WHERE id > 9"));
              Rig.script(file, "REINDEX by_customer");
              Shop.editSchema(file, edit.formatted(""));
            }),
        harm(
            Finding.Kind.FTS_INDEX,
            "search",
            Rung.REBUILD_FULL_TEXT,
            sql("INSERT INTO search(search) VALUES ('delete-all')")),
        harm(
            Finding.Kind.FTS_INDEX,
            "search",
            Rung.REBUILD_FULL_TEXT,
            sql("DROP TABLE search_data; DROP TABLE search_config")),
        harm(
            Finding.Kind.FREELIST, null, Rung.REBUILD_FILE, file -> Damage.writeInt(file, 36, 500)),
        harm(
            Finding.Kind.FREELIST,
            null,
            Rung.REBUILD_FILE,
            file -> Damage.write(file, Damage.offset(file, 2) + 50, new byte[100])),
        harm(
            Finding.Kind.HEADER,
            null,
            Rung.MEND_HEADER,
            file -> Damage.write(file, 0, "overwritten header".getBytes(UTF_8))),
        harm(
            Finding.Kind.TABLE,
            "orders",
            Rung.SALVAGE,
            file -> Damage.zero(file, Damage.pages(file, "orders", "internal").get(0))));
  }

  @ParameterizedTest(name = "{0} {2}")
  @MethodSource("lossless")
  @EnabledOnOs(OS.LINUX)
  void isRepairedWithEverythingKept(Finding.Kind kind, String object, Rung rung, Harm harm)
      throws Exception {
    Shop.create(
        rig.db,
        "PRAGMA encoding = 'UTF-16le'; PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    Rig.shell("chmod", "640", rig.db.toString());
    Set<String> truth = Shop.content(rig.db);
    harm.to(rig.db);
    Map<String, Object> identity = Files.readAttributes(rig.db, "unix:ino,uid,gid,mode");
    Map<String, String> damaged = rig.snapshot();

    Diagnosis diagnosis = rig.walGuard().diagnose(rig.db);
    assertThat(diagnosis.findings())
        .filteredOn(Finding::isProblem)
        .extracting(Finding::kind, Finding::object, Finding::remedy)
        .containsExactly(tuple(kind, Optional.ofNullable(object), Finding.Remedy.LOSSLESS));
    assertThat(diagnosis.nextCommand()).contains("walguard repair " + rig.db);
    assertThat(rig.snapshot()).isEqualTo(damaged);

    RepairReport report = repair(false);
    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(report.rungs()).containsExactly(rung);
    assertThat(Files.readAttributes(rig.db, "unix:ino,uid,gid,mode")).isEqualTo(identity);
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
    assertThat(query(rig.db, "SELECT rowid FROM search('word77')")).containsExactly("77");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fts3(a)|DELETE FROM f_segdir",
        "fts4(a)|DROP TABLE f_segdir; DROP TABLE f_stat",
        "fts4(content=t)|DELETE FROM f_segdir",
        "fts5(a)|DROP TABLE f_idx"
      })
  void everyKindOfFullTextIndexIsRebuiltFromItsContent(String module, String harm)
      throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE t AS SELECT 'hello' AS a; CREATE VIRTUAL TABLE f USING "
            + module
            + "; INSERT INTO f(rowid, a) VALUES (1, 'hello');"
            + harm);
    assertThat(repair(false).rungs()).containsExactly(Rung.REBUILD_FULL_TEXT);
    assertThat(query(rig.db, "SELECT a FROM f WHERE f MATCH 'hello'")).containsExactly("hello");
  }

  @Test
  void aFullTextIndexWithoutContentIsNeverDiscarded() throws Exception {
    Rig.script(
        rig.db,
        "CREATE VIRTUAL TABLE f USING fts5(a, content = ''); INSERT INTO f(rowid, a) VALUES (1, 'a'); INSERT INTO f(rowid, a) VALUES (2, 'b'); DELETE FROM f_data WHERE id = (SELECT max(id) FROM f_data)");
    byte[] before = Files.readAllBytes(rig.db);
    assertThat(assertRefused(Cause.FTS_INDEX, () -> repair(true)).setback())
        .isEqualTo(Setback.FAILED);
    assertThat(rig.db).hasBinaryContent(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM r_node",
        "UPDATE r_node SET data = CAST(x'7f7f' || zeroblob(length(data) - 2) AS BLOB)"
      })
  void anRtreeIsRebuiltFromItsLeaves(String harm) throws Exception {
    Rig.script(
        rig.db,
        "CREATE VIRTUAL TABLE r USING rtree(id, x0, x1); INSERT INTO r SELECT i, i, i + 0.5"
            + Damage.series(400));
    List<String> truth = query(rig.db, "SELECT id || ' ' || x0 || ' ' || x1 FROM r ORDER BY id");
    Rig.script(rig.db, harm + " WHERE nodeno = 1; DELETE FROM r_rowid WHERE rowid % 7 = 0");
    assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(query(rig.db, "SELECT id || ' ' || x0 || ' ' || x1 FROM r ORDER BY id"))
        .isEqualTo(truth);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "WITHOUT ROWID"})
  void rowsThatBreakARuleGoToASideTableWithConsentAndTheRuleStays(String kind) throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE t(id INTEGER PRIMARY KEY, a, b) "
            + kind
            + "; CREATE INDEX i ON t(a); CREATE INDEX covering ON t(b DESC, a); INSERT INTO t VALUES (1, 'x', 1), (2, 'x', 2), (3, 'y', NULL), (4, 'z', 4)");
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET sql = replace(replace(sql, 'a, b)', 'a, b NOT NULL)'), 'INDEX i', 'UNIQUE INDEX i')");
    assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);

    assertThat(repair(true).account().tables())
        .extracting(TableAccount::rowsBack, TableAccount::rowsSetAside)
        .containsExactly(tuple(2L, 2L));
    assertThat(query(rig.db, "SELECT id FROM t ORDER BY id")).containsExactly("1", "4");
    assertThat(query(rig.db, "SELECT id || a FROM walguard_aside_t")).containsExactly("2x", "3y");
    assertThatThrownBy(() -> Rig.script(rig.db, "INSERT INTO t VALUES (5, 'x', 5)"))
        .hasMessageContaining("UNIQUE");
  }

  @Test
  void anIndexThatNoLongerFitsItsTableIsDroppedOnlyWithConsent() throws Exception {
    Shop.create(rig.db, "");
    Set<String> truth = Shop.rows(rig.db);
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET sql = 'CREATE INDEX by_customer ON orders(gone)' WHERE name = 'by_customer'");
    assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(repair(true).account().lostObjects())
        .singleElement()
        .asString()
        .contains("ON orders(gone)");
    assertThat(Shop.content(rig.db)).containsAll(truth);
  }

  @Test
  void anIndexThatKnowsOfRowsWhichItsTableLacksIsNotSilentlyRebuilt() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE t(id INTEGER PRIMARY KEY, a, b); CREATE INDEX i ON t(a); INSERT INTO t VALUES (1, 'x', 1)");
    byte[] older = Damage.page(rig.db, 2);
    Rig.script(rig.db, "INSERT INTO t VALUES (2, 'y', 2)");
    Damage.write(rig.db, Damage.offset(rig.db, 2), older);
    assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(repair(true).account().tables().get(0).lostKeys()).containsExactly("2");
    assertThat(query(rig.db, "SELECT id || a FROM walguard_aside_t")).containsExactly("2y");
  }

  @Test
  void aStaleWalBesideARestoredBackupIsSetAsideAndKept() throws Exception {
    Shop.create(rig.db, "PRAGMA journal_mode = WAL");
    Set<String> truth = Shop.content(rig.db);
    byte[] backup = Files.readAllBytes(rig.db);
    Rig.script(rig.db, "CREATE TABLE later AS SELECT i, zeroblob(500) AS b" + Damage.series(200));
    Shop.crashAfter(rig.db, "INSERT INTO later VALUES (0, zeroblob(9000))");
    Files.write(rig.db, backup);
    byte[] wal = Files.readAllBytes(rig.files().wal());

    assertThat(rig.walGuard().diagnose(rig.db).findings())
        .filteredOn(Finding::isProblem)
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.STALE_WAL);
    assertThat(repair(false).walSetAside().orElseThrow().resolve("wal")).hasBinaryContent(wal);
    assertThat(rig.db).hasBinaryContent(backup);
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
  }

  @Test
  void twoIndexesThatAgreeAgainstTheirTableLeaveItInDoubt() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE t(a, b); CREATE INDEX i ON t(a); CREATE INDEX j ON t(b); INSERT INTO t VALUES ('old', 'old')");
    byte[] older = Damage.page(rig.db, 2);
    Rig.script(rig.db, "UPDATE t SET a = 'new', b = 'new'");
    Damage.write(rig.db, Damage.offset(rig.db, 2), older);
    assertThat(repair(false).account().doubts())
        .singleElement()
        .asString()
        .contains("other values than table t for 1 row (1)");
  }

  @Test
  void textThatOnlyAFullTextIndexRemembersIsCountedAsLost() throws Exception {
    Rig.script(
        rig.db,
        "CREATE VIRTUAL TABLE f USING fts5(a); INSERT INTO f VALUES ('kept'), ('gone'); DELETE FROM f_content WHERE id = 2");
    assertThat(repair(false).account().tables())
        .extracting(TableAccount::lostKeys)
        .containsExactly(List.of("2"));
  }

  @ParameterizedTest
  @CsvSource({"0, 4, 7", "0, 4096, 0", "5000, 4, 7"})
  void commitsBehindDamageInAWalAreReportedAndTheWalIsKept(int offset, int length, byte value)
      throws Exception {
    rig.create("WAL");
    Shop.crashAfter(
        rig.db, Stream.of("a", "b", "c", "d").map(Rig::insertion).collect(Collectors.joining(";")));
    byte[] junk = new byte[length];
    Arrays.fill(junk, value);
    Damage.write(rig.files().wal(), offset, junk);
    byte[] wal = Files.readAllBytes(rig.files().wal());
    assertThat(rig.walGuard().diagnose(rig.db).findings())
        .extracting(Finding::kind)
        .contains(Finding.Kind.DAMAGED_WAL);
    assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(repair(true).walSetAside().orElseThrow().resolve("wal")).hasBinaryContent(wal);
  }

  @Test
  void aStaleJournalIsNotRolledBackIntoASoundFile() throws Exception {
    Shop.create(rig.db, "");
    Shop.crashAfter(
        rig.db, "PRAGMA cache_size = 1; BEGIN; UPDATE customers SET name = name || name");
    byte[] journal = Files.readAllBytes(rig.files().journal());
    Rig.script(rig.db, "INSERT INTO orders(note) SELECT note FROM orders");
    Set<String> truth = Shop.content(rig.db);
    Files.write(rig.files().journal(), journal);
    assertThat(repair(true).findings())
        .extracting(Finding::kind)
        .contains(Finding.Kind.STALE_JOURNAL);
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "trigger"})
  void ofATableAndATriggerOfOneNameOnlyTheGarbledOneIsReplaced(String garbled) throws Exception {
    String table = "CREATE TABLE t(a)";
    String trigger = "CREATE TRIGGER t AFTER INSERT ON t BEGIN SELECT 1; END";
    Rig.script(rig.db, table + ";" + trigger + "; INSERT INTO t VALUES ('kept')");
    Path schema = Files.writeString(rig.db.resolveSibling("schema.sql"), table + ";" + trigger);
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET sql = 'CREATE ' || char(1) WHERE type = '" + garbled + "'");

    rig.walGuard()
        .repair(rig.db, RepairOptions.builder().acceptLoss(true).schemaFrom(schema).build());

    assertThat(query(rig.db, "SELECT sql FROM sqlite_master")).containsExactly(table, trigger);
    assertThat(query(rig.db, "SELECT a FROM t")).containsExactly("kept");
  }

  private RepairReport repair(boolean acceptLoss) throws SQLException {
    return rig.walGuard().repair(rig.db, RepairOptions.builder().acceptLoss(acceptLoss).build());
  }
}
