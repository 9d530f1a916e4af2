package dev.walguard.windows;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.GuardedDatabase;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to Windows. Continuous integration runs it under Wine. */
@EnabledOnOs(OS.WINDOWS)
@Timeout(300)
class OnWindowsTest {
  private static final RepairOptions NO_HEADROOM = RepairOptions.builder().headroom(0).build();

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aBackupKeepsACommitOutWithALockAndLeavesTheJournalToItsOwner() throws Exception {
    rig.create("DELETE");
    SqlClientProcess application = rig.client();
    application.must("jdbc:sqlite:" + rig.db + "?busy_timeout=0");
    application.must("BEGIN");
    application.must(insertion("first"));
    List<String> answers = new ArrayList<>();
    Progress duringTheCopy =
        (stage, done, total) -> {
          try {
            if (stage.equals("copying") && answers.isEmpty()) {
              for (String sql : List.of("ROLLBACK", "BEGIN", insertion("second"), "COMMIT")) {
                answers.add(application.ask(sql));
              }
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };

    Path copy = rig.root.resolve("copy.db");
    rig.walGuard()
        .backup(rig.db, copy, RepairOptions.builder().headroom(0).progress(duringTheCopy).build());

    assertThat(answers).startsWith("ok", "ok", "ok").last().asString().contains("SQLITE_BUSY");
    application.must("COMMIT");
    assertThat(keys(copy)).containsExactly("base");
    assertThat(keys(rig.db)).containsExactly("base", "second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "WAL"})
  void backupsBesideABusyWriterFailNoneOfItsCommits(String journalMode) throws Exception {
    rig.create(journalMode);
    SqlClientProcess application = rig.client();
    application.must("jdbc:sqlite:" + rig.db + "?busy_timeout=60000");
    FutureTask<Boolean> backups =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 8; i++) {
                rig.walGuard().backup(rig.db, rig.root.resolve(i + ".db"), NO_HEADROOM);
              }
              return true;
            });
    new Thread(backups).start();
    int commits = 0;
    while (!backups.isDone()) {
      application.must(insertion("row " + commits++));
    }

    backups.get();
    List<String> all = keys(rig.db);
    assertThat(all)
        .hasSize(commits + 1)
        .startsWith(keys(rig.root.resolve("7.db")).toArray(String[]::new));
  }

  @Test
  void aUncPathOpensThroughTheDriverTheApiAndTheJobs() throws Exception {
    String local = rig.db.toString();
    Path unc = Path.of("\\\\localhost\\" + local.charAt(0) + "$" + local.substring(2));
    assumeTrue(Files.isDirectory(unc.getParent()), "the drive has no administrative share");
    rig.create("DELETE");
    int row = 0;
    for (String name :
        List.of(unc.toString(), "\\\\?\\UNC" + unc.toString().substring(1), "\\\\?\\" + local)) {
      try (Connection connection = DriverManager.getConnection("jdbc:walguard:" + name)) {
        run(connection, insertion("driver " + row++));
      }
    }
    try (GuardedDatabase db = rig.walGuard().open(unc)) {
      db.execute(tx -> run(tx, insertion("api")));
    }
    // Wine cannot tell the free space of a share, so the copy is made on the drive.
    rig.walGuard()
        .backup(
            unc,
            rig.folder.resolve("copy.db"),
            RepairOptions.builder().headroom(0).workDir(rig.root).build());

    assertThat(rig.walGuard().diagnose(unc).healthy()).isTrue();
    assertThat(keys(rig.folder.resolve("copy.db"))).hasSize(5);
  }

  @Test
  void aHolderIsNamedOrTheReportSaysThatItCouldNotLookAndARepairIsRefused() throws Exception {
    rig.create("WAL");
    Damage.zero(rig.db, 3);
    SqlClientProcess holder = rig.outsider();
    holder.must("SELECT body FROM notes");

    Holders found = rig.walGuard().holders(rig.db);

    if (found.holders().isEmpty()) {
      assertThat(found.notes()).anyMatch(note -> note.startsWith("Could not look for processes"));
      assertThat(found.unseenHolder()).isTrue();
    } else {
      assertThat(found.holders()).extracting(Holder::pid).containsOnly(holder.pid());
    }
    assertThat(
            assertRefused(Cause.LOCKED, () -> rig.walGuard().repair(rig.db, NO_HEADROOM))
                .getMessage())
        .doesNotContain("as root", "sudo");
  }

  @Test
  void aReadOnlyFileGetsAFixForWindows() throws Exception {
    rig.create("DELETE");
    Files.setAttribute(rig.db, "dos:readonly", true);
    try {
      assertThat(assertRefused(Cause.READ_ONLY, rig::guarded).getMessage())
          .contains("attrib -r ")
          .doesNotContain("chmod", "sudo");
    } finally {
      Files.setAttribute(rig.db, "dos:readonly", false);
    }
  }
}
