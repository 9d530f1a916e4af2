package dev.walguard.domain.job;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.Ports;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.RecoveryOutput;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives a job (repair, recover, backup, restore, undo or rescue) its database, options and ports,
 * and the steps that jobs share: locking, temporary space, and reporting events and failures.
 */
public final class JobContext {

  /** Work that runs while the database is locked exclusively. */
  public interface ExclusiveWork<T> {
    T perform(LockedDatabase locked, Workspace workspace) throws Refusal, IOException;
  }

  public final Ports ports;
  public final DescriptorCache descriptorCache;
  public final DatabaseFiles db;
  public final RepairOptions options;
  public final Progress progress;
  private final Collection<Consumer<Event>> listeners;

  public JobContext(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      RepairOptions options,
      Progress progress,
      Collection<Consumer<Event>> listeners) {
    this.ports = ports.with(ports.captures().withWorkDir(options.workDir()));
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.options = options;
    this.progress = progress;
    this.listeners = listeners;
  }

  /**
   * Returns a context that leaves this many bytes of disk space free, unless the options set a
   * headroom.
   */
  public JobContext withDefaultHeadroom(long bytes) {
    return new JobContext(
        ports,
        descriptorCache,
        db,
        RepairOptions.builder().from(options).headroom(options.headroom().orElse(bytes)).build(),
        progress,
        listeners);
  }

  /**
   * Runs the work, and converts an I/O failure to a {@link Refusal}. Publishes an event for each
   * refusal or failure, except for bad input and in a dry run.
   */
  public <T> T run(JobLock.Work<T> work) throws Refusal {
    try {
      return work.run();
    } catch (Refusal | IOException e) {
      Refusal refusal =
          e instanceof IOException failure ? RepairErrors.failed(db.main(), failure) : (Refusal) e;
      if (refusal.setback() != Setback.BAD_INPUT && !options.dryRun()) {
        EventPublisher events = new EventPublisher(ports);
        events.publish(
            events.of(
                refusal.setback() == Setback.FAILED ? Event.Type.FAILED : Event.Type.REFUSED,
                db.main(),
                refusal),
            listeners);
      }
      throw refusal;
    }
  }

  public void announce(Event.Type type, String message, Optional<Path> location) {
    EventPublisher events = new EventPublisher(ports);
    events.publish(events.of(type, db.main(), message, location), listeners);
  }

  public FileFacts mainFile() throws Refusal, IOException {
    FileFacts main =
        ports.lookup().stat(db.main()).orElseThrow(() -> GuardErrors.noSuchFile(db.main()));
    if (main.kind() != FileFacts.Kind.FILE) {
      throw GuardErrors.notAFile(db);
    }
    return main;
  }

  public long size() throws IOException {
    return ports.lookup().size(db);
  }

  public void requireWritable() throws Refusal, IOException {
    Optional<Permissions.Obstacle> obstacle = Permissions.combined(ports, db, true);
    if (obstacle.isPresent()) {
      throw unwritable(
          db, obstacle.get(), isMissing() ? Optional.empty() : Optional.of(recoveryOutput()));
    }
  }

  /**
   * Runs work that changes the database. First takes the job lock, checks that no process holds the
   * database, takes the exclusive lock, and checks the disk space.
   *
   * @param incoming the size of any content that comes from elsewhere, such as a backup
   */
  public <T> T withLockedDatabase(Ownership ownership, long incoming, ExclusiveWork<T> work)
      throws Refusal, IOException {
    return withJobLock(ownership, () -> withExclusiveLock(incoming, work));
  }

  /**
   * Does what {@link #withLockedDatabase} does, but creates an empty database if it is missing. A
   * refusal because of holders or disk space leaves it missing.
   */
  public <T> T withLockedDatabaseCreating(Ownership ownership, long incoming, ExclusiveWork<T> work)
      throws Refusal, IOException {
    return withJobLock(
        ownership,
        () -> {
          if (isMissing()) {
            LockedDatabase.createEmpty(ports, descriptorCache, db, options, ownership, incoming);
          }
          return withExclusiveLock(incoming, work);
        });
  }

