package dev.walguard.torture;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What happened in one play of one incident. The judge sees nothing else. */
final class History {
  /** What a program was told about its transaction. */
  enum Answer {
    ACKNOWLEDGED,
    /** Walguard said that it was not committed, or the program rolled it back. */
    REFUSED,
    /** SQLite failed or the process ended, so it may or may not have been committed. */
    UNKNOWN
  }

  /** Times are the numbers of steps. {@code openedAt} is when the connection was opened. */
  record Attempt(Transaction transaction, Answer answer, Role program, int openedAt, int time) {}

  record Hit(Fault fault, int time) {}

  record Command(String line, int exitCode, String output) {
    boolean is(String verb) {
      return line.startsWith(verb + " ") && !line.contains("--dry-run");
    }
  }

  final Way way;
  final List<Attempt> attempts = new ArrayList<>();
  final List<Hit> hits = new ArrayList<>();
  final List<Command> commands = new ArrayList<>();
  final Reach reach = new Reach();

  /** The receipts that the application saw at each start that succeeded, by the time of it. */
  final Map<Integer, Set<String>> starts = new TreeMap<>();

  /** What was at the path in the end, followed by what was wherever it had been renamed to. */
  final List<Contents> places = new ArrayList<>();

  final List<String> transcript = new ArrayList<>();

  /** When the files were copied. */
  int copiedAt;

  /** Whether that copy has the journal of a transaction that was under way. */
  boolean copyHasHotJournal;

  /** When the WAL was last checkpointed before the first fault. */
  int checkpointedAt;

  /** Whether the driver or {@code watch} said that something is wrong. */
  boolean warned;

  History(Way way) {
    this.way = way;
  }

  boolean anyHit(Predicate<Fault> which) {
    return hits.stream().map(Hit::fault).anyMatch(which);
  }

  /** Whether the only fault is a deliberate restore of the main file, with no commit after it. */
  boolean hasOnlyRestored() {
    return hits.size() == 1
        && hits.get(0).fault().deliberate()
        && hits.get(0).fault().target() == Fault.Target.MAIN
        && attempts.stream()
            .noneMatch(
                attempt ->
                    attempt.answer() != Answer.REFUSED && attempt.time() > hits.get(0).time());
  }

  boolean isInAnyPlace(Transaction transaction) {
    return places.stream().anyMatch(place -> place.hasReceipt(transaction.tag()));
  }

  /** Whether the user's last {@code doctor} exited 0. */
  boolean endsHealthy() {
    return commands.stream()
        .filter(command -> command.is("doctor"))
        .reduce((earlier, later) -> later)
        .filter(last -> last.exitCode == 0)
        .isPresent();
  }
}
