package dev.walguard.cli;

import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.support.Damage;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
@Timeout(90)
class WatchTest {
  @RegisterExtension final Rig rig = new Rig();

  private Process watch;
  private BufferedReader lines;

  private void start(String... flags) throws IOException {
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class).redirectErrorStream(true);
    launch.command().addAll(List.of("watch", rig.db.toString()));
    launch.command().addAll(List.of(flags));
    watch = Children.start(launch);
    rig.closeLater(() -> watch.destroyForcibly().waitFor());
    lines = watch.inputReader(UTF_8);
  }

  private String await(String event) {
    return lines
        .lines()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .filter(json -> json.get("event").getAsString().equals(event))
        .findFirst()
        .orElseThrow()
        .get("message")
        .getAsString();
  }

  @Test
  void aDeletedWalIsCapturedUntilItsHolderIsGoneAndThenReplayed() throws Exception {
    rig.create("WAL");
    start("--check-every", "off", "--backup-every", "off");
    await("watching");
    SqlClientProcess holder = rig.outsider();
    holder.must(insertion("one"));
    rig.deleteSidecars();
    assertThat(await("deleted_wal")).contains("pid " + holder.pid());
    holder.must(insertion("two"));
    assertThat(await("captured")).contains("2 commits");
    holder.must(insertion("three"));
    holder.close();

    rig.guarded().close();

    assertThat(keys(rig.db)).containsExactly("base", "one", "two", "three");
    await("released");
    watch.toHandle().destroy();
    await("stopped");
    assertThat(watch.waitFor()).isZero();
  }

  @Test
  void itChecksAndBacksUpOnAScheduleAndStandsInNoRepairsWay() throws Exception {
    start("--check-every", "1s", "--keep", "1", "--metrics", rig.root.resolve("m.prom").toString());
    await("missing");
    Path made = rig.root.resolve("made.db");
    Shop.create(made, "");
    Files.move(made, rig.db);
    await("backed_up");
    Damage.zero(rig.db, Damage.pages(rig.db, "by_customer", "leaf").get(0));
    assertThat(await("damage_found")).contains("by_customer", "walguard repair");
    assertThat(rig.walGuard().repair(rig.db, RepairOptions.defaults()).outcome())
        .isEqualTo(RepairReport.Outcome.REPAIRED);
    await("checked");
    assertThat(Files.readString(rig.root.resolve("m.prom")))
        .contains(
            "walguard_last_backup_timestamp_seconds{database=\"" + rig.db + "\"} 1",
            "walguard_healthy{");
  }

  @Test
  void warningsAreRaisedOnceAndCleared() throws Exception {
    rig.create("WAL");
    start(
        "--warn-wal",
        "50K",
        "--warn-free",
        "1000T",
        "--check-every",
        "off",
        "--backup-every",
        "off");
    await("low_space");
    SqlClientProcess application = rig.outsider();
    application.must("INSERT INTO notes VALUES ('big', zeroblob(100000))");
    await("large_wal");
    application.must("PRAGMA wal_checkpoint(TRUNCATE)");
    assertThat(lines.readLine()).contains("cleared", "large_wal");
  }
}
