package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.support.Accounts;
import dev.walguard.support.Cli;
import dev.walguard.support.PrintedAdvice;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The main file loses its path under a guarded process, and its folder stays. */
@EnabledOnOs(OS.LINUX)
class DeletedDatabaseTest {
  private static final String LARGE_TRANSACTION =
      "PRAGMA cache_size = 1; BEGIN; UPDATE accounts SET balance = 0, note = note || note; DELETE FROM accounts WHERE id % 2";

  @RegisterExtension final Rig rig = new Rig();

  private Connection changed(String journalMode) throws SQLException {
    Accounts.create(rig.db, journalMode);
    return Accounts.change(rig.guarded());
  }

  private void remove(String suffix) throws IOException {
    Rig.shell("sh", "-c", "rm -rf \"$0\"" + suffix, rig.db.toString());
  }

  private String refusedWrite(Connection connection) {
    return assertRefused(Cause.REPLACED, () -> run(connection, Accounts.LATE_CHANGE)).getMessage();
  }

  private void assertRescueBringsBack(List<String> rows) throws Exception {
    assertThat(rig.db).doesNotExist();
    rig.rescue();
    assertThat(rig.walGuard().diagnose(rig.db).findings()).noneMatch(Finding::isProblem);
    assertThat(Accounts.rows(rig.db)).isEqualTo(rows);
    assertThat(rig.captures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void theCommandInTheRefusalPutsTheDatabaseBack(String journalMode) throws Exception {
    Connection connection = changed(journalMode);
    remove("*");
    String message = refusedWrite(connection);
    assertThat(message).contains(rig.captures().get(0).toString());
    connection.close();

    Cli rescue = PrintedAdvice.follow(rig, message);

    assertThat(rescue.status()).as(rescue.toString()).isZero();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
  }

  @ParameterizedTest
  @CsvSource({"WAL,*", "WAL,''", "DELETE,*", "TRUNCATE,''", "PERSIST,''"})
  void aDatabaseDeletedWhileIdleIsSavedAtClose(String journalMode, String suffix) throws Exception {
    Accounts.create(rig.db, journalMode);
    Connection connection = Accounts.change(rig.guarded("?journal_mode=" + journalMode));
    remove(suffix);
    connection.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aDatabaseInExclusiveLockingModeIsSaved(String journalMode) throws Exception {
    Accounts.create(rig.db, journalMode);
    Connection connection = Accounts.change(rig.guarded("?locking_mode=EXCLUSIVE"));
    remove("*");
    refusedWrite(connection);
    connection.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @Test
  void aDatabaseWhoseWalIsEmptyIsSaved() throws Exception {
    Connection connection = changed("WAL");
    query(connection, "PRAGMA wal_checkpoint(TRUNCATE)");
    remove("*");
    connection.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aJvmThatExitsWithoutClosingSavesIt(String journalMode) throws Exception {
    Accounts.create(rig.db, journalMode);
    SqlClientProcess application = Accounts.change(rig.application(""));
    remove("*");
    application.exit();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @CsvSource({"WAL,*", "WAL,''", "DELETE,*", "DELETE,''"})
  void aTransactionThatHasOutgrownItsCacheIsLeftOutOfTheCopy(String journalMode, String suffix)
      throws Exception {
    Connection connection = changed(journalMode);
    run(connection, LARGE_TRANSACTION);
    remove(suffix);
    assertRefused(Cause.REPLACED, () -> run(connection, "COMMIT"));
    connection.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aKillAfterTheRefusalOfALargeTransactionLosesNothing(String journalMode) throws Exception {
    Accounts.create(rig.db, journalMode);
    SqlClientProcess application = Accounts.change(rig.application(""));
    for (String statement : LARGE_TRANSACTION.split(";", -1)) {
      application.must(statement);
    }
    remove("*");
    assertThat(application.ask("COMMIT")).contains("[replaced]");
    application.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aReadOnlyConnectionThatClosesLastSavesWhatAWriterCommitted(String journalMode)
      throws Exception {
    Connection writer = changed(journalMode);
    Connection reader = rig.guarded("?open_mode=1");
    writer.close();
    remove("*");
    reader.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aProcessThatOnlyReadsSavesTheLastCopyToo(String journalMode) throws Exception {
    changed(journalMode).close();
    Connection reader = rig.guarded("?open_mode=1");
    query(reader, "SELECT count(*) FROM accounts");
    remove("*");
    reader.close();
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aReplacementIsLeftAloneAndTheOldDatabaseIsSaved(String journalMode) throws Exception {
    Path other = rig.root.resolve("other.db");
    Accounts.create(other, journalMode);
    Connection connection = changed(journalMode);
    run(connection, LARGE_TRANSACTION);
    Files.move(other, rig.db, StandardCopyOption.ATOMIC_MOVE);
    String message = assertRefused(Cause.REPLACED, () -> run(connection, "COMMIT")).getMessage();
    connection.close();

    Cli doctor = PrintedAdvice.follow(rig, message);

    assertThat(doctor.out()).contains(rig.captures().get(0).toString());
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0));
    remove("");
    assertRescueBringsBack(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aDatabaseMovedWithItsFolderIsWholeAndNeedsNoCopy(String journalMode) throws Exception {
    Connection connection = changed(journalMode);
    Path moved = Files.move(rig.folder, rig.root.resolve("moved")).resolve("app.db");
    assertThat(refusedWrite(connection)).contains("moved to " + moved);
    connection.close();

    assertThat(rig.folder).doesNotExist();
    assertThat(rig.eventTypes()).doesNotContain(Event.Type.CAPTURED);
    assertThat(Accounts.rows(moved)).isEqualTo(Accounts.expected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void ofTheCopiesThatThreeProcessesSaveTheNewestIsPutBack(String journalMode) throws Exception {
    Accounts.create(rig.db, journalMode);
    SqlClientProcess reader = rig.application("?open_mode=1");
    SqlClientProcess idle = rig.application("");
    SqlClientProcess plain = Accounts.change(rig.outsider());
    remove("*");

    reader.must("close");
    // SQLite itself refuses to write to a deleted file that has a rollback journal.
    boolean accepted = plain.ask(Accounts.LATE_CHANGE).startsWith("ok");
    plain.must("close");
    idle.must("close");

    assertRescueBringsBack(
        accepted ? Accounts.expected(Accounts.LATE_CHANGE) : Accounts.expected());
  }

  @Test
  void aMainFileMovedWithoutItsWalIsSavedWithIt() throws Exception {
    Connection connection = changed("WAL");
    Path moved = Files.move(rig.db, rig.root.resolve("moved.db"));
    String message = refusedWrite(connection);
    connection.close();

    Cli rescue = PrintedAdvice.follow(rig, message);

    assertThat(rescue.status()).as(rescue.toString()).isZero();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
    assertThat(Accounts.rows(moved)).isEqualTo(Accounts.expectedAfter(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void withSavingTurnedOffNoCopyIsMade(String journalMode) throws Exception {
    Accounts.create(rig.db, journalMode);
    Connection connection = Accounts.change(rig.guarded("?saveDeleted=false"));
    remove("*");
    refusedWrite(connection);
    connection.close();
    assertThat(rig.snapshot()).isEmpty();
    assertThat(rig.root.resolve("home/saved")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({"WAL,close", "WAL,kill", "DELETE,close", "DELETE,kill"})
  void anApplicationThatDeletesOnlyItsMainFileCanStartAgain(String journalMode, String ending)
      throws Exception {
    Accounts.create(rig.db, journalMode);
    SqlClientProcess application = Accounts.change(rig.application(""));
    for (String statement : LARGE_TRANSACTION.split(";", -1)) {
      application.must(statement);
    }
    remove("");
    if (ending.equals("close")) {
      application.must("close");
    }
    application.close();

    try (Connection restarted = rig.guarded("?journal_mode=" + journalMode)) {
      run(restarted, String.join(";", Accounts.CREATION));
    }
    rig.guarded().close();

    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0));
    assertThat(rig.eventTypes()).contains(Event.Type.EMPTIED);
  }
}
