package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Scenarios that paste a printed command into a real shell, in the state in which it was printed,
 * and have plain SQLite judge the result.
 */
abstract class PrintedCommandScenarios {
  /** The forms that a scenario runs. It fails unless it has run exactly these. */
  @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
  @interface Pastes {
    String[] value();
  }

  static final int ROWS = 500;

  @RegisterExtension final Rig rig = new Rig();
  private final Set<CommandForm> pasted = new HashSet<>();
  UserShell shell;
  Path elsewhere;

  @BeforeEach
  void createADatabaseWithAnAwkwardPath() throws Exception {
    rig.folder = Files.createDirectory(rig.root.resolve("Ann's \"data\" $HOME"));
    rig.db = rig.folder.resolve("it's (my) `app` & *.db");
    elsewhere = Files.createDirectory(rig.root.resolve("Bob's \"disk\""));
    shell = new UserShell(rig.root);
    rig.create("WAL");
    Rig.script(
        rig.db,
        "CREATE TABLE messages(id INTEGER PRIMARY KEY, tag, body); CREATE INDEX by_tag ON messages(tag); INSERT INTO messages SELECT i, i % 7, hex(randomblob(80))"
            + Damage.series(ROWS));
  }

  @AfterEach
  void theScenarioRanWhatItDeclares(org.junit.jupiter.api.TestInfo test) {
    assertThat(pasted)
        .containsExactlyInAnyOrderElementsOf(
            declaredBy(test.getTestMethod().orElseThrow()).toList());
  }

  static Stream<CommandForm> declaredBy(java.lang.reflect.Method scenario) {
    return Stream.ofNullable(scenario.getAnnotation(Pastes.class))
        .flatMap(pastes -> Stream.of(pastes.value()))
        .map(CommandForm::of);
  }

  void skip(String form, String why) {
    pasted.add(CommandForm.of(form));
    org.junit.jupiter.api.Assumptions.abort(why);
  }

  String on(String verb, Object... flags) {
    return Cli.inProcess(Stream.concat(Stream.of(verb, rig.db), Stream.of(flags)).toArray()).out();
  }

  String command(String output, String form) {
    pasted.add(CommandForm.of(form));
    return UserShell.find(output, CommandForm.of(form));
  }

  /** Runs the command of that form in the output, and returns what it prints. */
  String paste(String output, String form, Integer... exitCodes) throws IOException {
    String command = command(output, form);
    Cli run = Cli.of(shell.launch(command), rig.root);
    assertThat(run.status())
        .as("%s%n%s%s", command, run.out(), run.err())
        .isIn((Object[]) exitCodes);
    return run.out() + run.err();
  }

  void zeroALeafOf(String object) throws IOException, SQLException {
    Damage.zero(rig.db, Damage.pages(rig.db, object, "leaf").get(0));
  }

  Path sidecarState(String prefix) {
    return rig.db.resolveSibling(prefix + rig.db.getFileName());
  }

  static int messages(Path file) throws SQLException {
    assertThat(Rig.query(file, "PRAGMA integrity_check")).containsExactly("ok");
    return Integer.parseInt(Rig.query(file, "SELECT count(*) FROM messages").get(0));
  }
}
