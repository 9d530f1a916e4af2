package dev.walguard.darwin;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.internal.wiring.DarwinModule;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The guard's scenarios through the Darwin adapter, over whatever system a subclass has. */
abstract class DarwinScenarios {
  @RegisterExtension final Rig rig = new Rig();

  abstract LibSystem system();

  @BeforeEach
  void create() throws SQLException {
    rig.adapters = new DarwinModule(system());
    rig.create("WAL");
  }

  private Connection committed(String options) throws SQLException {
    Connection connection = rig.guarded(options);
    run(connection, insertion("old"));
    return connection;
  }

  private void lose(boolean rename) throws IOException {
    if (rename) {
      Files.move(rig.files().wal(), rig.root.resolve("a"));
      Files.move(rig.files().shm(), rig.root.resolve("b"));
    } else {
      rig.deleteSidecars();
    }
  }

  @Test
  void linkedSidecarsAreNoHoldersAndACleanCloseLeavesNothing() throws Exception {
    Connection connection = committed("");
    rig.outsideWrites(insertion("outside") + "; PRAGMA wal_checkpoint(TRUNCATE)");
    run(connection, insertion("more"));
    assertThat(rig.walGuard().holders(rig.db).holders()).isNotEmpty().noneMatch(Holder::retired);
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
    connection.close();
    assertThat(rig.files().wal()).doesNotExist();
    assertThat(rig.links()).isEmpty();
  }

  @Test
  void thisProcessIsFoundAfterAnUnlinkAndCanReadItsOwnWal() throws Exception {
    run(rig.closeLater(Rig.plain(rig.db)), insertion("old"));
    rig.deleteSidecars();
    assertThat(rig.walGuard().holders(rig.db).retiredSidecars()).isNotEmpty().allMatch(Holder::own);
    assertThat(rig.rescue().generations())
        .extracting(RescuedGeneration::commits)
        .containsExactly(1L);
  }

  @Test
  void aRetiredFileStaysAHolderAfterANewOneTakesItsNameEvenThroughASymlink() throws Exception {
    SqlClientProcess holder = rig.outsider();
    holder.must(insertion("old"));
    rig.deleteSidecars();
    rig.outsideWrites(insertion("new"));
    rig.db = Files.createSymbolicLink(rig.root.resolve("alias"), rig.folder).resolve("app.db");
    assertThat((Throwable) assertRefused(Cause.DELETED_WAL, rig::guarded))
        .hasMessageContaining("pid " + holder.pid());
    assertThat((Throwable) assertRefused(Cause.DELETED_WAL, rig::rescue))
        .hasMessageContaining("macOS");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void captureAndCloseAreSafeAndTheMergeBringsAllBack(boolean rename) throws Exception {
    Connection connection = committed("");
    lose(rename);
    rig.outsideWrites(insertion("new"));
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused")));
    connection.close();
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "old");
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(keys(rig.db)).containsExactlyInAnyOrder("base", "old", "new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLostWalIsHealedAndThenReplayed(boolean rename) throws Exception {
    Connection connection = committed("?onLoss=heal");
    lose(rename);
    run(connection, insertion("healed"));
    rig.deleteSidecars();
    connection.close();
    rig.guarded().close();
    assertThat(keys(rig.db)).containsExactly("base", "old", "healed");
  }

  @Test
  void aBackupRenamedOverTheFileGetsNoOldFrames() throws Exception {
    Path backup = Files.copy(rig.db, rig.root.resolve("backup.db"));
    Connection connection = committed("");
    Files.move(backup, rig.db, StandardCopyOption.REPLACE_EXISTING);
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("refused")));
    connection.close();
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void everyConnectionSyncsInFullAndCanStillLeaveWalMode() throws Exception {
    Connection connection = committed("?synchronous=NORMAL");
    assertThat(query(connection, "PRAGMA synchronous")).containsExactly("2");
    assertThat(query(connection, "PRAGMA checkpoint_fullfsync")).containsExactly("1");
    assertThat(query(connection, "PRAGMA journal_mode = DELETE")).containsExactly("delete");
  }

  @Test
  void aRepairRefusesAConnectionOfThisProcessAndThenSucceeds() throws Exception {
    Damage.zero(rig.db, Damage.pages(rig.db, "sqlite_autoindex_notes_1", "leaf").get(0));
    try (Connection connection = Rig.plain(rig.db)) {
      query(connection, "SELECT body FROM notes");
      assertRefused(Cause.LOCKED, () -> rig.walGuard().repair(rig.db, RepairOptions.defaults()));
    }
    assertThat(rig.walGuard().repair(rig.db, RepairOptions.defaults()).outcome())
        .isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(keys(rig.db)).containsExactly("base");
  }
}
