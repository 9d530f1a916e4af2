package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.Cause;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link GuardedDatabase#outsideTransaction}. */
class OutsideTransactionTest {
  @RegisterExtension final Rig rig = new Rig();
  private GuardedDatabase db;

  @BeforeEach
  void open() throws SQLException {
    rig.create("WAL");
    db = rig.closeLater(rig.walGuard().open(rig.db));
  }

  private List<String> outside(String sql) throws SQLException {
    return db.outsideTransaction(connection -> query(connection, sql));
  }

  @Test
  void vacuumAndACheckpointShrinkTheFiles() throws Exception {
    db.execute(tx -> run(tx, "CREATE TABLE junk AS SELECT zeroblob(500000); DROP TABLE junk"));
    db.read(tx -> query(tx, "SELECT key FROM notes"));

    db.outsideTransaction(connection -> connection.createStatement().execute("VACUUM"));

    assertThat(outside("PRAGMA wal_checkpoint(TRUNCATE)")).containsExactly("0");
    assertThat(Files.size(rig.files().wal())).isZero();
    assertThat(Files.size(rig.db)).isLessThan(100_000);
  }

  @Test
  void aPragmaHoldsForLaterWritesAndWalModeCanBeLeft() throws Exception {
    db.execute(tx -> run(tx, "CREATE TABLE child(parent REFERENCES notes(key))"));
    db.read(tx -> query(tx, "SELECT key FROM notes"));
    db.outsideTransaction(
        connection -> connection.createStatement().execute("PRAGMA foreign_keys = ON"));

    assertThatThrownBy(() -> db.execute(tx -> run(tx, "INSERT INTO child VALUES ('none')")))
        .hasMessageContaining("FOREIGN KEY");
    assertThat(outside("PRAGMA journal_mode = DELETE")).containsExactly("delete");
  }

  @Test
  void theWorkMayRunItsOwnTransactionsAndCallReadAndWrite() throws Exception {
    List<String> seen =
        db.outsideTransaction(
            connection -> {
              connection.setAutoCommit(false);
              run(connection, insertion("own"));
              connection.commit();
              connection.setAutoCommit(true);
              db.execute(tx -> run(tx, insertion("nested")));
              return db.read(tx -> query(tx, "SELECT key FROM notes ORDER BY rowid"));
            });
    assertThat(seen).containsExactly("base", "own", "nested").isEqualTo(keys(rig.db));
  }

  @Test
  void aTransactionThatIsLeftOpenIsRolledBackAndReported() throws Exception {
    assertThatThrownBy(
            () ->
                db.outsideTransaction(
                    connection -> {
                      connection.setAutoCommit(false);
                      run(connection, insertion("forgotten"));
                      return true;
                    }))
        .hasMessageContaining("left a transaction open");

    db.execute(tx -> run(tx, insertion("next")));
    assertThat(keys(rig.db)).containsExactly("base", "next");
  }

  @Test
  void itIsRefusedInsideAWriteAndOnAReadOnlyDatabase() throws Exception {
    assertThatThrownBy(() -> db.write(tx -> outside("SELECT 1")))
        .hasMessageContaining("from inside its own read or write");
    db = rig.closeLater(rig.walGuard().open(rig.db, OpenOptions.builder().readOnly(true).build()));
    assertRefused(Cause.READ_ONLY, () -> outside("SELECT 1"));
  }

  @Test
  @Timeout(60)
  void theWorkSyncsAsConfiguredAfterWritersHaveSharedASync() throws Exception {
    FutureTask<List<String>> second =
        new FutureTask<>(() -> db.write(tx -> query(tx, "PRAGMA synchronous")));
    Thread waiting = new Thread(second);
    FutureTask<List<String>> third = new FutureTask<>(() -> outside("PRAGMA synchronous"));
    Thread maintaining = new Thread(third);
    FutureTask<Boolean> last = new FutureTask<>(() -> db.write(tx -> true));
    db.execute(
        tx -> {
          for (Thread thread : List.of(waiting, maintaining, new Thread(last))) {
            thread.start();
            while (thread.getState() != Thread.State.TIMED_WAITING) {
              Thread.yield();
            }
          }
        });

    assertThat(second.get()).as("a write whose sync is shared").containsExactly("1");
    assertThat(third.get()).containsExactly("2");
    last.get();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aCheckpointOfADeletedWalIsRefused() throws Exception {
    db.execute(tx -> run(tx, insertion("one")));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> outside("PRAGMA wal_checkpoint"));
  }

  @Test
  void aNestedReadCannotWriteAndANestedWriteTakesTheLockFirst() throws Exception {
    db.outsideTransaction(
        connection -> {
          assertThatThrownBy(() -> db.read(tx -> query(tx, insertion("no") + " RETURNING key")))
              .hasMessageContaining("SQLITE_READONLY");
          db.execute(
              tx ->
                  assertThatThrownBy(
                          () -> Rig.script(rig.db, "PRAGMA busy_timeout = 0; BEGIN IMMEDIATE"))
                      .hasMessageContaining("SQLITE_BUSY"));
          assertThat(query(connection, "PRAGMA busy_timeout")).containsExactly("30000");
          return true;
        });
  }
}
