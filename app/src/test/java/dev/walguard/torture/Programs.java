package dev.walguard.torture;

import dev.walguard.torture.History.Answer;
import dev.walguard.torture.WorkerPool.Reply;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The running programs of one play. What they are told goes into the history. */
final class Programs implements AutoCloseable {
  /** Something that walguard told a program, in an error or in its log. */
  record Message(long pid, String text) {}

  private record Running(WorkerPool.Lease worker, int openedAt) {}

  private final Story story;
  private final StoryFiles files;
  private final WorkerPool workers;
  private final History history;
  private final Map<Role, Running> running = new EnumMap<>(Role.class);
  private final List<Message> unread = new ArrayList<>();
  private Optional<Transaction> uncommitted = Optional.empty();

  Programs(Story story, StoryFiles files, WorkerPool workers, History history) {
    this.story = story;
    this.files = files;
    this.workers = workers;
    this.history = history;
  }

  Set<Role> running() {
    return Set.copyOf(running.keySet());
  }

  Optional<Role> withPid(long pid) {
    return running.keySet().stream().filter(role -> process(role).pid() == pid).findFirst();
  }

  /** Whether a running program has this file open. */
  boolean holds(Path file) throws IOException {
    for (Role role : running.keySet()) {
      for (Path descriptor : process(role).descriptorsUnder(files.root)) {
        if (Files.exists(descriptor) && Files.isSameFile(descriptor, file)) {
          return true;
        }
      }
    }
    return false;
  }

  List<Message> takeMessages() {
    List<Message> messages = List.copyOf(unread);
    unread.clear();
    return messages;
  }

  /** Like most programs, it creates its folder and tables if they are missing. */
  boolean start(Role role, int time) throws IOException, InterruptedException {
    Files.createDirectories(files.database.getParent());
    List<String> arguments = new ArrayList<>();
    arguments.add(
        isGuarded(role)
            ? "jdbc:walguard:"
                + files.database
                + "?busy_timeout=1000&onLoss="
                + story.onLoss()
                + (StoryFiles.WITH_HISTORY ? "&history=" + files.history() : "")
            : "jdbc:sqlite:" + files.database + "?busy_timeout=1000");
    arguments.add("PRAGMA journal_mode = " + story.journalMode());
    arguments.add("PRAGMA foreign_keys = ON");
    arguments.add("PRAGMA cache_size = -48");
    arguments.addAll(Workload.SCHEMA);
    WorkerPool.Lease worker =
        workers.lease(
            isGuarded(role) ? WorkerPool.Use.GUARDED_PROGRAM : WorkerPool.Use.PLAIN_PROGRAM);
    running.put(role, new Running(worker, time));
    Reply reply = ask(role, "open", arguments);
    if (!reply.isOk()) {
      running.remove(role);
      worker.giveBack(files.root, listener(worker));
    } else if (role == Role.APPLICATION) {
      history.starts.put(time, Set.copyOf(List.of(reply.text().split(" "))));
    }
    return reply.isOk();
  }

  void write(Role role, Transaction transaction, int time)
      throws IOException, InterruptedException {
    List<String> statements = begun(transaction);
    statements.add("COMMIT");
    commit(role, transaction, statements, time);
  }

  void begin(Transaction transaction) throws IOException, InterruptedException {
    uncommitted = run(begun(transaction)) ? Optional.of(transaction) : Optional.empty();
  }

  void commit(int time) throws IOException, InterruptedException {
    if (uncommitted.isPresent()) {
      commit(Role.APPLICATION, uncommitted.get(), List.of("COMMIT"), time);
    }
    uncommitted = Optional.empty();
  }

  /** Says whether the application is running, and could run the statements. */
  boolean run(List<String> statements) throws IOException, InterruptedException {
    return running.containsKey(Role.APPLICATION) && ask(Role.APPLICATION, "run", statements).isOk();
  }

