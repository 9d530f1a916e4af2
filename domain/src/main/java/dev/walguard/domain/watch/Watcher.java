package dev.walguard.domain.watch;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.recording.RecordedDatabase;
import dev.walguard.domain.recording.RecordingHost;
import dev.walguard.domain.recording.RecordingSettings;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Watches one database for {@code walguard watch}: responds to lost files, warns, and runs checks
 * and backups on a schedule.
 */
public final class Watcher implements RecordingHost, AutoCloseable {
  /**
   * What the watcher does, and the thresholds at which it warns.
   *
   * @param checkEvery the time between checks, or empty for no checks
   * @param backupEvery the time between backups, or empty for no backups
   * @param largeWal the size of the WAL, in bytes, above which to warn
   * @param lowSpace the free space, in bytes, below which to warn
   * @param heals whether a deleted WAL is linked back while its program runs
   * @param savesDeleted whether a deleted database is saved
   */
  public record Settings(
      Optional<Duration> checkEvery,
      Optional<Duration> backupEvery,
      RepairOptions jobs,
      long largeWal,
      long lowSpace,
      boolean heals,
      boolean savesDeleted) {}

  /** An event that the watcher reports. {@code event} is the event's name in lower case. */
  public record Notice(
      Instant time, String event, Path database, String message, Optional<Path> location) {}

  /**
   * The current measurements of the database, for metrics.
   *
   * @param healthy false whenever anything needs attention, and empty until a check has found the
   *     database sound
   */
  public record Gauges(
      boolean deletedWalHeld,
      long walBytes,
      OptionalLong freeBytes,
      Optional<Boolean> healthy,
      Optional<Instant> lastCheck,
      Optional<Instant> lastBackup) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    Watcher create(
        DatabaseFiles database, Settings settings, Progress stop, Consumer<Notice> notices)
        throws IOException;
  }

  private final CaptureLocator captureLocator;
  private final FileLookup lookup;
  private final DatabaseFiles db;
  private final Settings settings;
  private final WatchEvents events;
  private final LossResponse losses;
  private final ScheduledJobs jobs;
  private final WatchUpkeep upkeep;
  private final Time time;

  /** When the last round began, if that found no lost or damaged file. */
  private volatile OptionalLong intactSince = OptionalLong.empty();

  private volatile boolean halted;

  public Watcher(
      EventPublisher eventPublisher,
      LossResponse.Factory lossResponseFactory,
      ScheduledJobs.Factory scheduledJobsFactory,
      WatchUpkeep.Factory watchUpkeepFactory,
      CaptureLocator captureLocator,
      FileLookup lookup,
      Time time,
      DatabaseFiles database,
      Settings settings,
      Progress stop,
      Consumer<Notice> notices)
      throws IOException {
    this.captureLocator = captureLocator;
    this.lookup = lookup;
    this.db = database.withWorkDir(settings.jobs.workDir());
    this.settings = settings;
    this.time = time;
    this.events = new WatchEvents(eventPublisher, time, db.main(), notices);
    this.losses = lossResponseFactory.create(db, settings, events);
    this.jobs = scheduledJobsFactory.create(db, settings, stop, events);
    this.upkeep = watchUpkeepFactory.create(db, stop, events);
  }

  public Path database() {
    return db.main();
  }

  /** Reports an event of the watcher itself, such as that it has started. */
  public void report(String event, String message) {
    events.report(event, message, Optional.empty());
  }

  /**
   * Checks the files once and responds to any change, which is quick. Returns whether a process
   * holds lost files.
   */
  public boolean runRound() {
    long start = time.nanos();
    Optional<String> failure = Optional.empty();
    try {
      try {
        if (losses.respond()) {
          jobs.requestCheck();
        }
      } finally {
        warn();
      }
    } catch (Refusal e) {
      failure = Optional.of(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      failure = Optional.of(String.valueOf(GuardErrors.couldNotCheck(db.main(), e).getMessage()));
    }
    events.setCondition("failed", failure.isPresent(), failure::orElseThrow);
    halted =
        losses.followsLostFiles() || events.holds("damaged_wal") || events.holds("unseen_split");
    intactSince = halted || failure.isPresent() ? OptionalLong.empty() : OptionalLong.of(start);
    return losses.followsLostFiles();
  }

  /** Describes the database to a recorder, whose events then come as this watcher's. */
  public RecordedDatabase recordedWith(RecordingSettings recording) {
    return new RecordedDatabase(db, recording, this, events);
  }

  @Override
  public boolean hasFoundFilesIntactSince(long nanos) {
    OptionalLong since = intactSince;
    return since.isPresent() && since.getAsLong() - nanos >= 0;
  }

  @Override
  public boolean isHalted() {
    return halted;
  }

  /**
   * Whether rounds should follow each other closely, because the death of a program must be noticed
   * at once.
   */
  public boolean needsFrequentRounds() {
    return losses.hasHealedWal();
  }

  /**
   * Runs the checks, backups and capture expiry that are due. These are slow, so call this on a
   * different thread from {@link #runRound}.
   */
  public void runScheduledJobs() {
    captureLocator.removeExpiredIfDue();
    if (!losses.followsLostFiles() && !events.holds("missing")) {
      jobs.runWhatIsDue();
      BestEffort.run(() -> upkeep.record(jobs.lastResult()));
      if (settings.checkEvery.isPresent() || settings.backupEvery.isPresent()) {
        upkeep.verifyBackupsIfDue();
      }
    }
  }

  public Gauges gauges() throws IOException {
    return new Gauges(
        losses.followsDeletedSidecar(),
        lookup.size(db.wal()),
        freeBytes(),
        losses.followsLostFiles() || events.anyConditionHolds()
            ? Optional.of(false)
            : jobs.healthy(),
        jobs.lastCheck(),
        jobs.lastBackup());
  }

  /** Saves what a holder has committed up to now. */
  @Override
  public void close() throws IOException {
    try {
      losses.close();
    } catch (Refusal e) {
      events.report("failed", String.valueOf(e.getMessage()), Optional.empty());
    }
  }

  private void warn() throws IOException {
    events.setCondition(
        "missing",
        lookup.stat(db.main()).isEmpty(),
        () -> db.main() + " does not exist. It is watched from when it does.");
    long walBytes = lookup.size(db.wal());
    long free = freeBytes().orElse(Long.MAX_VALUE);
    events.setCondition(
        "large_wal", walBytes > settings.largeWal, () -> MessageText.largeWal(walBytes));
    events.setCondition("low_space", free < settings.lowSpace, () -> MessageText.lowSpace(free));
  }

  private OptionalLong freeBytes() throws IOException {
    return lookup.space(db.main()).stream().mapToLong(FileLookup.Space::free).findFirst();
  }
}
