package dev.walguard.domain.history;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryCommit;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Replays all of one history with every check, to find what is damaged or missing and which commits
 * can be restored.
 */
final class HistoryVerification {
  private static final int MAX_PROBLEMS = 100;

  private final Replays replays;
  private final FoundHistory found;
  private final StoredHistory history;
  private final Inventory inventory;
  private final NavigableMap<Long, HistoryCheck.Range> ranges = new TreeMap<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private final Set<Long> verifiedSegments = new HashSet<>();
  private final Set<Long> verifiedImages = new HashSet<>();
  private long last;

  HistoryVerification(Replays replays, FoundHistory found) {
    this.replays = replays;
    this.found = found;
    this.history = found.stored();
    this.inventory = history.inventory();
  }

  HistoryCheck run(Workspace workspace) throws IOException {
    last = inventory.segments().isEmpty() ? 0 : inventory.segments().lastKey();
    notingDamage(() -> last = history.latest().map(CommitRecord::number).orElse(0L));
    Path file = workspace.scratch().newFile();
    replays.into(workspace, file, Replay.Checks.EVERYTHING, this::replayFromEachImage);
    workspace.scratch().discard(file);
    for (Map.Entry<Long, HistoryStore.Entry> segment : inventory.segments().entrySet()) {
      if (!verifiedSegments.contains(segment.getKey())) {
        workspace.progress().step("reading segments", 0, 0);
        notingDamage(() -> history.verifyChecksums(segment.getValue()));
      }
    }
    if (found.descriptor().isEmpty() && !ranges.isEmpty()) {
      problems.add(new HistoryKeys(found.id()).descriptor() + " is damaged or missing");
    }
    List<Finding> findings = new ArrayList<>();
    problems.stream().limit(MAX_PROBLEMS).forEach(problem -> findings.add(found.problem(problem)));
    findings.addAll(unrestorable());
    found.missingAfter(last).ifPresent(findings::add);
    findings.addAll(found.findings());
    return new HistoryCheck(
        found.destination(), found.id(), List.copyOf(ranges.values()), findings);
  }

  /** Describes the ranges for a message. */
  static String describe(List<HistoryCheck.Range> restorable) {
    return restorable.isEmpty()
        ? "No commit can be restored."
        : restorable.stream()
            .map(
                range ->
                    "%d to %d (%s to %s)"
                        .formatted(
                            range.first().id(),
                            range.last().id(),
                            range.first().time(),
                            range.last().time()))
            .collect(Collectors.joining(", ", "These commits can be restored: ", "."));
  }

  /**
   * Goes from the newest image to the oldest. Each is replayed up to the next sound one, so that
   * the commits behind a damaged image count if an older image leads to them.
   */
  private boolean replayFromEachImage(Replay.Target target) throws IOException {
    long end = last;
    for (Inventory.Image image : inventory.images().descendingMap().values()) {
      long upTo = end;
      notingDamage(() -> replayFrom(replays.start(history, image, target), upTo));
      end = verifiedImages.contains(image.commit()) ? image.commit() : end;
    }
    return true;
  }

  private void replayFrom(Replay replay, long end) throws IOException {
    CommitRecord first = replay.current();
    verifiedImages.add(first.number());
    try {
      replay.advanceTo(end);
    } catch (HistoryFormat.Damaged e) {
      // Retention keeps the commits before a collapse, and removes those that follow them.
      if (replay.current().number() + 1 >= inventory.firstKept()) {
        throw e;
      }
    } finally {
      verifiedSegments.addAll(replay.verifiedSegments());
      HistoryCommit reached = StoredHistory.describe(replay.current());
      Map.Entry<Long, HistoryCheck.Range> next = ranges.firstEntry();
      if (next != null && next.getKey() <= reached.id() + 1) {
        reached = ranges.pollFirstEntry().getValue().last();
      }
      ranges.put(first.number(), new HistoryCheck.Range(StoredHistory.describe(first), reached));
    }
  }

  private List<Finding> unrestorable() {
    List<Finding> holes = new ArrayList<>();
    long next = inventory.firstKept();
    for (HistoryCheck.Range range : ranges.values()) {
      addHole(holes, next, range.first().id() - 1);
      next = Math.max(next, range.last().id() + 1);
    }
    addHole(holes, next, last);
    return holes;
  }

  private static void addHole(List<Finding> holes, long first, long end) {
    if (first <= end) {
      holes.add(
          Finding.problem(
              Finding.Kind.HISTORY,
              (first == end ? "Commit " + first : "Commits " + first + " to " + end)
                  + " cannot be restored."));
    }
  }

  private void notingDamage(BestEffort.Cleanup step) throws IOException {
    try {
      step.run();
    } catch (HistoryFormat.Damaged e) {
      problems.add(String.valueOf(e.getMessage()));
    }
  }
}
