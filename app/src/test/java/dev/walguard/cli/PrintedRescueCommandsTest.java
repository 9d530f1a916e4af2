package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The commands that are printed for deleted and replaced files. */
@EnabledOnOs(OS.LINUX)
@Slow
class PrintedRescueCommandsTest extends PrintedCommandScenarios {
  @Test
  @Pastes("rescue")
  void doctorLeadsToTheRescueOfAWalThatIsStillHeld() throws Exception {
    SqlClientProcess holder = loseTheWalAfter(Rig.insertion("held"));
    String command = command(on("doctor"), "rescue");

    Process rescue = Children.start(shell.launch(command).redirectErrorStream(true));
    rig.closeLater(rescue::destroyForcibly);
    BufferedReader output = rescue.inputReader(UTF_8);
    assertThat(output.readLine()).contains("pid " + holder.pid());
    holder.close();
    assertThat(rescue.waitFor()).as(() -> output.lines().toList().toString()).isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @Test
  @Pastes({"rescue --work-dir", "undo"})
  void aRescueThatDidNotWaitIsFinishedAndUndone() throws Exception {
    String saved = split(Rig.insertion("held"), "--work-dir", elsewhere);
    String merged = paste(saved, "rescue --work-dir", 0);
    assertThat(Rig.keys(rig.db)).containsExactlyInAnyOrder("base", "held", "newer");

    paste(merged, "undo", 0);
    assertThat(Rig.keys(rig.db)).containsExactly("base", "newer");
  }

  @Test
  @Pastes("rescue --accept-loss")
  void aMergeIntoADamagedDatabaseAsksForConsent() throws Exception {
    zeroALeafOf("messages");
    split(Rig.insertion("held"));
    paste(on("rescue"), "rescue --accept-loss", 1);
    assertThat(Rig.keys(rig.db)).containsExactlyInAnyOrder("base", "held", "newer");
  }

  @Test
  @Pastes("rescue --generation")
  void theRowsOfAReplacedDatabaseAreMergedByName() throws Exception {
    replaceUnderAnApplication(Files.copy(rig.db, elsewhere.resolve("older")));
    paste(on("doctor"), "rescue --generation", 0, 1);
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @Test
  @Pastes({"rescue --generation", "recover --output"})
  void aReplacedDatabaseThatWasDamagedIsRecoveredFromItsCapture() throws Exception {
    Path older = Files.copy(rig.db, elsewhere.resolve("older"));
    zeroALeafOf("messages");
    replaceUnderAnApplication(older);
    paste(paste(on("doctor"), "rescue --generation", 1), "recover --output", 1);
    assertThat(messages(sidecarState("recovered-"))).isBetween(ROWS - 30, ROWS - 1);
  }

  @Test
  @Pastes("rescue --discard --generation")
  void aWalWithoutItsDatabaseIsDiscarded() throws Exception {
    SqlClientProcess holder = loseTheWalAfter(Rig.insertion("held"));
    on("rescue", "--no-wait");
    holder.close();
    Files.delete(rig.db);
    for (Path capture : rig.captures()) {
      Files.deleteIfExists(capture.resolve("main"));
    }
    paste(on("rescue"), "rescue --discard --generation", 0, 1);
    assertThat(rig.captures()).isEmpty();
  }

  @Test
  @Pastes("rescue --discard")
  void aCaptureThatWasMergedInPartIsDiscarded() throws Exception {
    Rig.script(rig.db, "CREATE VIRTUAL TABLE search USING fts5(body, content = '')");
    split("INSERT INTO search(rowid, body) VALUES (1, 'held')");
    on("rescue");
    paste(on("doctor"), "rescue --discard", 0, 1);
    assertThat(on("doctor")).doesNotContain("--discard");
    assertThat(Rig.keys(rig.db)).containsExactly("base", "newer");
  }

  private SqlClientProcess loseTheWalAfter(String statement) throws IOException {
    SqlClientProcess holder = rig.outsider();
    holder.must(statement);
    rig.deleteSidecars();
    return holder;
  }

  /**
   * Lets two generations write, saves the deleted one, and kills both. Returns what rescue printed.
   */
  private String split(String statement, Object... flags) throws IOException {
    try (SqlClientProcess holder = loseTheWalAfter(statement);
        SqlClientProcess newer = rig.outsider()) {
      newer.must(Rig.insertion("newer"));
      String output =
          on("rescue", Stream.concat(Stream.of("--no-wait"), Stream.of(flags)).toArray());
      assertThat(output).contains("pid " + holder.pid());
      return output;
    }
  }

  private void replaceUnderAnApplication(Path replacement) throws IOException {
    SqlClientProcess application = rig.application("");
    application.must(Rig.insertion("held"));
    Files.move(replacement, rig.db, StandardCopyOption.REPLACE_EXISTING);
    assertThat(application.ask(Rig.insertion("refused"))).startsWith("error");
    application.must("close");
  }
}
