package dev.walguard.domain.watch;

import dev.walguard.domain.Events;
import dev.walguard.domain.Ports;
import dev.walguard.domain.Words;
import dev.walguard.domain.diagnose.Doctor;
import dev.walguard.domain.generation.Capturing;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.Refusals;
import dev.walguard.domain.repair.Backups;
import dev.walguard.domain.repair.Workshop;
import dev.walguard.domain.rescue.RescueWords;
import dev.walguard.domain.rescue.Vigil;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Event;
import dev.walguard.model.Holder;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One database under watch. Between rounds it holds no lock and no descriptor, unless a deleted WAL
 * is held.
 */
public final class Watcher implements AutoCloseable {
  private static final Duration LOOK_ANYWAY = Duration.ofMinutes(1);
  private static final Duration RETRY = Duration.ofMinutes(5);

  /**
   * What to do, and when to warn.
   *
   * @param checkEvery empty for never, as is {@code backupEvery}
   */
  public record Schedule(
      Optional<Duration> checkEvery,
      Optional<Duration> backupEvery,
      RepairOptions jobs,
      long largeWal,
      long lowSpace) {}

  /** Something that happened. {@code event} is its name in lower case. */
  public record Notice(
      Instant time, String event, Path database, String message, Optional<Path> location) {}

  /** The database as last seen. */
  public record Gauges(
      boolean deletedWalHeld,
      long walBytes,
      OptionalLong freeBytes,
      Optional<Boolean> healthy,
      Optional<Instant> lastCheck,
      Optional<Instant> lastBackup) {}

  private final Ports ports;
  private final Keeper keeper;
  private final DatabaseFiles db;
  private final Schedule schedule;
  private final Watch stop;
  private final Consumer<Notice> notices;
  private final Set<String> raised = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Vigil vigil;
  private List<Object> seen = List.of();
  private long lastScan;
  private long nextCheck;
  private long nextBackup;
  private volatile Optional<Boolean> healthy = Optional.empty();
  private volatile Optional<Instant> lastCheck = Optional.empty();
  private volatile Optional<Instant> lastBackup;

  public Watcher(
      Ports ports,
      Keeper keeper,
      DatabaseFiles db,
      Schedule schedule,
      Watch stop,
      Consumer<Notice> notices)
      throws IOException {
    this.ports = ports;
    this.keeper = keeper;
    this.db = db;
    this.schedule = schedule;
    this.stop = stop;
    this.notices = notices;
    Optional<Path> backup = Backups.newest(ports, db);
    this.lastBackup =
        (backup.isPresent() ? ports.lookup().stat(backup.get()) : Optional.<FileFacts>empty())
            .map(facts -> Instant.EPOCH.plusNanos(facts.modified()));
    this.nextCheck = ports.time().nanos();
    // A restart must not push a good older backup out.
    Duration age =
        lastBackup.map(then -> Duration.between(then, ports.time().now())).orElse(Duration.ZERO);
    this.nextBackup =
        nextCheck
            + (lastBackup.isEmpty()
                ? 0
                : schedule.backupEvery.orElse(Duration.ZERO).minus(age).toNanos());
  }

  /** The quick round: deleted WALs, and the warnings. Says whether a deleted WAL is held. */
  public boolean look() {
    try {
      lookForHolders();
      warn();
      level("failed", false, () -> "");
    } catch (Refusal | IOException e) {
      // What was seen may not have been acted on.
      seen = List.of();
      level(
          "failed",
          true,
          () ->
              e instanceof IOException failure
                  ? Refusals.couldNotLook(db.main(), failure).getMessage()
                  : String.valueOf(e.getMessage()));
    }
    return vigil != null;
  }

  /** The long work that is due, on another thread than {@link #look}. */
  public void work() {
    if (vigil != null || raised.contains("missing")) {
      return;
    }
    long now = ports.time().nanos();
    if (schedule.checkEvery.isPresent() && now - nextCheck >= 0) {
      check();
      nextCheck = ports.time().nanos() + schedule.checkEvery.get().toNanos();
    }
    if (schedule.backupEvery.isPresent() && now - nextBackup >= 0 && !stop.cancelled()) {
      Duration every = schedule.backupEvery.get();
      nextBackup =
          (backUp() || every.compareTo(RETRY) < 0 ? every : RETRY).toNanos() + ports.time().nanos();
    }
  }

  public Gauges gauges() throws IOException {
    return new Gauges(
        vigil != null,
        ports.lookup().size(db.wal()),
        ports.lookup().space(db.main()).stream().mapToLong(FileLookup.Space::free).findFirst(),
        healthy,
        lastCheck,
        lastBackup);
  }

  /** Saves what a holder has committed up to now. */
  @Override
  public void close() throws IOException {
    try (Vigil last = vigil) {
      if (last != null) {
        last.save();
      }
    }
  }

