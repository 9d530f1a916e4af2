package dev.walguard.desktop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.testkit.Children;
import java.awt.GraphicsEnvironment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Packages the example with jlink and jpackage, and starts the result. */
@EnabledOnOs(OS.LINUX)
@Timeout(180)
class PackagedDesktopIT {
  @Test
  void thePackageStartsOnTheModulePathAndGuardsItsStore(@TempDir Path folder) throws Exception {
    assumeTrue(!GraphicsEnvironment.isHeadless(), "there is no display; run under xvfb-run");
    Path log = folder.resolve("log");
    ProcessBuilder packaging = Children.command("../bin/package-desktop", folder.toString());
    packaging.environment().put("JAVA_HOME", System.getProperty("java.home"));
    int status =
        Children.start(packaging.redirectErrorStream(true).redirectOutput(log.toFile())).waitFor();
    assertThat(status).as(Files.readString(log)).isZero();

    Process desktop =
        Children.start(
            Children.command(
                    folder.resolve("walguard-desktop/bin/walguard-desktop").toString(),
                    folder.resolve("state.db").toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile()));
    try {
      // The guard writes this record through Gson, after Guice has wired it and JNA has opened the
      // file.
      Path schemaRecord = folder.resolve("state.db.walguard/schema.json");
      while (desktop.isAlive() && !Files.exists(schemaRecord)) {
        desktop.waitFor(50, TimeUnit.MILLISECONDS);
      }
      assertThat(schemaRecord).as(Files.readString(log)).exists();
      assertThat(log).content().doesNotContain("Exception");
    } finally {
      desktop.destroyForcibly().waitFor();
    }
  }
}
