package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Setback;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.Collation;

@EnabledOnOs(OS.LINUX)
class DiagnosisTest {
  @RegisterExtension final Rig rig = new Rig();

  private List<Finding> findingsWithNothingChanged() throws Exception {
    Map<String, String> before = rig.snapshot();
    List<Finding> findings = rig.walGuard().diagnose(rig.db).findings();
    assertThat(rig.snapshot()).isEqualTo(before);
    return findings;
  }

  private void assertRepairChangesNothing() throws Exception {
    Map<String, String> before = rig.snapshot();
    try {
      assertThat(
              rig.walGuard()
                  .repair(rig.db, RepairOptions.builder().acceptLoss(true).build())
                  .outcome())
          .isEqualTo(RepairReport.Outcome.HEALTHY);
    } catch (WalGuardException refusal) {
      assertThat(refusal.setback()).isEqualTo(Setback.REFUSED);
    }
    assertThat(rig.snapshot()).containsAllEntriesOf(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "DELETE|SELECT 1",
        "WAL|SELECT 1",
        "WAL|CREATE TABLE pending(a)",
        "DELETE|PRAGMA cache_size = 1; BEGIN; UPDATE orders SET note = 1"
      })
  void aSoundDatabaseIsHealthyAndUntouchedWhateverACrashLeftBesideIt(String mode, String lastAct)
      throws Exception {
    Shop.create(rig.db, "PRAGMA journal_mode = " + mode);
    Shop.crashAfter(rig.db, lastAct);
    assertThat(findingsWithNothingChanged()).noneMatch(Finding::isProblem);
    assertRepairChangesNothing();
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void worksBesideALiveWriter(String mode) throws Exception {
    rig.create(mode);
    Rig.script(
        rig.db,
        "CREATE VIRTUAL TABLE f USING fts5(body, content = notes); CREATE TRIGGER t AFTER INSERT ON notes BEGIN INSERT INTO f(rowid, body) VALUES (new.rowid, new.body); END; INSERT INTO f(f) VALUES ('rebuild')");
    SqlClientProcess writer = rig.outsider();
    writer.must("PRAGMA wal_autocheckpoint = 20");
    AtomicBoolean done = new AtomicBoolean();
    FutureTask<Integer> writing =
        new FutureTask<>(
            () -> {
              int rows = 0;
              while (!done.get()) {
                writer.must(insertion("row" + rows++));
              }
              return rows;
            });
    new Thread(writing).start();
    try {
      for (int i = 0; i < 8; i++) {
        assertThat(rig.walGuard().diagnose(rig.db))
            .matches(found -> found.healthy() && found.checked());
        assertThat(
                keys(
                    rig.walGuard()
                        .backup(rig.db, rig.root.resolve("backup" + i), RepairOptions.defaults())
                        .copy()))
            .contains("base");
      }
    } finally {
      done.set(true);
    }
    assertThat(writing.get()).isPositive();
  }

  @Test
  void aFileThatLooksEncryptedIsLeftAlone() throws Exception {
    byte[] noise = new byte[40960];
    new Random(1).nextBytes(noise);
    Files.write(rig.db, noise);
    assertThat(findingsWithNothingChanged())
        .extracting(Finding::kind)
        .contains(Finding.Kind.ENCRYPTED);
    assertRepairChangesNothing();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "orders;sql || ' FROM THE FUTURE';does not understand",
        "by_customer;replace(sql, '(customer', '(customer COLLATE klingon');klingon",
        "by_customer;replace(sql, 'total', 'klingon(total)');klingon",
        "search;replace(sql, 'note,', 'note, tokenize = klingon,');klingon",
        "orders;replace(sql, 'note', 'renamed');no such column",
        "search;replace(sql, 'fts5', 'klingon');klingon"
      })
  void whatThisSqliteLacksIsSaidAndIsNoDamage(String object, String newSql, String words)
      throws Exception {
    Shop.create(rig.db, "");
    Shop.editSchema(
        rig.db, "UPDATE sqlite_master SET sql = " + newSql + " WHERE name = '" + object + "'");
    if (newSql.contains("FUTURE")) {
      Damage.writeInt(rig.db, 96, 3_999_000);
    }
    assertThat(findingsWithNothingChanged())
        .noneMatch(Finding::isProblem)
        .anyMatch(
            note -> note.message().startsWith("Could not check") && note.message().contains(words));
    assertRepairChangesNothing();
  }

