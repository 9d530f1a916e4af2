package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.Main;
import dev.walguard.domain.MessageText;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Pastes the command at the end of a message into a shell, as a user would. */
public final class PrintedAdvice {
  private static final Pattern COMMAND =
      Pattern.compile(": ((?:WALGUARD_HOME=.* )?walguard [a-z-]+ .*)$");

  private PrintedAdvice() {}

  /** The shell's {@code WALGUARD_HOME} is not the application's. */
  public static Cli follow(Rig rig, String message) throws IOException {
    Matcher command = COMMAND.matcher(message);
    assertThat(command.find()).as("a command in: " + message).isTrue();
    ProcessBuilder launch = Jvm.launch(Files.createTempDirectory(rig.root, "shell"), Main.class);
    String java =
        launch.command().stream().map(MessageText::quoted).collect(Collectors.joining(" "));
    launch.command("bash", "-c", "walguard() { " + java + " \"$@\"; }; " + command.group(1));
    return Cli.of(launch, rig.root);
  }
}
