package dev.walguard.cli;

import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Manual;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What is handed to users, away from the checkout. */
@EnabledOnOs(OS.LINUX)
class ShippingIT {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  @RegisterExtension final Rig rig = new Rig();

  private Cli run(String... command) throws IOException {
    ProcessBuilder launch = Children.command(command).directory(rig.folder.toFile());
    launch.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return Cli.of(launch, rig.root);
  }

  private String jarAlone() throws IOException {
    return Files.copy(Path.of("target/walguard.jar"), rig.root.resolve("walguard.jar")).toString();
  }

  @Test
  void theReadmesExampleCompilesAndRunsWithoutAWarning() throws Exception {
    Files.writeString(
        rig.folder.resolve("Example.java"), Manual.blocks("README.md", "java").get(0));

    Cli example =
        run(
            JAVA,
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            jarAlone(),
            "Example.java");

    assertThat(example).isEqualTo(new Cli(0, "notes: 2, healthy: true\n", ""));
  }

  @Test
  void theJarRunsAloneAndItsCompletionKnowsEveryVerbAndFlag() throws Exception {
    Cli completion = run(JAVA, "-jar", jarAlone(), "completion");
    assertThat(completion.err()).isEmpty();
    Files.writeString(rig.folder.resolve("completion"), completion.out());

    Cli offered =
        run(
            "bash",
            "-c",
            """
        source completion
        offer() { COMP_WORDS=(walguard "$@"); COMP_LINE="walguard $*"; COMP_CWORD=$#; _complete_walguard; echo "${COMPREPLY[*]}"; }
        offer res; offer repair --acc; offer sessions exp""");

    assertThat(offered.out().lines()).containsExactly("restore rescue", "--accept-loss", "export");
  }

  @Test
  @Slow
  void theArchiveRepairsADatabaseThroughALinkWithNoJavaOnThePath() throws Exception {
    Cli packaged = run(Path.of("../bin/package").toRealPath().toString(), rig.root.toString());
    assertThat(packaged.status()).as(packaged.err()).isZero();
    Path unpacked = Files.createDirectory(rig.root.resolve("with a space"));
    shell("tar", "-xzf", packaged.out().strip(), "-C", unpacked.toString(), "--strip-components=1");
    Path path = Files.createDirectory(rig.root.resolve("path"));
    Files.createSymbolicLink(path.resolve("walguard"), unpacked.resolve("bin/walguard"));
    Files.createSymbolicLink(
        path.resolve("readlink"), Path.of(run("sh", "-c", "command -v readlink").out().strip()));
    rig.db = rig.folder.resolve("données.db");
    rig.create("WAL");
    Damage.zero(rig.db, 3);

    Cli repair =
        run(
            "env",
            "-i",
            "PATH=" + path,
            "WALGUARD_HOME=" + rig.root.resolve("home"),
            "walguard",
            "repair",
            "données.db");

    assertThat(repair.err()).isEmpty();
    assertThat(repair.out()).contains("données.db: repaired, nothing lost");
    assertThat(keys(rig.db)).containsExactly("base");
  }
}
