package dev.walguard.internal.pool;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.Check;
import dev.walguard.OpenOptions;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.internal.Threads;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs a {@code GuardedDatabase}'s integrity checks, at open and at intervals in the background. It
 * reports each result as an event, and halts writes if it finds structural damage.
 */
final class IntegrityCheckScheduler {
  private final Bootstrap bootstrap;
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

  IntegrityCheckScheduler(Bootstrap bootstrap, Path path, OpenOptions options) {
    this.bootstrap = bootstrap;
    this.path = path;
    this.options = options;
  }

  /**
   * Runs the check at open, if the options ask for one. It must run before any connection is
   * opened, because closing a connection could checkpoint a stale WAL into the file.
   */
  Optional<ContentCheck.Result> beforeOpen() throws SQLException {
    if ((options.check() != Check.AT_OPEN && !options.repairAtOpen())
        || !Files.isRegularFile(path)) {
      return Optional.empty();
    }
    return Optional.of(
        SqlErrors.translating(
            path,
            () ->
                checksInFull() ? contentCheck().check(Optional.empty()) : contentCheck().probe()));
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
      return progress.cancelled() || !ProcessState.GUARD_REGISTRY.state(path).readable()
          ? Optional.empty()
          : Optional.of(contentCheck().check(Optional.empty()));
    } catch (IOException e) {
      System.getLogger("dev.walguard").log(System.Logger.Level.DEBUG, "A check did not finish", e);
      return Optional.empty();
    } finally {
      running.unlock();
    }
  }

  private void report(ContentCheck.Result result) {
    if (result.structuralDamage()) {
      ProcessState.GUARD_REGISTRY.haltAsCorrupt(path);
    }
    List<Finding> problems = result.findings().stream().filter(Finding::isProblem).toList();
    String outcome =
        problems.isEmpty()
            ? (result.checked() ? "nothing wrong" : "that it could not be read")
            : MessageText.count(problems.size(), "problem")
                + ". Run: "
                + MessageText.command("doctor", path);
    bootstrap.announce(
        problems.isEmpty() ? Event.Type.CHECKED : Event.Type.DAMAGE_FOUND,
        path,
        Optional.of(
                problems.stream().allMatch(problem -> problem.kind() == Finding.Kind.FTS_INDEX)
                    ? Cause.FTS_INDEX
                    : Cause.CORRUPT)
            .filter(unused -> !problems.isEmpty()),
        "A check of " + path + " found " + outcome);
  }

  private boolean checksInFull() {
    return path.toFile().length() <= options.fullCheckLimit();
  }

  private ContentCheck contentCheck() {
    return new ContentCheck(
        bootstrap.ports(), ProcessState.DESCRIPTOR_CACHE, new DatabaseFiles(path), progress, false);
  }
}
