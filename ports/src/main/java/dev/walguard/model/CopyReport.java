package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The result of a backup, restore or undo.
 *
 * @param copy the backup that was made, or the copy that was restored
 * @param replaced the folder that holds the content which a restore or undo replaced
 * @param notes notes on what could not be checked, and a problem for each reason to doubt the
 *     result
 */
public record CopyReport(
    Path database, Path copy, Optional<Path> replaced, boolean dryRun, List<Finding> notes) {
  /** Whether the job was done without loss or doubt. */
  public boolean certain() {
    return notes.stream().noneMatch(Finding::isProblem);
  }
}
