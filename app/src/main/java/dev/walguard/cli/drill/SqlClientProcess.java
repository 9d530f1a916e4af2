package dev.walguard.cli.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.internal.Home;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Controls a child process that runs {@link SqlClient}, through its standard input and output. */
public final class SqlClientProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;
  private final PrintWriter commands;

  public SqlClientProcess(Process process) {
    this.process = process;
    this.answers = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
    this.commands = new PrintWriter(new OutputStreamWriter(process.getOutputStream(), UTF_8), true);
  }

  /**
   * Prepares the command that runs a main class in a new JVM with this class path. That JVM keeps
   * its {@code WALGUARD_HOME} and its temporary files in {@code folder}.
   */
  public static ProcessBuilder java(Path folder, Class<?> main, String... options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-Djava.io.tmpdir=" + folder, "-Djna.tmpdir=" + folder));
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    ProcessBuilder launch = new ProcessBuilder(command);
    launch.environment().put(Home.VARIABLE, folder.resolve("home").toString());
    return launch;
  }

  /** Sends a line, and does not wait for the answer. */
  public void tell(String line) {
    commands.println(line);
  }

  /** Sends a line and returns the answer, which starts with {@code ok} or {@code error}. */
  public String ask(String line) throws IOException {
    tell(line);
    String answer = answers.readLine();
    if (answer == null) {
      throw new EOFException("a child process ended before it answered: " + line);
    }
    return answer;
  }

  /**
   * Sends a line that must succeed, and returns the text after {@code ok}. Any other answer is
   * thrown as an exception.
   */
  public String must(String line) throws IOException {
    String answer = ask(line);
    if (!answer.startsWith("ok")) {
      throw new IOException(line + ": " + answer);
    }
    return answer.substring("ok".length()).strip();
  }

  public long pid() {
    return process.pid();
  }

  /** Lets the JVM exit, whether or not its connection was closed. */
  public void exit() {
    commands.close();
    process.onExit().join();
  }

  /** Ends the process as {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
