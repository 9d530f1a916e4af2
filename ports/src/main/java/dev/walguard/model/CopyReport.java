package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a backup, restore or undo did.
 *
 * @param copy the backup that was made, or the copy that was put back
 * @param replaced the folder that holds what a restore or undo replaced
 * @param notes what could not be checked, and as problems any reasons to doubt the result
 */
public record CopyReport(
    Path database, Path copy, Optional<Path> replaced, boolean dryRun, List<Finding> notes) {
  /** Whether the job was done without loss or doubt. */
  public boolean certain() {
    return notes.stream().noneMatch(Finding::isProblem);
  }
}
