package dev.walguard.domain.doctor;

import dev.walguard.model.Finding;
import java.util.List;
import java.util.Optional;

/**
 * The part of a diagnosis that reports whether a database has lost its data, and which backups are
 * kept out of rotation because of that.
 *
 * @param wayBack the command that restores the lost data
 * @param hasWantedBackup whether there is a backup that the user has not given up
 * @param shouldRestoreNewest whether a restore should use the newest backup
 */
record BackupFindings(
    List<Finding> findings,
    Optional<String> wayBack,
    boolean hasWantedBackup,
    boolean shouldRestoreNewest) {

  boolean emptied() {
    return findings.stream().anyMatch(Finding::isProblem);
  }
}
