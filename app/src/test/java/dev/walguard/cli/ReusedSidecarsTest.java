package dev.walguard.cli;

import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.domain.watch.Watcher;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A lost main file is followed, while the sidecar at its old path comes to belong to another
 * database.
 */
@EnabledOnOs(OS.LINUX)
@Timeout(90)
class ReusedSidecarsTest {
  @RegisterExtension final Rig rig = new Rig();

  private Watcher watch() throws IOException {
    Watcher.Settings settings =
        new Watcher.Settings(
            Optional.empty(),
            Optional.empty(),
            RepairOptions.defaults(),
            Long.MAX_VALUE,
            0,
            true,
            true);
    return rig.closeLater(
        Bootstrap.defaults().watcher(rig.db, settings, Progress.NONE, notice -> {}));
  }

  private void mergeWhatWasSaved() throws Exception {
    rig.walGuard()
        .rescue(
            rig.db,
            RescueOptions.builder()
                .addGenerations(rig.rescue().generations().get(0).name())
                .build());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFramesOfANewDatabaseAreNotSavedAsThoseOfTheDeletedOne(boolean roundBeforeRestart)
      throws Exception {
    rig.create("WAL");
    Watcher watcher = watch();
    SqlClientProcess program = rig.outsider();
    program.must(insertion("old"));
    program.must("PRAGMA wal_checkpoint(TRUNCATE)");
    watcher.runRound();
    Files.delete(rig.db);
    if (roundBeforeRestart) {
      watcher.runRound();
    }
    program.close();

    SqlClientProcess restarted = rig.outsider();
    restarted.must("PRAGMA journal_mode = WAL");
    restarted.must(Rig.SCHEMA);
    restarted.must(insertion("new"));
    watcher.runRound();
    restarted.must("close");
    watcher.runRound();
    mergeWhatWasSaved();

    assertThat(keys(rig.db)).containsExactlyInAnyOrder("base", "old", "new");
  }

  @Test
  void aWalThatWasClosedCleanlyIsNotSavedWithTheDeletedDatabase() throws Exception {
    rig.create("WAL");
    Watcher watcher = watch();
    SqlClientProcess first = rig.outsider();
    first.must(insertion("first"));
    watcher.runRound();

    first.must("close");
    SqlClientProcess second = rig.outsider();
    second.must(insertion("second"));
    second.must("close");
    Files.delete(rig.db);
    watcher.runRound();
    watcher.runRound();
    rig.rescue();

    assertThat(keys(rig.db)).containsExactlyInAnyOrder("base", "first", "second");
  }

  @Test
  void aDatabaseThatIsMovedAwayFromItsHotJournalIsSavedAsItWasCommitted() throws Exception {
    rig.create("DELETE");
    Watcher watcher = watch();
    SqlClientProcess program = rig.outsider();
    watcher.runRound();
    program.must("PRAGMA cache_size = 1");
    program.must("BEGIN");
    program.must("INSERT INTO notes SELECT i, zeroblob(3000)" + Damage.series(200));

    Files.move(rig.db, rig.folder.resolve("moved.db"));
    watcher.runRound();
    program.close();
    watcher.runRound();
    rig.rescue();

    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void aCopyIsKeptWhenItsProgramRollsAnotherFilesJournalBack() throws Exception {
    rig.create("DELETE");
    Watcher watcher = watch();
    SqlClientProcess program = rig.outsider();
    Path older = copyInsideATransaction(program);
    watcher.runRound();
    replaceFolderBy(older);
    watcher.runRound();

    program.ask("SELECT count(*) FROM notes");
    program.close();
    watcher.runRound();
    mergeWhatWasSaved();

    assertThat(keys(rig.db)).contains("base", "later");
  }

  @Test
  void aGuardedReadDoesNotRollAnotherFilesJournalBack() throws Exception {
    rig.create("DELETE");
    SqlClientProcess program = rig.application("");
    replaceFolderBy(copyInsideATransaction(program));

    assertThat(program.ask("SELECT count(*) FROM notes")).contains("[replaced]");
    program.must("close");

    assertThat(rig.files().journal()).exists();
    assertThat(keys(rig.db)).containsExactly("base");
    mergeWhatWasSaved();
    assertThat(keys(rig.db)).contains("base", "later");
  }

  /** Copies the folder while the journal is hot, and then commits twice. */
  private Path copyInsideATransaction(SqlClientProcess program) throws IOException {
    Path older = rig.root.resolve("older");
    program.must("PRAGMA cache_size = 1");
    program.must("BEGIN");
    program.must("INSERT INTO notes SELECT i, zeroblob(3000)" + Damage.series(200));
    shell("cp", "-r", rig.folder.toString(), older.toString());
    program.must("COMMIT");
    program.must(insertion("later"));
    return older;
  }

  private void replaceFolderBy(Path older) throws IOException {
    shell("rm", "-r", rig.folder.toString());
    Files.move(older, rig.folder);
  }
}