  void stop(Role role, Step.Ending ending) throws IOException, InterruptedException {
    if (!running.containsKey(role)) {
      return;
    }
    WorkerPool.Lease worker = running.get(role).worker;
    switch (ending) {
      case CLOSE -> {
        ask(role, "close", List.of());
        worker.giveBack(files.root, listener(worker));
      }
      case EXIT -> worker.exit(listener(worker));
      case KILL -> worker.process.kill();
    }
    if (ending != Step.Ending.KILL) {
      guardLooked(role);
    }
    ended(role);
  }

  /** Syncs the files that the programs hold, the deleted ones too. */
  void writeBack() throws IOException {
    for (Role role : running.keySet()) {
      for (Path descriptor : process(role).descriptorsUnder(files.root)) {
        try (FileChannel file = FileChannel.open(descriptor)) {
          file.force(false);
        } catch (NoSuchFileException e) {
          // It was closed after the listing.
        }
      }
    }
  }

  /** Only a play that ended in an exception leaves programs running. */
  @Override
  public void close() {
    running.keySet().forEach(role -> process(role).kill());
  }

  private void commit(Role role, Transaction transaction, List<String> statements, int time)
      throws IOException, InterruptedException {
    Running program = running.get(role);
    if (program != null) {
      Answer answer = answer(ask(role, "run", statements));
      history.attempts.add(new History.Attempt(transaction, answer, role, program.openedAt, time));
      if (answer != Answer.ACKNOWLEDGED) {
        history.transcript.add("    " + transaction.tag() + " is " + answer);
      }
      if (running.containsKey(role)) {
        guardLooked(role);
      }
    }
  }

  private static Answer answer(Reply reply) {
    if (reply.isOk()) {
      return Answer.ACKNOWLEDGED;
    }
    // SQL state 40003 is walguard's way to say that the error came after the commit.
    boolean refusedByWalguard = isFromWalguard(reply) && !reply.text().startsWith("40003");
    return refusedByWalguard || reply.text().startsWith(Worker.NO_SUCH_ROW)
        ? Answer.REFUSED
        : Answer.UNKNOWN;
  }

  /** Walguard's errors start with a cause in lower case, and SQLite's with a code in capitals. */
  private static boolean isFromWalguard(Reply reply) {
    return reply.text().matches("\\S+ \\[[a-z_]+] .*");
  }

  private Reply ask(Role role, String request, List<String> arguments)
      throws IOException, InterruptedException {
    WorkerPool.Lease worker = running.get(role).worker;
    Reply reply = worker.ask(request, arguments, listener(worker));
    if (isFromWalguard(reply)) {
      history.warned = true;
      hear(worker, reply.text());
    } else if (!reply.isOk()) {
      history.transcript.add("    " + reply.text());
    }
    if (reply.status() == Reply.Status.CRASHED) {
      ended(role);
    }
    return reply;
  }

  private WorkerPool.Listener listener(WorkerPool.Lease worker) {
    return (kind, text) -> {
      // A JVM that is used again can still log a line about its previous database.
      if (text.contains(files.root.toString())) {
        history.warned |= !text.startsWith("INFO");
        hear(worker, text);
      } else if (!kind.equals("log")) {
        history.transcript.add("    " + kind + " " + text);
      }
    };
  }

  private void hear(WorkerPool.Lease worker, String text) {
    Message message = new Message(worker.process.pid(), text);
    if (!unread.contains(message)) {
      unread.add(message);
      history.transcript.add("    pid " + message.pid + ": " + text);
    }
  }

  private void guardLooked(Role role) {
    if (isGuarded(role)) {
      history.reach.lookedAt(Set.of(role));
    }
  }

  private void ended(Role role) {
    running.remove(role);
    history.reach.ended(role);
    if (role == Role.APPLICATION) {
      uncommitted = Optional.empty();
    }
  }

  private static List<String> begun(Transaction transaction) {
    List<String> statements = new ArrayList<>(List.of("BEGIN IMMEDIATE"));
    statements.addAll(transaction.statements());
    return statements;
  }

  boolean isGuarded(Role role) {
    return story.isGuarded(history.way, role);
  }

  private ChildProcess process(Role role) {
    return running.get(role).worker.process;
  }
}
