package dev.walguard.torture;

import static dev.walguard.torture.Role.APPLICATION;
import static dev.walguard.torture.Role.SECOND_PROGRAM;

import dev.walguard.torture.Fault.Action;
import dev.walguard.torture.Fault.Target;
import dev.walguard.torture.Step.Ending;
import dev.walguard.torture.Step.Routine;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Makes up a story. The same seed always gives the same story. */
final class StoryGenerator {
  /** Whether further faults can strike before the user has followed the advice about the first. */
  private static final boolean COMPOUND = Boolean.getBoolean("torture.compound");

  private final Random random;
  private final Workload workload;
  private final String journalMode;
  private final List<Step> steps = new ArrayList<>();
  private final Set<Role> running = EnumSet.noneOf(Role.class);

  private StoryGenerator(long seed) {
    // Random's first values are alike for neighbouring seeds.
    random = new Random(new SplittableRandom(seed).nextLong());
    workload = new Workload(random);
    journalMode = chance(70) ? "WAL" : oneOf("DELETE", "DELETE", "TRUNCATE", "PERSIST");
  }

  static Story generate(long seed) {
    return new StoryGenerator(seed).story(seed);
  }

  private Story story(long seed) {
    List<Transaction> initialRows = workload.initialRows();
    List<Story.Incident> incidents = new ArrayList<>();
    for (int left = COMPOUND ? oneOf(1, 2, 3) : oneOf(2, 3, 4); left > 0; left--) {
      incidents.add(incident());
    }
    return new Story(
        seed,
        journalMode,
        oneOf(1024, 4096),
        oneOf("halt", "halt", "heal"),
        chance(30),
        initialRows,
        incidents);
  }

  private Story.Incident incident() {
    steps.clear();
    running.clear();
    boolean twoPrograms = chance(30);
    ordinaryUse(twoPrograms);
    strike(fault(true));
    aftermath(twoPrograms);
    for (int more = COMPOUND ? oneOf(0, 0, 1, 1, 2) : 0; more > 0; more--) {
      strike(fault(false));
      aftermath(twoPrograms);
    }
    return new Story.Incident(List.copyOf(steps));
  }

  private void ordinaryUse(boolean twoPrograms) {
    maybe(15, Routine.BACKUP);
    start(APPLICATION);
    write(APPLICATION);
    if (isWal() || chance(50)) {
      steps.add(Routine.COPY_FILES);
    } else {
      // Only now is there a hot journal to copy.
      steps.addAll(List.of(new Step.Begin(workload.large()), Routine.COPY_FILES, Routine.COMMIT));
    }
    if (twoPrograms && chance(35)) {
      start(SECOND_PROGRAM);
      write(SECOND_PROGRAM);
    }
    maybe(8, Routine.VACUUM);
    if (isWal()) {
      maybe(40, oneOf(Routine.CHECKPOINT, Routine.TRUNCATING_CHECKPOINT));
    }
    if (chance(85)) {
      write(APPLICATION);
    }
    maybe(20, Routine.WRITEBACK);
    maybe(90, Routine.PAUSE);
  }

  /** A fault meets an idle application, an open transaction, or what a kill has left. */
  private void strike(Fault fault) {
    boolean inTransaction =
        running.contains(APPLICATION) && chance(fault.target() == Target.JOURNAL ? 90 : 10);
    if (inTransaction) {
      steps.add(new Step.Begin(workload.large()));
    }
    if (chance(inTransaction ? 10 : 3)) {
      stop(APPLICATION, Ending.KILL);
      maybe(50, Routine.PAUSE);
    }
    steps.add(fault);
    maybe(70, Routine.PAUSE);
    if (inTransaction && running.contains(APPLICATION)) {
      if (chance(80)) {
        steps.add(Routine.COMMIT);
      } else {
        stop(APPLICATION, Ending.KILL);
      }
    }
  }

  private void aftermath(boolean twoPrograms) {
    for (int left = random.nextInt(4); left > 0; left--) {
      if (twoPrograms && chance(45)) {
        start(SECOND_PROGRAM);
        write(SECOND_PROGRAM);
        if (chance(50)) {
          stop(SECOND_PROGRAM, chance(90) ? Ending.CLOSE : Ending.KILL);
        }
      } else if (chance(25)) {
        stop(APPLICATION, chance(80) ? Ending.CLOSE : oneOf(Ending.KILL, Ending.KILL, Ending.EXIT));
        maybe(25, Routine.PAUSE);
        if (chance(65)) {
          start(APPLICATION);
          write(APPLICATION);
        }
      } else if (running.contains(APPLICATION)) {
        maybe(30, Routine.WRITEBACK);
        write(APPLICATION);
        maybe(isWal() ? 10 : 0, Routine.CHECKPOINT);
      }
    }
  }

  /**
   * Only an incident's first fault destroys bytes by accident. Later, the two plays keep their data
   * in different files, and the same fault would not destroy the same commits in both.
   */
  private Fault fault(boolean first) {
    Target target =
        isWal()
            ? oneOf(
                Target.MAIN,
                Target.MAIN,
                Target.WAL,
                Target.WAL,
                Target.SHM,
                Target.WAL_AND_SHM,
                Target.WAL_AND_SHM,
                Target.ALL_FILES,
                Target.FOLDER)
            : oneOf(Target.MAIN, Target.MAIN, Target.JOURNAL, Target.JOURNAL, Target.FOLDER);
    Action action =
        target == Target.WAL_AND_SHM || target == Target.ALL_FILES
            ? oneOf(Action.DELETE, Action.DELETE, Action.RENAME)
            : oneOf(Action.values());
    boolean deliberate =
        target.suffixes.contains("")
            && (action == Action.COPY_OVER || (action == Action.RENAME_OVER && chance(60)));
    Fault fault = new Fault(action, target, oneOf(0, 0, 50, 90), deliberate);
    return first || deliberate || !fault.isInPlace() ? fault : fault(false);
  }

  private void start(Role program) {
    if (running.add(program)) {
      steps.add(new Step.Start(program));
    }
  }

  private void stop(Role program, Ending ending) {
    if (running.remove(program)) {
      steps.add(new Step.Stop(program, ending));
    }
  }

  private void write(Role program) {
    steps.add(
        new Step.Write(
            program, Stream.generate(workload::next).limit(1 + random.nextInt(4)).toList()));
  }

  private void maybe(int percent, Step step) {
    if (chance(percent)) {
      steps.add(step);
    }
  }

  private boolean isWal() {
    return journalMode.equals("WAL");
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
