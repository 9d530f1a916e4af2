package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.support.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A shell into which a user pastes a printed command: everything from its first word to the end of
 * the line.
 */
final class UserShell {
  private static final Pattern COMMAND =
      Pattern.compile("(?m)(?<=: )(?:WALGUARD_HOME=|(?:walguard|chmod|sudo|mkdir|git) ).*$");

  private final Path root;

  UserShell(Path root) {
    this.root = root;
  }

  static String find(String output, CommandForm form) {
    List<String> commands =
        COMMAND
            .matcher(output)
            .results()
            .map(java.util.regex.MatchResult::group)
            .filter(command -> CommandForm.of(command).equals(form))
            .toList();
    assertThat(commands).as("`%s` in:%n%s", form, output).isNotEmpty();
    return commands.get(commands.size() - 1);
  }

  /**
   * The shell has another folder and another {@code WALGUARD_HOME} than the program that printed
   * the command.
   */
  ProcessBuilder launch(String command) throws IOException {
    Path folder = Files.createTempDirectory(root, "shell");
    ProcessBuilder launch = Jvm.launch(folder, Main.class);
    String java =
        launch.command().stream().map(MessageText::quoted).collect(Collectors.joining(" "));
    program("walguard", "exec " + java + " \"$@\"");
    launch
        .environment()
        .merge("PATH", root.resolve("bin").toString(), (old, bin) -> bin + ":" + old);
    return launch.command("sh", "-c", command).directory(folder.toFile());
  }

  /** Puts a script on the shell's path. */
  void program(String name, String script) throws IOException {
    Path file = Files.createDirectories(root.resolve("bin")).resolve(name);
    Files.writeString(file, "#!/bin/sh\n" + script + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }
}
