package dev.walguard.compatibility;

import static dev.walguard.support.Rig.insertion;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.Main;
import dev.walguard.support.Cli;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each verb still prints the fields, types and codes of the first release, and exits as it did.
 * {@code LauncherIT} checks the drill.
 */
@EnabledOnOs(OS.LINUX)
class ReleasedJsonTest {
  @RegisterExtension final Rig rig = new Rig();

  static List<String> commandsOnFolders() throws IOException {
    List<String> names = new ArrayList<>();
    for (Path file : ReleasedFolders.tree(ReleasedFolders.FIXTURES.resolve("output"))) {
      String name = file.getFileName().toString().replace(".json", "");
      if (Files.isRegularFile(file) && new ReleasedOutput(name).folder().isPresent()) {
        names.add(name);
      }
    }
    return names;
  }

  @ParameterizedTest
  @MethodSource("commandsOnFolders")
  void onAReleasedFolder(String name) throws Exception {
    ReleasedOutput released = new ReleasedOutput(name);
    ReleasedFolders.copy(released.folder().orElseThrow(), rig.folder);
    Files.copy(
        ReleasedFolders.FIXTURES.resolve("sessions.jsonl"), rig.folder.resolve("sessions.jsonl"));
    runAndCompare(released);
  }

  @Test
  void besideTheHolderOfADeletedWal() throws Exception {
    rig.create("WAL");
    rig.outsider().must(insertion("retired"));
    rig.deleteSidecars();
    runAndCompare(new ReleasedOutput("holders"));
    runAndCompare(new ReleasedOutput("rescue-held"));
  }

  @Test
  void watch() throws Exception {
    rig.create("WAL");
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class);
    launch.command().addAll(List.of("watch", rig.db.toString(), "--json"));
    Process watch = Children.start(launch.redirectError(ProcessBuilder.Redirect.DISCARD));
    rig.closeLater(() -> watch.destroyForcibly().waitFor());
    StringBuilder output = new StringBuilder();
    try (BufferedReader lines = watch.inputReader()) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        if (line.contains("\"backed_up\"") || line.contains("\"backup_failed\"")) {
          assertThat(watch.toHandle().destroy()).isTrue();
        }
      }
    }
    new ReleasedOutput("watch").assertKeptBy(watch.waitFor(), output.toString());
  }

  private void runAndCompare(ReleasedOutput released) {
    Cli run =
        Cli.inProcess(
            Stream.concat(released.arguments().stream(), Stream.of("--json"))
                .map(word -> word.matches("\\w+\\.(db|jsonl)") ? rig.folder.resolve(word) : word)
                .toArray());
    released.assertKeptBy(run.status(), run.out());
  }
}
