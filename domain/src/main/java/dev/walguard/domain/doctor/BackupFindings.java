package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.BackupRecords;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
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
  /**
   * Reads the side folder, and the database too if SQLite may open it.
   *
   * @param split whether a process holds a retired WAL, so that SQLite must not open the files
   * @param rescue the rescue command that would bring back data that is newer than any backup
   */
  static BackupFindings of(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      boolean split,
      Optional<String> rescue,
      Progress progress)
      throws InterruptedIOException {
    BackupCatalog backups = BackupCatalog.of(ports, db);
    EmptiedDatabase emptied = EmptiedDatabase.of(ports, db);
    try {
      Optional<BackupRecords.Emptied> loss =
          split ? emptied.recorded() : EmptiedCheck.of(ports, descriptorCache, db).find(progress);
      boolean wanted = backups.hasUnreleasedBackup();
      if (loss.isEmpty()) {
        return new BackupFindings(
            backups.describeHolds(backups.storedIndex()), Optional.empty(), wanted, wanted);
      }
      List<Finding> findings = new ArrayList<>(emptied.findings(loss.get(), rescue));
      findings.addAll(
          backups.listHolds(
              backups.storedIndex().stream()
                  .filter(entry -> !loss.get().backup().equals(Optional.of(entry.name())))
                  .toList()));
      return new BackupFindings(
          findings,
          emptied.restoreCommand(loss.get()),
          wanted,
          wanted && emptied.backupOf(loss.get()).equals(BackupCatalog.newest(ports, db)));
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      String why =
          "Could not check whether the database has been emptied: " + MessageText.reason(e) + ".";
      return new BackupFindings(
          List.of(Finding.note(Finding.Kind.UNCHECKED, why)), Optional.empty(), false, false);
    }
  }

  boolean emptied() {
    return findings.stream().anyMatch(Finding::isProblem);
  }
}
