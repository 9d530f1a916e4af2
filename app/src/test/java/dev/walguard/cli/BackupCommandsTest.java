package dev.walguard.cli;

import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Event;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.sqlite.store.FolderCopyStore;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups, their rotation, and databases that lose their data, through the command. */
@EnabledOnOs(OS.LINUX)
class BackupCommandsTest {
  private static final int ROWS = 2000;
  private static final String SCHEMA =
      "PRAGMA synchronous = OFF; CREATE TABLE messages(id INTEGER PRIMARY KEY, body); CREATE TABLE audit(line);";

  @RegisterExtension final Rig rig = new Rig();

  private static String messages(int count) {
    return "INSERT INTO messages(body) SELECT hex(randomblob(40))" + Damage.series(count) + ";";
  }

  private void create(String journalMode) throws SQLException {
    Rig.script(rig.db, "PRAGMA journal_mode = " + journalMode + ";" + SCHEMA + messages(ROWS));
  }

  private static Cli command(Object... words) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out),
            new PrintWriter(err),
            Stream.of(words).map(String::valueOf).toArray(String[]::new));
    return new Cli(status, out.toString(), err.toString());
  }

  private Cli on(String verb, Object... flags) {
    return command(Stream.concat(Stream.of(verb, rig.db, "--json"), Stream.of(flags)).toArray());
  }

  private static List<String> kinds(Cli run) {
    return run.json().getAsJsonArray("findings").asList().stream()
        .map(finding -> finding.getAsJsonObject().get("kind").getAsString())
        .toList();
  }

  private void followDoctorsAdvice() {
    Object[] words = on("doctor").json().get("next").getAsString().split(" ", -1);
    assertThat(command(Arrays.copyOfRange(words, 1, words.length)).status()).isZero();
  }

  private int count(Path file) throws SQLException {
    return Integer.parseInt(query(file, "SELECT count(*) FROM messages").get(0));
  }

  /** The number of messages in each backup, oldest first. */
  private List<Integer> backups() throws IOException, SQLException {
    List<Integer> counts = new ArrayList<>();
    for (Path backup :
        new FolderCopyStore().list(rig.files().sideFolder(), CopyStore.CopyKind.BACKUPS)) {
      counts.add(
          count(
              Files.copy(
                  backup.resolve("main"),
                  rig.root.resolve("look.db"),
                  StandardCopyOption.REPLACE_EXISTING)));
    }
    return counts;
  }

  private Cli addOneAndBackUp(int keep) throws SQLException {
    Rig.script(rig.db, messages(1));
    return on("backup", "--keep", keep);
  }

  private void wipe(String how) throws IOException, SQLException {
    switch (how) {
      case "truncated" -> Files.write(rig.db, new byte[0]);
      case "deleted" -> Files.delete(rig.db);
      default -> Rig.script(rig.db, "DROP TABLE messages; DROP TABLE audit");
    }
  }

  @ParameterizedTest
  @CsvSource({"truncated,WAL", "deleted,WAL", "deleted,DELETE", "dropped,DELETE"})
  void aWipeIsReportedAfterTheApplicationHasStartedAfreshUntilItIsAccepted(String how, String mode)
      throws Exception {
    create(mode);
    rig.guarded().close();
    wipe(how);
    assertThat(on("doctor").status()).isEqualTo(1);

    try (Connection first = rig.guarded("?journal_mode=" + mode);
        Connection second = rig.guarded()) {
      run(first, SCHEMA);
      run(second, messages(1));
    }

    assertThat(rig.eventTypes()).containsExactly(Event.Type.EMPTIED);
    assertThat(on("accept-reset", "--dry-run").json().get("wasEmptied").getAsBoolean()).isTrue();
    assertThat(on("doctor")).matches(run -> run.status() == 1 && kinds(run).contains("emptied"));
    assertThat(on("accept-reset").status()).isZero();
    assertThat(on("doctor").status()).isZero();
  }

  @Test
  void aNewDatabaseAndOneThatDropsItsOwnTablesRaiseNoAlarm() throws Exception {
    rig.guarded("?journal_mode=wal").close();
    try (Connection connection = rig.guarded()) {
      run(connection, SCHEMA + "DROP TABLE messages; DROP TABLE audit");
    }
    rig.guarded().close();

    assertThat(rig.events).isEmpty();
    assertThat(on("doctor").status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncated", "deleted"})
  void aWipeThatIsAcceptedBeforeTheRestartIsNotReportedAgain(String how) throws Exception {
    create("WAL");
    rig.guarded().close();
    on("backup");
    wipe(how);

    assertThat(on("accept-reset").json().getAsJsonArray("released")).hasSize(1);

    assertThat(on("doctor").status()).isEqualTo(how.equals("deleted") ? 2 : 0);
    run(rig.guarded(), SCHEMA);
    assertThat(rig.events).isEmpty();
    addOneAndBackUp(1);
    assertThat(backups()).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void doctorsAdviceBringsAWipedDatabaseBackPastLaterBackups(boolean guarded) throws Exception {
    create("WAL");
    on("backup");
    wipe("deleted");
    try (Connection connection = guarded ? rig.guarded() : Rig.plain(rig.db)) {
      run(connection, SCHEMA);
    }
    assertThat(kinds(on("doctor"))).contains("emptied");
    for (int i = 0; i < 3; i++) {
      assertThat(kinds(addOneAndBackUp(1))).contains("emptied");
    }
    assertThat(on("restore").status()).isZero();
    assertThat(on("doctor").status())
        .as("after restoring a backup from after the wipe")
        .isEqualTo(1);

    followDoctorsAdvice();

    assertThat(count(rig.db)).isEqualTo(ROWS);
    assertThat(on("doctor").status()).isZero();
    addOneAndBackUp(1);
    assertThat(backups()).containsExactly(ROWS + 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theLastBackupBeforeAMassDeleteStaysUntilItIsReleased(boolean indexed) throws Exception {
    create("DELETE");
    Rig.script(rig.db, "INSERT INTO audit SELECT i" + Damage.series(10 * ROWS));
    addOneAndBackUp(7);
    addOneAndBackUp(7);
    Rig.script(rig.db, "DELETE FROM messages");
    addOneAndBackUp(7);
    if (!indexed) {
      Files.delete(rig.files().sideFolder().resolve("backups.json"));
    }

    assertThat(kinds(on("backup", "--dry-run"))).contains("backup");
    assertThat(addOneAndBackUp(1).out()).contains("table messages went from 2002 rows to 1");
    Rig.script(rig.db, messages(ROWS));
    assertThat(addOneAndBackUp(1).status()).isZero();

    assertThat(backups()).containsExactly(ROWS + 2, ROWS + 3);
    assertThat(on("doctor")).matches(run -> run.status() == 0 && kinds(run).contains("backup"));
    on("accept-reset");
    addOneAndBackUp(1);
    assertThat(backups()).containsExactly(ROWS + 4);
  }

  @Test
  void theWayBackFromAWipePassesOverBackupsWithoutRows() throws Exception {
    create("DELETE");
    on("backup");
    Rig.script(rig.db, "DELETE FROM messages");
    on("backup");
    wipe("truncated");
    assertThat(on("backup").status()).isEqualTo(3);

    followDoctorsAdvice();

    assertThat(count(rig.db)).isEqualTo(ROWS);
  }

  @Test
  void aRestoreThatIsUndoneLeavesItsBackupHeld() throws Exception {
    create("DELETE");
    String full = on("backup").json().get("copy").getAsString();
    Rig.script(rig.db, "DELETE FROM messages; VACUUM");
    assertThat(on("doctor").status()).as("a DELETE is no wipe").isZero();
    addOneAndBackUp(1);
    on("restore", "--from", full);
    on("undo");

    addOneAndBackUp(1);

    assertThat(backups()).containsExactly(ROWS, 2);
  }

  @Test
  void aRenamedTableAndAnOptimizedSearchIndexHoldNoBackup() throws Exception {
    create("DELETE");
    Rig.script(
        rig.db,
        "CREATE VIRTUAL TABLE search USING fts5(body, content = ''); INSERT INTO search(search, rank) VALUES ('pgsz', 64); INSERT INTO search SELECT body FROM messages; CREATE TABLE old AS SELECT * FROM messages");
    on("backup");
    Rig.script(
        rig.db,
        "ALTER TABLE old RENAME TO new; INSERT INTO search(search, rank) VALUES ('pgsz', 8000); INSERT INTO search(search) VALUES ('delete-all')");

    addOneAndBackUp(1);

    assertThat(backups()).containsExactly(ROWS + 1);
  }

  @Test
  void aSourceWithoutTablesIsRestoredOnlyWithConsent() throws Exception {
    create("WAL");
    Path source = rig.root.resolve("copy.db");
    Rig.script(source, "PRAGMA journal_mode = WAL");

    assertThat(on("restore", "--from", source, "--dry-run").status()).isEqualTo(3);
    assertThat(on("restore", "--from", source).status()).isEqualTo(3);
    assertThat(count(rig.db)).isEqualTo(ROWS);

    assertThat(on("restore", "--from", source, "--accept-loss").status()).isEqualTo(1);
    assertThat(query(rig.db, "SELECT name FROM sqlite_master")).isEmpty();
    on("undo");
    assertThat(count(rig.db)).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource({"other,true", "MESSAGES,false"})
  void restoreWarnsOfASourceThatSharesNoTable(String table, boolean warns) throws Exception {
    create("WAL");
    Path source = rig.root.resolve("other.db");
    Rig.script(source, "CREATE TABLE " + table + "(a)");

    assertThat(on("restore", "--from", source).out().contains("shares no table")).isEqualTo(warns);
    assertThat(query(rig.db, "SELECT name FROM sqlite_master")).containsExactly(table);
  }

  @Test
  void aDoubtfulBackupIsTakenAndMarkedAndDisplacesNoVerifiedOne() throws Exception {
    create("DELETE");
    Path verified = Path.of(on("backup").json().get("copy").getAsString());
    Shop.editSchema(
        rig.db,
        "UPDATE sqlite_master SET sql = 'CREATE TABLE audit(line) SOMEDAY' WHERE name = 'audit'");
    List<Path> doubtful = new ArrayList<>();
    for (int version = 1; version <= 2; version++) {
      Damage.writeInt(rig.db, 96, 3_900_000 + version);
      Cli backup = on("backup", "--keep", 1);
      assertThat(backup.status()).as(backup.out()).isEqualTo(1);
      doubtful.add(Path.of(backup.json().get("copy").getAsString()));
    }

    assertThat(new FolderCopyStore().list(rig.files().sideFolder(), CopyStore.CopyKind.BACKUPS))
        .containsExactly(verified, doubtful.get(1));
    assertThat(doubtful.get(1).resolve("doubtful")).isNotEmptyFile();
    assertThat(doubtful.get(1).resolve("main")).hasSameBinaryContentAs(rig.db);
    assertThat(on("restore"))
        .matches(run -> run.status() == 1 && run.out().contains("--from " + verified));
  }

  @Test
  void aFlagWithoutEffectGetsANoteAndTheJobIsDone() throws Exception {
    create("DELETE");
    Path output = rig.root.resolve("new.db");
    assertThat(kinds(on("backup", "--keep", 2))).doesNotContain("no_effect");

    for (Cli run :
        List.of(
            on("backup", "--output", output, "--keep", 0),
            on("backup", "--work-dir", rig.root),
            on("restore", "--accept-loss"),
            on("undo", "--dry-run", "--headroom", "1M"),
            on("doctor", "--dry-run"))) {
      assertThat(run.status()).as(run.out()).isZero();
      assertThat(kinds(run)).containsOnlyOnce("no_effect");
    }
    assertThat(count(output)).isEqualTo(ROWS);
    assertThat(command("doctor", rig.db, "--dry-run").err()).contains("--dry-run has no effect");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "UNIQUE constraint failed: t.a/database is locked/database disk image is malformed|corrupt",
        "file is not a database/[locked] retrying/no such function: f|corrupt",
        "[SQLITE_BUSY] database is locked/database or disk is full/malformed JSON|disk_full",
        "database disk image is malformed/pid 7 holds a deleted app.db-wal|deleted_wal",
        "[io] starting/database is locked|locked",
        "starting/malformed JSON|unknown"
      })
  void classifyGoesByTheGravestLine(String log, String cause) {
    assertThat(
            command("classify", "--json", log.replace('/', '\n')).json().get("cause").getAsString())
        .isEqualTo(cause);
  }
}
