package dev.walguard.domain.upkeep;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.DatabaseStatus;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.StoredBackup;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.WatchRecords;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Sums up one database for {@code walguard status}. It changes nothing, and runs no full check. */
public final class StatusCheck {
  private static final Duration TOLERATED_LAG = Duration.ofMinutes(1);

  private final Doctor doctor;
  private final WatchRecords watchRecords;
  private final BackupListing backupListing;
  private final HistoryStatus historyStatus;
  private final FolderTrees folderTrees;
  private final DamageRecords damageRecords;
  private final FileLookup lookup;

  public StatusCheck(
      Doctor doctor,
      WatchRecords watchRecords,
      BackupListing backupListing,
      HistoryStatus historyStatus,
      FolderTrees folderTrees,
      DamageRecords damageRecords,
      FileLookup lookup) {
    this.doctor = doctor;
    this.watchRecords = watchRecords;
    this.backupListing = backupListing;
    this.historyStatus = historyStatus;
    this.folderTrees = folderTrees;
    this.damageRecords = damageRecords;
    this.lookup = lookup;
  }

  public DatabaseStatus of(DatabaseFiles db) throws Refusal, IOException {
    List<Finding> problems = new ArrayList<>(doctor.diagnoseQuickly(db, Progress.NONE).findings());
    problems.removeIf(finding -> !finding.isProblem() && finding.kind() != Finding.Kind.CONFLICTS);
    Optional<WatchRecords.Watch> watch = watchRecords.read(db);
    Optional<WatchRecords.Check> check = watch.flatMap(WatchRecords.Watch::lastCheck);
    boolean watched = watch.filter(WatchRecords.Watch::running).isPresent();
    // A running watch checks again after a repair. Without it, a file that has changed may be sound
    // again.
    if (problems.isEmpty()
        && check.isPresent()
        && (watched || !hasChangedSince(db, check.get().time()))) {
      check
          .get()
          .problem()
          .ifPresent(
              problem ->
                  problems.add(
                      Finding.problem(
                          Finding.Kind.STRUCTURE, "The last check found a problem. " + problem)));
    }
    if (problems.isEmpty() && damageRecords.exists(db)) {
      problems.add(
          Finding.problem(
              Finding.Kind.STRUCTURE,
              "An application found damage in this database. To see what can be repaired, run: "
                  + MessageText.command("doctor", db.main())));
    }
    Optional<HistoryStatus.Lag> lag = historyStatus.of(db);
    lag.flatMap(StatusCheck::describe).ifPresent(problems::add);
    List<StoredBackup> backups =
        backupListing.list(db, RepairOptions.defaults(), Progress.NONE, /* verify= */ false);
    long elsewhere =
        backups.stream()
            .filter(backup -> !backup.folder().startsWith(db.sideFolder()))
            .mapToLong(StoredBackup::bytes)
            .sum();
    return new DatabaseStatus(
        db.main(),
        problems,
        check.map(WatchRecords.Check::time),
        backups.stream().findFirst().map(StoredBackup::time),
        lag.map(HistoryStatus.Lag::behind),
        lag.filter(HistoryStatus.Lag::recording).isPresent(),
        watched,
        folderTrees.size(db.sideFolder())
            - folderTrees.size(db.sideFolder().resolve("links"))
            + elsewhere);
  }

  private static Optional<Finding> describe(HistoryStatus.Lag lag) {
    if (lag.behind().compareTo(lag.recording() ? TOLERATED_LAG : Duration.ZERO) <= 0) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.problem(
            Finding.Kind.HISTORY,
            lag.recording()
                ? "The history is more than a minute behind. The database itself is not affected, and recorded changes wait in the .walguard folder beside it. Check that the history's folder or bucket can be reached and has room."
                : "The history lacks the latest changes, and nothing is recording them. The database itself is not affected. To record again, start walguard watch with --history, or the application that recorded it."));
  }

  private boolean hasChangedSince(DatabaseFiles db, Instant time) throws IOException {
    return lookup
        .stat(db.main())
        .filter(main -> Instant.EPOCH.plusNanos(main.modified()).isAfter(time))
        .isPresent();
  }
}
