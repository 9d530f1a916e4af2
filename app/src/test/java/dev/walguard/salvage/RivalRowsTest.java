package dev.walguard.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two rows with one key, and two owners of one page. */
class RivalRowsTest extends RepairFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE TABLE t(n INTEGER PRIMARY KEY, k TEXT UNIQUE, v) | k11 | k12",
        "CREATE TABLE t(n, k TEXT UNIQUE, v) | k12 | k11",
        "CREATE TABLE t(n PRIMARY KEY, k, v, UNIQUE (k COLLATE NOCASE)) WITHOUT ROWID | k11 | K12",
        "CREATE TABLE t(n INT, k TEXT, v TEXT) STRICT; CREATE UNIQUE INDEX u ON t(upper(k)) | k11 | K12",
        "CREATE TABLE t(n, k PRIMARY KEY, v) WITHOUT ROWID; CREATE INDEX i ON t(v) | k11 | k12"
      })
  void ofTwoRowsWithOneKeyTheOneThatTheIndexKnowsStays(String schema, String key, String becomes)
      throws Exception {
    Rig.script(
        rig.db, schema + "; INSERT INTO t SELECT i * 2, 'k' || i, 'v' || i" + Damage.series(20));
    List<String> sound = Rig.query(rig.db, "SELECT n || k || v FROM t WHERE k <> '" + key + "'");
    replace(pageOf("t", "leaf", 0), key, becomes);

    repair(CONSENT);

    assertThat(Rig.query(rig.db, "SELECT n || k || v FROM t"))
        .containsExactlyInAnyOrderElementsOf(sound);
    assertThat(Rig.query(rig.db, "SELECT v FROM walguard_aside_t WHERE k = '" + becomes + "'"))
        .containsExactly(key.replace('k', 'v'));
    assertThat(Rig.query(rig.db, "PRAGMA integrity_check")).containsExactly("ok");
  }

  @Test
  void whatIsLeftOfADamagedIndexStillDecides() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE t(k UNIQUE, v); INSERT INTO t SELECT printf('k%04d', i), i"
            + Damage.series(2000));
    int otherIndexLeaf = pageOf("sqlite_autoindex_t_1", "leaf", 3);
    replace(pageOf("t", "leaf", 0), "k0011", "k0012");
    Damage.zero(rig.db, otherIndexLeaf);

    repair(CONSENT);

    assertThat(Rig.query(rig.db, "SELECT v FROM t WHERE k = 'k0012'")).containsExactly("12");
  }

  @Test
  void aRowFromABackupDoesNotDisplaceTheRowThatHasItsKeyNow() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE t(k UNIQUE, v); INSERT INTO t SELECT 'k' || i, printf('%099d', i)"
            + Damage.series(200));
    Files.copy(rig.db, recovered());
    Rig.script(
        rig.db, "UPDATE t SET k = 'k0' WHERE k = 'k1'; INSERT INTO t VALUES ('k1', 'current')");
    Damage.zero(rig.db, pageOf("t", "leaf", 0));

    repair(RepairOptions.builder().from(CONSENT).fillFrom(recovered()).build());

    assertThat(Rig.query(rig.db, "SELECT v FROM t WHERE k = 'k1'")).containsExactly("current");
  }

  @ParameterizedTest
  @CsvSource({"b, 0", "small, 0", "small, 1", "b, 1"})
  void aPointerIntoAnotherTableCostsNeitherTableARow(String victim, int autoVacuum)
      throws Exception {
    Set<String> rows = createLookAlikes(autoVacuum);
    long root = Damage.offset(rig.db, pageOf("a", "internal", 0));
    int firstCell = ByteBuffer.wrap(Damage.read(rig.db, root + 12, 2)).getChar();
    Damage.writeInt(rig.db, root + firstCell, pageOf(victim, "leaf", 0));

    RepairReport report = repair(CONSENT);

    assertThat(Shop.rows(rig.db)).isEqualTo(rows);
    assertThat(report.account().lossless())
        .as("only a pointer map is proof")
        .isEqualTo(autoVacuum == 1);
  }

  @Test
  void aRootThatTwoTablesNameStaysWithItsOwn() throws Exception {
    Set<String> rows = createLookAlikes(0);
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET rootpage = " + pageOf("b", "internal", 0) + " WHERE name = 'a'");

    repair(CONSENT);

    assertThat(Shop.rows(rig.db)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource({"0, 3, 1", "2, 1, 2"})
  void ofTwoRowsWithOneOverflowPageOnlyTheDamagedOneGoesAside(int from, int to, int damagedRow)
      throws Exception {
    createLookAlikes(0);
    List<String> sound = Rig.query(rig.db, "SELECT id || v FROM long WHERE id <> " + damagedRow);
    Damage.writeInt(
        rig.db,
        Damage.offset(rig.db, pageOf("long", "overflow", from)),
        pageOf("long", "overflow", to));

    repair(CONSENT);

    assertThat(Rig.query(rig.db, "SELECT id || v FROM long")).isEqualTo(sound);
    assertThat(Rig.query(rig.db, "SELECT walguard_rowid FROM walguard_aside_long"))
        .containsExactly(String.valueOf(damagedRow));
  }

  @Test
  void aCopyOfALeafInAnotherTableDoesNotCostTheOriginalItsLongValues() throws Exception {
    createLookAlikes(0);
    Rig.script(
        rig.db,
        "CREATE TABLE narrow(a); INSERT INTO narrow SELECT printf('%099d', i)"
            + Damage.series(200));
    List<String> sound = Rig.query(rig.db, "SELECT id || v FROM long");
    Damage.write(
        rig.db,
        Damage.offset(rig.db, pageOf("narrow", "leaf", 0)),
        Damage.page(rig.db, pageOf("long", "leaf", 0)));

    repair(CONSENT);

    assertThat(Rig.query(rig.db, "SELECT id || v FROM long")).isEqualTo(sound);
    assertThat(Rig.query(rig.db, "SELECT count(*) FROM narrow WHERE a IS NULL"))
        .containsExactly("0");
  }

  /** Tables of one shape, without indexes that could tell their rows apart. */
  private Set<String> createLookAlikes(int autoVacuum) throws SQLException {
    StringBuilder script =
        new StringBuilder("PRAGMA synchronous = OFF; PRAGMA auto_vacuum = " + autoVacuum + ";");
    for (String table : List.of("a", "b", "small", "long")) {
      script.append("CREATE TABLE " + table + "(id INTEGER PRIMARY KEY, v);");
    }
    Rig.script(
        rig.db,
        script
            + "INSERT INTO a SELECT i, printf('a%099d', i)"
            + Damage.series(200)
            + "; INSERT INTO b SELECT i, printf('b%099d', i)"
            + Damage.series(200)
            + "; INSERT INTO small SELECT i, 's'"
            + Damage.series(5)
            + "; INSERT INTO long SELECT i, printf('%.10000c', i)"
            + Damage.series(4));
    return Shop.rows(rig.db);
  }
}
