package dev.walguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs an application whose build has pinned an older sqlite-jdbc or Gson. */
class OldLibrariesIT {
  @RegisterExtension final Rig rig = new Rig();

  private Cli runWith(String... libraries) throws Exception {
    List<String> jars = new ArrayList<>();
    for (String library : libraries) {
      Path jar = Path.of("target/libraries", library + ".jar");
      assumeTrue(Files.exists(jar), "a build with -Dquick does not fetch the old libraries");
      jars.add(jar.toString());
    }
    // The old versions of sqlite-jdbc log through SLF4J.
    Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.contains("slf4j-"))
        .forEach(jars::add);
    return Cli.of(
        Children.command(
            RuntimeJars.JAVA,
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            RuntimeJars.classPathAfter(jars.toArray(String[]::new)),
            Embedder.class.getName(),
            rig.db.toString()),
        rig.root);
  }

  @Test
  void theVersionsOfSpringBoot33WorkAndTheWalResetBugIsMentionedOnce() throws Exception {
    Cli result = runWith("sqlite-jdbc-3.45.3.0", "gson-2.10.1");

    assertThat(result.out().lines()).as(result.err()).containsExactly("rows: 100");
    assertThat(result.err()).containsOnlyOnce("SQLite 3.45.3 has the WAL-reset bug");
  }

  @Test
  void theNewestVersionsGiveNoWarning() throws Exception {
    assertThat(runWith().err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "sqlite-jdbc, 3.45.2.0, 3.45.3.0",
    "sqlite-jdbc, 3.36.0.3, 3.45.3.0",
    "gson, 2.8.9, 2.10"
  })
  void anOlderVersionIsRefusedBeforeAnythingIsCreated(String library, String version, String oldest)
      throws Exception {
    Cli result = runWith(library + "-" + version);

    assertThat(result.out())
        .as(result.err())
        .contains(library + " " + oldest + " or newer", "has version " + version);
    assertThat(rig.folder).isEmptyDirectory();
  }
}
