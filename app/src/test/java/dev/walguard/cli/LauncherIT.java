package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.walguard.cli.drill.DrillScenario;
import dev.walguard.compatibility.ReleasedOutput;
import dev.walguard.support.Cli;
import dev.walguard.support.Slow;
import dev.walguard.testkit.Children;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class LauncherIT {
  @TempDir Path elsewhere;

  @Test
  @Slow
  void theDrillRunsFromAnyFolderThroughALinkAndOnlyThePlainDriverLosesRows() throws Exception {
    Path link =
        Files.createSymbolicLink(
            elsewhere.resolve("walguard"), Path.of("../bin/walguard").toRealPath());
    ProcessBuilder launch =
        Children.command(link.toString(), "drill", "--json").directory(elsewhere.toFile());
    launch.environment().put("JAVA_HOME", System.getProperty("java.home"));

    Cli drill = Cli.of(launch, elsewhere);

    assertThat(drill.err()).isEmpty();
    assertThat(drill.status()).isZero();
    new ReleasedOutput("drill").assertKeptBy(drill.status(), drill.out());
    assertThat(drill.out().lines().map(line -> JsonParser.parseString(line).getAsJsonObject()))
        .hasSize(DrillScenario.values().length)
        .allSatisfy(
            scene -> {
              assertThat(scene.getAsJsonObject("plain").get("lost").getAsInt()).isPositive();
              assertThat(scene.getAsJsonObject("walguard").get("lost").getAsInt()).isZero();
            });
  }
}
