package dev.walguard.domain.check;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.event.EventSink;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairReport;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Decides what follows from an integrity check of a database that this process has open, or is
 * about to open.
 */
public final class OpenDatabaseChecks {
  private OpenDatabaseChecks() {}

  /**
   * Whether an open that may repair the database should try to. Any problem is reason enough,
   * because such a repair loses nothing.
   */
  public static boolean callsForRepair(ContentCheck.Result result) {
    return result.findings().stream().anyMatch(Finding::isProblem);
  }

  /** Whether the check's findings still apply after a repair that had no consent to lose data. */
  public static boolean staysDamaged(RepairReport repair) {
    return repair.outcome() == RepairReport.Outcome.NEEDS_CONSENT;
  }

  /**
   * Whether writes must stop. A damaged full-text index or a broken constraint is only reported,
   * because further writes cannot spread it.
   */
  public static boolean haltsWrites(ContentCheck.Result result) {
    return result.structuralDamage();
  }

  /** Announces the result. Its cause says whether only full-text indexes are damaged. */
  public static void announce(EventSink events, Path database, ContentCheck.Result result) {
    List<Finding> problems = result.findings().stream().filter(Finding::isProblem).toList();
    String found = "A check of " + database + " found ";
    if (problems.isEmpty()) {
      events.announce(
          Event.Type.CHECKED,
          found + (result.checked() ? "nothing wrong" : "that it could not be read"),
          Optional.empty());
      return;
    }
    boolean onlyFullText =
        problems.stream().allMatch(problem -> problem.kind() == Finding.Kind.FTS_INDEX);
    events.announce(
        Event.Type.DAMAGE_FOUND,
        Optional.of(onlyFullText ? Cause.FTS_INDEX : Cause.CORRUPT),
        found
            + MessageText.count(problems.size(), "problem")
            + "."
            + problems.stream()
                .filter(
                    problem ->
                        problem.kind() == Finding.Kind.ROT
                            && problem.remedy() != Finding.Remedy.NONE)
                .map(problem -> " " + problem.message())
                .collect(Collectors.joining())
            + " Run: "
            + MessageText.command("doctor", database),
        Optional.empty());
  }
}
