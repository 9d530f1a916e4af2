package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.sqlite.store.FolderCopyStore;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

class CopiesTest {
  private static final RepairOptions DEFAULTS = RepairOptions.defaults();

  @RegisterExtension final Rig rig = new Rig();
  private Set<String> truth;

  @BeforeEach
  void create() throws SQLException {
    Shop.create(rig.db, "PRAGMA journal_mode = WAL");
    truth = Shop.content(rig.db);
  }

  private List<Path> backups() throws IOException {
    return new FolderCopyStore().list(rig.files().sideFolder(), CopyStore.CopyKind.BACKUPS);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void recoverReadsAReadOnlySourceAndNeverOverwrites() throws Exception {
    Shop.zeroAnIndexLeaf(rig.db);
    Map<String, String> before = rig.snapshot();
    Path output = rig.root.resolve("new.db");
    Rig.shell("chmod", "-R", "a-w", rig.folder.toString());
    Cli first = Cli.run(rig, Rig.unprivileged(), "recover", rig.db, "--output", output);
    Rig.shell("chmod", "-R", "u+w", rig.folder.toString());
    assertThat(first.status()).as(first.err()).isZero();
    assertThat(rig.snapshot()).isEqualTo(before);

    assertRefused(Cause.IO, () -> rig.walGuard().recover(rig.db, output, DEFAULTS));
    Files.createFile(rig.root.resolve("other.db-wal"));
    assertRefused(
        Cause.IO, () -> rig.walGuard().recover(rig.db, rig.root.resolve("other.db"), DEFAULTS));
    assertThat(Shop.content(output)).isEqualTo(truth);
  }

  @Test
  void theExitStatusSaysWhatHappenedAndADryRunLeavesNoTrace() throws Exception {
    Damage.zero(rig.db, Damage.pages(rig.db, "orders", "leaf").get(1));
    Map<String, String> before = rig.snapshot();
    Cli dryRun = Cli.run(rig, "repair", "--dry-run", "--json", rig.db);
    assertThat(dryRun.json().get("outcome").getAsString()).isEqualTo("needs_consent");
    assertThat(rig.snapshot()).isEqualTo(before);

    Cli refused = Cli.run(rig, "repair", rig.db);
    assertThat(refused.out())
        .contains("lost keys: ", "Next: walguard repair " + rig.db + " --accept-loss");
    assertThat(refused.err()).isEmpty();
    assertThat(
            List.of(
                dryRun.status(),
                refused.status(),
                Cli.run(rig, "repair", "--accept-loss", rig.db).status(),
                Cli.run(rig, "repair", rig.db).status()))
        .containsExactly(3, 3, 1, 0);
  }

  @Test
  void undoPutsBackEveryByteAndASecondUndoWhatTheFirstReplaced() throws Exception {
    Shop.crashAfter(
        rig.db,
        "CREATE TABLE pending(a); PRAGMA writable_schema = ON; INSERT INTO sqlite_master SELECT * FROM sqlite_master WHERE name = 'large'");
    Map<String, String> damaged = rig.snapshot();
    rig.walGuard().repair(rig.db, DEFAULTS);
    Rig.script(rig.db, "INSERT INTO pending VALUES ('written since')");

    rig.walGuard().undo(rig.db, DEFAULTS);
    assertThat(rig.snapshot()).containsAllEntriesOf(damaged);
    rig.walGuard().undo(rig.db, DEFAULTS);
    assertThat(query(rig.db, "SELECT a FROM pending")).containsExactly("written since");
  }

  @Test
  void retentionKeepsTheNewestAndADamagedSnapshotDisplacesNone() throws Exception {
    RepairOptions keepTwo = RepairOptions.builder().keepBackups(2).build();
    List<Path> made = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Rig.script(rig.db, "PRAGMA user_version = " + i);
      made.add(rig.walGuard().backup(rig.db, keepTwo).copy());
    }
    Shop.zeroAnIndexLeaf(rig.db);
    assertRefused(Cause.CORRUPT, () -> rig.walGuard().backup(rig.db, keepTwo));
    Files.write(rig.db, new byte[0]);
    assertRefused(Cause.CORRUPT, () -> rig.walGuard().backup(rig.db, keepTwo));
    assertThat(backups()).isEqualTo(made.subList(1, 3));
  }

  @Test
  void restoreRefusesHoldersLeavesNoStaleWalAndCanBeUndone() throws Exception {
    rig.walGuard().backup(rig.db, DEFAULTS);
    SqlClientProcess holder = rig.outsider();
    holder.must("CREATE TABLE later AS SELECT 'only in the WAL' AS a");
    assertRefused(Cause.LOCKED, () -> rig.walGuard().restore(rig.db, DEFAULTS));
    holder.close();

    rig.walGuard().restore(rig.db, DEFAULTS);
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
    rig.walGuard().undo(rig.db, DEFAULTS);
    assertThat(query(rig.db, "SELECT a FROM later")).containsExactly("only in the WAL");
  }

  @Test
  void restoreVerifiesFirst() throws Exception {
    Path file = rig.walGuard().backup(rig.db, rig.root.resolve("file.db"), DEFAULTS).copy();
    Path folder = rig.walGuard().backup(rig.db, DEFAULTS).copy();
    Shop.zeroAnIndexLeaf(file);
    Damage.writeInt(folder.resolve("main"), 60, 8);
    Map<String, String> before = rig.snapshot();
    assertRefused(Cause.CORRUPT, () -> rig.walGuard().restore(rig.db, file, DEFAULTS));
    assertRefused(Cause.CORRUPT, () -> rig.walGuard().restore(rig.db, DEFAULTS));
    assertThat(rig.snapshot()).isEqualTo(before);
  }

  @Test
  void aDeletedDatabaseIsRestored() throws Exception {
    rig.walGuard().backup(rig.db, DEFAULTS);
    Files.delete(rig.db);
    assertThat(rig.walGuard().diagnose(rig.db).nextCommand())
        .contains("walguard restore " + rig.db);
    rig.walGuard().restore(rig.db, DEFAULTS);
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
  }
}
