package dev.walguard.domain.watch;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.usecase.BackupJobs;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.WatchRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Runs the scheduled checks and backups of one watched database. They are slow, so they run on a
 * different thread from the watcher's rounds.
 */
public final class ScheduledJobs {
  private static final Duration BACKUP_RETRY = Duration.ofMinutes(5);

  /**
   * The minimum time between extra checks of a database with a problem. Without them, a problem
   * that the user has fixed would still be reported until the next scheduled check.
   */
  private static final Duration BETWEEN_RECHECKS = Duration.ofMinutes(1);

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    ScheduledJobs create(
        DatabaseFiles db, Watcher.Settings settings, Progress cancellation, WatchEvents events)
        throws IOException;
  }

  private final EmptiedCheck emptiedCheck;
  private final Doctor doctor;
  private final EventPublisher eventPublisher;
  private final BackupJobs backupJobs;
  private final FileLookup lookup;
  private final Time time;
  private final DatabaseFiles db;
  private final Watcher.Settings settings;
  private final Progress cancellation;
  private final WatchEvents events;
  private final AtomicBoolean checkRequested = new AtomicBoolean();
  private long nextCheck;
  private long nextRecheck;
  private long nextBackup;
  private Optional<FileStamp> checkedFile = Optional.empty();
  private volatile Optional<Boolean> healthy = Optional.empty();
  private volatile boolean backupNeedsAttention;
  private volatile Optional<WatchRecords.Check> lastCheck = Optional.empty();
  private volatile Optional<Instant> lastBackup;

  public ScheduledJobs(
      BackupCatalog backupCatalog,
      EmptiedCheck emptiedCheck,
      Doctor doctor,
      EventPublisher eventPublisher,
      BackupJobs backupJobs,
      FileLookup lookup,
      Time time,
      DatabaseFiles db,
      Watcher.Settings settings,
      Progress cancellation,
      WatchEvents events)
      throws IOException {
    this.emptiedCheck = emptiedCheck;
    this.doctor = doctor;
    this.eventPublisher = eventPublisher;
    this.backupJobs = backupJobs;
    this.lookup = lookup;
    this.time = time;
    this.db = db;
    this.settings = settings;
    this.cancellation = cancellation;
    this.events = events;
    Optional<Path> backup = backupCatalog.newest(db);
    this.lastBackup =
        (backup.isPresent() ? lookup.stat(backup.get()) : Optional.<FileFacts>empty())
            .map(facts -> Instant.EPOCH.plusNanos(facts.modified()));
    this.nextCheck = time.nanos();
    this.nextRecheck = nextCheck;
    // Continue the schedule from the newest backup, so that restarting the watcher does not rotate
    // a good older backup out.
    this.nextBackup =
        nextCheck
            + lastBackup
                .map(
                    backupTime ->
                        settings
                            .backupEvery()
                            .orElse(Duration.ZERO)
                            .minus(Duration.between(backupTime, time.now()))
                            .toNanos())
                .orElse(0L);
  }

  /** Asks for a check ahead of schedule, because the database's content may have been replaced. */
  void requestCheck() {
    checkRequested.set(true);
  }

  void runWhatIsDue() {
    long now = time.nanos();
    boolean requested = checkRequested.getAndSet(false);
    boolean recheck =
        now - nextRecheck >= 0
            && (events.holds("emptied")
                || (healthy.equals(Optional.of(false)) && !stamp().equals(checkedFile)));
    boolean due = settings.checkEvery().isPresent() && now - nextCheck >= 0;
    if (requested || recheck || due) {
      checkWhetherEmptied();
      settings.checkEvery().ifPresent(this::check);
      nextRecheck = time.nanos() + BETWEEN_RECHECKS.toNanos();
    }
    if (settings.backupEvery().isPresent() && now - nextBackup >= 0 && !cancellation.cancelled()) {
      Duration every = settings.backupEvery().get();
      nextBackup =
          (backUp() || every.compareTo(BACKUP_RETRY) < 0 ? every : BACKUP_RETRY).toNanos()
              + time.nanos();
    }
  }

  /**
   * Whether the last check and backup found nothing wrong. Empty if no check has reached a result.
   */
  Optional<Boolean> healthy() {
    return backupNeedsAttention ? Optional.of(false) : healthy;
  }

  Optional<Instant> lastCheck() {
    return lastCheck.map(WatchRecords.Check::time);
  }

  Optional<WatchRecords.Check> lastResult() {
    return lastCheck;
  }

  Optional<Instant> lastBackup() {
    return lastBackup;
  }

  /**
   * Reports and records that the database has lost its data. The record is needed because the loss
   * no longer shows once the application has filled its tables again.
   */
  private void checkWhetherEmptied() {
    BestEffort.run(
        () -> {
          Optional<FileFacts> main = lookup.stat(db.main());
          Optional<EmptiedCheck.Warning> loss =
              main.isPresent() ? emptiedCheck.warning(db, cancellation) : Optional.empty();

          events.setCondition("emptied", loss.isPresent(), () -> loss.orElseThrow().message());
          if (loss.isPresent()) {
            emptiedCheck.remember(db, loss.get(), main.get().ownership());
          }
        });
  }

  private void check(Duration every) {
    checkedFile = stamp();
    try {
      Diagnosis found = doctor.diagnose(db, cancellation, settings.jobs().workDir());
      healthy = Optional.of(found.healthy()).filter(sound -> !sound || found.checked());
      lastCheck =
          Optional.of(
              new WatchRecords.Check(
                  time.now(), Optional.of(describe(found)).filter(unused -> !found.healthy())));
      events.report(
          !found.healthy() ? "damage_found" : found.checked() ? "checked" : "not_checked",
          describe(found),
          Optional.empty());
    } catch (Refusal | IOException e) {
      healthy = healthy.filter(sound -> !sound);
      reportUnlessStopping("not_checked", e);
    }
    nextCheck = time.nanos() + every.toNanos();
  }

  private static String describe(Diagnosis found) {
    String findings =
        found.findings().stream()
            .filter(finding -> finding.isProblem() || found.healthy())
            .map(finding -> " " + finding.message())
            .collect(Collectors.joining());
    return ((found.healthy() && found.checked() ? "Nothing is wrong." : "")
            + findings
            + found.nextCommand().map(command -> " Run: " + command).orElse(""))
        .strip();
  }

  private boolean backUp() {
    try {
      CopyReport backup =
          backupJobs.backup(
              new JobRequest(
                  db, settings.jobs(), cancellation, eventPublisher.sinkFor(db.main(), List.of())),
              Optional.empty());
      lastBackup = Optional.of(time.now());
      backupNeedsAttention = !backup.certain();
      String notes =
          backup.notes().stream().map(note -> " " + note.message()).collect(Collectors.joining());
      events.report(
          "backed_up", "Backed up " + db.main() + "." + notes, Optional.of(backup.copy()));
      return true;
    } catch (Refusal e) {
      backupNeedsAttention = !cancellation.cancelled();
      reportUnlessStopping("backup_failed", e);
      return false;
    }
  }

  private Optional<FileStamp> stamp() {
    try {
      return lookup.stat(db.main()).map(FileStamp::of);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private void reportUnlessStopping(String event, Exception failure) {
    if (!cancellation.cancelled()) {
      events.report(event, String.valueOf(failure.getMessage()), Optional.empty());
    }
  }
}
