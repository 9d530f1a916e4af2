package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.RepairOptions;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import dev.walguard.support.WatchRun;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The commands that are printed about a history, a revert, conflicts and backups. */
@EnabledOnOs(OS.LINUX)
@Slow
@Timeout(120)
class PrintedHistoryCommandsTest extends PrintedCommandScenarios {
  private WatchRun watch(String... flags) throws IOException {
    WatchRun watch =
        new WatchRun(
            rig,
            Stream.concat(
                    Stream.of(
                        rig.db,
                        "--history",
                        elsewhere,
                        "--check-every",
                        "off",
                        "--backup-every",
                        "off"),
                    Stream.of(flags))
                .toArray());
    watch.await("following");
    return watch;
  }

  @Test
  @Pastes({"diff --commit --rows", "revert --commit"})
  void damageThatWasRewrittenIsShownAndReverted() throws Exception {
    String body = Rig.query(rig.db, "SELECT body FROM messages WHERE id = 200").get(0);
    WatchRun watch = watch();
    Damage.write(
        rig.db,
        new String(Files.readAllBytes(rig.db), StandardCharsets.ISO_8859_1).indexOf(body),
        new byte[] {'z'});
    Rig.script(rig.db, "UPDATE messages SET body = lower(body) WHERE id IN (199, 201)");
    watch.stop();

    assertThat(paste(on("restore", "--commit", 3, "--dry-run"), "diff --commit --rows", 0))
        .contains("updated messages 200");
    paste(on("doctor"), "revert --commit", 0);
    assertThat(Rig.query(rig.db, "SELECT body FROM messages WHERE id = 200")).containsExactly(body);
  }

  @Test
  @Pastes({"conflicts", "revert --from"})
  void aRevertLeadsToItsConflictsAndCanBeReversed() throws Exception {
    Path copy = Files.copy(rig.db, elsewhere.resolve("copy"));
    Rig.script(rig.db, "DELETE FROM messages WHERE id > 1; UPDATE messages SET body = 'other'");
    String report = on("revert", "--from", copy, "--missing-only", "--set-aside");

    assertThat(paste(report, "conflicts", 1)).contains("body = 'other'");
    paste(report, "revert --from", 0);
    assertThat(messages(rig.db)).isEqualTo(1);
  }

  @Test
  @Pastes("history")
  void aCommitWithoutTablesLeadsToTheListOfCommits() throws Exception {
    WatchRun watch = watch();
    Rig.script(rig.db, "BEGIN; DROP TABLE messages; DROP TABLE notes; COMMIT");
    watch.stop();

    assertThat(paste(on("restore", "--commit", 2), "history", 0)).contains("messages, notes");
  }

  @Test
  @Pastes("backup --verify")
  void aRottenBackupLeadsToTheirVerification() throws Exception {
    Path backup = rig.walGuard().backup(rig.db, RepairOptions.defaults()).copy();
    Damage.write(backup.resolve("main"), 5000, new byte[] {7, 7});

    assertThat(
            paste(
                new WatchRun(rig, rig.db).await("backup_damaged").get("message").getAsString(),
                "backup --verify",
                1))
        .contains("DAMAGED");
  }
}
