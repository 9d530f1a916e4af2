package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.gson.JsonParser;
import dev.walguard.model.DatabaseStatus;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.SetAsideRow;
import dev.walguard.model.StoredBackup;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Dump;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.support.WatchRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The verbs and flags of the person who looks after many databases. */
@EnabledOnOs(OS.LINUX)
@Timeout(90)
class EverydayTest {
  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void create() throws SQLException {
    rig.create("WAL");
  }

  private List<StoredBackup> backups() throws SQLException {
    return rig.walGuard().backups(rig.db, RepairOptions.defaults(), false);
  }

  private void backUpAfter(String key, Object... flags) throws SQLException {
    Rig.script(rig.db, Rig.insertion(key));
    assertThat(
            Cli.inProcess(Stream.concat(Stream.of("backup", rig.db), Stream.of(flags)).toArray())
                .status())
        .isZero();
  }

  @Test
  void aFolderStandsForItsDatabasesButNotForWalguardsCopies() throws Exception {
    Path nested = Files.createDirectory(rig.folder.resolve("nested")).resolve("no-suffix");
    Rig.script(nested, Rig.SCHEMA);
    Files.writeString(rig.folder.resolve("text.db"), "x".repeat(600));
    Path backups = Files.createDirectory(rig.folder.resolve("backups"));
    assertThat(Cli.inProcess("backup", rig.folder, "--backup-dir", backups).status()).isZero();
    assertThat(Cli.inProcess("status", rig.folder).status()).isZero();
    Files.delete(nested);

    assertThat(rig.walGuard().findDatabases(rig.folder)).containsExactly(rig.db, nested);
    assertThat(Cli.inProcess("doctor", rig.folder).status()).isEqualTo(1);
    Cli status = Cli.inProcess("status", rig.folder);
    assertThat(status.status()).isEqualTo(1);
    assertThat(status.out()).contains("2 databases, 1 needs attention. 2 are not watched.");
  }

