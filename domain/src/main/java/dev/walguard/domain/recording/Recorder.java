package dev.walguard.domain.recording;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Records one database's history, a step at a time. It attaches whenever that is safe, and lets go
 * at any loss of a file, for any job that replaces the content, and when the spool is full. It
 * never throws: a failure is reported as lag, and the next step tries again. It is for one thread
 * at a time.
 */
public final class Recorder {
  private static final long BETWEEN_ATTEMPTS_NANOS = Duration.ofMillis(200).toNanos();
  private static final long BETWEEN_POINTS_NANOS = Duration.ofSeconds(10).toNanos();

  /** After the main file has changed behind SQLite's back, a copy over it may still be running. */
  private static final long AFTER_OVERWRITE_NANOS = Duration.ofSeconds(1).toNanos();

  private static final int PAUSE_TO_WORK_RATIO = 10;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    Recorder create(RecordedDatabase database, WriteGate gate);
  }

  private interface Step {
    boolean run() throws Refusal, IOException;
  }

  private final ActiveHistory.Factory historyFactory;
  private final WalAttacher attacher;
  private final Resumption resumption;
  private final PeriodicPoints periodicPoints;
  private final Time time;
  private final RecordedDatabase database;
  private final WriteGate gate;
  private final RecorderLock lock;
  private final LagReport lagReport;
  private @Nullable ActiveHistory history;
  private @Nullable Attachment attachment;
  private long nextAttempt;
  private long nextPoint;
  private long detachedAt;
  private boolean replaced;
  private boolean fenced;
  private String lastAnnouncement = "";

  public Recorder(
      RecorderLock.Factory lockFactory,
      ActiveHistory.Factory historyFactory,
      WalAttacher attacher,
      Resumption resumption,
      PeriodicPoints periodicPoints,
      Time time,
      RecordedDatabase database,
      WriteGate gate) {
    this.historyFactory = historyFactory;
    this.attacher = attacher;
    this.resumption = resumption;
    this.periodicPoints = periodicPoints;
    this.time = time;
    this.database = database;
    this.gate = gate;
    this.lock = lockFactory.create(database.db(), gate);
    this.lagReport = new LagReport(time, database);
    this.nextAttempt = time.nanos();
    this.nextPoint = nextAttempt;
    this.detachedAt = nextAttempt - Duration.ofMinutes(1).toNanos();
  }

  Duration lag() {
    return lagReport.lag();
  }

  /** Does what is due, and returns whether there is more to do at once. */
  boolean step() {
    boolean more =
        attempt(
            () ->
                attachment == null
                    ? time.nanos() - nextAttempt >= 0 && attach(/* takesPoint= */ true)
                    : follow(attachment));
    lagReport.update(/* end= */ false);
    announceDamage();
    return more;
  }

  /**
   * Takes the hold on the WAL now if that is possible, so that no later commit can be missed. It
   * reads no page.
   */
  void attachNow() {
    if (attachment == null) {
      attempt(() -> attach(/* takesPoint= */ false));
      nextAttempt = time.nanos();
    }
  }

  void checkpoint() {
    attempt(
        () -> {
          if (attachment != null) {
            follow(attachment);
          }
          if (attachment != null) {
            attachment.checkpoint();
          }
          return true;
        });
  }

  /** Records the commits so far, and waits for the store to take them. */
  void flush() {
    nextPoint = time.nanos();
    attempt(() -> attachment == null && attach(/* takesPoint= */ true));
    attempt(
        () -> {
          if (attachment != null) {
            follow(attachment);
          }
          if (attachment != null) {
            attachment.endImage();
            attachment.flush();
          }
          return true;
        });
    if (history != null) {
      history.shipper().drain();
    }
  }

  /** Records the commits so far, and lets go of the database. */
  void leave() {
    attempt(
        () -> {
          if (attachment != null) {
            resumeIfNeeded(attachment);
            attachment.leave();
          }
          return true;
        });
    detach();
  }

  void stop() {
    flush();
    if (history != null && history.shipper().isFenced()) {
      // The next attachment begins a new history, which then gets the database.
      detach();
      flush();
    }
    leave();
    if (history != null) {
      history.shipper().drain();
    }
    lagReport.update(/* end= */ true);
    announceDamage();
    closeHistory();
    lock.release();
  }

  private boolean attempt(Step step) {
    try {
      return step.run();
    } catch (Refusal | IOException | RuntimeException e) {
      lagReport.setObstacle(
          Optional.of(
              e instanceof IOException failure
                  ? MessageText.reason(failure)
                  : e instanceof Refusal ? "it must not be opened" : e.toString()));
      nextAttempt = time.nanos() + BETWEEN_ATTEMPTS_NANOS;
      if (attachment != null) {
        BestEffort.run(
            () ->
                rescueLastCommits(Objects.requireNonNull(attachment), e instanceof Discontinuity));
      }
      detach();
      return false;
    }
  }

  /**
   * A WAL that has lost its path can still be read, but one beside a changed main file no longer
   * belongs to it.
   */
  private void rescueLastCommits(Attachment current, boolean readsOn) throws IOException {
    boolean overwritten = !current.wal().isMainIntact();
    replaced |= current.wal().wasReplaced();
    nextAttempt = overwritten ? time.nanos() + AFTER_OVERWRITE_NANOS : nextAttempt;
    HistoryWriter writer = Objects.requireNonNull(history).writer();
    if (readsOn) {
      current.flush();
    } else if (!writer.isBroken()) {
      writer.seal(Optional.empty());
    }
  }

  private boolean follow(Attachment current) throws IOException {
    ActiveHistory active = Objects.requireNonNull(history);
    if (database.host().isHalted() || lock.isLost() || active.shipper().isFenced()) {
      // The host may have halted because of damage, which only this attachment can prove.
      current.checkFiles();
      current.saveStampIfAtRest();
      throw new Discontinuity("the database is halted, or its history has to begin anew");
    }
    active.requireRoom();
    resumeIfNeeded(current);
    if (mustLetGo(current)) {
      leave();
      return false;
    }
    if (active.shipper().takeLossOfHistory()) {
      database.warn(
          "%s no longer had the history of %s. It gets a new full image, and the commits before that are lost."
              .formatted(database.settings().destination(), database.db().main()));
      active.writer().requireImage();
    }
    boolean more = current.poll();
    lagReport.setObstacle(Optional.empty());
    return more;
  }

  /**
   * A job is refused anyway while a program has the database open, and letting go could then miss
   * commits.
   */
  private boolean mustLetGo(Attachment current) throws IOException {
    return lock.isJobWaiting() && !current.wal().sidecars().isIndexInUse();
  }

  private void resumeIfNeeded(Attachment current) throws IOException {
    if (current.hasResumed()) {
      return;
    }
    ActiveHistory active = Objects.requireNonNull(history);
    CommitRecord before = active.writer().head();
    current.resume(kindOfDifference(active), untilJobWaits());
    replaced = false;
    CommitRecord after = active.writer().head();
    if (after.number() > before.number() && after.gap() && after.branch() == before.branch()) {
      database.announce(
          Event.Type.HISTORY_GAP,
          "Some commits to %s after %s were missed. Commit %d of its history stands for all changes to the file in that time."
              .formatted(database.db().main(), before.time(), after.number()));
    }
    announceFollowing(
        "Every commit from now on goes to %s. Like any reader, this keeps other processes from leaving WAL mode and from locking the database exclusively.");
  }

  /** Returns whether it has attached. */
  private boolean attach(boolean takesPoint) throws Refusal, IOException {
    nextAttempt = time.nanos() + BETWEEN_ATTEMPTS_NANOS;
    ActiveHistory active =
        database.host().hasFoundFilesIntactSince(detachedAt) ? becomeRecorder() : null;
    if (active == null || lock.isJobWaiting()) {
      return false;
    }
    active.requireRoom();
    WalAttacher.Result result = attacher.attach(database.db());
    if (result instanceof WalAttacher.Result.Attached attached) {
      attachment =
          new Attachment(
              resumption,
              time,
              attached,
              active.writer(),
              new WalCheckpoints.WriterControl(database.settings().writers(), gate, lock.file()));
      return true;
    }
    if (result instanceof WalAttacher.Result.Empty) {
      lagReport.setObstacle(Optional.empty());
      announceFollowing("The database is still empty. Its commits will go to %s.");
    } else if (takesPoint && time.nanos() - nextPoint >= 0) {
      takePoint(active);
    }
    return false;
  }

  private void takePoint(ActiveHistory active) throws IOException {
    long start = time.nanos();
    try {
      periodicPoints.record(
          database.db(), active.writer(), kindOfDifference(active), untilJobWaits());
    } finally {
      nextPoint = time.nanos() + PAUSE_TO_WORK_RATIO * (time.nanos() - start);
    }
    nextPoint = Math.max(nextPoint - start, BETWEEN_POINTS_NANOS) + start;
    replaced = false;
    lagReport.setObstacle(Optional.empty());
    announceFollowing(
        "The database has a rollback journal, so single commits cannot be followed. Its state goes to %s about every ten seconds. For every commit, switch it to WAL mode.");
  }

  /**
   * Returns the history to write, or null if the database is missing or another process records it.
   */
  private @Nullable ActiveHistory becomeRecorder() throws IOException {
    if (history != null && history.shipper().isFenced()) {
      database.warn(
          "Another recorder has continued the history of %s in %s, probably that of a copy. This database gets a new history there."
              .formatted(database.db().main(), database.settings().destination()));
      fenced = true;
    }
    if (fenced || lock.isLost() || (history != null && !history.mendWriter())) {
      closeHistory();
    }
    if (lock.isLost()) {
      lock.release();
    }
    Optional<Ownership> ownership = lock.ownership();
    if (ownership.isEmpty() || !lock.tryAcquire(ownership.get())) {
      lagReport.setObstacle(Optional.empty());
      if (ownership.isPresent()) {
        announceFollowing(
            "Another process records the history, and this one takes over when that ends. Its commits would go to %s.");
      }
      return null;
    }
    if (history == null) {
      history = historyFactory.create(database, ownership.get(), fenced);
      fenced = false;
      lagReport.setHistory(Optional.of(history));
    }
    return history;
  }

  private Change.Kind kindOfDifference(ActiveHistory active) {
    replaced |= active.takeInstallation();
    return replaced ? Change.Kind.BRANCH : Change.Kind.GAP;
  }

  private Progress untilJobWaits() {
    return new Progress() {
      @Override
      public void update(String stage, long done, long total) {}

      @Override
      public boolean cancelled() {
        try {
          return attachment == null ? lock.isJobWaiting() : mustLetGo(attachment);
        } catch (IOException e) {
          return true;
        }
      }
    };
  }

  private void announceDamage() {
    List<String> reports = history == null ? List.of() : history.writer().damage().takeReports();
    if (!reports.isEmpty()) {
      Path main = database.db().main();
      database
          .events()
          .announce(
              Event.Type.DAMAGE_FOUND,
              Optional.of(Cause.CORRUPT),
              "%s is damaged. %s Its history has the right content. Run: %s"
                  .formatted(main, String.join(" ", reports), MessageText.command("doctor", main)),
              Optional.empty());
    }
  }

  private void announceFollowing(String message) {
    if (!message.equals(lastAnnouncement)) {
      lastAnnouncement = message;
      database.announce(Event.Type.FOLLOWING, message.formatted(database.settings().destination()));
    }
  }

  private void detach() {
    if (attachment != null) {
      attachment.wal().close();
      attachment = null;
      attacher.afterDetach();
      detachedAt = time.nanos();
      Objects.requireNonNull(history).writer().abandonImage();
    }
  }

  private void closeHistory() {
    if (history != null) {
      history.close();
      history = null;
      lagReport.setHistory(Optional.empty());
    }
  }
}
