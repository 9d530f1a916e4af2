package dev.walguard.torture;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Lends out child JVMs, each to one program or command at a time. Starting a JVM costs more than a
 * whole incident, so one that has closed its files is used again.
 */
final class WorkerPool implements AutoCloseable {
  /** Each use has its own JVMs, so that a plain program never has walguard loaded. */
  enum Use {
    PLAIN_PROGRAM,
    GUARDED_PROGRAM,
    COMMAND
  }

  /** The end of a request: its result, an error with its SQL state in front, or a crash. */
  record Reply(Status status, String text) {
    enum Status {
      OK,
      ERROR,
      CRASHED
    }

    boolean isOk() {
      return status == Status.OK;
    }
  }

  /** Hears what a worker prints before its reply. */
  interface Listener {
    void hear(String kind, String text) throws IOException, InterruptedException;
  }

  /** One JVM, for as long as it is lent out. */
  final class Lease {
    final ChildProcess process;
    private final Use use;

    private Lease(Use use, ChildProcess process) {
      this.use = use;
      this.process = process;
    }

    Reply ask(String request, List<String> arguments, Listener listener)
        throws IOException, InterruptedException {
      process.send(request + "\t" + String.join("\t", arguments));
      return awaitReply(listener);
    }

    /** Has the JVM exit normally, so that its shutdown hooks run. */
    void exit(Listener listener) throws IOException, InterruptedException {
      process.closeInput();
      awaitReply(listener);
    }

    /**
     * A JVM that still holds a file under the folder has not stopped yet, so it is made to exit.
     */
    void giveBack(Path folder, Listener listener) throws IOException, InterruptedException {
      if (process.isAlive() && process.descriptorsUnder(folder).isEmpty()) {
        idle.get(use).push(process);
      } else {
        exit(listener);
      }
    }

    private Reply awaitReply(Listener listener) throws IOException, InterruptedException {
      for (Optional<String> line; (line = process.nextLine()).isPresent(); ) {
        String[] parts = (line.get() + " ").split(" ", 2);
        if (parts[0].equals("ok") || parts[0].equals("error")) {
          return new Reply(
              Reply.Status.valueOf(parts[0].toUpperCase(Locale.ROOT)), parts[1].strip());
        }
        listener.hear(parts[0], parts[1].strip());
      }
      return new Reply(Reply.Status.CRASHED, "the process crashed");
    }
  }

  private final Launcher launcher;
  private final Map<Use, Deque<ChildProcess>> idle = new EnumMap<>(Use.class);
  private final Collection<ChildProcess> started = new ConcurrentLinkedQueue<>();

  WorkerPool(Launcher launcher) {
    this.launcher = launcher;
    for (Use use : Use.values()) {
      idle.put(use, new ConcurrentLinkedDeque<>());
    }
  }

  Lease lease(Use use) throws IOException {
    ChildProcess process = idle.get(use).poll();
    if (process == null) {
      process = launcher.start(Worker.class, List.of());
      started.removeIf(earlier -> !earlier.isAlive());
      started.add(process);
    }
    return new Lease(use, process);
  }

  @Override
  public void close() {
    started.forEach(ChildProcess::kill);
  }
}
