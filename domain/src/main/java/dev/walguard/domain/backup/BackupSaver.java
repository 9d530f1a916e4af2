package dev.walguard.domain.backup;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.BackupRotation;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.catalog.TableCounter;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Adds a verified snapshot to the backups in a side folder, and rotates the older ones. */
public final class BackupSaver {
  /** A new backup, and the index of all backups with it included. */
  record Saved(Path folder, List<Entry> index) {}

  private final TableCounter tableCounter;
  private final BackupCatalog backupCatalog;
  private final Time time;
  private final PageFiles pageFiles;

  public BackupSaver(
      TableCounter tableCounter, BackupCatalog backupCatalog, Time time, PageFiles pageFiles) {
    this.tableCounter = tableCounter;
    this.backupCatalog = backupCatalog;
    this.time = time;
    this.pageFiles = pageFiles;
  }

  /** The folder under which the job's backup goes. */
  Path rootFor(JobRequest job) throws Refusal, IOException {
    List<Path> roots = backupCatalog.roots(job.db());
    Optional<Path> wanted = job.options().backupDir();
    Path last = roots.get(roots.size() - 1);
    if (wanted.isEmpty() && roots.size() > 1) {
      // This refuses if that disk is not mounted.
      backupCatalog.rootIn(job.db(), new DatabaseFiles(last).folder());
    }
    return wanted.isPresent() ? backupCatalog.rootIn(job.db(), wanted.get()) : last;
  }

  Saved save(JobRequest job, BackupSnapshot snapshot, Ownership ownership)
      throws Refusal, IOException {
    if (job.options().backupDir().isPresent()) {
      backupCatalog.setRoot(job.db(), ownership, rootFor(job));
    }
    // Counting can be cancelled, so it comes before the backup is published.
    Optional<RowCounts> rows = tableCounter.countCopy(snapshot.file(), job.progress());
    List<Entry> index = backupCatalog.completeIndex(job.db(), job.progress());
    Path copy;
    try (PageFiles.PageFile image = pageFiles.open(snapshot.file())) {
      copy =
          backupCatalog.save(
              job.db(), image, snapshot.doubts(), ownership, time.now(), job.progress());
    }
    String name = BackupCatalog.nameOf(copy);
    // Identical backups are stored only once, so this copy may be in the index already.
    index =
        BackupRotation.add(
            index.stream().filter(entry -> !entry.name().equals(name)).toList(), name, rows);
    storeIndex(job, index, ownership);
    return new Saved(copy, index);
  }

  /**
   * Removes the surplus backups. It spares the new one, and the one that has the data of an emptied
   * database.
   */
  void rotate(JobRequest job, Saved saved, Optional<String> withLostData) throws IOException {
    Set<String> spared = new HashSet<>(Set.of(BackupCatalog.nameOf(saved.folder())));
    withLostData.ifPresent(spared::add);
    backupCatalog.rotate(job.db(), saved.index(), job.options().keepBackups(), spared);
  }

  List<Finding> describeHolds(JobRequest job, Saved saved) throws IOException {
    return backupCatalog.describeHolds(job.db(), saved.index());
  }

  /** Describes the backups that would be held if this snapshot were saved. */
  List<Finding> forecastHolds(JobRequest job, BackupSnapshot snapshot) throws IOException {
    Optional<RowCounts> rows = tableCounter.countCopy(snapshot.file(), job.progress());
    return backupCatalog.describeHolds(
        job.db(),
        BackupRotation.add(backupCatalog.completeIndex(job.db(), job.progress()), "", rows));
  }

  private void storeIndex(JobRequest job, List<Entry> index, Ownership ownership)
      throws IOException {
    List<Entry> before = backupCatalog.storedIndex(job.db());
    backupCatalog.setIndex(job.db(), index, ownership);
    for (Entry entry : index) {
      Optional<Path> backup =
          entry.hold() == Hold.HELD && !before.contains(entry)
              ? backupCatalog.find(job.db(), entry.name())
              : Optional.empty();
      if (backup.isPresent()) {
        job.events()
            .announce(
                Event.Type.BACKUP_HELD,
                backupCatalog.describeHold(job.db(), entry, backup.get()),
                backup);
      }
    }
  }
}
