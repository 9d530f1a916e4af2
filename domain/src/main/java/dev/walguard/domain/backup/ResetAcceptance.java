package dev.walguard.domain.backup;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.BackupRotation;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.ResetReport;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Clears the warning that a database has lost its data, and ends the hold that keeps its earlier
 * backups out of rotation. That happens when the user accepts the loss, or when a restore or rescue
 * brings the data back.
 */
public final class ResetAcceptance {
  private final JobContext job;
  private final DatabaseFiles db;
  private final BackupCatalog backups;
  private final EmptiedDatabase emptied;
  private final EmptiedCheck check;

  public ResetAcceptance(JobContext job) {
    this.job = job;
    this.db = job.db;
    this.backups = BackupCatalog.of(job.ports, db);
    this.emptied = EmptiedDatabase.of(job.ports, db);
    this.check = EmptiedCheck.of(job.ports, job.descriptorCache, db);
  }

  /**
   * Accepts the loss: clears the warning and releases the held backups. No backup is removed until
   * the next rotation.
   */
  public ResetReport accept() throws Refusal, IOException {
    Optional<FileFacts> sideFolder = job.ports.lookup().stat(db.sideFolder());
    Ownership ownership =
        job.isMissing() && sideFolder.isPresent()
            ? sideFolder.get().ownership()
            : job.mainFile().ownership();
    if (sideFolder.isEmpty()) {
      return new ResetReport(db.main(), false, List.of(), job.options.dryRun());
    }
    new HolderSearch(job.ports, job.descriptorCache).refuseSplit(db);
    return job.options.dryRun()
        ? accept(ownership)
        : JobLock.acquire(
                job.ports, db, ownership, JobLock.Kind.JOBS, job.options.lockWait(), job.progress)
            .runAndRelease(() -> accept(ownership));
  }

  /**
   * Clears the warning if a restore has brought the data back. The restore has already succeeded,
   * so a failure here only leaves the warning for the user to clear.
   */
  void afterRestore(Path restored, Ownership ownership) {
    BestEffort.run(
        () -> {
          if (hasUnresolvedLoss()) {
            Optional<RowCounts> rows = backups.counter().countCopy(restored, Progress.NONE);
            if (rows.isPresent()) {
              resolveIfDataIsBack(rows.get(), ownership);
            }
          }
        });
  }

  /** Clears the warning if a rescue has brought the data back. Returns the report unchanged. */
  public RescueReport afterRescue(RescueReport report) {
    Set<RescuedGeneration.Action> nothingCameBack =
        Set.of(
            RescuedGeneration.Action.HELD,
            RescuedGeneration.Action.LEFT,
            RescuedGeneration.Action.DISCARDED);
    if (!report.dryRun()
        && (report.outcome() == RescueReport.Outcome.DONE
            || report.outcome() == RescueReport.Outcome.DONE_WITH_DOUBT)
        && report.generations().stream()
            .anyMatch(each -> !nothingCameBack.contains(each.action()))) {
      BestEffort.run(
          () -> {
            Optional<FileFacts> main = job.ports.lookup().stat(db.main());
            Optional<RowCounts> rows =
                main.isPresent() && hasUnresolvedLoss() ? currentRows() : Optional.empty();
            if (rows.isPresent()) {
              resolveIfDataIsBack(rows.get(), main.get().ownership());
            }
          });
    }
    return report;
  }

  private ResetReport accept(Ownership ownership) throws IOException {
    Optional<Emptied> loss = unresolvedLoss();
    Optional<RowCounts> now = currentRows();
    List<Entry> index = new ArrayList<>(backups.completeIndex(job.progress));
    List<Path> released = new ArrayList<>();
    for (int i = 0; i < index.size(); i++) {
      Entry entry = index.get(i);
      boolean containsLostData = loss.flatMap(Emptied::backup).equals(Optional.of(entry.name()));
      if (entry.hold() != Hold.RELEASED
          && (entry.isHeld()
              || containsLostData
              || now.filter(rows -> hasFarMoreData(entry, rows)).isPresent())) {
        index.set(i, entry.with(Hold.RELEASED));
        backups.find(entry.name()).ifPresent(released::add);
      }
    }
    ResetReport report =
        new ResetReport(db.main(), loss.isPresent(), released, job.options.dryRun());
    if (!report.dryRun()) {
      if (!released.isEmpty()) {
        backups.setIndex(index, ownership);
      }
      if (now.equals(Optional.of(RowCounts.NONE))) {
        job.ports.schemas().remove(db);
      }
      emptied.forget(ownership);
      if (report.wasEmptied() || !released.isEmpty()) {
        job.announce(
            Event.Type.RESET_ACCEPTED,
            "The loss of data in " + db.main() + " was accepted as deliberate.",
            Optional.empty());
      }
    }
    return report;
  }

  /**
   * The loss to accept, if there is one. An unreadable record counts as a loss, so that it is
   * removed too.
   */
  private Optional<Emptied> unresolvedLoss() throws IOException {
    try {
      emptied.recorded();
    } catch (IOException unreadable) {
      return Optional.of(new Emptied(job.ports.time().now(), List.of(), Optional.empty()));
    }
    return check.find(job.progress);
  }

  /**
   * Whether a backup has so much more data than the database that it would raise the warning again,
   * or be held by the next rotation.
   */
  private static boolean hasFarMoreData(Entry backup, RowCounts now) {
    return !BackupRotation.collapse(backup, now).isEmpty()
        || (now.equals(RowCounts.NONE)
            && backup.rows().filter(rows -> !rows.isEmpty()).isPresent());
  }

  private boolean hasUnresolvedLoss() throws IOException {
    return emptied.recorded().isPresent() || backups.storedIndex().stream().anyMatch(Entry::isHeld);
  }

  private void resolveIfDataIsBack(RowCounts now, Ownership ownership) throws IOException {
    List<Entry> index = backups.storedIndex();
    List<Entry> after =
        index.stream()
            .map(
                entry ->
                    entry.isHeld() && BackupRotation.collapse(entry, now).isEmpty()
                        ? entry.with(Hold.RESTORED)
                        : entry)
            .toList();
    if (!after.equals(index)) {
      backups.setIndex(after, ownership);
    }
    Optional<Emptied> loss = emptied.recorded();
    if (loss.isPresent() && emptied.isRestored(loss.get(), now, Progress.NONE)) {
      emptied.forget(ownership);
    }
  }

  /**
   * Counts the database's rows, in place if possible. A WAL that no process holds can be read only
   * in a copy.
   */
  private Optional<RowCounts> currentRows() throws IOException {
    Optional<RowCounts> inPlace = check.rows(job.progress);
    if (inPlace.isPresent() || job.isMissing()) {
      return inPlace;
    }
    try (ScratchSpace.Scratch scratch = job.scratchIn(job.temporaryFolder(), job.size())) {
      return backups
          .counter()
          .countCopy(job.liveReader().take(job.workspace(scratch), true), job.progress);
    } catch (Refusal noRoomOrBusy) {
      return Optional.empty();
    }
  }
}
