package dev.walguard.torture;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Plays one incident in one way, on real processes and files. */
final class Player {
  /** The events of {@code watch} that report nothing wrong. */
  private static final Set<String> ROUTINE_EVENTS = Set.of("watching", "cleared", "low_space");

  private final StoryFiles files;
  private final WatchProcess watch;
  private final History history;
  private final Programs programs;
  private final AdviceFollower user;
  private final List<Programs.Message> watchMessages = new ArrayList<>();
  private boolean watchHasSeenPrograms;
  private boolean unseenByWatch;
  private boolean inTransaction;
  private int time;

  Player(Story story, StoryFiles files, WorkerPool workers, WatchProcess watch, History history) {
    this.files = files;
    this.watch = watch;
    this.history = history;
    this.programs = new Programs(story, files, workers, history);
    this.user = new AdviceFollower(files, workers, programs, history);
  }

  void play(Story.Incident incident) throws IOException, InterruptedException {
    try (programs) {
      for (Step step : incident.steps()) {
        perform(step);
      }
      cleanUp();
      perform(new Step.Start(Role.APPLICATION));
      perform(new Step.Stop(Role.APPLICATION, Step.Ending.CLOSE));
    }
    for (Path place : files.places()) {
      history.places.add(Contents.ofCopy(place, files.root));
    }
  }

  /** The user follows the advice while the programs run, stops them, and follows it again. */
  private void cleanUp() throws IOException, InterruptedException {
    history.transcript.add("The user takes notice.");
    if (history.way == Way.RESCUE) {
      user.run("rescue " + files.database);
    }
    followAdvice();
    if (!programs.running().isEmpty()) {
      history.transcript.add("The user stops " + programs.running() + ".");
      for (Role role : Role.values()) {
        programs.stop(role, Step.Ending.CLOSE);
      }
      followAdvice();
    }
  }

  private void perform(Step step) throws IOException, InterruptedException {
    time++;
    history.transcript.add(step.toString());
    inTransaction =
        step instanceof Step.Begin
            || (inTransaction && step != Step.Routine.COMMIT && !(step instanceof Step.Stop));
    if (step instanceof Step.Start start) {
      start(start.program());
    } else if (step instanceof Step.Stop stop) {
      programs.stop(stop.program(), stop.ending());
    } else if (step instanceof Step.Write write) {
      for (Transaction transaction : write.transactions()) {
        programs.write(write.program(), transaction, time);
      }
    } else if (step instanceof Step.Begin begin) {
      programs.begin(begin.transaction());
    } else if (step instanceof Fault fault) {
      strike(fault);
    } else {
      performRoutine((Step.Routine) step);
    }
  }

  private void performRoutine(Step.Routine routine) throws IOException, InterruptedException {
    switch (routine) {
      case COMMIT -> commit();
      case CHECKPOINT -> checkpoint("PASSIVE");
      case TRUNCATING_CHECKPOINT -> checkpoint("TRUNCATE");
      case VACUUM -> programs.run(List.of("VACUUM"));
      case WRITEBACK -> programs.writeBack();
      case PAUSE -> letWatchCheck();
      case COPY_FILES -> {
        files.copyFiles();
        history.copiedAt = time;
        history.copyHasHotJournal =
            inTransaction && Path.of(files.database + "-journal").toFile().length() > 0;
      }
      case BACKUP -> {
        if (history.way != Way.PLAIN) {
          user.run("backup " + files.database);
        }
      }
    }
  }

  /** If walguard refuses the application, the user does what it says and tries again. */
  private void start(Role role) throws IOException, InterruptedException {
    if (history.way == Way.WATCH && unseenByWatch) {
      // This program may start a WAL of its own, which no hard link keeps.
      history.reach.faultHit(Set.of(role));
    }
    if (!programs.start(role, time) && role == Role.APPLICATION && history.way != Way.PLAIN) {
      followAdvice();
      history.transcript.add("The user starts " + role + " again.");
      programs.start(role, time);
    }
  }

  private void checkpoint(String mode) throws IOException, InterruptedException {
    if (history.way == Way.WATCH
        && unseenByWatch
        && history.anyHit(fault -> fault.isInPlace() && fault.target() == Fault.Target.MAIN)) {
      // The checkpoint gives a truncated file its length back, with zeros where the pages were.
      history.reach.faultHit(Set.of());
    }
    if (programs.run(List.of("PRAGMA wal_checkpoint(" + mode + ")")) && history.hits.isEmpty()) {
      history.checkpointedAt = time;
    }
  }

  private void commit() throws IOException, InterruptedException {
    programs.commit(time);
    if (history.way == Way.WATCH
        && history.anyHit(fault -> fault.isInPlace() && fault.target() == Fault.Target.WAL)) {
      // The loss of frames that the transaction had spilled shows only now.
      history.reach.faultHit(programs.running());
    }
  }

  private void strike(Fault fault) throws IOException {
    Path wal = Path.of(files.database + "-wal");
    boolean hitsUnheldWal =
        fault.hits(Fault.Target.WAL) && wal.toFile().length() > 0 && !programs.holds(wal);
    if (!files.strike(fault)) {
      history.transcript.add("    There is no such file.");
      return;
    }
    boolean hasLinks =
        history.way == Way.DRIVER || (watchHasSeenPrograms && !programs.running().isEmpty());
    boolean keptByLinks =
        hasLinks && history.hits.isEmpty() && !fault.isInPlace() && !fault.hits(Fault.Target.MAIN);
    if (!keptByLinks) {
      history.reach.faultHit(hitsUnheldWal ? Set.of() : programs.running());
    }
    history.hits.add(new History.Hit(fault, time));
    unseenByWatch = true;
    boolean onlyPlainHolders =
        history.way == Way.RESCUE
            || (history.way == Way.DRIVER
                && programs.running().stream().noneMatch(programs::isGuarded));
    if (onlyPlainHolders && hasLostEveryName()) {
      history.reach.faultHit(Set.of());
    }
  }

  /** Whether the files that the programs hold have names that nothing ties to the path any more. */
  private boolean hasLostEveryName() {
    Predicate<Fault.Target> renamed =
        file -> history.anyHit(fault -> fault.action() == Fault.Action.RENAME && fault.hits(file));
    return history.anyHit(
            fault ->
                fault.target() == Fault.Target.FOLDER && fault.action() == Fault.Action.RENAME_OVER)
        || (renamed.test(Fault.Target.MAIN) && renamed.test(Fault.Target.WAL));
  }

  private void letWatchCheck() throws IOException, InterruptedException {
    if (history.way != Way.WATCH) {
      return;
    }
    for (WatchProcess.Event event : watch.awaitRound(files.database)) {
      history.transcript.add("    watch: " + event.name() + ": " + event.message());
      history.warned |= !ROUTINE_EVENTS.contains(event.name());
      watchMessages.add(new Programs.Message(0, event.message()));
    }
    history.reach.lookedAt(programs.running());
    unseenByWatch = false;
    watchHasSeenPrograms |= !programs.running().isEmpty();
  }

  private void followAdvice() throws IOException, InterruptedException {
    if (history.way == Way.PLAIN) {
      return;
    }
    letWatchCheck();
    List<Programs.Message> messages = new ArrayList<>(programs.takeMessages());
    messages.addAll(watchMessages);
    watchMessages.clear();
    user.follow(messages);
  }
}
