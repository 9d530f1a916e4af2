package dev.walguard.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.domain.watch.ProblemTracker;
import dev.walguard.domain.watch.Watcher;
import dev.walguard.internal.Platform;
import dev.walguard.internal.Threads;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Runs the user's command for each alert, one at a time and on a thread of its own. The alert is
 * JSON on the command's standard input, so no name or message passes through a shell.
 */
final class AlertCommand implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration AT_EXIT = Duration.ofSeconds(5);

  private final List<String> command;
  private final Output output;
  private final ProblemTracker problems = new ProblemTracker();
  private final ExecutorService runner = Executors.newSingleThreadExecutor();

  AlertCommand(String text, Output output) {
    this.output = output;
    if (new File(text).isFile()) {
      this.command = List.of(new File(text).getAbsolutePath());
    } else {
      this.command =
          Platform.current() == Platform.WINDOWS
              ? List.of("cmd", "/c", text)
              : List.of("/bin/sh", "-c", text);
    }
  }

  synchronized void accept(Watcher.Notice notice, Json event) {
    for (ProblemTracker.Alert alert : problems.accept(notice)) {
      String line =
          new Json(event.object().deepCopy())
                  .put("problem", alert.problem())
                  .put("state", alert.began() ? "began" : "cleared")
                  .object()
              + "\n";
      if (!runner.isShutdown()) {
        runner.execute(() -> run(line));
      }
    }
  }

  private void run(String line) {
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      Threads.daemon("alert", () -> feed(process, line));
      if (!endsInTime(process)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        output.note("The --on-problem command did not end in time, and was killed.");
      } else if (process.exitValue() != 0) {
        output.note("The --on-problem command exited with " + process.exitValue() + ".");
      }
    } catch (IOException e) {
      output.note("The --on-problem command could not be run: " + e.getMessage());
    }
  }

  private static boolean endsInTime(Process process) {
    try {
      return process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException stopping) {
      return false;
    }
  }

  private static void feed(Process process, String line) {
    try (OutputStream input = process.getOutputStream()) {
      input.write(line.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      // The command need not read its input.
    }
  }

  /** Gives the waiting alerts a few seconds. */
  @Override
  public void close() {
    synchronized (this) {
      runner.shutdown();
    }
    if (!Uninterruptibles.awaitTerminationUninterruptibly(runner, AT_EXIT)) {
      int waiting = runner.shutdownNow().size();
      if (!Uninterruptibles.awaitTerminationUninterruptibly(runner, AT_EXIT) || waiting > 0) {
        output.note(
            "The --on-problem command was not run for the last alerts, because watch has stopped.");
      }
    }
  }
}
