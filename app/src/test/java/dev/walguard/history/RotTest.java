package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.GuardedDatabase;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.Rung;
import dev.walguard.support.Cli;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import dev.walguard.support.WatchRun;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages of a followed database change without a commit. */
class RotTest extends HistoryFixture {
  private static final int FLIPS = Integer.getInteger("rot.flips", 12);

  @BeforeEach
  void create() throws SQLException {
    Ledger.create(rig.db, "");
  }

  /** Another process does this, because closing the file here would drop this process's locks. */
  private void overwrite(long offset, byte[] bytes) throws IOException {
    Path patch = Files.write(rig.root.resolve("patch"), bytes);
    Rig.shell(
        "dd", "if=" + patch, "of=" + rig.db, "conv=notrunc", "oflag=seek_bytes", "seek=" + offset);
  }

  private byte[] mainFile() throws IOException {
    Rig.shell("cp", rig.db.toString(), rig.root.resolve("main").toString());
    return Files.readAllBytes(rig.root.resolve("main"));
  }

  private int offsetOfContact(int number) throws IOException {
    // The table's copy of the name follows the record's header, and the index's copy is followed by
    // a rowid.
    return new String(mainFile(), StandardCharsets.ISO_8859_1)
            .indexOf("\0Mcontact number " + number + " of")
        + 2;
  }

  private void rotContact() throws IOException {
    overwrite(offsetOfContact(300) + "contact number ".length(), new byte[] {'9'});
  }

  private Diagnosis diagnose() throws SQLException {
    return rig.walGuard().diagnose(rig.db);
  }

  private RepairReport repair(boolean acceptLoss) throws SQLException {
    return rig.walGuard().repair(rig.db, RepairOptions.builder().acceptLoss(acceptLoss).build());
  }

  @Test
  @Timeout(1800)
  void everyFlippedBitIsFoundAndRepairedExactly() throws Exception {
    record(30);
    Random random = new Random(1);
    for (int flip = 0; flip < FLIPS; flip++) {
      byte[] original = mainFile();
      int offset = flip == 0 ? 3 : random.nextInt(original.length);
      try (Connection connection = recording("")) {
        overwrite(offset, new byte[] {(byte) (original[offset] ^ (1 << random.nextInt(8)))});
        awaitEvent(Event.Type.DAMAGE_FOUND);
        assertThat(diagnose().findings())
            .as("byte " + offset)
            .anyMatch(finding -> finding.kind() == Finding.Kind.ROT);
        assertThat(connection.unwrap(GuardedDatabase.class).state().readable()).isTrue();
      }

      RepairReport report = repair(false);

      assertThat(report.rungs()).as("byte " + offset).containsExactly(Rung.RESTORE_PAGES);
      assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
      // An installation raises the header's counters.
      assertThat(Arrays.mismatch(mainFile(), 100, original.length, original, 100, original.length))
          .isEqualTo(-1);
    }
    ledger.assertLatest(rig.db);
  }

