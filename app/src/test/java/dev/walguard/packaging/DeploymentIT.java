package dev.walguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import dev.walguard.testkit.Children;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs an application on the module path, in a class loader of its own, and without a usable
 * temporary folder.
 */
@EnabledOnOs(OS.LINUX)
class DeploymentIT {
  @RegisterExtension final Rig rig = new Rig();

  private Cli run(String... command) throws IOException {
    return Cli.of(Children.command(command), rig.root);
  }

  @Test
  void aModularApplicationNeedsNoExtraFlags() throws Exception {
    Path source =
        Files.writeString(
            rig.root.resolve("Embedder.java"),
            Files.readString(Path.of("src/test/java/dev/walguard/packaging/Embedder.java"))
                .replace("package dev.walguard.packaging", "package example"));
    // The first release documented all three names.
    Path descriptor =
        Files.writeString(
            rig.root.resolve("module-info.java"),
            "module example { requires dev.walguard; requires dev.walguard.domain; requires dev.walguard.ports; }");
    String modules = String.join(File.pathSeparator, RuntimeJars.all());
    String classes = rig.root.resolve("classes").toString();
    assertThat(
            java.util.spi.ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    "-p",
                    modules,
                    "-d",
                    classes,
                    source.toString(),
                    descriptor.toString()))
        .isZero();

    Cli result =
        run(
            RuntimeJars.JAVA,
            "-p",
            modules + File.pathSeparator + classes,
            "-m",
            "example/example.Embedder",
            rig.db.toString());

    assertThat(result.out().lines()).as(result.err()).containsExactly("rows: 100");
  }

  @Test
  void theModulesExportOnlyThePublicPackagesAndThePorts() {
    List<ModuleDescriptor> modules =
        ModuleFinder.of(RuntimeJars.all().stream().map(Path::of).toArray(Path[]::new))
            .findAll()
            .stream()
            .map(found -> found.descriptor())
            .filter(module -> module.name().startsWith("dev.walguard"))
            .toList();

    assertThat(modules).noneMatch(ModuleDescriptor::isAutomatic);
    assertThat(
            modules.stream()
                .flatMap(module -> module.exports().stream())
                .filter(export -> !export.isQualified())
                .map(export -> export.source())
                .filter(name -> !name.startsWith("dev.walguard.ports.")))
        .containsExactlyInAnyOrder(
            "dev.walguard",
            "dev.walguard.jdbc",
            "dev.walguard.sessions",
            "dev.walguard.model",
            "dev.walguard.model.sessions");
  }

  @Test
  @Slow
  void anUndeployedApplicationLeavesNoClassLoaderAndNoInotifyInstance() throws Exception {
    Cli result =
        run(
            RuntimeJars.JAVA,
            "-XX:TieredStopAtLevel=1",
            "src/test/java/dev/walguard/packaging/Container.java",
            RuntimeJars.classPathAfter(),
            rig.db.toString());

    assertThat(result.out().lines())
        .as(result.err())
        .containsExactly("rows: 100", "collected: true", "inotify instances: 0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNoexecTemporaryFolderGetsOneMessageWhoseFixWorks(boolean command) throws Exception {
    assumeTrue(Rig.succeeds("unshare", "--mount", "true"), "mount namespaces are not available");
    Path noexec = Files.createDirectory(rig.root.resolve("noexec"));
    rig.create("WAL");
    Path file = command ? rig.db : rig.folder.resolve("new.db");
    Function<Path, String[]> launch =
        temporary ->
            Stream.concat(
                    Stream.of(
                        "unshare",
                        "--mount",
                        "sh",
                        "-c",
                        "mount -t tmpfs -o noexec none \"$0\" && exec \"$@\"",
                        noexec.toString(),
                        RuntimeJars.JAVA,
                        "--enable-native-access=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + temporary),
                    command
                        ? Stream.of("-jar", "target/walguard.jar", "doctor", file.toString())
                        : Stream.of(
                            "-cp",
                            RuntimeJars.classPathAfter(),
                            Embedder.class.getName(),
                            file.toString()))
                .toArray(String[]::new);

    Cli refused = run(launch.apply(noexec));

    assertThat((refused.out() + refused.err()).lines())
        .singleElement()
        .asString()
        .contains(noexec + " is mounted noexec", "-Djava.io.tmpdir=FOLDER");
    assertThat(run(launch.apply(rig.root)).out()).contains(command ? "healthy" : "rows: 100");
  }
}
