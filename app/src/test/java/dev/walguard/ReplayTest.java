package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.Setback;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.SidecarLinkStore;
import dev.walguard.sqlite.format.FileWalReader;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.io.FileBytes;
import dev.walguard.sqlite.store.CaptureFolder;
import dev.walguard.sqlite.store.DamageFile;
import dev.walguard.sqlite.store.LinkFolders;
import dev.walguard.support.Damage;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the next open makes of a WAL that was deleted before its process was killed. */
@EnabledOnOs(OS.LINUX)
class ReplayTest {
  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void create() throws SQLException {
    rig.create("WAL");
  }

  private SqlClientProcess applicationThatCommitted(String... keys) throws IOException {
    SqlClientProcess application = rig.application("");
    for (String key : keys) {
      application.must(insertion(key));
    }
    return application;
  }

  private void unlinkAndKill(SqlClientProcess application) throws IOException {
    rig.deleteSidecars();
    application.close();
  }

  private void reopen() throws SQLException {
    rig.guarded().close();
  }

  @Test
  void linksLastUntilTheLastProcessClosesCleanly() throws Exception {
    SqlClientProcess other = applicationThatCommitted("other");
    Connection connection = rig.guarded();
    assertThat(rig.links())
        .singleElement()
        .satisfies(
            links -> {
              assertThat(Files.isSameFile(links.walLink(), rig.files().wal())).isTrue();
              assertThat(Files.isSameFile(links.shmLink(), rig.files().shm())).isTrue();
            });
    connection.close();
    assertThat(rig.links()).hasSize(1);
    other.must("close");
    assertThat(rig.links()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRAGMA journal_mode = DELETE", "PRAGMA locking_mode = EXCLUSIVE"})
  void noLinkOutlivesAWalThatSqliteItselfRemoved(String pragma) throws Exception {
    try (Connection connection = rig.guarded()) {
      run(connection, insertion("before") + ";" + pragma + ";" + insertion("after"));
    }
    assertThat(rig.links()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"both", "-wal", "renamed", "after a checkpoint", "and read since"})
  void commitsSurviveAnUnlinkAndAKill(String how) throws Exception {
    SqlClientProcess application = applicationThatCommitted("one");
    if (how.contains("checkpoint")) {
      application.must("PRAGMA wal_checkpoint");
    }
    application.must(insertion("two"));
    switch (how) {
      case "-wal" -> Files.delete(rig.files().wal());
      case "renamed" -> Files.move(rig.files().wal(), rig.folder.resolve("moved"));
      default -> rig.deleteSidecars();
    }
    application.close();
    if (how.contains("read")) {
      assertThat(keys(rig.db)).containsExactly("base");
    }
    assertThat(rig.walGuard().diagnose(rig.db).nextCommand()).contains("walguard rescue " + rig.db);

    reopen();

    assertThat(keys(rig.db)).containsExactly("base", "one", "two");
    assertThat(rig.eventTypes()).containsExactly(Event.Type.REPLAYED);
    assertThat(rig.links()).isEmpty();
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
  }

  @Test
  void anAttachReplaysToo() throws Exception {
    unlinkAndKill(applicationThatCommitted("one"));
    try (Connection connection =
        rig.walGuard().dataSource("jdbc:walguard::memory:").getConnection()) {
      run(connection, "ATTACH '" + rig.db + "' AS other");
      assertThat(query(connection, "SELECT key FROM other.notes")).contains("one");
    }
  }

  @Test
  void aReadOnlyOpenTellsOfTheGenerationAndLeavesItToBeReplayed() throws Exception {
    unlinkAndKill(applicationThatCommitted("one"));
    rig.guarded("?open_mode=1").close();
    assertThat(rig.eventTypes()).containsExactly(Event.Type.CAPTURE_WAITING);
    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.REPLAYED);
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void withoutLinksACommitThatRacesTheUnlinkIsCapturedBeforeItIsAcknowledged() throws Exception {
    SidecarLinkStore impossible =
        Faults.around(
            SidecarLinkStore.class,
            new LinkFolders(new DiskLookup()),
            (method, unused) -> {
              if (method.equals("createLinks")) {
                throw new IOException("operation not supported");
              }
            });
    Connection connection =
        rig.closeLater(
            rig.builder()
                .override(binder -> binder.bind(SidecarLinkStore.class).toInstance(impossible))
                .build()
                .dataSource("jdbc:walguard:" + rig.db)
                .getConnection());
    Rig.define(
        connection,
        "unlink",
        () -> {
          rig.deleteSidecars();
          return "gone";
        });
    run(connection, "INSERT INTO notes VALUES (unlink(), '')");
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "gone");
    assertRefused(Cause.DELETED_WAL, () -> connection.unwrap(GuardedDatabase.class).heal());
    connection.close();

    reopen();
    assertThat(keys(rig.db)).containsExactly("base", "gone");
    assertThat(rig.captures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "an identical backup copied over it",
        "a backup renamed over it",
        "a new database"
      })
  void oldFramesNeverGoOver(String what) throws Exception {
    Path backup = Files.copy(rig.db, rig.root.resolve("backup.db"));
    unlinkAndKill(applicationThatCommitted("one"));
    if (what.contains("copied")) {
      shell("cp", "-p", backup.toString(), rig.db.toString());
    } else if (what.contains("renamed")) {
      Files.move(backup, rig.db, StandardCopyOption.REPLACE_EXISTING);
    } else {
      Files.delete(rig.db);
      rig.create("WAL");
    }

    reopen();
    reopen();

    assertThat(rig.eventTypes())
        .containsExactly(Event.Type.CAPTURE_WAITING, Event.Type.CAPTURE_WAITING);
    assertThat(Files.readAllLines(rig.root.resolve("home/events.jsonl"))).hasSize(2);
    assertThat(rig.walGuard().diagnose(rig.db).findings())
        .anyMatch(
            finding ->
                finding.kind() == Finding.Kind.CAPTURE_WAITING
                    && finding.message().contains("--generation"));
    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.LEFT);
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWaitingGenerationIsDiscardedOrMergedByName(boolean discard) throws Exception {
    unlinkAndKill(applicationThatCommitted("one"));
    rig.outsideWrites(insertion("outside"));
    String name = rig.rescue().generations().get(0).name();
    reopen();
    assertThat(assertRefused(Cause.IO, () -> rig.rescue("nonsense")).setback())
        .isEqualTo(Setback.BAD_INPUT);

    rig.walGuard()
        .rescue(rig.db, RescueOptions.builder().addGenerations(name).discard(discard).build());

    assertThat(keys(rig.db))
        .containsExactlyElementsOf(
            discard ? List.of("base", "outside") : List.of("base", "outside", "one"));
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
  }

  @Test
  void aKeptWalThatAnOutsiderCheckpointedIsRemovedAndBringsNoDeletedRowBack() throws Exception {
    applicationThatCommitted("one", "two").close();
    rig.outsideWrites(insertion("three"));
    rig.outsideWrites("DELETE FROM notes WHERE key = 'one'");
    assertThat(rig.links()).hasSize(1);
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();

    reopen();

    assertThat(rig.events).isEmpty();
    assertThat(rig.links()).isEmpty();
    assertThat(keys(rig.db)).containsExactly("base", "two", "three");
  }

  @Test
  void aRepairAfterAKillLeavesNoGenerationBehind() throws Exception {
    applicationThatCommitted("one").close();
    Path backup = rig.root.resolve("backup.db");
    Rig.script(backup, Rig.SCHEMA);
    rig.walGuard().restore(rig.db, backup, RepairOptions.defaults());
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUnfinishedCheckpointRefusesOpensUntilRescueHasInstalledTheWhole(boolean soundAlone)
      throws Exception {
    SqlClientProcess application = applicationThatCommitted();
    application.must(
        soundAlone ? "BEGIN" : "INSERT INTO notes SELECT i, zeroblob(300)" + Damage.series(100));
    application.must("UPDATE notes SET body = 'new' WHERE key = 'base'");
    application.must(soundAlone ? "PRAGMA user_version = 2" : "SELECT 1");
    application.must(soundAlone ? "COMMIT" : "SELECT 1");
    application.close();
    interruptCheckpoint();
    rig.deleteSidecars();

    assertThat((Throwable) assertRefused(Cause.DELETED_WAL, rig::guarded))
        .hasMessageContaining("walguard rescue");
    assertRefused(Cause.DELETED_WAL, () -> rig.walGuard().checkBeforeOpen(rig.db));
    assertRefused(
        Cause.DELETED_WAL,
        () -> rig.walGuard().rescue(rig.db, RescueOptions.builder().discard(true).build()));
    if (!soundAlone) {
      assertRefused(
          Cause.DELETED_WAL,
          () -> rig.walGuard().repair(rig.db, RepairOptions.builder().acceptLoss(true).build()));
    }
    RescueReport report = rig.rescue();

    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(report.generations())
        .extracting(RescuedGeneration::action)
        .containsExactly(RescuedGeneration.Action.INSTALLED);
    assertThat(keys(rig.db)).hasSize(soundAlone ? 1 : 101);
    assertThat(query(rig.db, "SELECT body FROM notes WHERE key = 'base'")).containsExactly("new");
    reopen();
  }

  /** Does what a checkpoint has done once it has written its first page. */
  private void interruptCheckpoint() throws IOException {
    try (FileBytes wal = new FileBytes(rig.files().wal())) {
      int frames = new FileWalReader().read(wal).committed().size();
      Damage.write(
          rig.files().shm(),
          128,
          ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()).putInt(frames).array());
      Damage.write(rig.db, 0, new FileWalReader().ofWal(wal).orElseThrow().page(1));
    }
  }

  @Test
  void aCheckpointThatAReaderHeldBackIsMadeWholeByTheReplay() throws Exception {
    SqlClientProcess application = applicationThatCommitted();
    application.must("INSERT INTO notes SELECT i, zeroblob(300)" + Damage.series(100));
    SqlClientProcess reader = rig.outsider();
    reader.must("BEGIN");
    reader.must("SELECT count(*) FROM notes");
    application.must(insertion("late"));
    application.must("PRAGMA wal_checkpoint");
    reader.close();
    unlinkAndKill(application);

    assertRefused(Cause.DELETED_WAL, () -> rig.guarded("?open_mode=1"));
    reopen();

    assertThat(keys(rig.db)).hasSize(102);
  }

  @Test
  void sidecarsThatWereRenamedAreFoundByTheirLinksEvenBehindNewOnes() throws Exception {
    SqlClientProcess application = applicationThatCommitted("one");
    Files.move(rig.files().wal(), rig.root.resolve("a"));
    Files.move(rig.files().shm(), rig.root.resolve("b"));
    rig.outsideWrites("SELECT count(*) FROM notes");
    assertThat((Throwable) assertRefused(Cause.DELETED_WAL, rig::guarded))
        .hasMessageContaining("pid " + application.pid());
  }

  @Test
  void aCaptureThatDoesNotMatchItsManifestIsNeitherUsedNorRemoved() throws Exception {
    SqlClientProcess application = applicationThatCommitted("one", "two");
    rig.deleteSidecars();
    application.must("close");
    shell("rm", "-r", rig.files().sideFolder().resolve("links").toString());
    Path wal = rig.captures().get(0).resolve("wal");
    Damage.write(wal, 200, new byte[] {1, 2, 3});

    reopen();

    assertThat(rig.rescue().findings())
        .anyMatch(finding -> finding.isProblem() && finding.message().contains("checksum"));
    assertThat(keys(rig.db)).containsExactly("base");
    assertThat(wal).exists();
  }

  @Test
  void aWalThatIsLostDuringAnOpenIsNotGonePast() throws Exception {
    SqlClientProcess application = applicationThatCommitted("one");
    AtomicBoolean once = new AtomicBoolean();
    DamageRecords lastStepBeforeSqlite =
        Faults.around(
            DamageRecords.class,
            new DamageFile(),
            (method, unused) -> {
              if (!once.getAndSet(true)) {
                unlinkAndKill(application);
              }
            });
    assertRefused(
        Cause.DELETED_WAL,
        () ->
            rig.builder()
                .override(
                    binder -> binder.bind(DamageRecords.class).toInstance(lastStepBeforeSqlite))
                .build()
                .dataSource("jdbc:walguard:" + rig.db)
                .getConnection());
    reopen();
    assertThat(keys(rig.db)).containsExactly("base", "one");
  }

  @Test
  void commitsBehindADamagedFrameAreReportedAndTheirCaptureIsKept() throws Exception {
    unlinkAndKill(applicationThatCommitted("one", "two", "three", "four"));
    Path wal = rig.links().get(0).walLink();
    Damage.writeInt(wal, (int) Files.size(wal) / 4 + 500, 12345);
    byte[] damaged = Files.readAllBytes(wal);

    RescueReport report = rig.rescue();

    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(report.findings()).extracting(Finding::kind).contains(Finding.Kind.DAMAGED_WAL);
    assertThat(keys(rig.db)).containsExactly("base", "one");
    assertThat(new CaptureFolder().list(rig.files(), true).get(0).wal()).hasBinaryContent(damaged);
  }
}