  @Test
  void aDeletedFolderStandsForItsSavedDatabasesUntilTheyAreRescued() throws Exception {
    try (Connection connection = rig.guarded()) {
      Rig.run(connection, Rig.insertion("last"));
      Rig.shell("rm", "-rf", rig.folder.toString());
    }
    assertThat(rig.walGuard().findDeletedDatabases(rig.root.resolve("dat"))).isEmpty();

    Cli doctor = Cli.run(rig, "doctor", rig.folder);
    assertThat(doctor.status()).isEqualTo(1);
    assertThat(doctor.out()).contains("walguard rescue " + rig.db);
    assertThat(rig.walGuard().findDeletedDatabases(rig.root)).containsExactly(rig.db);
    assertThat(rig.folder).doesNotExist();

    rig.rescue();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "last");
    assertThat(rig.walGuard().findDeletedDatabases(rig.root)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "doctor", "rescue", "restore"})
  void aDatabaseThatHasLeftNothingBehindGetsThePlacesToRestoreItFrom(String verb) {
    Cli result = Cli.inProcess(verb, rig.folder.resolve("gone.db"));

    assertThat(result.status()).isBetween(2, 3);
    assertThat(result.out()).contains("--history", "--from").doesNotContain("[io]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "doctor", "backup", "watch"})
  void aWildcardThatMatchesNothingIsAnError(String verb) {
    Cli result = Cli.inProcess(verb, rig.folder.resolve("*.sqlite"));

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).contains("No file matches");
  }

  @Test
  void watchPicksUpNewDatabasesAndAlertsOnceAtEachEndOfAProblem() throws Exception {
    Path alerts = rig.root.resolve("alerts");
    Rig.shell("mkfifo", alerts.toString());
    WatchRun watch =
        new WatchRun(
            rig,
            rig.folder,
            "--history",
            rig.root.resolve("history"),
            "--warn-free",
            "0",
            "--on-problem",
            "cat > " + alerts);
    watch.await("backed_up");
    Path made = rig.root.resolve("made");
    Rig.script(made, Rig.SCHEMA);
    Path odd = Files.move(made, rig.folder.resolve("$(touch hacked); 'x'.db"));
    while (!watch.await("backed_up").get("database").getAsString().equals(odd.toString())) {
      assertThat(odd).exists();
    }
    DatabaseStatus status = rig.walGuard().status(rig.db);
    assertThat(
            List.of(
                status.watched(),
                status.recording(),
                status.lastCheck().isPresent(),
                status.lastBackup().isPresent(),
                !status.needsAttention()))
        .containsOnly(true);

    // The first alert's command hangs until the pipe is read, and the watching goes on meanwhile.
    Files.move(odd, made);
    watch.await("missing");
    Files.move(made, odd);
    watch.await("cleared");

    List<String> seen = new ArrayList<>();
    while (seen.size() < 2) {
      Files.readAllLines(alerts).stream()
          .map(line -> JsonParser.parseString(line).getAsJsonObject())
          .filter(alert -> alert.get("problem").getAsString().equals("missing"))
          .forEach(
              alert ->
                  seen.add(
                      alert.get("state").getAsString()
                          + " "
                          + alert.get("database").getAsString()));
    }
    assertThat(seen).containsExactly("began " + odd, "cleared " + odd);
    watch.stop();
    assertThat(rig.walGuard().status(rig.db).watched()).isFalse();
    Rig.script(rig.db, Rig.insertion("unrecorded"));
    assertThat(rig.walGuard().status(rig.db).problems())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.HISTORY);
  }

  @Test
  void backupsRotateOnAnotherDiskAndAreFoundThereWithoutTheSideFolder() throws Exception {
    Path disk = Files.createDirectory(rig.root.resolve("disk"));
    backUpAfter("one");
    backUpAfter("two", "--backup-dir", disk);
    backUpAfter("three", "--keep", 2);
    assertThat(backups()).hasSize(2).allMatch(backup -> backup.folder().startsWith(disk));

    Path unmounted = Files.move(disk, rig.root.resolve("unmounted"));
    assertThat(Cli.inProcess("backup", rig.db).status()).isNotZero();
    assertThat(disk).doesNotExist();
    Files.move(unmounted, disk);
    MoreFiles.deleteDirectoryContents(rig.folder);
    String newest =
        Cli.inProcess("backup", rig.db, "--backup-dir", disk, "--list", "--json")
            .out()
            .lines()
            .findFirst()
            .orElseThrow();

    assertThat(
            Cli.inProcess(
                    "restore",
                    rig.db,
                    "--from",
                    new Cli(0, newest, "").json().get("backup").getAsString())
                .status())
        .isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "one", "two", "three");
  }

  @Test
  void aRottenBackupIsFoundAndRestoreNamesTheNextGoodOne() throws Exception {
    backUpAfter("one");
    backUpAfter("two");
    assertThat(Cli.inProcess("backup", rig.db, "--verify").status()).isZero();
    Damage.write(backups().get(0).folder().resolve("main"), 5000, new byte[] {7});

    assertThat(Cli.inProcess("backup", rig.db, "--verify").status()).isEqualTo(1);
    assertThat(Cli.inProcess("restore", rig.db).out().strip())
        .endsWith("--from " + backups().get(1).folder());
    Cli unchecked =
        Cli.inProcess(
            "restore", rig.db, "--from", backups().get(0).folder().resolve("main"), "--dry-run");
    assertThat(unchecked.status()).isEqualTo(1);
    assertThat(unchecked.out()).contains("has changed since the backup was taken");
    assertThat(new WatchRun(rig, rig.db).await("backup_damaged").toString())
        .contains(backups().get(0).folder().toString());
  }

  @Test
  void aDashAsTheOutputIsStandardOutput() throws Exception {
    Path copy = rig.root.resolve("copy.db");
    ProcessBuilder launch =
        Jvm.launch(rig.root, Main.class).directory(rig.root.toFile()).redirectOutput(copy.toFile());
    launch.command().addAll(List.of("backup", rig.db.toString(), "--output", "-"));

    assertThat(Cli.of(launch, rig.root).status()).isZero();
    assertThat(Rig.keys(copy)).containsExactly("base");
    assertThat(rig.root.resolve("-")).doesNotExist();
  }

  @Test
  void eitherVersionOfAMergeConflictCanBeKeptAndThatCanBeReversed() throws Exception {
    Rig.script(rig.db, "INSERT INTO notes VALUES ('a', 'old'), ('b', 'old'), ('c', 'old')");
    try (Connection connection = rig.guarded()) {
      Rig.run(
          connection,
          "UPDATE notes SET body = 'lost' WHERE key IN ('a', 'b'); DELETE FROM notes WHERE key = 'c'");
      rig.deleteSidecars();
      rig.outsideWrites("UPDATE notes SET body = 'new'");
    }
    rig.rescue();
    String bodies = "SELECT key || '=' || body FROM notes WHERE key <> 'base' ORDER BY 1";
    assertThat(Cli.inProcess("doctor", rig.db).out()).contains("walguard conflicts");
    Cli listing = Cli.inProcess("conflicts", rig.db);
    assertThat(listing.status()).isEqualTo(1);
    assertThat(listing.out())
        .contains(
            "current:   key = 'a', body = 'new'",
            "set-aside: key = 'a', body = 'lost'",
            "They differ in: body\n",
            "(deleted)");
    List<SetAsideRow> rows = new ArrayList<>();
    rig.walGuard().conflicts(rig.db, Optional.empty(), RepairOptions.defaults(), rows::add);
    long rowB =
        rows.stream()
            .filter(row -> row.setAside().contains("b"))
            .findFirst()
            .orElseThrow()
            .number();

    assertThat(
            Cli.inProcess(
                    "conflicts", rig.db, "--table", "notes", "--row", rowB, "--keep", "current")
                .status())
        .isZero();
    assertThat(Cli.inProcess("conflicts", rig.db, "--keep", "set-aside", "--dry-run").status())
        .isZero();
    List<String> before = Dump.of(rig.db);
    Cli resolved = Cli.inProcess("conflicts", rig.db, "--keep", "set-aside", "--json");

    assertThat(Rig.query(rig.db, bodies)).containsExactly("a=lost", "b=new");
    assertThat(Rig.query(rig.db, "SELECT name FROM sqlite_schema WHERE name LIKE 'walguard%'"))
        .isEmpty();
    assertThat(Cli.inProcess("conflicts", rig.db).status()).isZero();
    Cli.inProcess("revert", rig.db, "--from", resolved.json().get("replaced").getAsString());
    assertThat(Dump.of(rig.db)).isEqualTo(before);
  }

  @Test
  void aSetAsideRowThatWouldLeaveAReferenceDanglingIsRefused() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE marks(id INTEGER PRIMARY KEY, note REFERENCES notes); CREATE TABLE walguard_conflicts_marks(walguard_reason, walguard_rowid, id, note); INSERT INTO walguard_conflicts_marks VALUES ('', 1, 1, 'nowhere')");
    List<String> before = Dump.of(rig.db);

    assertThat(Cli.inProcess("conflicts", rig.db, "--keep", "set-aside").status()).isEqualTo(3);
    assertThat(Dump.of(rig.db)).isEqualTo(before);
  }

  @Test
  void cleanRemovesOnlyWhatTheDatabaseAlsoHas() throws Exception {
    Path small = Files.copy(rig.db, rig.root.resolve("small.db"));
    Path large = Files.copy(rig.db, rig.root.resolve("large.db"));
    Rig.script(large, Rig.insertion("only here"));
    List<Path> replaced = new ArrayList<>();
    for (Path source : List.of(large, small, small)) {
      replaced.add(
          rig.walGuard()
              .restore(rig.db, source, RepairOptions.defaults())
              .replaced()
              .orElseThrow());
    }
    Path leftover = Files.createDirectories(rig.files().sideFolder().resolve("scratch/job"));

    assertThat(Cli.inProcess("clean", rig.db, "--dry-run").status()).isZero();
    assertThat(replaced).allMatch(Files::exists);
    assertThat(Cli.inProcess("clean", rig.db).status()).isZero();

    assertThat(replaced).map(Files::exists).containsExactly(false, true, true);
    assertThat(leftover).doesNotExist();
  }

  @Test
  void theHelpGroupsTheVerbsAndAnUnknownOneGetsASuggestion() {
    assertThat(Cli.inProcess("--help").out())
        .containsSubsequence("Protect a database:", "watch", "Go back after a mistake:", "revert");
    assertThat(Cli.inProcess("statsu").out()).contains("closest is status");
  }
}
