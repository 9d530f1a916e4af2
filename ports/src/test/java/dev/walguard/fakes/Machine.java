package dev.walguard.fakes;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A disk, a clock and the programs that share them, all in memory and on one thread. Time passes
 * only when something is done or waited for, so every run is the same.
 */
public final class Machine {
  /** Something that happens. */
  public interface Action {
    void run() throws Exception;
  }

  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  public final Disk disk = new Disk(this);

  /** The event log, as "event: message". */
  public final List<String> log = new ArrayList<>();

  private final List<Program> programs = new ArrayList<>();
  private final NavigableMap<Long, Action> agenda = new TreeMap<>();
  private long nanos = TimeUnit.SECONDS.toNanos(START.getEpochSecond());

  public Program start(String command) {
    Program program = new Program(this, 100L + programs.size(), command);
    programs.add(program);
    return program;
  }

  public Instant now() {
    return Instant.EPOCH.plusNanos(nanos);
  }

  /** Has something happen while a program waits, once so much time has passed. */
  public void after(Duration delay, Action action) {
    long due = nanos + delay.toNanos();
    while (agenda.putIfAbsent(due, action) != null) {
      due++;
    }
  }

  public void pass(Duration time) {
    nanos += time.toNanos();
    if (now().isAfter(START.plus(Duration.ofDays(400)))) {
      throw new AssertionError("a wait does not end");
    }
    while (!agenda.isEmpty() && agenda.firstKey() <= nanos) {
      try {
        agenda.pollFirstEntry().getValue().run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
  }

  /** Ends every program, and leaves each sector that was not synced old or new. */
  public void losePower(Random random) {
    programs.forEach(Program::kill);
    disk.losePower(random);
  }

  /** A time that is later than every earlier one. */
  long tick() {
    return ++nanos;
  }

  Stream<Program> programs() {
    return programs.stream().filter(Program::alive);
  }

  Stream<Handle> handles() {
    return programs.stream().flatMap(program -> program.handles.stream());
  }
}
