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
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;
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

@EnabledOnOs(OS.LINUX)
class WriteTest {
  @RegisterExtension final Rig rig = new Rig();

  /** Does some work, lets the fault happen, and goes on to the step that would commit. */
  interface Way {
    void commit(Connection connection, Fault fault) throws Exception;
  }

  interface Fault {
    void strike() throws Exception;
  }

  private static Arguments after(String name, Way way) {
    return Arguments.of(name, way);
  }

  private static Arguments statement(String sql) {
    return after(
        sql,
        (c, fault) -> {
          fault.strike();
          c.createStatement().execute(sql);
        });
  }

  static Stream<Arguments> statements() {
    return Stream.of(
            insertion("late"),
            "/* comment */ with x(k) AS (SELECT 'late') INSERT INTO notes SELECT k, k FROM x",
            "REPLACE INTO notes VALUES ('late', '')",
            "CREATE TABLE late(a)",
            "PRAGMA user_version = 3",
            "PRAGMA main.wal_checkpoint(TRUNCATE)",
            "PRAGMA journal_mode = DELETE",
            "VACUUM")
        .map(WriteTest::statement);
  }

  static Stream<Arguments> transactions() {
    String late = insertion("late");
    return Stream.of(
        after(
            "commit()",
            (c, fault) -> {
              c.setAutoCommit(false);
              run(c, late);
              fault.strike();
              c.commit();
            }),
        after(
            "setAutoCommit(true)",
            (c, fault) -> {
              c.setAutoCommit(false);
              run(c, late);
              fault.strike();
              c.setAutoCommit(true);
            }),
        after(
            "COMMIT",
            (c, fault) -> {
              run(c, "BEGIN;" + late);
              fault.strike();
              run(c, "END");
            }),
        after(
            "RELEASE",
            (c, fault) -> {
              run(c, "SAVEPOINT s;" + late);
              fault.strike();
              run(c, "RELEASE s");
            }),
        after(
            "releaseSavepoint()",
            (c, fault) -> {
              Savepoint savepoint = c.setSavepoint();
              run(c, late);
              fault.strike();
              c.releaseSavepoint(savepoint);
            }));
  }

  static Stream<Arguments> batches() {
    String late = insertion("late");
    return Stream.of(
        after(
            "a script that starts with a read",
            (c, fault) -> {
              fault.strike();
              run(c, "SELECT 1;" + late);
            }),
        after(
            "a statement's batch",
            (c, fault) -> {
              Statement statement = c.createStatement();
              statement.addBatch(late);
              fault.strike();
              statement.executeBatch();
            }),
        after(
            "a prepared batch",
            (c, fault) -> {
              PreparedStatement statement =
                  c.prepareStatement("INSERT INTO notes VALUES (hex(randomblob(8)), '')");
              statement.addBatch();
              statement.addBatch();
              fault.strike();
              statement.executeBatch();
            }),
        after(
            "the metadata's connection",
            (c, fault) -> {
              Connection same =
                  c.getMetaData().getTables(null, null, null, null).getStatement().getConnection();
              fault.strike();
              run(same, late);
            }));
  }

  static Stream<Arguments> returning() {
    String sql = insertion("late") + " RETURNING key";
    Map<String, Finish> ends = new TreeMap<>();
    ends.put(
        "next",
        rows -> {
          rows.next();
          rows.next();
        });
    ends.put("rows closed", ResultSet::close);
    ends.put("statement closed", rows -> rows.getStatement().close());
    ends.put("getMoreResults", rows -> rows.getStatement().getMoreResults());
    ends.put("connection closed", rows -> rows.getStatement().getConnection().close());
    return Stream.concat(
        Stream.of(
            after(
                "RETURNING",
                (c, fault) -> {
                  PreparedStatement statement = c.prepareStatement(sql);
                  fault.strike();
                  statement.executeQuery();
                })),
        ends.entrySet().stream()
            .map(
                end ->
                    after(
                        "RETURNING, " + end.getKey(),
                        (c, fault) -> {
                          ResultSet rows = c.createStatement().executeQuery(sql);
                          fault.strike();
                          end.getValue().finish(rows);
                        })));
  }

