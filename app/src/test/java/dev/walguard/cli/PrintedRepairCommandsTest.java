package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuard;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.salvage.ForeignFormat;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.SqliteRepairs;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The commands that are printed for damage, backups, permissions and foreign files. */
@EnabledOnOs(OS.LINUX)
@Slow
class PrintedRepairCommandsTest extends PrintedCommandScenarios {
  @Test
  @Pastes({"doctor", "repair", "undo"})
  void aRefusedBackupLeadsToARepairThatCanBeUndone() throws Exception {
    zeroALeafOf("by_tag");
    String diagnosis = paste(on("backup"), "doctor", 1);
    String repair = paste(diagnosis, "repair", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);

    paste(repair, "undo", 0);
    assertThat(on("doctor")).contains("by_tag");
  }

  @Test
  @Pastes({"doctor", "repair --dry-run", "repair --accept-loss"})
  void aHaltLeadsToARepairWithLoss() throws Exception {
    zeroALeafOf("messages");
    SqlClientProcess application = rig.application("");
    application.ask("SELECT sum(length(body)) FROM messages");
    String halt = application.ask(Rig.insertion("late"));
    application.exit();

    String forecast = paste(paste(halt, "doctor", 1), "repair --dry-run", 3);
    paste(forecast, "repair --accept-loss", 1);
    assertThat(messages(rig.db)).isBetween(ROWS - 30, ROWS - 1);
  }

  @Test
  @Pastes("repair --accept-loss --fill-from")
  void doctorFillsLostRowsFromTheBackup() throws Exception {
    on("backup");
    zeroALeafOf("messages");
    paste(on("doctor"), "repair --accept-loss --fill-from", 1);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
  }

  @Test
  @Pastes("repair --accept-loss --fill-from --force --headroom --schema-from --work-dir")
  void aDryRunHandsOnItsFlags() throws Exception {
    Path copy = Files.copy(rig.db, elsewhere.resolve("copy"));
    zeroALeafOf("messages");
    String forecast =
        on(
            "repair",
            "--dry-run",
            "--force",
            "--schema-from",
            copy,
            "--fill-from",
            copy,
            "--work-dir",
            elsewhere,
            "--headroom",
            "1M");
    paste(
        forecast,
        "repair --accept-loss --fill-from --force --headroom --schema-from --work-dir",
        1);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
  }

