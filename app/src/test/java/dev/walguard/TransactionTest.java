package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Rig;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Savepoint;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** Where sqlite-jdbc's idea of the transaction parts from SQLite's. */
class TransactionTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aSwitchToAutoCommitWhoseCommitFailsLeavesTheTransactionToItsCaller() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(
        connection,
        "PRAGMA foreign_keys = ON; CREATE TABLE marks(note REFERENCES notes DEFERRABLE INITIALLY DEFERRED)");
    connection.setAutoCommit(false);
    run(connection, "INSERT INTO marks VALUES ('missing')");

    assertThatThrownBy(() -> connection.setAutoCommit(true)).hasMessageContaining("FOREIGN KEY");

    connection.rollback();
    connection.setAutoCommit(true);
    run(connection, insertion("kept"));
    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base kept");
  }

  @Test
  void aSwitchFromAutoCommitThatFindsTheLockBusyCanBeRepeated() throws Exception {
    rig.create("WAL");
    Connection connection =
        rig.closeLater(
            DriverManager.getConnection(
                "jdbc:walguard:" + rig.db + "?busy_timeout=0&transaction_mode=IMMEDIATE"));
    SqlClientProcess rival = rig.outsider();
    rival.must("BEGIN IMMEDIATE");
    assertThatThrownBy(() -> connection.setAutoCommit(false)).hasMessageContaining("SQLITE_BUSY");
    rival.must("ROLLBACK");

    connection.setAutoCommit(false);

    run(connection, insertion("taken back"));
    connection.rollback();
    assertThat(query(connection, "SELECT key FROM notes")).containsExactly("base");
  }

  @Test
  void aCommitDoesNotFailBecauseTheNextTransactionFindsTheLockBusy() throws Exception {
    rig.create("WAL");
    Connection connection =
        rig.closeLater(DriverManager.getConnection("jdbc:walguard:" + rig.db + "?busy_timeout=0"));
    connection.setAutoCommit(false);
    connection
        .unwrap(SQLiteConnection.class)
        .getConnectionConfig()
        .setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
    SqlClientProcess rival = rig.outsider();
    rival.must("BEGIN IMMEDIATE");

    connection.commit();

    rival.must("ROLLBACK");
    run(connection, insertion("taken back"));
    connection.rollback();
    assertThat(query(connection, "SELECT key FROM notes")).containsExactly("base");
  }

  @Test
  void aSavepointAfterAnAutomaticRollbackDoesNotBlockLaterWrites() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = rig.closeLater(rig.walGuard().open(rig.db));
    Work<Savepoint> goesOn =
        tx -> {
          assertThatThrownBy(() -> run(tx, "INSERT OR ROLLBACK INTO notes VALUES ('base', '')"))
              .hasMessageContaining("UNIQUE");
          return tx.setSavepoint();
        };

    assertThatThrownBy(() -> db.write(goesOn)).hasFieldOrPropertyWithValue("SQLState", "40000");

    db.execute(tx -> run(tx, insertion("next")));
    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base next");
  }

  @Test
  void aRepairWaitsForATransactionThatASavepointHasOpened() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    GuardedDatabase db = connection.unwrap(GuardedDatabase.class);
    connection.setSavepoint();
    run(connection, insertion("pending"));

    assertRefused(
        Cause.LOCKED, () -> db.repair(RepairOptions.builder().lockWait(Duration.ZERO).build()));

    connection.commit();
    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid"))
        .isEqualTo("base pending");
  }

  @Test
  void onlyTheOutermostReleaseEndsSuchATransactionEvenIfNothingWasWritten() throws Exception {
    rig.create("WAL");
    GuardedConnection connection = rig.guarded().unwrap(GuardedConnection.class);

    run(connection, "SAVEPOINT outside; SAVEPOINT inside; RELEASE inside");
    assertThat(connection.inTransaction()).isTrue();
    run(connection, "RELEASE outside");
    assertThat(connection.inTransaction()).isFalse();
  }
}
