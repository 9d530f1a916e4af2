package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Dump;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import dev.walguard.support.WatchRun;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code walguard watch --history} beside a program that uses plain SQLite. */
class WatchedHistoryTest extends HistoryFixture {
  @BeforeEach
  void create() throws SQLException {
    Ledger.create(rig.db, "");
  }

  @Test
  void byDefaultNoTransactionFailsAndWhatIsMissedIsDeclared() throws Exception {
    WatchRun watch = watch();
    try (Connection plain = Rig.plain(rig.db)) {
      Rig.run(plain, "PRAGMA busy_timeout = 0");
      ledger.work(Ledger.on(plain), 1500);
    }
    watch.stop();

    List<HistoryCommit> commits = commits();
    assertThat(commits.size() == 1501 || commits.stream().anyMatch(HistoryCommit::gap)).isTrue();
    ledger.assertLatest(restoredLatest());
    assertThat(verify().whole()).isTrue();
  }

  @Test
  void withTheWriteLockNoCommitIsMissed() throws Exception {
    WatchRun watch = watch("--history-write-lock");
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 1500);
    }
    watch.stop();

    assertThat(commits()).hasSize(1501).noneMatch(HistoryCommit::gap);
    assertThat(ledger.verifiedClock(restored(1000))).isEqualTo(999);
  }

  @Test
  void itStepsAsideForARestoreAndBothBranchesStayRestorable() throws Exception {
    WatchRun watch = watch();
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 10);
    }
    awaitRecorded();
    List<String> abandoned = Dump.of(restoredLatest());

    rig.walGuard()
        .restoreFromHistory(rig.db, options().commit(5).build(), RepairOptions.defaults());
    ledger.transactions().subList(4, 10).clear();
    awaitRecorded();
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 2);
    }
    watch.stop();

    ledger.assertLatest(restoredLatest());
    assertThat(Dump.of(restored(11))).isEqualTo(abandoned);
    assertThat(commits()).extracting(HistoryCommit::branch).endsWith(1, 2, 2, 2);
  }

  @Test
  void aBackupThatIsCopiedOverTheDatabaseStartsABranch() throws Exception {
    byte[] backup = Files.readAllBytes(rig.db);
    WatchRun watch = watch();
    try (Connection plain = Rig.plain(rig.db)) {
      ledger.work(Ledger.on(plain), 10);
    }
    awaitRecorded();
    List<String> before = Dump.of(restoredLatest());
    await(() -> Files.size(rig.files().wal()) == 0);

    Files.write(rig.db, backup);
    ledger.transactions().clear();
    awaitRecorded();
    watch.stop();

    ledger.assertLatest(rig.db);
    assertThat(Dump.of(restored(11))).isEqualTo(before);
    assertThat(Iterables.getLast(commits()).branch()).isEqualTo(2);
  }
}
