package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Event;
import dev.walguard.model.HistoryCommit;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A JVM with {@code history=} in its URL. */
class RecordingTest extends HistoryFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "PRAGMA page_size = 512",
        "PRAGMA page_size = 65536",
        "PRAGMA auto_vacuum = FULL",
        "PRAGMA encoding = 'UTF-16le'"
      })
  void everyCommitCanBeRestored(String pragmas) throws Exception {
    Ledger.create(rig.db, pragmas);
    record(40);

    assertThat(commits()).hasSize(41).noneMatch(HistoryCommit::gap);
    for (int commit = 1; commit <= 41; commit += 5) {
      assertThat(ledger.verifiedClock(restored(commit))).isEqualTo(commit - 1);
    }
    assertThat(restoredLatest()).hasSameBinaryContentAs(rig.db);
    assertThat(verify().whole()).isTrue();
  }

  @Test
  void aCommitNamesTheTablesThatItChanged() throws Exception {
    Ledger.create(rig.db, "");
    try (Connection connection = recording("")) {
      Rig.run(connection, "INSERT INTO entries(note) VALUES (hex(zeroblob(9000)))");
      // This changes nothing but an overflow page.
      Rig.run(connection, "UPDATE entries SET note = substr(note, 2) || '1'");
      Rig.run(connection, "VACUUM");
      Rig.run(connection, "UPDATE accounts SET balance = 1");
      Rig.run(connection, "DROP TABLE audit");
    }

    List<List<String>> tables = commits().stream().map(HistoryCommit::tables).toList();
    assertThat(tables.get(1)).containsExactly("entries", "sqlite_sequence");
    assertThat(tables.get(2)).containsExactly("entries");
    assertThat(tables.get(4)).containsExactly("accounts");
    assertThat(tables.get(5)).containsExactly("audit", "sqlite_schema");
  }

  @Test
  void aWriterAtFullSpeedIsNeverBusyAndItsWalStaysBounded() throws Exception {
    Ledger.create(rig.db, "");
    int commits = 1500;
    long largestWal = 0;
    try (Connection connection = recording("&busy_timeout=0&synchronous=OFF")) {
      for (int i = 0; i < commits; i++) {
        Rig.run(connection, "BEGIN");
        Rig.query(connection, "SELECT n FROM clock");
        Rig.run(
            connection,
            "REPLACE INTO entries(id, note) VALUES (1, printf('%.*c', 100000, " + i % 10 + "))");
        Rig.run(connection, "UPDATE clock SET n = n + 1; COMMIT");
        largestWal = Math.max(largestWal, Files.size(rig.files().wal()));
      }
    }

    assertThat(largestWal).isLessThan(commits * 100_000L * 2 / 3);
    assertThat(commits()).hasSize(commits + 1).noneMatch(HistoryCommit::gap);
    assertThat(restoredLatest()).hasSameBinaryContentAs(rig.db);
  }

  @Test
  void anotherProcesssCommitsAndCheckpointsAreRecordedToo() throws Exception {
    Ledger.create(rig.db, "");
    try (Connection connection = recording("")) {
      SqlClientProcess outsider = rig.outsider();
      for (String mode : List.of("PASSIVE", "FULL", "RESTART", "TRUNCATE")) {
        ledger.work(Ledger.on(outsider), 5);
        outsider.must("PRAGMA wal_checkpoint(" + mode + ")");
        ledger.work(Ledger.on(connection), 5);
      }
      outsider.must("close");
    }

    assertThat(commits()).hasSize(41).noneMatch(HistoryCommit::gap);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void aGuardedConnectionsPassiveCheckpointBringsTheMainFileUpToDate() throws Exception {
    Ledger.create(rig.db, "");
    Path copy = rig.root.resolve("copy.db");
    try (Connection connection = recording("")) {
      ledger.work(Ledger.on(connection), 5);
      Rig.query(connection, "PRAGMA wal_checkpoint(PASSIVE)");
      Rig.shell("cp", rig.db.toString(), copy.toString());
    }

    ledger.assertLatest(copy);
  }

  @Test
  void aSecondProcessTakesOverWhenTheRecorderExits() throws Exception {
    Ledger.create(rig.db, "");
    SqlClientProcess first = rig.application(urlOptions());
    awaitRecorded();
    try (Connection second = recording("")) {
      ledger.work(Ledger.on(second), 10);
      first.exit();
      ledger.work(Ledger.on(second), 10);
      awaitRecorded();
    }

    assertThat(commits()).hasSize(21).noneMatch(HistoryCommit::gap);
  }

  @Test
  void sigtermRecordsTheLastCommits() throws Exception {
    Ledger.create(rig.db, "");
    SqlClientProcess application = rig.application(urlOptions());
    ledger.work(Ledger.on(application), 10);

    ProcessHandle process = ProcessHandle.of(application.pid()).orElseThrow();
    process.destroy();
    process.onExit().join();

    ledger.assertLatest(restoredLatest());
  }

  @Test
  void afterAKillItResumesExactlyIfTheWalIsStillThere() throws Exception {
    Ledger.create(rig.db, "");
    SqlClientProcess application = rig.application(urlOptions());
    ledger.work(Ledger.on(application), 5);
    awaitRecorded();
    ledger.work(Ledger.on(application), 5);
    application.close();

    record(5);

    assertThat(commits()).hasSize(16).noneMatch(HistoryCommit::gap);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void commitsThatNobodyRecordedBecomeOneDeclaredGap() throws Exception {
    Ledger.create(rig.db, "");
    record(5);
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 5);
    }
    record(5);

    assertThat(rig.eventTypes()).contains(Event.Type.HISTORY_GAP);
    assertThat(commits())
        .hasSize(12)
        .filteredOn(HistoryCommit::gap)
        .extracting(HistoryCommit::id)
        .containsExactly(7L);
    assertThat(ledger.verifiedClock(restored(7))).isEqualTo(10);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void aDeletedWalThatIsHealedLosesNoCommit() throws Exception {
    Ledger.create(rig.db, "");
    try (Connection connection = recording("&onLoss=heal")) {
      ledger.work(Ledger.on(connection), 5);
      rig.deleteSidecars();
      ledger.work(Ledger.on(connection), 5);
    }

    ledger.assertLatest(rig.db);
    ledger.assertLatest(restoredLatest());
    assertThat(verify().whole()).isTrue();
  }

  @Test
  void aGuardedConnectionCanLeaveWalModeAndComeBack() throws Exception {
    Ledger.create(rig.db, "");
    try (Connection connection = recording("")) {
      ledger.work(Ledger.on(connection), 3);
      assertThat(Rig.query(connection, "PRAGMA journal_mode = DELETE")).containsExactly("delete");
      ledger.work(Ledger.on(connection), 3);
      assertThat(Rig.query(connection, "PRAGMA journal_mode = WAL")).containsExactly("wal");
      ledger.work(Ledger.on(connection), 3);
    }

    assertThat(ledger.verifiedClock(restored(4))).isEqualTo(3);
    assertThat(ledger.verifiedClock(restored(lastCommit() - 1))).isEqualTo(8);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void aDatabaseWithARollbackJournalGetsPointsAndIsToldSo() throws Exception {
    Ledger.create(rig.db, "");
    Rig.query(rig.db, "PRAGMA journal_mode = DELETE");
    record(5);

    assertThat(rig.events).anyMatch(event -> event.message().contains("rollback journal"));
    assertThat(commits()).extracting(HistoryCommit::gap).containsExactly(false, true);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void theHistoryIsNoMoreReadableThanTheDatabase() throws Exception {
    Ledger.create(rig.db, "");
    Files.setPosixFilePermissions(rig.db, PosixFilePermissions.fromString("rw-------"));
    record(1);

    for (Path file : storedFiles()) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .endsWith("------");
    }
    assertThat(rig.events).anyMatch(event -> event.message().contains("on the same device"));
  }

  @Test
  void openingWithoutWritingAddsNothing() throws Exception {
    Ledger.create(rig.db, "");
    record(3);
    List<Path> before = storedFiles();

    record(0);

    assertThat(storedFiles()).isEqualTo(before);
  }
}
