package dev.walguard.internal.pool;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.Check;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuardException;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.check.OpenDatabaseChecks;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.Threads;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs a {@code GuardedDatabase}'s integrity checks, at open and at intervals in the background. It
 * reports each result as an event, and halts writes if it finds structural damage.
 */
public final class IntegrityCheckScheduler {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    IntegrityCheckScheduler create(Path path, OpenOptions options);
  }

  private final ContentCheck contentCheck;
  private final GuardRegistry guardRegistry;
  private final JobRequests jobRequests;
  private final OpenDatabaseJobs openDatabaseJobs;
  private final Path path;
  private final OpenOptions options;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final ReentrantLock running = new ReentrantLock();
  private final AtomicInteger pauses = new AtomicInteger();
  private final Progress progress =
      new Progress() {
        @Override
        public void update(String stage, long done, long total) {}

        @Override
        public boolean cancelled() {
          return stop.getCount() == 0 || pauses.get() > 0;
        }
      };

  public IntegrityCheckScheduler(
      ContentCheck contentCheck,
      GuardRegistry guardRegistry,
      JobRequests jobRequests,
      OpenDatabaseJobs openDatabaseJobs,
      Path path,
      OpenOptions options) {
    this.contentCheck = contentCheck;
    this.guardRegistry = guardRegistry;
    this.jobRequests = jobRequests;
    this.openDatabaseJobs = openDatabaseJobs;
    this.path = path;
    this.options = options;
  }

  /**
   * Runs the check and the repair that the options ask for at open. It must run before any
   * connection is opened, because closing a connection could checkpoint a stale WAL into the file.
   *
   * @return what the check found, unless that has been repaired
   */
  Optional<ContentCheck.Result> beforeOpen() throws SQLException {
    Optional<ContentCheck.Result> found = checkAtOpen();
    if (options.repairAtOpen()
        && !options.readOnly()
        && found.filter(OpenDatabaseChecks::callsForRepair).isPresent()) {
      try {
        return OpenDatabaseChecks.staysDamaged(
                openDatabaseJobs.repair(path, RepairOptions.defaults()))
            ? found
            : Optional.empty();
      } catch (WalGuardException e) {
        // The listeners and the log have been told why.
      }
    }
    return found;
  }

  private Optional<ContentCheck.Result> checkAtOpen() throws SQLException {
    if ((options.check() != Check.AT_OPEN && !options.repairAtOpen())
        || !Files.isRegularFile(path)) {
      return Optional.empty();
    }
    return Optional.of(
        SqlErrors.translating(
            path,
            () ->
                checksInFull()
                    ? contentCheck.check(
                        new DatabaseFiles(path), progress, /* split= */ false, Optional.empty())
                    : contentCheck.probe(new DatabaseFiles(path), progress, /* split= */ false)));
  }

  /**
   * Reports the check at open, and starts the background checks.
   *
   * @param found the result of the check at open, or empty if there was none or the damage has been
   *     repaired
   */
  void afterOpen(Optional<ContentCheck.Result> found) {
    found.ifPresent(this::report);
    if (options.check() != Check.NEVER) {
      boolean atOnce = options.check() == Check.IN_BACKGROUND || !checksInFull();
      Threads.daemon("check", () -> repeat(atOnce));
    }
  }

  /** Cancels any running check, and runs the work while no check can start. */
  <T> T runWithChecksPaused(OpenConnections.SqlCallable<T> work) throws SQLException {
    pauses.incrementAndGet();
    running.lock();
    try {
      return work.run();
    } finally {
      pauses.decrementAndGet();
      running.unlock();
    }
  }

  void stop() throws SQLException {
    stop.countDown();
    // A listener may close the database from the checking thread itself.
    runWithChecksPaused(() -> true);
  }

  private void repeat(boolean atOnce) {
    for (boolean due = atOnce; ; due = true) {
      if (due) {
        checkNow().ifPresent(this::report);
      }
      if (Uninterruptibles.awaitUninterruptibly(stop, options.checkInterval())) {
        return;
      }
    }
  }

  private Optional<ContentCheck.Result> checkNow() {
    running.lock();
    try {
      return progress.cancelled() || !guardRegistry.state(path).readable()
          ? Optional.empty()
          : Optional.of(
              contentCheck.check(
                  new DatabaseFiles(path), progress, /* split= */ false, Optional.empty()));
    } catch (IOException e) {
      System.getLogger("dev.walguard").log(System.Logger.Level.DEBUG, "A check did not finish", e);
      return Optional.empty();
    } finally {
      running.unlock();
    }
  }

  private void report(ContentCheck.Result result) {
    if (OpenDatabaseChecks.haltsWrites(result)) {
      guardRegistry.haltAsCorrupt(path);
    }
    OpenDatabaseChecks.announce(jobRequests.eventsOf(path), path, result);
  }

  private boolean checksInFull() {
    return path.toFile().length() <= options.fullCheckLimit();
  }
}
