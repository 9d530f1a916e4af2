package dev.walguard.cli;

import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.domain.watch.Watcher;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The watcher's rounds are made by hand here, so that each fault falls exactly between two of them.
 */
@EnabledOnOs(OS.LINUX)
@Timeout(90)
@Slow
class WatchedLossTest {
  @RegisterExtension final Rig rig = new Rig();
  private final List<String> events = new ArrayList<>();
  private Watcher watcher;
  private SqlClientProcess program;
  private Path backup;

  private void begin(String journalMode, boolean heals, boolean savesDeleted) throws Exception {
    rig.create(journalMode);
    backup = Files.copy(rig.db, rig.root.resolve("backup.db"));
    Watcher.Settings settings =
        new Watcher.Settings(
            Optional.empty(),
            Optional.empty(),
            RepairOptions.defaults(),
            Long.MAX_VALUE,
            0,
            heals,
            savesDeleted);
    watcher =
        rig.closeLater(
            Bootstrap.defaults()
                .watcher(rig.db, settings, Progress.NONE, notice -> events.add(notice.event())));
    program = rig.outsider();
    program.must(insertion("one"));
    watcher.runRound();
  }

  private void begin() throws Exception {
    begin("WAL", true, true);
  }

  private void perform(String step) throws IOException {
    switch (step) {
      case "stop" -> program.must("close");
      case "kill" -> program.close();
      case "rm" -> shell("rm", "-f", rig.db + "-wal", rig.db + "-shm");
      case "cp" -> shell("cp", backup.toString(), rig.db.toString());
      default -> program.must(insertion(step));
    }
    watcher.runRound();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rm two stop",
        "rm two kill",
        "stop rm",
        "kill rm",
        "rm two rm kill",
        "rm two kill rm"
      })
  void aPlainOpenFindsEveryCommitWithoutARescue(String steps) throws Exception {
    begin();
    for (String step : steps.split(" ")) {
      perform(step);
    }
    assertThat(keys(rig.db))
        .isEqualTo(steps.contains("two") ? List.of("base", "one", "two") : List.of("base", "one"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stop rm cp",
        "stop cp rm",
        "rm stop cp",
        "rm cp stop",
        "cp rm stop",
        "cp stop rm",
        "kill rm cp",
        "kill cp rm",
        "rm kill cp",
        "rm cp kill",
        "cp rm kill",
        "cp kill rm"
      })
  void aRestoredBackupIsNeverOverlaidWithTheOldWal(String steps) throws Exception {
    begin();
    for (String step : steps.split(" ")) {
      perform(step);
    }
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void aSecondProgramSharesTheWalThatWasLinkedBack() throws Exception {
    begin();
    perform("rm");
    rig.outsideWrites(insertion("second"));
    perform("two");
    perform("stop");

    assertThat(events).contains("healed").doesNotContain("deleted_wal");
    assertThat(keys(rig.db)).containsExactly("base", "one", "second", "two");
  }

  @Test
  void aWalThatSqliteRemovedIsNotLinkedBack() throws Exception {
    begin();
    perform("stop");

    assertThat(rig.files().wal()).doesNotExist();
    assertThat(rig.links()).isEmpty();
    assertThat(events).isEmpty();
  }

  @Test
  void withoutHealingTheWalIsSavedAndReplayedAfterAKill() throws Exception {
    begin("WAL", false, true);
    perform("rm");
    assertThat(rig.files().wal()).doesNotExist();
    assertThat(watcher.gauges().healthy()).contains(false);
    perform("two");
    perform("kill");

    assertThat(keys(rig.db)).containsExactly("base", "one", "two");
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aDatabaseIsSavedEvenIfItsProgramDiesBeforeTheNextRound(String journalMode) throws Exception {
    begin(journalMode, true, true);
    shell("rm", "-f", rig.db.toString(), rig.db + "-wal", rig.db + "-shm");
    perform("kill");
    assertThat(watcher.gauges().healthy()).contains(false);

    rig.rescue();
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void aDeletedDatabaseIsNotSavedIfThatIsTurnedOff() throws Exception {
    begin("WAL", true, false);
    shell("rm", rig.db.toString(), rig.db + "-wal", rig.db + "-shm");
    watcher.runRound();
    perform("kill");

    assertThat(rig.captures()).isEmpty();
    assertThat(rig.links()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aReplacedDatabaseStaysReplacedUntilItsRowsAreAskedFor(String journalMode) throws Exception {
    begin(journalMode, true, true);
    shell("mv", backup.toString(), rig.db.toString());
    watcher.runRound();
    perform("stop");
    assertThat(events).contains("replaced");
    assertThat(keys(rig.db)).containsExactly("base");

    rig.rescue(rig.rescue().generations().get(0).name());
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void theWalOfAReplacedDatabaseIsNeverLinkedOntoTheReplacement() throws Exception {
    begin();
    perform("rm");
    shell("mv", backup.toString(), rig.db.toString());
    watcher.runRound();
    perform("two");
    perform("kill");

    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void theWalOfADeletedFolderIsSavedEvenIfItsProgramDiesBeforeTheNextRound() throws Exception {
    begin();
    shell("mv", rig.folder.toString(), rig.root + "/old");
    shell("rm", "-r", rig.root + "/old");
    Files.createDirectory(rig.folder);
    perform("kill");

    rig.rescue();
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void anOlderCopyOfTheSameWalIsNoSecondGeneration() throws Exception {
    begin("WAL", false, true);
    shell("cp", rig.db + "-wal", rig.root + "/older-wal");
    perform("two");
    shell("mv", rig.root + "/older-wal", rig.db + "-wal");
    watcher.runRound();
    perform("kill");

    assertThat(keys(rig.db)).containsExactly("base", "one", "two");
  }

  @Test
  void anOlderCopyOfTheWalIsNotLeftOverANewerDatabase() throws Exception {
    begin("WAL", false, true);
    shell("cp", rig.db + "-wal", rig.root + "/older-wal");
    perform("two");
    program.must("PRAGMA wal_checkpoint");
    shell("mv", rig.root + "/older-wal", rig.db + "-wal");
    watcher.runRound();
    perform("stop");

    assertThat(keys(rig.db)).containsExactly("base", "one", "two");
  }

  @Test
  void aSavedDatabaseTakesThePlaceOfOneWithoutTables() throws Exception {
    begin();
    shell("rm", rig.db.toString(), rig.db + "-wal", rig.db + "-shm");
    perform("kill");
    rig.outsideWrites("PRAGMA journal_mode = WAL");

    rig.rescue(rig.rescue().generations().get(0).name());
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void commitsThatWereCheckpointedBeneathASecondWalAreMerged() throws Exception {
    begin();
    program.must("PRAGMA wal_checkpoint");
    rig.deleteSidecars();
    SqlClientProcess second = rig.outsider();
    second.must(insertion("second"));
    program.must("UPDATE notes SET key = 'two' WHERE key = 'one'");
    program.must("PRAGMA wal_checkpoint");
    watcher.runRound();
    program.must("close");
    second.must("close");
    watcher.runRound();

    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(keys(rig.db)).contains("base", "second", "two");
  }

  @Test
  void aMergeCutsOffThePagesBehindTheDeclaredEnd() throws Exception {
    begin();
    long declared = Files.size(backup);
    Files.write(backup, new byte[5 * 4096], StandardOpenOption.APPEND);
    shell("mv", backup.toString(), rig.db.toString());
    perform("kill");
    assertThat(rig.files().wal()).as("the old WAL beside the replacement").doesNotExist();

    rig.rescue(rig.rescue().generations().get(0).name());
    assertThat(Files.size(rig.db)).isEqualTo(declared);
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void aSecondProgramCanStartAgainWhileCheckpointsAreHeldBack() throws Exception {
    begin("WAL", false, true);
    perform("rm");
    rig.outsideWrites(insertion("second"));
    watcher.runRound();

    rig.outsideWrites(insertion("third"));
    perform("stop");
    rig.rescue();
    assertThat(Rig.query(rig.db, "SELECT key FROM notes")).contains("one", "second", "third");
  }

  @Test
  void aTruncatedMainFileIsReported() throws Exception {
    begin();
    shell("truncate", "--size=-4096", rig.db.toString());
    watcher.runRound();

    assertThat(events).contains("damage_found");
  }

  @Test
  void aWalThatWasTruncatedAndThenDeletedIsReportedAsDamaged() throws Exception {
    begin("WAL", false, true);
    perform("two");
    shell("truncate", "--size=-100", rig.db + "-wal");
    shell("rm", rig.db.toString(), rig.db + "-wal", rig.db + "-shm");
    perform("kill");

    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void aSecondShmBesideTheWalIsADoubt() throws Exception {
    begin();
    shell("rm", rig.db + "-shm");
    rig.outsideWrites(insertion("second"));

    RescueReport report =
        rig.walGuard().rescue(rig.db, RescueOptions.builder().waitForHolders(false).build());
    assertThat(report.findings())
        .anyMatch(
            finding -> finding.isProblem() && finding.message().contains("overwritten each other"));
  }

  @Test
  void rowsThatATruncatedWalsCheckpointDestroysAreSavedFirst() throws Exception {
    begin();
    program.must("PRAGMA wal_checkpoint(TRUNCATE)");
    program.must(insertion("two"));
    shell("truncate", "--size=0", rig.db + "-wal");
    program.must("CREATE TABLE other(x)");
    watcher.runRound();
    assertThat(events).contains("damaged_wal");
    assertThat(watcher.gauges().healthy()).contains(false);
    perform("stop");
    assertThatThrownBy(() -> keys(rig.db))
        .as("the program's checkpoint damages the file")
        .isNotNull();

    RescueReport report = rig.rescue(rig.rescue().generations().get(0).name());
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void aRescueSavesTheDatabaseUnderATruncatedWalAndDoesNotSucceed() throws Exception {
    begin();
    shell("truncate", "--size=0", rig.db + "-wal");

    RescueReport report =
        rig.walGuard().rescue(rig.db, RescueOptions.builder().waitForHolders(false).build());
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.STILL_HELD);
    assertThat(rig.captures())
        .singleElement()
        .satisfies(
            capture -> assertThat(capture.resolve(CopyStore.MAIN)).hasSameBinaryContentAs(backup));
  }

  @Test
  void checkpointsOfEveryKindAreNotTakenForDamage() throws Exception {
    begin();
    program.must("PRAGMA journal_size_limit = 0");
    for (String mode : List.of("PASSIVE", "FULL", "RESTART", "TRUNCATE")) {
      program.must("PRAGMA wal_checkpoint(" + mode + ")");
      watcher.runRound();
      perform(mode);
    }
    program.must("VACUUM");
    perform("stop");

    assertThat(events).isEmpty();
  }

  @Test
  void aRescueHealsThroughTheWatchersLinks() throws Exception {
    begin();
    rig.deleteSidecars();

    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.HEALED);
    rig.outsideWrites(insertion("second"));
    perform("two");
    perform("stop");
    assertThat(keys(rig.db)).containsExactly("base", "one", "second", "two");
  }

  @Test
  void aWalIsNotLinkedBackOntoAMainFileThatHasChanged() throws Exception {
    begin();
    rig.deleteSidecars();
    shell("cp", backup.toString(), rig.db.toString());

    rig.walGuard().rescue(rig.db, RescueOptions.builder().waitForHolders(false).build());
    assertThat(rig.files().wal()).doesNotExist();
  }
}
