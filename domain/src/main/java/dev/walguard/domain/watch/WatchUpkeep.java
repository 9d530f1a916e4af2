package dev.walguard.domain.watch;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.upkeep.BackupListing;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.WatchRecords;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Verifies a watched database's backups once a day, and keeps the record from which {@code status}
 * learns of the watch.
 */
public final class WatchUpkeep {
  private static final long BETWEEN_VERIFICATIONS_NANOS = Duration.ofDays(1).toNanos();

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WatchUpkeep create(DatabaseFiles db, Progress cancellation, WatchEvents events);
  }

  private final BackupListing backupListing;
  private final WatchRecords watchRecords;
  private final FileLookup lookup;
  private final Time time;
  private final DatabaseFiles db;
  private final Progress cancellation;
  private final WatchEvents events;
  private long nextVerification;
  private boolean recorded;
  private Optional<WatchRecords.Check> recordedCheck = Optional.empty();

  public WatchUpkeep(
      BackupListing backupListing,
      WatchRecords watchRecords,
      FileLookup lookup,
      Time time,
      DatabaseFiles db,
      Progress cancellation,
      WatchEvents events) {
    this.backupListing = backupListing;
    this.watchRecords = watchRecords;
    this.lookup = lookup;
    this.time = time;
    this.db = db;
    this.cancellation = cancellation;
    this.events = events;
    this.nextVerification = time.nanos();
  }

  /** A watch that has checked nothing creates no side folder just for this record. */
  void record(Optional<WatchRecords.Check> check) throws IOException {
    if (recorded && check.equals(recordedCheck)) {
      return;
    }
    Optional<FileFacts> main = lookup.stat(db.main());
    if (main.isPresent() && (check.isPresent() || lookup.stat(db.sideFolder()).isPresent())) {
      recorded = true;
      recordedCheck = check;
      watchRecords.write(
          db,
          main.get().ownership(),
          check.or(() -> watchRecords.read(db).flatMap(WatchRecords.Watch::lastCheck)));
    }
  }

  void verifyBackupsIfDue() {
    if (time.nanos() - nextVerification < 0) {
      return;
    }
    nextVerification = time.nanos() + BETWEEN_VERIFICATIONS_NANOS;
    Optional<String> problem;
    try {
      problem =
          backupListing
              .list(db, RepairOptions.defaults(), cancellation, /* verify= */ true)
              .stream()
              .filter(backup -> backup.whole().equals(Optional.of(false)))
              .findFirst()
              .map(backup -> "The backup " + backup.folder() + " is damaged.");
    } catch (Refusal | IOException e) {
      problem =
          Optional.of("The backups cannot be verified: " + e.getMessage())
              .filter(unused -> !cancellation.cancelled());
    }
    String message =
        problem.orElse("")
            + " The database itself is not affected. Run: "
            + MessageText.command("backup", db.main(), "--verify");
    events.setCondition("backup_damaged", problem.isPresent(), () -> message);
  }
}
