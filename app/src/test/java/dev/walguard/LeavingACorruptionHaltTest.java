package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteConnection;

/** What an application may still do when walguard has halted its database as corrupt. */
@EnabledOnOs(OS.LINUX)
class LeavingACorruptionHaltTest {
  private static final String SCAN = "SELECT body FROM big INDEXED BY by_body WHERE body > ''";

  @RegisterExtension final Rig rig = new Rig();
  private Path sound;
  private Path damaged;

  @BeforeEach
  void create() throws Exception {
    rig.create("DELETE");
    Rig.script(
        rig.db,
        "CREATE TABLE big AS SELECT i, hex(randomblob(100)) AS body"
            + Damage.series(200)
            + "; CREATE INDEX by_body ON big(body)");
    sound = Files.copy(rig.db, rig.root.resolve("sound.db"));
    damaged = Files.copy(rig.db, rig.root.resolve("damaged.db"));
    Damage.zero(damaged, Damage.pages(damaged, "by_body", "leaf").get(2));
  }

  private static void meetDamage(Connection connection, String sql) {
    assertThatThrownBy(() -> query(connection, sql)).hasMessageContaining("SQLITE_CORRUPT");
  }

  private Connection halted() throws Exception {
    Files.copy(damaged, rig.db, StandardCopyOption.REPLACE_EXISTING);
    Connection connection = rig.guarded("?journal_mode=wal");
    meetDamage(connection, SCAN);
    assertRefused(Cause.CORRUPT, () -> run(connection, insertion("refused")));
    return connection;
  }

  /** An index whose entries no longer match its table, which REINDEX and DROP INDEX can mend. */
  private Connection haltedByAStaleIndex() throws Exception {
    Rig.script(rig.db, "CREATE INDEX stale ON big(i)");
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET sql = 'CREATE INDEX stale ON big(body)' WHERE name = 'stale'");
    Connection connection = rig.guarded("?journal_mode=wal");
    assertThatThrownBy(() -> run(connection, "DELETE FROM big WHERE i = 1"))
        .hasMessageContaining("SQLITE_CORRUPT");
    assertRefused(Cause.CORRUPT, () -> run(connection, insertion("refused")));
    return connection;
  }

  private void assertWritable(Connection connection) throws Exception {
    run(connection, insertion("after"));
    connection.close();
    assertThat(Rig.keys(rig.db)).endsWith("after").doesNotContain("refused");
    assertThat(rig.files().sideFolder().resolve("damaged.json")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void restoringASoundCopyLiftsTheHalt(boolean throughTheRawHandle) throws Exception {
    Connection connection = halted();

    if (throughTheRawHandle) {
      connection
          .unwrap(SQLiteConnection.class)
          .getDatabase()
          .restore("main", sound.toString(), null);
    } else {
      run(connection, "restore from " + sound);
    }

    assertWritable(connection);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "REINDEX",
        "REINDEX stale",
        "DROP INDEX stale",
        "DROP TABLE big",
        "BEGIN; DROP INDEX stale; CREATE INDEX stale ON big(body); COMMIT",
        "BEGIN; REINDEX; COMMIT",
        "PRAGMA writable_schema = ON; DELETE FROM main.sqlite_master WHERE name = 'stale'; PRAGMA writable_schema = RESET; VACUUM"
      })
  void theApplicationsOwnRemedyLiftsTheHalt(String remedy) throws Exception {
    Connection connection = haltedByAStaleIndex();

    run(connection, remedy);

    assertThat(rig.eventTypes()).endsWith(Event.Type.RESUMED);
    assertWritable(connection);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"REINDEX by_body", "BEGIN; REINDEX; ROLLBACK", "BEGIN; REINDEX by_body; COMMIT"})
  void aRemedyThatLeavesTheDamageLeavesTheHalt(String remedy) throws Exception {
    Connection connection = haltedByAStaleIndex();

    run(connection, remedy);

    assertRefused(Cause.CORRUPT, () -> run(connection, insertion("refused")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRemedyInATransactionThatIsNotBegunBySqlLiftsTheHalt(boolean pooled) throws Exception {
    Connection connection = haltedByAStaleIndex();

    if (pooled) {
      connection.unwrap(GuardedDatabase.class).execute(tx -> run(tx, "REINDEX"));
    } else {
      connection.setAutoCommit(false);
      try (PreparedStatement reindex = connection.prepareStatement("REINDEX")) {
        reindex.execute();
      }
      connection.commit();
      connection.setAutoCommit(true);
    }

    assertWritable(connection);
  }

  @Test
  void rowsCanBeCopiedOutOfAHaltedDatabase() throws Exception {
    Connection connection = halted();
    Path rescued = rig.root.resolve("rescued.db");

    run(
        connection,
        "CREATE TEMP TABLE kept AS SELECT * FROM big NOT INDEXED; ATTACH '"
            + rescued
            + "' AS new; BEGIN; CREATE TABLE new.big AS SELECT * FROM kept; COMMIT");

    assertRefused(Cause.CORRUPT, () -> run(connection, insertion("refused")));
    assertThat(query(rescued, "SELECT i FROM big")).hasSize(200);
  }

  @Test
  void aDamagedAttachmentHaltsOnlyItself() throws Exception {
    Connection connection = rig.guarded();
    run(connection, "ATTACH '" + damaged + "' AS other; BEGIN;" + insertion("before"));
    meetDamage(rig.closeLater(DriverManager.getConnection("jdbc:walguard:" + damaged)), SCAN);

    run(connection, "COMMIT");

    meetDamage(connection, SCAN.replace("big", "other.big"));
    assertRefused(Cause.CORRUPT, () -> run(connection, "DELETE FROM other.notes"));
    assertWritable(connection);
    assertThat(Rig.keys(rig.db)).contains("before");
  }

  @ParameterizedTest
  @CsvSource({"main,false", "other,false", "other,true"})
  void damageInADeserializedDatabaseHaltsNoFile(String schema, boolean inTheSchema)
      throws Exception {
    if (inTheSchema) {
      Shop.editSchema(
          damaged, "UPDATE sqlite_master SET sql = 'CREATE nonsense' WHERE name = 'big'");
    }
    Connection bystander = rig.guarded("?journal_mode=wal");
    Connection connection = rig.guarded();
    run(connection, "ATTACH ':memory:' AS other");
    connection.unwrap(SQLiteConnection.class).deserialize(schema, Files.readAllBytes(damaged));

    meetDamage(connection, SCAN.replace("big", schema + ".big"));

    connection.close();
    assertThat(rig.events).isEmpty();
    assertWritable(bystander);
  }
}
