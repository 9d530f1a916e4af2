package dev.walguard.domain.history;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryOptions;
import dev.walguard.ports.history.CommitRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the commit that a user has asked for by its id or a time, or else the latest. */
public final class CommitChooser {
  private CommitChooser() {}

  /** Adds to {@code findings} whatever makes the commit a doubtful answer. */
  public static CommitRecord choose(
      FoundHistory found, HistoryOptions options, List<Finding> findings)
      throws Refusal, IOException {
    StoredHistory history = found.stored();
    if (options.commit().isPresent()) {
      long number = options.commit().getAsLong();
      Optional<CommitRecord> commit = history.find(number);
      return commit.isPresent() ? commit.get() : refuse(found, "has no commit " + number);
    }
    Optional<CommitRecord> commit =
        options.at().isPresent() ? history.at(options.at().get()) : history.latest();
    if (commit.isEmpty()) {
      return refuse(
          found,
          options.at().map(time -> "does not have the state at " + time).orElse("has no commit"));
    }
    Optional<CommitRecord> next = history.find(commit.get().number() + 1);
    if (next.isEmpty()) {
      found.missingAfter(commit.get().number()).ifPresent(findings::add);
    } else if (next.get().gap() && next.get().branch() == commit.get().branch()) {
      findings.add(
          Finding.problem(
              Finding.Kind.HISTORY,
              "Commits were missed between %s and %s, so the database may have been further on at that time. The next recorded state is commit %d."
                  .formatted(commit.get().time(), next.get().time(), next.get().number())));
    }
    return commit.get();
  }

  private static CommitRecord refuse(FoundHistory found, String what) throws Refusal, IOException {
    Inventory inventory = found.stored().inventory();
    Long oldest = inventory.images().ceilingKey(inventory.firstKept());
    Optional<CommitRecord> first = oldest == null ? Optional.empty() : found.stored().find(oldest);
    Optional<CommitRecord> last = found.stored().latest();
    String range =
        first.isEmpty() || last.isEmpty()
            ? ""
            : " It runs from commit %d at %s to commit %d at %s."
                .formatted(
                    first.get().number(),
                    first.get().time(),
                    last.get().number(),
                    last.get().time());
    throw new Refusal(
        Cause.IO,
        "The history in %s %s, so nothing was changed.%s%s"
            .formatted(
                found.destination(),
                what,
                range,
                found.findings().stream()
                    .map(note -> " " + note.message())
                    .collect(Collectors.joining())));
  }
}
