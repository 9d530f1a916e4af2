package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An application that opens and closes its own database's files drops SQLite's locks on them. */
@EnabledOnOs(OS.LINUX)
class LostLockTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void readingItsOwnFilesDoesNotCostTheApplicationItsLocks() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, insertion("first"));
    Files.readAllBytes(rig.db);
    Files.readAllBytes(rig.files().shm());

    assertThat(rig.outsider().ask("PRAGMA journal_mode = DELETE")).contains("SQLITE_BUSY");
    try (FileChannel shm = FileChannel.open(rig.files().shm(), StandardOpenOption.WRITE)) {
      assertThat(shm.tryLock(LockRange.IN_USE.start(), 1, false)).isNull();
    }
    run(connection, insertion("second"));
    connection.close();
    assertThat(keys(rig.db)).containsExactly("base", "first", "second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aTransactionThatLostItsWriteLockCommitsOnlyIfNobodyGotIn(String mode) throws Exception {
    rig.create(mode);
    Connection connection = rig.guarded();
    SqlClientProcess other = rig.outsider();
    Path locked = mode.equals("WAL") ? rig.files().shm() : rig.db;
    run(connection, "BEGIN;" + insertion("alone"));
    Files.readAllBytes(locked);
    run(connection, "COMMIT; BEGIN;" + insertion("overtaken"));
    Files.readAllBytes(locked);
    other.must(insertion("other"));

    assertRefused(Cause.LOCKED, () -> run(connection, "COMMIT"));

    connection.close();
    assertThat(other.must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base alone other");
  }

  @ParameterizedTest
  @CsvSource({
    "WAL, ROLLBACK, false",
    "WAL, rollback(), false",
    "WAL, error, true",
    "DELETE, ROLLBACK, true"
  })
  void aConnectionThatWasOvertakenNeverOverwritesTheOtherWritersRowsAfterItsRollback(
      String mode, String way, boolean usable) throws Exception {
    rig.create(mode);
    Connection connection = rig.guarded();
    SqlClientProcess other = rig.outsider();
    run(connection, "CREATE TABLE marks AS SELECT 'first' AS key");
    connection.setAutoCommit(!way.equals("rollback()"));
    run(connection, (connection.getAutoCommit() ? "BEGIN;" : "") + insertion("overtaken"));
    Callable<String> overtake =
        () -> {
          Files.readAllBytes(mode.equals("WAL") ? rig.files().shm() : rig.db);
          return other.must("INSERT INTO marks VALUES ('other')");
        };

    if (way.equals("error")) {
      failWhile(connection, overtake);
    } else if (way.equals("rollback()")) {
      overtake.call();
      connection.rollback();
    } else {
      overtake.call();
      run(connection, way);
    }
    String again = "INSERT INTO marks VALUES ('again')";
    assertThat(connection.isValid(0)).isEqualTo(usable);
    if (!usable) {
      assertThatThrownBy(() -> run(connection, again))
          .hasFieldOrPropertyWithValue("SQLState", "08003");
    }
    run(usable ? connection : rig.guarded(), again);

    assertThat(other.must("SELECT key FROM marks")).isEqualTo("first other again");
  }

  @Test
  void aWriteThatLostItsLockToAnotherIsNotRetriedAndSaysWhy() throws Exception {
    rig.create("WAL");
    SqlClientProcess other = rig.outsider();
    OpenOptions options = OpenOptions.builder().deadline(Duration.ofSeconds(1)).build();
    GuardedDatabase db = rig.closeLater(rig.walGuard().open(rig.db, options));
    Action overtaken =
        tx -> {
          run(tx, insertion("overtaken"));
          try {
            Files.readAllBytes(rig.files().shm());
            other.must(insertion("other"));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };

    assertThat(assertRefused(Cause.LOCKED, () -> db.execute(overtaken)).getMessage())
        .contains("another writer got in");

    db.execute(tx -> run(tx, insertion("again")));
    assertThat(other.must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base other again");
  }

  /**
   * Runs a statement that SQLite rolls the transaction back for, with something happening inside
   * it.
   */
  private static void failWhile(Connection connection, Callable<String> meanwhile)
      throws SQLException {
    Rig.define(connection, "meanwhile", meanwhile);
    assertThatThrownBy(
            () -> run(connection, "INSERT OR ROLLBACK INTO notes VALUES ('base', meanwhile())"))
        .hasMessageContaining("UNIQUE");
  }

  private SqlClientProcess overtake() throws Exception {
    Files.readAllBytes(rig.files().shm());
    SqlClientProcess other = rig.outsider();
    other.must(insertion("other"));
    return other;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "BEGIN IMMEDIATE|INSERT INTO notes VALUES ('a', ''); COMMIT",
        "BEGIN IMMEDIATE|ROLLBACK; INSERT INTO notes VALUES ('a', '')",
        "SAVEPOINT s; INSERT INTO notes VALUES ('a', '')|RELEASE s",
        "BEGIN; CREATE TEMP TABLE t(a); INSERT INTO notes VALUES ('a', '')|COMMIT",
        "PRAGMA cache_size = 10; BEGIN; INSERT INTO notes VALUES ('a', '')|INSERT INTO notes VALUES ('b', zeroblob(999999)); COMMIT"
      })
  void howeverTheLockWasTakenTheOtherWritersRowStays(String before, String after) throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, before);
    SqlClientProcess other = overtake();

    assertThatThrownBy(() -> run(connection, after)).hasMessageContaining("another writer");

    connection.close();
    assertThat(other.must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base other");
  }

  @Test
  void anEarlierStatementThatWroteNothingDoesNotHideTheLock() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, "CREATE TABLE IF NOT EXISTS notes(key)");
    connection.setAutoCommit(false);
    connection.prepareStatement(insertion("overtaken")).executeUpdate();
    overtake();

    assertRefused(Cause.LOCKED, connection::commit);
  }

  @Test
  void anotherConnectionThatFoundTheLockBusyNeitherHidesItNorIsBlamed() throws Exception {
    rig.create("WAL");
    Connection holder = rig.guarded();
    Connection early = rig.guarded();
    Connection late = rig.guarded();
    run(holder, "BEGIN;" + insertion("overtaken"));
    for (Connection busy : List.of(early, late)) {
      assertThatThrownBy(() -> run(busy, "PRAGMA busy_timeout = 0; BEGIN;" + insertion("busy")))
          .hasMessageContaining("SQLITE_BUSY");
      query(busy, "SELECT 1");
    }
    run(early, "ROLLBACK");
    overtake();

    assertRefused(Cause.LOCKED, () -> run(holder, "COMMIT"));
    run(late, "ROLLBACK");
    assertThat(late.isValid(0)).isTrue();
  }

  @Test
  void aTransactionOnTemporaryTablesIsNotTakenForTheHolderOfAnothersLock() throws Exception {
    rig.create("WAL");
    Connection holder = rig.guarded();
    Connection temporary = rig.guarded();
    run(holder, "BEGIN;" + insertion("held"));
    run(temporary, "BEGIN; CREATE TEMP TABLE t(a); INSERT INTO t VALUES (1)");
    run(holder, "COMMIT");

    run(temporary, "COMMIT");

    assertThat(query(temporary, "SELECT a FROM t")).containsExactly("1");
  }

  interface Step {
    void take(Connection connection) throws SQLException;
  }

  static Stream<Arguments> stepsThatTakeNoLock() {
    Step emptyBatch = c -> c.prepareStatement(insertion("none")).executeBatch();
    Step busyWrite =
        c ->
            assertThatThrownBy(() -> run(c, insertion("busy"))).hasMessageContaining("SQLITE_BUSY");
    return Stream.of(
        Arguments.of("", true, emptyBatch),
        Arguments.of(
            "&open_mode=1&transaction_mode=IMMEDIATE",
            true,
            (Step) c -> query(c, "SELECT key FROM notes")),
        Arguments.of("", false, busyWrite));
  }

  @ParameterizedTest
  @MethodSource("stepsThatTakeNoLock")
  void anothersLockIsNeverTakenForOnesOwn(String options, boolean holderIsGuarded, Step step)
      throws Exception {
    rig.create("WAL");
    Connection holder = holderIsGuarded ? rig.guarded() : rig.closeLater(Rig.plain(rig.db));
    Connection connection =
        rig.closeLater(
            DriverManager.getConnection("jdbc:walguard:" + rig.db + "?busy_timeout=0" + options));
    run(holder, "BEGIN;" + insertion("held"));
    connection.setAutoCommit(false);
    step.take(connection);
    run(holder, "COMMIT");

    connection.rollback();

    assertThat(query(connection, "SELECT key FROM notes ORDER BY rowid"))
        .containsExactly("base", "held");
  }

  @Test
  void aTransactionsOwnJournalIsNoSignOfAnotherWriter() throws Exception {
    rig.create("DELETE");
    Connection connection = rig.guarded();
    run(connection, "BEGIN IMMEDIATE;" + insertion("alone"));
    Files.readAllBytes(rig.db);

    run(connection, "COMMIT");

    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base alone");
  }
}