  @Test
  @Pastes("repair --force")
  void aRepairThatFailedThreeTimesIsForced() throws Exception {
    zeroALeafOf("by_tag");
    SqlRepairs broken =
        Faults.around(
            SqlRepairs.class,
            new SqliteRepairs(new Connections(connection -> {})),
            (method, arguments) -> {
              throw new EngineFailure(11, "database disk image is malformed", new SQLException());
            });
    WalGuard failing =
        rig.builder().override(binder -> binder.bind(SqlRepairs.class).toInstance(broken)).build();
    for (int attempt = 0; attempt < 3; attempt++) {
      Rig.assertRefused(Cause.CORRUPT, () -> failing.repair(rig.db, RepairOptions.defaults()));
    }
    paste(on("repair"), "repair --force", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
  }

  @Test
  @Pastes("recover --output")
  void aDatabaseBehindAPrefixIsRecoveredUnderANameThatIsFree() throws Exception {
    byte[] database = Files.readAllBytes(rig.db);
    Files.writeString(rig.db, "H".repeat(1000));
    Files.write(rig.db, database, StandardOpenOption.APPEND);

    paste(on("doctor"), "recover --output", 0);
    paste(on("repair"), "recover --output", 0);
    assertThat(messages(sidecarState("recovered-"))).isEqualTo(ROWS);
    assertThat(messages(sidecarState("recovered-2-"))).isEqualTo(ROWS);
  }

  @Test
  @Pastes("recover --accept-loss --output")
  void unknownReservedBytesLeadToACopyForPlainSqlite() throws Exception {
    Files.delete(rig.db);
    Rig.script(rig.db, "PRAGMA user_version = 1");
    Damage.write(rig.db, 20, new byte[] {4});
    Damage.write(rig.db, 105, new byte[] {0x0f, (byte) 0xfc});
    Rig.script(
        rig.db,
        "CREATE TABLE messages(tag); CREATE INDEX by_tag ON messages(tag); INSERT INTO messages SELECT i"
            + Damage.series(ROWS));
    zeroALeafOf("by_tag");
    for (long end = 4096; end <= Files.size(rig.db); end += 4096) {
      Damage.writeInt(rig.db, end - 4, 0x5eed);
    }

    String command = "recover --accept-loss --output";
    assertThat(on("recover", "--output", sidecarState("recovered-")))
        .contains(UserShell.find(on("doctor"), CommandForm.of(command)));
    paste(on("repair"), command, 1);
    assertThat(messages(sidecarState("recovered-"))).isEqualTo(ROWS);
  }

  @Test
  @Pastes({"doctor", "restore --from", "restore"})
  void anEmptyOrMissingFileLeadsToItsBackup() throws Exception {
    on("backup");
    Files.write(rig.db, new byte[0]);
    String restored = paste(paste(on("repair"), "doctor", 1), "restore --from", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
    assertThat(restored).as("undo would refuse to put an empty file back").doesNotContain("undo");

    Files.delete(rig.db);
    paste(on("doctor"), "restore", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
  }

  @Test
  @Pastes({"restore --from", "undo", "accept-reset"})
  void aCollapseIsRestoredOrAccepted() throws Exception {
    on("backup");
    Rig.script(rig.db, "DELETE FROM messages");
    String held = on("backup", "--keep", 1);

    String restored = paste(held, "restore --from", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
    paste(restored, "undo", 0);
    assertThat(messages(rig.db)).isZero();
    paste(held, "accept-reset", 0);
    on("backup", "--keep", 1);
    assertThat(rig.files().sideFolder().resolve("backups").toFile().list()).hasSize(1);
  }

  @Test
  @Pastes("restore --from")
  void theWarningOfAnOpenAfterAWipeLeadsBack() throws Exception {
    on("backup");
    Files.delete(rig.db);
    try (Connection connection = rig.guarded()) {
      Rig.run(connection, Rig.SCHEMA);
    }
    paste(rig.events.get(0).message(), "restore --from", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
  }

  @Test
  @Pastes("restore --from")
  void rowsThatSqlDeletedAreRestoredOnlyFromAFileThatExists() throws Exception {
    Path copy = Files.copy(rig.db, elsewhere.resolve("copy"));
    Rig.script(rig.db, "DELETE FROM messages");
    for (Path useless : List.of(rig.db, elsewhere.resolve("missing"))) {
      assertThat(on("repair", "--fill-from", useless))
          .contains("no effect")
          .doesNotContain("walguard restore");
    }
    paste(on("repair", "--fill-from", copy), "restore --from", 0);
    assertThat(messages(rig.db)).isEqualTo(ROWS);
  }

  @Test
  @Pastes("restore --accept-loss --from")
  void aSourceWithoutTablesIsRestoredWithConsent() throws Exception {
    Path source = elsewhere.resolve("copy");
    Rig.script(source, "PRAGMA journal_mode = WAL");
    paste(on("restore", "--from", source), "restore --accept-loss --from", 1);
    assertThat(Rig.query(rig.db, "SELECT name FROM sqlite_master")).isEmpty();
  }

  @Test
  @Pastes("holders")
  void aWriteThatTimesOutLeadsToWhoIsInTheWay() throws Exception {
    SqlClientProcess other = rig.outsider();
    try (GuardedDatabase database =
        rig.walGuard()
            .open(rig.db, OpenOptions.builder().deadline(Duration.ofMillis(100)).build())) {
      other.must("BEGIN IMMEDIATE");
      String refusal =
          Rig.assertRefused(
                  Cause.LOCKED,
                  () ->
                      database.write(
                          connection -> {
                            Rig.run(connection, Rig.insertion("late"));
                            return 0;
                          }))
              .getMessage();
      assertThat(paste(refusal, "holders", 0)).contains(Long.toString(other.pid()));
      other.close();
    }
  }

  @Test
  @Pastes("sessions import")
  void aHermesDatabaseIsImported() throws Exception {
    Rig.script(
        rig.db,
"""
DROP TABLE messages;
CREATE TABLE sessions(id TEXT PRIMARY KEY, source, user_id, title, model, parent_session_id, started_at REAL, ended_at REAL);
CREATE TABLE messages(id INTEGER PRIMARY KEY, session_id, role, content, tool_name, tool_calls, tool_call_id, token_count, timestamp REAL);
INSERT INTO sessions VALUES ('s', 'cli', 1, 'T', 'm', NULL, 1700000000, NULL);
INSERT INTO messages VALUES (1, 's', 'user', 'hi', NULL, NULL, NULL, 3, 1700000001)
""");
    ProcessBuilder launch =
        shell.launch(
            command(Cli.inProcess("sessions", "list", "--db", rig.db).out(), "sessions import"));
    assertThat(Cli.of(launch, rig.root).status()).isZero();
    assertThat(messages(Path.of(launch.environment().get("WALGUARD_HOME"), "state.db"))).isOne();
  }

  @Test
  @Pastes("chmod")
  void oneCommandMakesEveryFileWritable() throws Exception {
    Files.createFile(rig.files().wal());
    Rig.shell("chmod", "444", rig.db.toString(), rig.files().wal().toString());
    SqlClientProcess application = rig.client(Rig.unprivileged());
    paste(application.ask("jdbc:walguard:" + rig.db), "chmod", 0);
    application.must("jdbc:walguard:" + rig.db);
    application.must(Rig.insertion("written"));
  }

  @Test
  @Pastes("sudo")
  void anotherUsersReadOnlyFileGetsANewOwnerAndMode() throws Exception {
    Rig.shell("chmod", "444", rig.db.toString());
    if (!Rig.succeeds("chown", "54321", rig.db.toString())) {
      skip("sudo", "only root can give a file away");
    }
    shell.program("sudo", "exec \"$@\"");
    paste(Cli.run(rig, Rig.unprivileged(), "repair", rig.db).err(), "sudo", 0);
    SqlClientProcess application = rig.client(Rig.unprivileged());
    application.must("jdbc:sqlite:" + rig.db);
    application.must(Rig.insertion("written"));
  }

  @ParameterizedTest
  @EnumSource(
      value = ForeignFormat.class,
      mode = EnumSource.Mode.EXCLUDE,
      names = "GIT_LFS_POINTER")
  @Pastes("mkdir")
  void aForeignFormatIsUnpacked(ForeignFormat format) throws Exception {
    String pack =
        switch (format) {
          case GZIP -> "gzip < plain > packed";
          case XZ -> "xz < plain > packed";
          case ZSTD -> "zstd < plain > packed";
          case BZIP2 -> "bzip2 < plain > packed";
          case ZIP ->
              "command -v unzip && "
                  + MessageText.quoted(Path.of(System.getProperty("java.home"), "bin", "jar"))
                  + " cMf packed plain";
          case SEVEN_ZIP -> "7z a packed.7z plain && mv packed.7z packed";
          case TAR -> "tar -cf packed plain";
          case SQL_DUMP -> "sqlite3 plain .dump > packed";
          case UTF16_SQL_DUMP ->
              "sqlite3 plain .dump > dump && iconv -f UTF-8 -t UTF-16 dump > packed";
          case GIT_LFS_POINTER -> throw new AssertionError("It has a scenario of its own.");
        };
    Files.move(rig.db, elsewhere.resolve("plain"));
    if (!Rig.succeeds("sh", "-c", "cd \"$0\" && " + pack, elsewhere.toString())) {
      skip("mkdir", "a program is not installed: " + pack);
    }
    Files.move(elsewhere.resolve("packed"), rig.db);

    paste(on("doctor"), "mkdir", 0);
    File[] unpacked = new File(rig.db + ".unpacked").listFiles();
    assertThat(unpacked).hasSize(1);
    assertThat(messages(unpacked[0].toPath())).isEqualTo(ROWS);
  }

  @Test
  @Pastes("git")
  void anLfsPointerIsPulledInItsOwnFolder() throws Exception {
    if (!Rig.succeeds("git", "--version")) {
      skip("git", "git is not installed");
    }
    Files.writeString(
        rig.db, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n");
    shell.program("git-lfs", "echo \"$PWD\" \"$@\"");
    assertThat(paste(on("doctor"), "git", 0)).isEqualTo(rig.folder + " pull\n");
  }

  @Test
  @Pastes("repair --help")
  void wrongUsageLeadsToTheVerbsHelp() throws Exception {
    assertThat(paste(on("repair", "--no-such-flag"), "repair --help", 0))
        .startsWith("Usage: walguard repair");
  }
}
