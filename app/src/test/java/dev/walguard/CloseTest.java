package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class CloseTest {
  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void create() throws SQLException {
    rig.create("WAL");
  }

  private Connection withOneRowInTheWal() throws SQLException {
    Connection connection = rig.guarded();
    run(connection, insertion("old"));
    return connection;
  }

  @Test
  void aCleanLastCloseCheckpointsAndLeavesNothingOpen() throws Exception {
    Connection first = withOneRowInTheWal();
    Connection second = rig.guarded();
    first.close();
    assertThat(rig.files().wal()).exists();
    second.close();
    second.close();
    assertThat(rig.openFiles()).isEmpty();
    assertThat(rig.snapshot()).doesNotContainKeys("app.db-wal", "app.db-shm");
    assertThat(keys(rig.db)).containsExactly("base", "old");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingAfterTheWalWasUnlinkedKeepsTheNewerGenerationsRows(boolean checkpointed)
      throws Exception {
    Path ancestor = Files.copy(rig.db, rig.root.resolve("ancestor"));
    Connection connection = withOneRowInTheWal();
    rig.deleteSidecars();
    SqlClientProcess newer = rig.outsider();
    newer.must(insertion("new"));
    if (checkpointed) {
      newer.must("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    newer.must("close");

    connection.close();

    assertThat(rig.openFiles()).isEmpty();
    assertThat(keys(rig.db)).containsExactly("base", "new");
    assertThat(rig.capturedKeys(ancestor)).containsExactly("base", "old");
  }

  @Test
  void aFailedCaptureKeepsTheConnectionOpenUntilARetrySucceeds() throws Exception {
    Connection connection = withOneRowInTheWal();
    Files.createDirectories(rig.files().sideFolder());
    Path obstacle = Files.createFile(rig.files().sideFolder().resolve("captures"));
    rig.deleteSidecars();

    assertThat(assertRefused(Cause.DELETED_WAL, connection::close).getMessage())
        .contains("could not be saved");
    assertThat(connection.isClosed()).isFalse();
    assertThat(rig.eventTypes()).contains(Event.Type.CAPTURE_FAILED);

    Files.delete(obstacle);
    connection.close();
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "old");
  }

  @Test
  void aWalThatCannotBeCapturedIsStillTakenAwayFromAReplacement() throws Exception {
    Path backup = Files.copy(rig.db, rig.root.resolve("backup"));
    Connection connection = withOneRowInTheWal();
    Files.createDirectories(rig.files().sideFolder());
    Path obstacle = Files.createFile(rig.files().sideFolder().resolve("captures"));
    Rig.shell("cp", backup.toString(), rig.db.toString());

    assertRefused(Cause.REPLACED, connection::close);
    assertThat(rig.files().wal()).doesNotExist();

    Files.delete(obstacle);
    connection.close();
    assertThat(rig.capturedKeys(backup)).containsExactly("base", "old");
    assertThat(rig.snapshot()).containsOnlyKeys("app.db", "app.db.walguard");
  }

  @Test
  void someoneElsesDeletedWalOfTheSameNameIsLeftUntouched() throws Exception {
    Connection connection = withOneRowInTheWal();
    rig.deleteSidecars();
    Files.writeString(rig.files().wal(), "not ours");
    try (RandomAccessFile foreign = new RandomAccessFile(rig.files().wal().toFile(), "rw")) {
      Files.delete(rig.files().wal());
      connection.close();
      assertThat(foreign.readLine()).isEqualTo("not ours");
    }
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "old");
  }

  @Test
  void whatAnotherHolderCommitsAfterTheFirstCaptureIsCapturedAtClose() throws Exception {
    Connection connection = withOneRowInTheWal();
    SqlClientProcess other = rig.outsider();
    other.must(insertion("before"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("late")));
    other.must(insertion("after"));
    connection.close();
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "old", "before", "after");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJvmThatExitsWithoutClosingSavesItsWalAndLeavesNoneBesideAReplacement(boolean replaced)
      throws Exception {
    Path backup = Files.copy(rig.db, rig.root.resolve("backup"));
    SqlClientProcess application = rig.client();
    application.must("jdbc:walguard:" + rig.db);
    application.must(insertion("old"));
    if (replaced) {
      Rig.shell("cp", backup.toString(), rig.db.toString());
    } else {
      rig.deleteSidecars();
    }
    application.exit();
    assertThat(keys(rig.db)).containsExactly("base");
    assertThat(rig.capturedKeys(backup)).containsExactly("base", "old");
  }

  @Test
  void aCaptureIsNoMoreReadableThanItsDatabaseAndIsCheckedAgainstItsManifest() throws Exception {
    Rig.shell("chmod", "640", rig.db.toString());
    Connection connection = withOneRowInTheWal();
    rig.deleteSidecars();
    connection.close();
    Path capture = rig.captures().get(0);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(capture)))
        .isEqualTo("rwxr-x---");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(capture.resolve("wal"))))
        .isEqualTo("rw-r-----");

    Damage.writeInt(capture.resolve("wal"), 100, 12345);
    assertThat(rig.walGuard().diagnose(rig.db).findings())
        .anyMatch(
            finding ->
                finding.isProblem() && finding.message().contains("does not match its checksum"));
  }

  @Test
  void closingLeavesAPlainConnectionInThisProcessItsLocks() throws Exception {
    Connection plain = rig.closeLater(Rig.plain(rig.db));
    run(plain, insertion("plain"));
    withOneRowInTheWal().close();
    rig.walGuard().diagnose(rig.db);
    assertThat(rig.outsider().ask("PRAGMA journal_mode = DELETE")).contains("SQLITE_BUSY");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cp", "mv"})
  void aWalThatOnlyAReadHadOpenedIsKeptFromAReplacement(String tool) throws Exception {
    Path backup = Files.copy(rig.db, rig.root.resolve("backup"));
    Rig.script(rig.db, "PRAGMA journal_mode = DELETE");
    Connection connection = rig.guarded();
    SqlClientProcess other = rig.outsider();
    other.must("PRAGMA journal_mode = WAL");
    other.must(insertion("stale"));
    query(connection, "SELECT key FROM notes");
    other.must("close");
    Rig.shell(tool, backup.toString(), rig.db.toString());
    connection.close();
    assertThat(keys(rig.db)).containsExactly("base");
    assertThat(rig.captures()).hasSize(1);
  }

  @Test
  void anOpenTransactionIsNotRolledBackIntoACopiedBackup() throws Exception {
    Rig.script(
        rig.db,
        "PRAGMA journal_mode = DELETE; INSERT INTO notes SELECT i, hex(randomblob(200))"
            + Damage.series(300));
    Path backup = Files.copy(rig.db, rig.root.resolve("backup"));
    Rig.script(rig.db, "DELETE FROM notes WHERE rowid % 2");
    Connection connection = rig.guarded();
    run(connection, "PRAGMA cache_size = 1; BEGIN; UPDATE notes SET body = 1");
    Rig.shell("cp", backup.toString(), rig.db.toString());
    connection.close();
    assertThat(keys(rig.db)).hasSize(301);
  }
}
