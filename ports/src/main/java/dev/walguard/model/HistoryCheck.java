package dev.walguard.model;

import java.util.List;

/**
 * The result of reading and checking all of a history.
 *
 * @param restorable the ranges of commits that can be restored, the oldest first
 * @param findings a problem for each part that is damaged or missing, and notes
 */
public record HistoryCheck(
    String destination, String id, List<Range> restorable, List<Finding> findings) {
  /** Commits that follow each other, with both ends included. */
  public record Range(HistoryCommit first, HistoryCommit last) {}

  /** Whether nothing is damaged or missing. */
  public boolean whole() {
    return findings.stream().noneMatch(Finding::isProblem);
  }
}