  interface Finish {
    void finish(ResultSet rows) throws SQLException;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({"statements", "transactions", "batches", "returning"})
  void everyWayToCommitIsRefusedOnceTheWalIsGone(String name, Way way) throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, insertion("kept"));

    assertRefused(Cause.DELETED_WAL, () -> way.commit(connection, rig::deleteSidecars));

    connection.close();
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "kept");
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @ParameterizedTest
  @CsvSource({"-wal,delete", "-shm,delete", "-wal,rename", "-shm,rename"})
  void eitherSidecarHaltsEveryConnectionForGood(String suffix, String how) throws Exception {
    rig.create("WAL");
    Connection writer = rig.guarded();
    Connection reader = rig.guarded();
    run(writer, insertion("kept"));
    Path sidecar = rig.folder.resolve("app.db" + suffix);
    Path moved = Files.move(sidecar, rig.root.resolve("moved"));
    if (how.equals("delete")) {
      Files.delete(moved);
    }
    assertRefused(Cause.DELETED_WAL, () -> run(writer, insertion("late")));
    if (how.equals("rename")) {
      Files.move(moved, sidecar);
    }

    assertRefused(Cause.DELETED_WAL, () -> run(writer, insertion("later")));
    assertRefused(Cause.DELETED_WAL, () -> query(reader, "SELECT key FROM notes"));
    assertRefused(Cause.DELETED_WAL, rig::guarded);
    assertThat(rig.eventTypes()).containsSubsequence(Event.Type.CAPTURED, Event.Type.HALTED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSwitchToWalAfterOpeningIsFollowed(boolean byUs) throws Exception {
    rig.create("DELETE");
    Connection connection = rig.guarded();
    run(connection, insertion("first"));
    if (byUs) {
      query(connection, "PRAGMA journal_mode = WAL");
    } else {
      rig.outsider().must("PRAGMA journal_mode = WAL");
    }
    run(connection, insertion("second"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("late")));
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "first", "second");
  }

  @Test
  void aWalThatOnlyAReadHadOpenedIsStillNotCheckpointedAtClose() throws Exception {
    rig.create("DELETE");
    Connection connection = rig.guarded();
    SqlClientProcess first = rig.outsider();
    first.must("PRAGMA journal_mode = WAL");
    first.must(insertion("old"));
    query(connection, "SELECT key FROM notes");
    first.must("close");
    rig.deleteSidecars();
    rig.outsider().must(insertion("new"));

    connection.close();
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "old");
    assertThat(keys(rig.db)).containsExactly("base", "new");
  }

  @ParameterizedTest
  @CsvSource({"WAL,mv", "WAL,cp", "WAL,dd", "DELETE,mv", "DELETE,cp", "DELETE,dd"})
  void aBackupPutOverTheDatabaseHaltsTheNextWriteAndStaysAsItIs(String mode, String tool)
      throws Exception {
    rig.create(mode);
    String backup = Files.copy(rig.db, rig.root.resolve("backup")).toString();
    Connection connection = rig.guarded();
    run(connection, insertion("old") + "; PRAGMA wal_checkpoint(TRUNCATE);" + insertion("older"));
    if (tool.equals("dd")) {
      Rig.shell("dd", "if=" + backup, "of=" + rig.db, "conv=notrunc");
    } else {
      Rig.shell(tool, backup, rig.db.toString());
    }

    assertRefused(Cause.REPLACED, () -> run(connection, insertion("late")));

    assertThat(rig.files().wal()).doesNotExist();
    assertThat(rig.outsider().must("SELECT key FROM notes")).isEqualTo("base");
    connection.close();
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void aCopyWithTheSameBytesIsNoticedToo() throws Exception {
    rig.create("WAL");
    Path backup = Files.copy(rig.db, rig.root.resolve("backup"));
    Connection connection = rig.guarded();
    run(connection, insertion("old"));
    Rig.shell("cp", backup.toString(), rig.db.toString());
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("late")));
  }

  @Test
  void anotherHoldersExitCannotCheckpointIntoACopiedBackup() throws Exception {
    rig.create("WAL");
    Path backup = Files.copy(rig.db, rig.root.resolve("backup"));
    Connection connection = rig.guarded();
    SqlClientProcess other = rig.outsider();
    other.must(insertion("old"));
    Rig.shell("cp", backup.toString(), rig.db.toString());
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("late")));
    connection.close();
    other.ask("close");
    assertThat(keys(rig.db)).containsExactly("base");
    assertThat(rig.capturedKeys(backup)).containsExactly("base", "old");
  }

  @Test
  void aDeletedDatabaseIsCapturedWithItsMainFile() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, insertion("kept"));
    Rig.shell("rm", rig.db.toString());
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("late")));
    assertThat(rig.capturedKeys(rig.captures().get(0).resolve("main")))
        .containsExactly("base", "kept");
  }

  @Test
  void aDatabaseWhoseFolderWasMovedStaysWhole() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, insertion("kept"));
    Path moved = Files.move(rig.folder, rig.root.resolve("moved"));
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("late")));
    connection.close();
    assertThat(rig.folder).doesNotExist();
    assertThat(keys(moved.resolve("app.db"))).containsExactly("base", "kept");
  }

  @Test
  void aLossDuringALongStatementIsCapturedBeforeItReturnsAndNotCheckpointed() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(connection, "PRAGMA wal_autocheckpoint = 1");
    Rig.define(
        connection,
        "lose_wal",
        () -> {
          rig.deleteSidecars();
          rig.outsider().must(insertion("new"));
          return "during";
        });

    run(connection, "INSERT INTO notes VALUES (lose_wal(), '')");

    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "during");
    assertThat(query(Path.of(copyOfMain()), "SELECT key FROM notes")).containsExactly("base");
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("late")));
  }

  private String copyOfMain() throws IOException {
    String copy = rig.root.resolve("main-alone").toString();
    Rig.shell("cp", rig.db.toString(), copy);
    return copy;
  }

  @Test
  void anAttachedDatabaseIsGuardedToo() throws Exception {
    rig.create("WAL");
    Connection connection = rig.closeLater(DriverManager.getConnection("jdbc:walguard::memory:"));
    String attach = "ATTACH '" + rig.db + "' AS other;";
    run(connection, attach + insertion("first") + "; DETACH other");
    assertThat(rig.files().wal()).doesNotExist();

    run(connection, attach + insertion("second"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("late")));
    run(connection, "DETACH other");
    assertThat(rig.capturedKeys(rig.db)).containsExactly("base", "first", "second");

    rig.outsider().must(insertion("held"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, attach));
    assertThat(rig.files().wal()).doesNotExist();
  }

  @Test
  void aPragmaThatIsLeftOpenDoesNotSwitchTheGuardOff() throws Exception {
    rig.create("WAL");
    Connection writer = rig.guarded();
    rig.guarded().createStatement().execute("PRAGMA temp.journal_mode = MEMORY");
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(writer, insertion("late")));
  }

  @Test
  void aCommitThatAMoveOfTheFolderOverlapsSaysThatItMayBeKept() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    Path moved = rig.root.resolve("moved");
    Rig.define(
        connection,
        "move_folder",
        () -> {
          Files.move(rig.folder, moved);
          return "during";
        });

    SQLException overlapping =
        assertRefused(
            Cause.REPLACED, () -> run(connection, "INSERT INTO notes VALUES (move_folder(), '')"));
    SQLException later = assertRefused(Cause.REPLACED, () -> run(connection, insertion("late")));

    assertThat(overlapping.getSQLState()).isEqualTo("40003");
    assertThat(later.getSQLState()).isEqualTo(WalGuardException.HALTED);
    connection.close();
    assertThat(keys(moved.resolve("app.db"))).containsExactly("base", "during");
  }
}
