package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static dev.walguard.support.Rig.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.linux.NativeFiles;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Faults;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command, beside a program that knows nothing of walguard. */
@EnabledOnOs(OS.LINUX)
class RescueTest {
  @RegisterExtension final Rig rig = new Rig();

  private SqlClientProcess holder;
  private Process rescue;
  private BufferedReader lines;

  @BeforeEach
  void create() throws Exception {
    rig.create("WAL");
    holder = rig.outsider();
    holder.must(insertion("old"));
  }

  /** Returns its first line. */
  private String startRescue(String... flags) throws IOException {
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class).redirectErrorStream(true);
    launch.command().addAll(List.of("rescue", rig.db.toString()));
    launch.command().addAll(List.of(flags));
    rescue = Children.start(launch);
    rig.closeLater(() -> rescue.destroyForcibly().waitFor());
    lines = rescue.inputReader(UTF_8);
    return lines.readLine();
  }

  private String finish(int status) throws InterruptedException {
    String rest = lines.lines().collect(Collectors.joining("\n"));
    assertThat(rescue.waitFor()).as(rest).isEqualTo(status);
    return rest;
  }

  private RescueReport withoutWaiting() throws SQLException {
    return rig.walGuard().rescue(rig.db, RescueOptions.builder().waitForHolders(false).build());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "killed",
        "closes",
        "closes beside a second generation",
        "closes beside a checkpointed second generation"
      })
  void allThatTheHolderCommitsUntilItStopsComesBack(String end) throws Exception {
    rig.deleteSidecars();
    boolean second = end.contains("second");
    if (second) {
      rig.outsideWrites(
          insertion("new")
              + (end.contains("checkpointed") ? "; PRAGMA wal_checkpoint(TRUNCATE)" : ""));
    }

    assertThat(startRescue()).contains("1 commit", "stop pid " + holder.pid());
    holder.must(insertion("meanwhile"));
    holder.ask("PRAGMA wal_checkpoint");
    if (end.equals("killed")) {
      holder.close();
    } else {
      holder.must("close");
    }

    finish(end.contains("checkpointed") ? 1 : 0);
    assertThat(keys(rig.db))
        .containsExactlyInAnyOrderElementsOf(
            second
                ? List.of("base", "old", "meanwhile", "new")
                : List.of("base", "old", "meanwhile"));
    assertThat(rig.captures()).isEmpty();
  }

  @Test
  void aHolderThatHasCheckpointedBeforeIsReplayedWithItsUpdatesAndDeletes() throws Exception {
    holder.must("INSERT INTO notes SELECT i, zeroblob(300)" + Damage.series(100));
    holder.must("PRAGMA wal_checkpoint");
    holder.must("DELETE FROM notes WHERE key = 'old'");
    rig.deleteSidecars();
    assertThat(withoutWaiting().outcome()).isEqualTo(RescueReport.Outcome.STILL_HELD);
    holder.close();
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(keys(rig.db)).hasSize(101).doesNotContain("old");
  }

  @Test
  void aBackupThatWasCopiedUnderTheHolderGetsNoFrames() throws Exception {
    Path backup = rig.root.resolve("backup.db");
    Rig.script(backup, "PRAGMA journal_mode = WAL;" + Rig.SCHEMA + ";" + insertion("restored"));
    rig.deleteSidecars();
    shell("cp", backup.toString(), rig.db.toString());
    holder.must(insertion("later"));
    withoutWaiting();
    holder.close();
    rig.guarded().close();
    assertThat(keys(rig.db)).containsExactly("restored");
  }

  @Test
  void anInterruptedRescueExitsThreeAndALaterOneFinishesFromTheCapture() throws Exception {
    rig.deleteSidecars();
    assertThat(startRescue("--json")).contains("\"event\":\"secured\"");
    holder.must(insertion("meanwhile"));
    // Twice, as the timeout command does.
    rescue.toHandle().destroy();
    rescue.toHandle().destroy();
    assertThat(finish(3)).contains("\"outcome\":\"still_held\"");
    assertThat(holder.must("SELECT count(*) FROM notes")).isEqualTo("3");
    holder.close();

    assertThat(Cli.run(rig, "rescue", rig.db).status()).isZero();
    assertThat(keys(rig.db)).containsExactly("base", "old", "meanwhile");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "; PRAGMA wal_checkpoint(TRUNCATE)"})
  void theCurrentGenerationIsSavedFromAHolderThatExitsUnattended(String checkpoint)
      throws Exception {
    rig.deleteSidecars();
    rig.outsideWrites(
        "INSERT INTO notes SELECT i, zeroblob(300)" + Damage.series(100) + checkpoint);
    assertThat(Cli.run(rig, "rescue", rig.db, "--no-wait").status()).isEqualTo(3);
    holder.must(insertion("later"));
    holder.must("close");

    rig.rescue();

    assertThat(keys(rig.db)).hasSize(103).contains("old", "later", "77");
  }

  @Test
  void aDeletedDatabaseThatWasSavedWithoutWaitingComesBackWithADoubt() throws Exception {
    shell("rm", rig.db.toString(), rig.db + "-wal", rig.db + "-shm");
    assertThat(Cli.run(rig, "rescue", rig.db, "--no-wait").status()).isEqualTo(3);
    holder.must(insertion("later"));
    holder.must("close");

    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(keys(rig.db)).containsExactly("base", "old");
  }

  @Test
  void aWalIsCopiedUpToItsLastCommitWhileATransactionIsBeingWritten() throws Exception {
    rig.deleteSidecars();
    holder.must("PRAGMA cache_size = 1");
    holder.must("BEGIN");
    holder.must("INSERT INTO notes SELECT i, zeroblob(3000)" + Damage.series(200));
    withoutWaiting();
    assertThat(Files.size(rig.captures().get(0).resolve("wal"))).isLessThan(20_000);
    holder.close();
    rig.guarded().close();
    assertThat(keys(rig.db)).containsExactly("base", "old");
  }

  @Test
  void aDryRunReportsTheMergeAndLeavesNoTrace() throws Exception {
    rig.deleteSidecars();
    rig.outsideWrites(insertion("new"));
    Map<String, String> before = rig.snapshot();
    RescueReport report =
        rig.walGuard()
            .rescue(
                rig.db,
                RescueOptions.builder().job(RepairOptions.builder().dryRun(true).build()).build());
    assertThat(report.generations().get(0).tables())
        .extracting(TableMerge::inserted)
        .containsExactly(1L);
    assertThat(report.holders()).extracting(Holder::pid).containsOnly(holder.pid());
    assertThat(rig.snapshot()).isEqualTo(before);
  }

  @Test
  void aWalThatCannotBeReadFromHereIsExplained() throws Exception {
    rig.deleteSidecars();
    OpenFiles asOnMacOs =
        Faults.around(
            OpenFiles.class,
            new NativeFiles(new DiskLookup()),
            (method, arguments) -> {
              if (method.equals("open") && arguments[0].toString().startsWith("/proc")) {
                throw new IOException("not supported");
              }
            });
    WalGuard walGuard =
        rig.builder()
            .override(binder -> binder.bind(OpenFiles.class).toInstance(asOnMacOs))
            .build();
    assertThat(
            (Throwable)
                assertRefused(
                    Cause.DELETED_WAL, () -> walGuard.rescue(rig.db, RescueOptions.defaults())))
        .hasMessageContainingAll("macOS", "pid " + holder.pid());
  }

  @Test
  void aHealthyDatabaseInUseHasNothingToRescue() throws Exception {
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.NOTHING_WAITS);
    assertThat(rig.files().sideFolder()).doesNotExist();
    assertThat(Cli.run(rig, "rescue", rig.folder.resolve("missing.db")).status()).isEqualTo(2);
  }

  @Test
  void aDeletedDatabaseComesBackFromItsCapture() throws Exception {
    holder.must("close");
    Connection connection = rig.guarded();
    run(connection, insertion("guarded"));
    shell("sh", "-c", "rm " + rig.db + " " + rig.db + "-???");
    connection.close();
    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.INSTALLED);
    assertThat(keys(rig.db)).containsExactly("base", "old", "guarded");
  }

  @Test
  void rowsThatTheHolderCheckpointedBeneathASecondGenerationAreFound() throws Exception {
    holder.must("CREATE TABLE log(id INTEGER PRIMARY KEY, body)");
    holder.must("PRAGMA wal_checkpoint(TRUNCATE)");
    rig.deleteSidecars();
    rig.outsideWrites("INSERT INTO log VALUES (1000, 'new')");
    holder.must("INSERT INTO log SELECT i, zeroblob(300)" + Damage.series(100));
    holder.must("PRAGMA wal_checkpoint");
    holder.must("INSERT INTO log VALUES (101, 'last')");
    withoutWaiting();
    holder.close();
    rig.rescue();
    assertThat(query(rig.db, "SELECT count(*) FROM log")).containsExactly("102");
  }

  @Test
  void aRowThatTheHolderMayHaveDeletedAfterTheCaptureIsNotRestoredSilently() throws Exception {
    rig.deleteSidecars();
    rig.outsideWrites(insertion("new"));
    withoutWaiting();
    holder.must("DELETE FROM notes WHERE key = 'old'");
    holder.must("close");
    RescueReport report = rig.rescue();
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(report.generations())
        .flatExtracting(RescuedGeneration::tables)
        .flatExtracting(TableMerge::insertedKeys)
        .contains("'old'");
  }

  @Test
  void aNewDatabaseThatGotTheOldInodeGetsNoRowsUnasked() throws Exception {
    holder.must("close");
    try (Connection connection = rig.guarded()) {
      run(connection, insertion("guarded"));
      rig.deleteSidecars();
    }
    Files.delete(rig.db);
    rig.create("WAL");
    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.LEFT);
  }

  @Test
  void aDatabaseThatIsDeletedWhileTheRescueWaitsComesBack() throws Exception {
    rig.deleteSidecars();
    startRescue();
    Files.delete(rig.db);
    holder.close();
    finish(0);

    assertThat(keys(rig.db)).containsExactly("base", "old");
  }
}