  private void lookForHolders() throws Refusal, IOException {
    Vigil current = vigil;
    if (current == null && !worthScanning()) {
      return;
    }
    HolderSearch search = new HolderSearch(ports, keeper);
    List<Holder> holders = search.glance(db);
    if (current == null && !Vigil.writers(holders).isEmpty()) {
      // A connection that closes holds its deleted -shm for an instant.
      holders = search.find(db).holders();
    }
    level(
        "unseen_split",
        current == null
            && Vigil.writers(holders).isEmpty()
            && search.locksShowSplit(db)
            && search.find(db).unseenSplit(),
        () -> Refusals.unseenSplit(db).getMessage());
    if (!Vigil.writers(holders).isEmpty()) {
      attend(holders);
    } else if (current != null) {
      release(current);
    }
  }

  /** Reading every process's descriptors is too dear to do each second. */
  private boolean worthScanning() throws IOException {
    List<Object> before = seen;
    seen =
        List.of(
            Generation.at(db, ports.lookup()),
            ports.lookup().stat(db.folder()).map(FileFacts::modified));
    long now = ports.time().nanos();
    // A WAL that came and went between two rounds shows only in its folder's time, and in SQLite's
    // locks.
    boolean worth =
        before.isEmpty()
            || !before.get(0).equals(seen.get(0))
            || now - lastScan > LOOK_ANYWAY.toNanos()
            || (!before.equals(seen) && new HolderSearch(ports, keeper).locksShowSplit(db));
    lastScan = worth ? now : lastScan;
    return worth;
  }

  private void attend(List<Holder> holders) throws Refusal, IOException {
    Vigil current = vigil == null ? new Vigil(ports, keeper, db) : vigil;
    vigil = current;
    List<Capturing.Saved> before = current.saved();
    current.attend(holders);
    Optional<Path> capture = current.saved().stream().map(Capturing.Saved::folder).findFirst();
    if (raised.add("deleted_wal")) {
      String message =
          RescueWords.secured(db, current.saved(), holders)
              + " Then run: "
              + Words.command("rescue", db.main());
      tell("deleted_wal", message, capture);
      new Events(ports)
          .announce(
              new Events(ports).of(Event.Type.SECURED, db.main(), message, capture), List.of());
    } else if (!current.saved().equals(before)) {
      tell(
          "captured",
          "Saved "
              + Words.count(
                  current.saved().stream().mapToLong(Capturing.Saved::commits).sum(), "commit")
              + " so far.",
          capture);
    }
  }

  private void release(Vigil ending) throws IOException {
    ending.finish();
    Optional<Path> capture = ending.saved().stream().map(Capturing.Saved::folder).findFirst();
    vigil = null;
    ending.close();
    raised.remove("deleted_wal");
    tell(
        "released",
        "Nobody holds a deleted WAL any more."
            + (capture.isEmpty()
                ? ""
                : " To bring its commits back, run: " + Words.command("rescue", db.main())),
        capture);
  }

  private void warn() throws IOException {
    level(
        "missing",
        ports.lookup().stat(db.main()).isEmpty(),
        () -> db.main() + " does not exist. It is watched from when it does.");
    Gauges now = gauges();
    level("large_wal", now.walBytes > schedule.largeWal, () -> Words.largeWal(now.walBytes));
    level(
        "low_space",
        now.freeBytes.orElse(Long.MAX_VALUE) < schedule.lowSpace,
        () -> Words.lowSpace(now.freeBytes.orElse(0)));
  }

  private void check() {
    try {
      Diagnosis found = new Doctor(ports, keeper, stop).diagnose(db, schedule.jobs.workDir());
      healthy = Optional.of(found.healthy()).filter(sound -> !sound || found.checked());
      lastCheck = Optional.of(ports.time().now());
      String findings =
          found.findings().stream()
              .filter(finding -> finding.isProblem() || found.healthy())
              .map(finding -> " " + finding.message())
              .collect(Collectors.joining());
      tell(
          !found.healthy() ? "damage_found" : found.checked() ? "checked" : "not_checked",
          ((found.healthy() && found.checked() ? "Nothing is wrong." : "")
                  + findings
                  + found.nextCommand().map(command -> " Run: " + command).orElse(""))
              .strip(),
          Optional.empty());
    } catch (Refusal | IOException e) {
      tellUnlessStopping("not_checked", e);
    }
  }

  private boolean backUp() {
    try {
      Path copy =
          new Workshop(ports, keeper, db, schedule.jobs, stop, List.of())
              .backup(Optional.empty())
              .copy();
      lastBackup = Optional.of(ports.time().now());
      tell("backed_up", "Backed up " + db.main() + ".", Optional.of(copy));
      return true;
    } catch (Refusal e) {
      tellUnlessStopping("backup_failed", e);
      return false;
    }
  }

  /** Tells when a condition begins, and when it ends. */
  private void level(String event, boolean holds, Supplier<String> message) {
    if (holds && raised.add(event)) {
      tell(event, message.get(), Optional.empty());
    } else if (!holds && raised.remove(event)) {
      tell("cleared", "No longer: " + event + ".", Optional.empty());
    }
  }

  private void tellUnlessStopping(String event, Exception failure) {
    if (!stop.cancelled()) {
      tell(event, String.valueOf(failure.getMessage()), Optional.empty());
    }
  }

  private void tell(String event, String message, Optional<Path> location) {
    notices.accept(new Notice(ports.time().now(), event, db.main(), message, location));
  }
}
