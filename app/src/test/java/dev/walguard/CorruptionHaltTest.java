package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.sqlite.SQLiteException;

@EnabledOnOs(OS.LINUX)
class CorruptionHaltTest {
  @RegisterExtension final Rig rig = new Rig();
  private int page;
  private byte[] sound;

  @BeforeEach
  void create() throws Exception {
    rig.create("WAL");
    Rig.script(
        rig.db,
        "CREATE TABLE big AS SELECT i, hex(randomblob(100)) AS body"
            + Damage.series(200)
            + "; CREATE VIRTUAL TABLE search USING fts5(body); INSERT INTO search SELECT body FROM big");
    page = Damage.pages(rig.db, "big", "leaf").get(3);
    sound = Damage.page(rig.db, page);
  }

  private Connection afterMeetingDamage() throws Exception {
    Damage.zero(rig.db, page);
    Connection connection = rig.guarded();
    run(connection, insertion("before"));
    assertThatThrownBy(() -> query(connection, "SELECT body FROM big"))
        .isInstanceOf(SQLiteException.class)
        .hasMessageContaining("SQLITE_CORRUPT");
    return connection;
  }

  @Test
  void damageMetInAScanHaltsWritesWhileReadsGoOn() throws Exception {
    Connection connection = afterMeetingDamage();
    assertRefused(Cause.CORRUPT, () -> run(connection, insertion("late")));
    query(connection, "PRAGMA journal_mode = WAL");
    connection.setAutoCommit(false);
    assertThat(query(connection, "SELECT key FROM notes")).contains("before");
    connection.commit();
  }

  @Test
  void theHaltOutlivesTheProcessAndIsLiftedOnceTheFileIsSound() throws Exception {
    afterMeetingDamage().close();
    SqlClientProcess restarted = rig.client();
    restarted.must("jdbc:walguard:" + rig.db);
    assertThat(restarted.ask(insertion("late"))).startsWith("error [corrupt]");
    restarted.must("close");

    Damage.write(rig.db, Damage.offset(rig.db, page), sound);
    run(rig.guarded(), insertion("after"));
    assertThat(rig.eventTypes()).endsWith(Event.Type.RESUMED);
    assertThat(rig.files().sideFolder().resolve("damaged.json")).doesNotExist();
  }

  @Test
  void aCorruptHandleStillCapturesItsWal() throws Exception {
    Connection connection = afterMeetingDamage();
    rig.deleteSidecars();
    connection.close();
    Damage.write(rig.db, Damage.offset(rig.db, page), sound);
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "before");
  }

  @Test
  void aDamagedSearchIndexHaltsNothing() throws Exception {
    Rig.script(rig.db, "DELETE FROM search_data WHERE id > 10");
    Connection connection = rig.guarded();
    SQLException error =
        catchThrowableOfType(
            SQLException.class,
            () -> query(connection, "SELECT rowid FROM search WHERE search MATCH 'a*'"));
    assertThat(WalGuard.classify(error).cause()).isEqualTo(Cause.FTS_INDEX);
    run(connection, insertion("after"));
  }

  @Test
  void attachingAFileThatIsNoDatabaseHaltsNothing() throws Exception {
    Path text = Files.writeString(rig.root.resolve("text"), "words ".repeat(200));
    Connection connection = rig.guarded();
    assertThatThrownBy(() -> run(connection, "ATTACH '" + text + "' AS other"))
        .hasMessageContaining("SQLITE_NOTADB");
    run(connection, insertion("after"));
  }

  @Test
  void propertiesThatWriteWaitForTheCheck() throws Exception {
    afterMeetingDamage().close();
    assertRefused(Cause.CORRUPT, () -> rig.guarded("?user_version=7"));
    assertThat(query(rig.guarded("?journal_mode=wal"), "PRAGMA user_version")).containsExactly("0");
  }
}