  public boolean isMissing() throws IOException {
    return ports.lookup().stat(db.main()).isEmpty();
  }

  private <T> T withJobLock(Ownership ownership, JobLock.Work<T> work) throws Refusal, IOException {
    requireWritable();
    return JobLock.acquire(ports, db, ownership, JobLock.Kind.JOBS, options.lockWait(), progress)
        .runAndRelease(work);
  }

  private <T> T withExclusiveLock(long incoming, ExclusiveWork<T> work)
      throws Refusal, IOException {
    try (LockedDatabase locked = LockedDatabase.take(ports, descriptorCache, db, options);
        ScratchSpace.Scratch scratch = locked.openScratch(incoming)) {
      return work.perform(locked, workspace(scratch));
    }
  }

  /**
   * Replaces the database's whole content with the file {@code result}.
   *
   * @param replaced the forensic copy of the old content
   */
  public void replace(LockedDatabase locked, Path result, Path replaced)
      throws Refusal, IOException {
    locked.raiseHeaderCounters(result);
    locked.install(result, replaced, true, progress);
    forgetDamage(locked.ownership());
  }

  /**
   * Opens a temporary folder inside {@code folder}, after checking that this many bytes fit there.
   */
  public ScratchSpace.Scratch scratchIn(Path folder, long bytes) throws Refusal, IOException {
    DiskSpaceCheck.require(ports, Map.of(folder, bytes), options.headroom());
    return ports.tools().scratchSpace().in(folder);
  }

  public Path temporaryFolder() {
    return options.workDir().orElse(ports.tools().scratchSpace().temporaryFolder());
  }

  /**
   * Resolves an output path, and refuses it if the file or one of its sidecars exists. SQLite would
   * apply a leftover sidecar to the new file.
   */
  public Path requireUnusedPath(Path wanted) throws Refusal, IOException {
    DatabaseFiles output = new DatabaseFiles(ports.lookup().resolve(wanted));
    for (Path path : List.of(output.main(), output.wal(), output.journal())) {
      if (ports.lookup().stat(path).isPresent()) {
        throw RepairErrors.exists(path);
      }
    }
    if (List.of(db.wal(), db.shm(), db.journal()).contains(output.main())) {
      throw Refusal.badInput(
          output.main() + " is a name that SQLite keeps for this database. Choose another.");
    }
    return output.main();
  }

  public Workspace workspace(ScratchSpace.Scratch scratch) {
    return new Workspace(ports.tools(), scratch, progress);
  }

  public RecoverySourceLoader sourceLoader(Workspace workspace) {
    return new RecoverySourceLoader(ports, descriptorCache, workspace, db);
  }

  public LiveDatabaseReader liveReader() {
    return new LiveDatabaseReader(ports, descriptorCache, db);
  }

  /**
   * Clears the records of damage and of failed repairs. Stale records do no harm, so a failure to
   * clear them does not fail the job.
   */
  public void forgetDamage(Ownership ownership) {
    BestEffort.run(
        () -> {
          ports.damage().clear(db);
          ports.tools().records().setAttempts(db, ownership, Optional.empty());
        });
  }

  /** The file that a suggested {@code recover} command writes. */
  public Path recoveryOutput() throws IOException {
    return RecoveryOutput.suggest(
        ports.lookup(), db, ports.tools().scratchSpace().temporaryFolder());
  }

  private static Refusal unwritable(
      DatabaseFiles db, Permissions.Obstacle obstacle, Optional<Path> recoverTo) {
    String advice = obstacle.message();
    if (recoverTo.isPresent()) {
      advice =
          obstacle.fix().isPresent()
              ? "Only walguard recover, which writes a repaired copy elsewhere, needs no right to write here. "
                  + advice
              : advice
                  + " To write a repaired copy elsewhere, run: "
                  + RepairErrors.recoverCommand(db.main(), recoverTo.get());
    }
    return new Refusal(Cause.READ_ONLY, "Nothing was changed. " + advice);
  }
}
