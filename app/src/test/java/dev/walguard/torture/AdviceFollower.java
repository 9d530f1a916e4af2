package dev.walguard.torture;

import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A user who does what walguard's messages say: stops the processes that they name, and runs the
 * commands that they print. This user wants the rows, and so never discards or undoes anything.
 */
final class AdviceFollower {
  private static final int MAX_COMMANDS = 20;
  private static final Pattern WANTED = Pattern.compile("(doctor|rescue|repair|restore) .*");
  private static final Pattern GIVES_UP = Pattern.compile("--discard|--accept-reset|--output");

  private final StoryFiles files;
  private final WorkerPool workers;
  private final Programs programs;
  private final History history;
  private final Set<String> toRun = new LinkedHashSet<>();
  private final Set<String> triedSinceLastChange = new HashSet<>();

  AdviceFollower(StoryFiles files, WorkerPool workers, Programs programs, History history) {
    this.files = files;
    this.workers = workers;
    this.programs = programs;
    this.history = history;
  }

  /** Follows the messages so far, then asks {@code doctor} until it has nothing new to say. */
  void follow(List<Programs.Message> messages) throws IOException, InterruptedException {
    triedSinceLastChange.clear();
    for (Programs.Message message : messages) {
      read(message.text(), List.of(message.pid()));
    }
    toRun.removeIf(command -> command.startsWith("restore "));
    for (int i = 0; i < MAX_COMMANDS; i++) {
      toRun.add("doctor " + files.database);
      toRun.removeAll(triedSinceLastChange);
      if (toRun.isEmpty()) {
        return;
      }
      run(toRun.iterator().next());
    }
    throw new IOException("The advice goes round in circles.");
  }

  /** Runs a command, and stops what it says to stop while it runs. */
  void run(String command) throws IOException, InterruptedException {
    history.transcript.add("  $ walguard " + command);
    history.reach.lookedAt(programs.running());
    toRun.remove(command);
    triedSinceLastChange.add(command);
    StringBuilder output = new StringBuilder();
    WorkerPool.Listener listener =
        (kind, line) -> {
          if (!kind.equals("log")) {
            history.transcript.add("    " + line);
            output.append(line).append('\n');
            read(line, List.of());
          }
        };
    WorkerPool.Lease worker = workers.lease(WorkerPool.Use.COMMAND);
    WorkerPool.Reply reply = worker.ask("walguard", List.of(command.split(" ")), listener);
    worker.giveBack(files.root, listener);
    if (!reply.isOk()) {
      throw new IOException("walguard " + command + ": " + reply.text());
    }
    History.Command done =
        new History.Command(command, Integer.parseInt(reply.text()), output.toString());
    history.transcript.add("    exit " + done.exitCode());
    if (!done.is("doctor") && !history.commands.contains(done)) {
      triedSinceLastChange.remove("doctor " + files.database);
    }
    if (done.is("rescue") && done.exitCode() <= 1) {
      // Going back to a backup is the last resort, so the user asks doctor again first.
      toRun.removeIf(later -> later.startsWith("restore "));
      // A repair that was refused until a rescue had run is worth another try.
      triedSinceLastChange.removeIf(
          earlier ->
              earlier.startsWith("repair ") && history.commands.stream().noneMatch(done::equals));
    }
    history.commands.add(done);
    if (done.exitCode() == 3 && !triedSinceLastChange.contains(command)) {
      // It was refused because of a process that has been stopped since.
      toRun.add(command);
    }
  }

  /** A message that says to stop, and names no process, means the one that received it. */
  private void read(String message, List<Long> receiver) throws IOException, InterruptedException {
    Advice advice = Advice.in(message);
    if (advice.saysStop()) {
      for (long pid : advice.pids().isEmpty() ? receiver : advice.pids()) {
        Optional<Role> program = programs.withPid(pid);
        if (program.isPresent()) {
          history.transcript.add("  The user stops " + program.get() + ", as advised.");
          programs.stop(program.get(), Step.Ending.CLOSE);
          triedSinceLastChange.clear();
        }
      }
    }
    advice.commands().stream().filter(command -> wants(command, message)).forEach(toRun::add);
  }

  /**
   * Having only restored a backup on purpose, the user declines offers to bring other data back.
   * The user also declines a note's offer to go back to before a mass delete, which the workload
   * made on purpose.
   */
  private boolean wants(String command, String message) {
    boolean isOffer =
        !message.startsWith("Next:")
            && (command.contains("--generation") || command.startsWith("restore"));
    return WANTED.matcher(command).matches()
        && !GIVES_UP.matcher(command).find()
        && !(isOffer && (history.hasOnlyRestored() || message.strip().startsWith("note:")));
  }
}