  @Test
  void rotIsNamedByRowAndReachesNeitherTheHistoryNorABackup() throws Exception {
    WatchRun watch = watch();
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 5);
      awaitRecorded();
      rotContact();
      assertThat(watch.await("damage_found").toString()).contains("table contacts");
      ledger.work(Ledger.on(plain), 5);
    }

    assertThat(diagnose().findings())
        .anyMatch(finding -> finding.message().endsWith("1 row, with the key 300."));
    assertThat(Cli.inProcess("backup", rig.db).status()).isEqualTo(3);
    watch.stop();
    // Nothing records these, so the next recorder must find the damage among their pages.
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 5);
    }
    record(1);
    ledger.assertLatest(restoredLatest());
    assertThat(commits()).extracting(HistoryCommit::branch).containsOnly(1);
    assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    ledger.assertLatest(rig.db);
  }

  @Test
  void rotThatTheApplicationRewritesIsDeclaredAndRevertedByRow() throws Exception {
    WatchRun watch = watch();
    rotContact();
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.commit(Ledger.on(plain), "DELETE FROM contacts WHERE id = 301");
    }
    watch.stop();

    assertThat(commits()).extracting(HistoryCommit::damage).containsExactly(false, true, false);
    assertThat(
            Cli.inProcess("restore", rig.db, "--commit", 3, "--output", rig.root.resolve("new.db"))
                .status())
        .isEqualTo(1);
    assertThat(diagnose().findings()).anyMatch(finding -> finding.message().endsWith("--commit 2"));
    assertThat(Cli.inProcess("revert", rig.db, "--commit", 2).status()).isZero();
    ledger.assertLatest(rig.db);
    assertThat(diagnose().healthy()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"zeroed", "truncated", "header"})
  void grossDamageLosesNothingWhileFollowedAndNeedsConsentOtherwise(String damage)
      throws Exception {
    for (boolean followed : List.of(true, false)) {
      record(10);
      WatchRun watch = followed ? watch() : null;
      switch (damage) {
        case "zeroed" -> overwrite(offsetOfContact(300) / 4096 * 4096L, new byte[3 * 4096]);
        case "truncated" -> Rig.shell("truncate", "-s", "50000", rig.db.toString());
        default -> overwrite(0, new byte[4096]);
      }
      if (watch != null) {
        watch.await("damage_found");
      } else {
        assertThat(repair(false).outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
      }

      RepairReport report = repair(!followed);
      assertThat(report.rungs()).containsExactly(Rung.RESTORE_PAGES);
      assertThat(report.outcome())
          .isEqualTo(
              followed ? RepairReport.Outcome.REPAIRED : RepairReport.Outcome.REPAIRED_WITH_LOSS);

      if (watch != null) {
        watch.stop();
      }
      ledger.assertLatest(rig.db);
    }
  }

  @Test
  void aDamagedPageThatAGapHasRecordedComesFromBeforeTheGap() throws Exception {
    record(5);
    overwrite(offsetOfContact(300) / 4096 * 4096L, new byte[4096]);
    record(5);

    assertThat(repair(true).rungs()).containsExactly(Rung.RESTORE_PAGES);
    ledger.assertLatest(rig.db);
  }

  @Test
  void aChangeThatNothingRecordedIsOnlyNotedAndNeverRepaired() throws Exception {
    record(5);
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 1);
    }

    assertThat(diagnose().healthy()).isTrue();
    assertThat(diagnose().findings())
        .anyMatch(finding -> finding.message().contains("cannot be told from a write"));
    assertThat(repair(true).outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
    ledger.assertLatest(rig.db);
  }

  @Test
  void aFewChangedPagesKeepTheWalButACopyOverTheFileStillHalts() throws Exception {
    byte[] backup = mainFile();
    try (Connection connection = rig.guarded()) {
      ledger.work(Ledger.on(connection), 5);
      rotContact();
      Rig.assertRefused(Cause.CORRUPT, () -> Rig.run(connection, "UPDATE clock SET n = 0"));
      assertThat(rig.captures()).isEmpty();
      assertThat(Rig.query(connection, "SELECT n FROM clock")).containsExactly("5");

      Rig.shell(
          "cp", Files.write(rig.root.resolve("backup"), backup).toString(), rig.db.toString());
      assertThat(connection.unwrap(GuardedDatabase.class).state().halt()).contains(Cause.REPLACED);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "FULL", "INCREMENTAL"})
  void aHealthyWorkloadRaisesNoAlarm(String autoVacuum) throws Exception {
    Rig.script(rig.db, "PRAGMA auto_vacuum = " + autoVacuum + "; VACUUM");
    try (Connection connection = recording("")) {
      Ledger.Client client = Ledger.on(connection);
      for (String step :
          List.of(
              "BEGIN; INSERT INTO audit VALUES (zeroblob(9000000)); ROLLBACK",
              "BEGIN; INSERT INTO audit VALUES (zeroblob(90000)); DELETE FROM audit WHERE typeof(what) = 'blob'; COMMIT",
              "SAVEPOINT a; INSERT INTO audit VALUES (zeroblob(9000000)); ROLLBACK TO a; UPDATE clock SET n = n; RELEASE a",
              "PRAGMA incremental_vacuum",
              "VACUUM")) {
        ledger.work(client, 20);
        client.run(step);
        assertThat(diagnose().findings()).as(step).noneMatch(Finding::isProblem);
        Rig.query(connection, "PRAGMA wal_checkpoint(TRUNCATE)");
      }
    }

    assertThat(diagnose().findings()).isEmpty();
    assertThat(rig.eventTypes()).doesNotContain(Event.Type.DAMAGE_FOUND);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void aMergeTakesItsAncestorFromTheHistory() throws Exception {
    SqlClientProcess application = rig.application(urlOptions());
    application.must("UPDATE clock SET n = 1");
    application.must("PRAGMA wal_checkpoint(TRUNCATE)");
    // A reader keeps the next commits from being checkpointed.
    SqlClientProcess reader = rig.outsider();
    reader.must("BEGIN");
    reader.must("SELECT * FROM clock");
    application.must("UPDATE accounts SET balance = 7 WHERE name = 'a1'");
    application.must("DELETE FROM accounts WHERE name = 'a2'");
    await(() -> commits().size() == 4);
    application.close();
    reader.close();
    rig.deleteSidecars();
    rig.outsideWrites("UPDATE accounts SET balance = 8 WHERE name = 'a3'");

    RescueReport report = rig.rescue(rig.rescue().generations().get(0).name());

    assertThat(report.generations())
        .as(report.toString())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.MERGED);
    assertThat(Rig.query(rig.db, "SELECT balance FROM accounts WHERE name IN ('a1', 'a2', 'a3')"))
        .containsExactly("7", "8");
  }

  @Test
  void aMergeFindsItsAncestorAlsoIfTheWalRestartedAfterItsDeletion() throws Exception {
    WatchRun watch = watch("--no-heal");
    SqlClientProcess application = rig.outsider();
    application.must("UPDATE accounts SET balance = 6 WHERE name = 'a1'");
    application.must("PRAGMA wal_checkpoint(RESTART)");
    await(() -> commits().size() == 2);
    watch.kill();
    rig.deleteSidecars();
    application.must("UPDATE accounts SET balance = 7 WHERE name = 'a1'");
    application.must("DELETE FROM accounts WHERE name = 'a2'");
    rig.outsideWrites("INSERT INTO audit VALUES ('second'); PRAGMA wal_checkpoint");
    rig.walGuard().rescue(rig.db, RescueOptions.builder().waitForHolders(false).build());
    application.close();

    RescueReport report = rig.rescue();

    assertThat(report.generations())
        .as(report.toString())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.MERGED);
    assertThat(
            Rig.query(
                rig.db,
                "SELECT balance FROM accounts WHERE name IN ('a1', 'a2') UNION ALL SELECT * FROM audit"))
        .containsExactlyInAnyOrder("7", "second", "a2");
  }
}
