package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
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
 * Checks, for a diagnosis, whether a database has lost its data and which of its backups are held.
 */
public final class BackupCheck {
  private final BackupCatalog backupCatalog;
  private final EmptiedDatabase emptiedDatabase;
  private final EmptiedCheck emptiedCheck;

  public BackupCheck(
      BackupCatalog backupCatalog, EmptiedDatabase emptiedDatabase, EmptiedCheck emptiedCheck) {
    this.backupCatalog = backupCatalog;
    this.emptiedDatabase = emptiedDatabase;
    this.emptiedCheck = emptiedCheck;
  }

  /**
   * Reads the side folder, and the database too if SQLite may open it.
   *
   * @param split whether a process holds a retired WAL, so that SQLite must not open the files
   * @param rescue the rescue command that would bring back data that is newer than any backup
   */
  BackupFindings check(DatabaseFiles db, boolean split, Optional<String> rescue, Progress progress)
      throws InterruptedIOException {

    try {
      Optional<BackupRecords.Emptied> loss =
          split ? emptiedDatabase.recorded(db) : emptiedCheck.find(db, progress);
      boolean wanted = backupCatalog.hasUnreleasedBackup(db);
      if (loss.isEmpty()) {
        return new BackupFindings(
            backupCatalog.describeHolds(db, backupCatalog.storedIndex(db)),
            Optional.empty(),
            wanted,
            wanted);
      }
      List<Finding> findings = new ArrayList<>(emptiedDatabase.findings(db, loss.get(), rescue));
      findings.addAll(
          backupCatalog.listHolds(
              db,
              backupCatalog.storedIndex(db).stream()
                  .filter(entry -> !loss.get().backup().equals(Optional.of(entry.name())))
                  .toList()));
      return new BackupFindings(
          findings,
          emptiedDatabase.restoreCommand(db, loss.get()),
          wanted,
          wanted && emptiedDatabase.backupOf(db, loss.get()).equals(backupCatalog.newest(db)));
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      String why =
          "Could not check whether the database has been emptied: " + MessageText.reason(e) + ".";
      return new BackupFindings(
          List.of(Finding.note(Finding.Kind.UNCHECKED, why)),
          Optional.empty(),
          /* hasWantedBackup= */ false,
          /* shouldRestoreNewest= */ false);
    }
  }
}
