package dev.walguard.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A child JVM that is spoken to in lines. */
final class ChildProcess {
  /** Only a process that hangs takes this long. */
  static final Duration TIMEOUT = Duration.ofSeconds(90);

  private final Process process;
  private final PrintWriter input;
  private final BlockingQueue<Optional<String>> output = new LinkedBlockingQueue<>();

  ChildProcess(Process process) {
    this.process = process;
    input = new PrintWriter(process.outputWriter(UTF_8), true);
    Thread reader = new Thread(this::readOutput, "output of " + process.pid());
    reader.setDaemon(true);
    reader.start();
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void send(String line) {
    input.println(line);
  }

  /** Returns nothing once the process has ended. */
  Optional<String> nextLine() throws IOException, InterruptedException {
    Optional<String> line = output.poll(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    if (line == null) {
      kill();
      throw new IOException("Process " + pid() + " hangs: it said nothing for " + TIMEOUT + ".");
    }
    if (line.isEmpty()) {
      output.add(line);
      process.waitFor();
    }
    return line;
  }

  /** The process's descriptors, in {@code /proc}, on files that are or were under a folder. */
  List<Path> descriptorsUnder(Path folder) {
    Path table = Path.of("/proc", Long.toString(pid()), "fd");
    List<Path> found = new ArrayList<>();
    for (String number : Objects.requireNonNullElse(table.toFile().list(), new String[0])) {
      try {
        if (Files.readSymbolicLink(table.resolve(number)).startsWith(folder)) {
          found.add(table.resolve(number));
        }
      } catch (IOException e) {
        // It was closed after the listing.
      }
    }
    return found;
  }

  /** A {@link Worker} exits normally when its input ends. */
  void closeInput() {
    input.close();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  private void readOutput() {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      lines.lines().forEach(line -> output.add(Optional.of(line)));
    } catch (IOException | UncheckedIOException e) {
      // Killing the process closes its stream.
    }
    output.add(Optional.empty());
  }
}
