package dev.walguard.windows;

import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runs the main verbs through {@code bin\walguard.cmd} in the Command Prompt. Continuous
 * integration does so under Wine.
 */
@EnabledOnOs(OS.WINDOWS)
@Timeout(300)
class WindowsCommandIT {
  @RegisterExtension final Rig rig = new Rig();

  /** Runs one line, with {@code bin} on the path. */
  private Cli type(String line) throws IOException {
    Path script =
        Files.writeString(
            Files.createTempFile(rig.root, "typed", ".cmd"),
            "@call " + line + "\r\n@exit /b %errorlevel%\r\n");
    ProcessBuilder launch =
        Children.command("cmd", "/c", script.toString()).directory(rig.folder.toFile());
    launch.environment().put("JAVA_HOME", System.getProperty("java.home"));
    launch.environment().keySet().removeIf("PATH"::equalsIgnoreCase);
    launch
        .environment()
        .put("PATH", Path.of("..", "bin").toRealPath() + ";" + System.getenv("PATH"));
    return Cli.of(launch, rig.root);
  }

  private String succeeds(String line) throws IOException {
    Cli result = type(line);
    assertThat(result.status()).as(line + ": " + result).isZero();
    return result.out();
  }

  @Test
  void theDrillStagesWhatCanHappenHereAndLosesNothing() throws Exception {
    assertThat(succeeds("walguard drill"))
        .contains("A backup is copied over", "whole folder is deleted", "root page is zeroed")
        .doesNotContain("A live WAL is deleted", "deleted under the application");
  }

  @Test
  void theCommandThatDoctorPrintsRepairsAndUndoReversesIt() throws Exception {
    rig.db = rig.folder.resolve("Tom's data (new).db");
    rig.create("WAL");
    Damage.zero(rig.db, 3);
    byte[] damaged = Files.readAllBytes(rig.db);
    String file = '"' + rig.db.toString() + '"';

    Cli doctor = type("walguard doctor " + file);
    assertThat(doctor.status()).as(doctor.toString()).isOne();
    succeeds("walguard recover " + file + " --output new.db");
    succeeds(
        doctor
            .out()
            .substring(doctor.out().lastIndexOf("walguard repair"))
            .lines()
            .findFirst()
            .orElseThrow());

    assertThat(keys(rig.db)).containsExactly("base").isEqualTo(keys(rig.folder.resolve("new.db")));
    type("walguard undo " + file);
    assertThat(rig.db).hasBinaryContent(damaged);
  }

  @Test
  void aBackupOfALiveDatabaseIsRestored() throws Exception {
    rig.create("WAL");
    SqlClientProcess application = rig.application("");
    application.must(insertion("kept"));
    succeeds("walguard doctor app.db");
    succeeds("walguard holders app.db");
    succeeds("walguard backup app.db");
    application.must(insertion("later"));
    application.must("close");

    succeeds("walguard rescue app.db");
    succeeds("walguard restore app.db");

    assertThat(keys(rig.db)).containsExactly("base", "kept");
  }
}
