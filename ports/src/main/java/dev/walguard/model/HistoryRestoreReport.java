package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The result of restoring a commit from a history.
 *
 * @param target the database, or the new file
 * @param replaced the folder that holds the content which the restore replaced
 * @param findings a problem for each reason to doubt the result, and notes
 */
public record HistoryRestoreReport(
    Path database,
    HistoryCommit commit,
    Path target,
    Optional<Path> replaced,
    boolean dryRun,
    List<Finding> findings) {
  /** Whether the job was done without loss or doubt. */
  public boolean certain() {
    return findings.stream().noneMatch(Finding::isProblem);
  }
}