  @Test
  void anIndexIsNeverRebuiltWithAStandInForItsCollation() throws Exception {
    Action backwards =
        connection ->
            Collation.create(
                connection,
                "backwards",
                new Collation() {
                  @Override
                  protected int xCompare(String left, String right) {
                    return right.compareTo(left);
                  }
                });
    try (Connection connection = Rig.plain(rig.db)) {
      backwards.accept(connection);
      run(
          connection,
          "CREATE TABLE t AS SELECT 'k' || i AS a"
              + Damage.series(2000)
              + "; CREATE INDEX i ON t(a COLLATE backwards)");
    }
    Damage.zero(rig.db, (int) (Files.size(rig.db) / 4096));
    assertRefused(
        Cause.MISSING_EXTENSION, () -> rig.walGuard().repair(rig.db, RepairOptions.defaults()));

    WalGuard withCollation = rig.builder().extensions(backwards).build();
    assertThat(withCollation.repair(rig.db, RepairOptions.defaults()).outcome())
        .isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(withCollation.diagnose(rig.db).findings())
        .noneMatch(finding -> finding.isProblem() || finding.message().contains("backwards"));
  }

  @Test
  void aBadFirstPageThatTheWalSupersedesIsNoDamage() throws Exception {
    Shop.create(rig.db, "PRAGMA journal_mode = WAL");
    Shop.crashAfter(rig.db, "CREATE TABLE pending(a)");
    Damage.zero(rig.db, 1);
    assertThat(findingsWithNothingChanged())
        .noneMatch(Finding::isProblem)
        .extracting(Finding::kind)
        .contains(Finding.Kind.SUPERSEDED_HEADER);
    assertRepairChangesNothing();
  }

  @ParameterizedTest
  @CsvSource({"AT_OPEN,99999999", "AT_OPEN,1", "IN_BACKGROUND,99999999"})
  void aCheckFindsDamageThatNoQueryTouches(Check check, long limit) throws Exception {
    Shop.create(rig.db, "PRAGMA journal_mode = WAL");
    Shop.zeroAnIndexLeaf(rig.db);
    CountDownLatch found = new CountDownLatch(1);
    WalGuard walGuard =
        rig.builder()
            .listener(
                event -> {
                  if (event.type() == Event.Type.DAMAGE_FOUND) {
                    found.countDown();
                  }
                })
            .build();
    GuardedDatabase db =
        rig.closeLater(
            walGuard.open(
                rig.db, OpenOptions.builder().check(check).fullCheckLimit(limit).build()));
    assertThat(found.await(check == Check.AT_OPEN && limit > 1 ? 0 : 60, TimeUnit.SECONDS))
        .isTrue();
    assertRefused(Cause.CORRUPT, () -> db.execute(tx -> run(tx, "DELETE FROM customers")));
    assertThat(db.<List<String>>read(c -> query(c, "SELECT count(*) FROM customers")))
        .containsExactly("300");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRepairAtOpenIsMadeOnlyIfItLosesNothing(boolean lossless) throws Exception {
    Shop.create(rig.db, "");
    Damage.zero(rig.db, Damage.pages(rig.db, lossless ? "by_customer" : "orders", "leaf").get(1));
    GuardedDatabase db =
        rig.closeLater(
            rig.walGuard().open(rig.db, OpenOptions.builder().repairAtOpen(true).build()));
    assertThat(db.state().writable()).isEqualTo(lossless);
    assertThat(rig.eventTypes().contains(Event.Type.REPAIRED)).isEqualTo(lossless);
  }

  @Test
  void aRunningApplicationRepairsAndCarriesOnPoolAndAll() throws Exception {
    Shop.create(rig.db, "PRAGMA journal_mode = WAL");
    Shop.zeroAnIndexLeaf(rig.db);
    GuardedDatabase db = rig.closeLater(rig.walGuard().open(rig.db));
    Connection pooled = rig.guarded();
    String throughIndex = "SELECT count(total) FROM orders INDEXED BY by_customer";
    run(pooled, "BEGIN; INSERT INTO customers VALUES ('new', 'in the WAL')");
    assertRefused(
        Cause.LOCKED, () -> db.repair(RepairOptions.builder().lockWait(Duration.ZERO).build()));
    run(pooled, "COMMIT");
    assertThatThrownBy(() -> db.read(c -> query(c, throughIndex)))
        .hasMessageContaining("SQLITE_CORRUPT");

    assertThat(pooled.unwrap(GuardedDatabase.class).repair(RepairOptions.defaults()).outcome())
        .isEqualTo(RepairReport.Outcome.REPAIRED);

    assertThat(catchThrowableOfType(SQLException.class, pooled::createStatement).getSQLState())
        .isEqualTo("08003");
    db.execute(tx -> run(tx, "INSERT INTO orders(customer, total) VALUES ('new', 1)"));
    assertThat(db.<List<String>>read(c -> query(c, throughIndex))).containsExactly("901");
    assertThat(query(rig.guarded(), "SELECT name FROM customers WHERE code = 'new'"))
        .containsExactly("in the WAL");
  }
}
