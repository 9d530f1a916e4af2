package dev.walguard.domain.backup;

import dev.walguard.model.Finding;
import java.nio.file.Path;
import java.util.List;

/**
 * A verified private copy of a database, which can be kept as a backup or restored from.
 *
 * @param findings problems for the reasons to doubt the copy, and notes for what could not be
 *     checked
 */
record BackupSnapshot(Path file, List<Finding> findings) {

  List<Finding> doubts() {
    return findings.stream().filter(Finding::isProblem).toList();
  }
}
