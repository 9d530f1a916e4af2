package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import dev.walguard.GuardedDatabase;
import dev.walguard.model.Event;
import dev.walguard.model.HistoryCommit;
import dev.walguard.support.Dump;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store is down, emptied or shared, or old commits leave it. */
@Slow
class StoreTroubleTest extends HistoryFixture {
  private final BreakableStores stores = new BreakableStores();

  @BeforeEach
  void create() throws SQLException {
    rig.adapters = stores;
    Ledger.create(rig.db, "");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void commitsWaitInTheSideFolderWhileTheStoreIsDown(boolean answersAreLost) throws Exception {
    record(2);
    stores.answersAreLost = answersAreLost;
    stores.broken = true;
    record(5);
    record(5);

    stores.broken = false;
    record(0);

    MoreFiles.deleteRecursively(rig.files().sideFolder());
    assertThat(commits()).hasSize(13).noneMatch(HistoryCommit::gap);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void aFullSpoolIsReportedAsLagAndCostsAGapButNoWrite() throws Exception {
    try (Connection connection = recording("&historySpoolLimit=1M")) {
      awaitRecorded();
      stores.broken = true;
      ledger.work(Ledger.on(connection), 1500);
      awaitEvent(Event.Type.HISTORY_LAGGING);
      ledger.work(Ledger.on(connection), 1500);
      assertThat(connection.unwrap(GuardedDatabase.class).historyLag().orElseThrow()).isPositive();

      stores.broken = false;
    }
    record(1);

    assertThat(commits()).anyMatch(HistoryCommit::gap);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void anEmptiedStoreGetsANewImage() throws Exception {
    record(5);
    MoreFiles.deleteRecursively(destination());

    try (Connection connection = recording("")) {
      ledger.work(Ledger.on(connection), 5);
      awaitRecorded();
    }

    assertThat(rig.events).anyMatch(event -> event.message().contains("no longer had the history"));
  }

  @Test
  void aCloneOfTheMachineIsFencedOffAndGetsAHistoryOfItsOwn() throws Exception {
    record(3);
    String id = verify().id();
    Path clone = rig.root.resolve("clone");
    Rig.shell("cp", "-a", rig.folder.toString(), clone.toString());
    record(3);
    List<String> original = Dump.of(rig.db);
    MoreFiles.deleteRecursively(rig.folder);
    Files.move(clone, rig.folder);
    ledger.transactions().subList(3, 6).clear();

    record(2);

    assertThat(verify().id()).isNotEqualTo(id);
    ledger.assertLatest(restoredLatest());
    assertThat(Dump.of(restored(options().id(id).build()))).isEqualTo(original);
  }

  @Test
  void retentionRemovesOldCommitsButKeepsTheStateBeforeACollapse() throws Exception {
    for (int run = 0; run < 6; run++) {
      try (Connection connection = recording("&historyRetention=1ms")) {
        if (run == 3) {
          ledger.commit(Ledger.on(connection), "DELETE FROM contacts");
        } else {
          ledger.work(Ledger.on(connection), 1);
        }
      }
    }

    assertThatThrownBy(() -> restored(2)).hasMessageContaining("no commit 2");
    assertThat(ledger.verifiedClock(restored(4))).isEqualTo(3);
    ledger.assertLatest(restoredLatest());
    assertThat(verify().findings()).isEmpty();
  }

  @Test
  void retentionKeepsTheCommitsBetweenAnImageAndACollapse() throws Exception {
    try (Connection connection = recording("")) {
      ledger.work(Ledger.on(connection), 5);
      ledger.commit(Ledger.on(connection), "DELETE FROM contacts");
    }
    for (int run = 0; run < 4; run++) {
      try (Connection connection = recording("&historyRetention=1ms")) {
        ledger.work(Ledger.on(connection), 1);
      }
    }

    assertThat(ledger.verifiedClock(restored(6))).isEqualTo(5);
    ledger.assertLatest(restoredLatest());
  }
}
