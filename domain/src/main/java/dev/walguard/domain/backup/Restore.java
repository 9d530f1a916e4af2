package dev.walguard.domain.backup;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Replaces a database's content with that of a backup. The old content is saved first, so that an
 * undo can reverse the restore.
 */
public final class Restore {
  private static final String CONSEQUENCE = "it was not restored";

  private final WorkspaceOpener workspaceOpener;
  private final BackupCatalog backupCatalog;
  private final JobFiles jobFiles;
  private final DatabaseReplacer databaseReplacer;
  private final LossResolution lossResolution;
  private final RestoreSource restoreSource;
  private final BackupSnapshots backupSnapshots;

  public Restore(
      WorkspaceOpener workspaceOpener,
      BackupCatalog backupCatalog,
      JobFiles jobFiles,
      DatabaseReplacer databaseReplacer,
      LossResolution lossResolution,
      RestoreSource restoreSource,
      BackupSnapshots backupSnapshots) {
    this.workspaceOpener = workspaceOpener;
    this.backupCatalog = backupCatalog;
    this.jobFiles = jobFiles;
    this.databaseReplacer = databaseReplacer;
    this.lossResolution = lossResolution;
    this.restoreSource = restoreSource;
    this.backupSnapshots = backupSnapshots;
  }

  public CopyReport run(JobRequest job, Optional<Path> named) throws Refusal, IOException {
    DatabaseFiles db = job.db();
    RestoreSource.Located backup = restoreSource.locate(db, named);
    // Mention the held backups, because the newest backup may have been taken after the loss that
    // the user wants to reverse.
    List<Finding> held =
        named.isEmpty()
            ? backupCatalog.describeHolds(db, backupCatalog.storedIndex(db))
            : List.of();
    return install(job, backup, backup.facts().ownership(), held);
  }

  /**
   * Restores a file that another job has made in its workspace.
   *
   * @param ifMissing the owner that a missing database gets
   * @param description what messages call the file, such as "commit 12"
   */
  public CopyReport fromFile(JobRequest job, Path file, Ownership ifMissing, String description)
      throws Refusal, IOException {
    return install(job, restoreSource.ofWorkspace(job, file, description), ifMissing, List.of());
  }

  private CopyReport install(
      JobRequest job, RestoreSource.Located backup, Ownership ifMissing, List<Finding> held)
      throws Refusal, IOException {
    DatabaseFiles db = job.db();
    List<String> tables = restoreSource.currentTables(db);
    if (job.dryRun()) {
      List<Finding> notes =
          checkOnly(job, backup, tables, workspaceOpener.temporaryFolder(db.workDir()));
      notes.addAll(held);
      return new CopyReport(
          db.main(), backup.source(), Optional.empty(), /* dryRun= */ true, notes);
    }
    if (jobFiles.isMissing(db)) {
      // Check the backup first, so that a missing database is not created for an unusable backup.
      checkOnly(job, backup, tables, db.folder());
    }
    Ownership ownership = jobFiles.isMissing(db) ? ifMissing : jobFiles.mainFile(db).ownership();
    try (LockedDatabase locked =
        databaseReplacer.lockCreating(job, ownership, backup.facts().size())) {
      BackupSnapshot snapshot = snapshot(locked.workspace(), backup);
      List<Finding> notes =
          restoreSource.checkRestorable(
              db, backup.source(), snapshot, tables, job.options().acceptLoss());
      Path replaced = databaseReplacer.install(locked, snapshot.file());
      lossResolution.afterRestore(job, snapshot.file(), locked.ownership());
      job.events()
          .announce(
              Event.Type.RESTORED,
              "Restored " + db.main() + " from " + backup.source() + ".",
              Optional.of(replaced));
      notes.addAll(locked.notes());
      notes.addAll(held);
      return new CopyReport(
          db.main(), backup.source(), Optional.of(replaced), /* dryRun= */ false, notes);
    }
  }

  /** Copies the backup into this folder and checks it there, without touching the database. */
  private List<Finding> checkOnly(
      JobRequest job, RestoreSource.Located backup, List<String> tables, Path folder)
      throws Refusal, IOException {
    try (Workspace workspace =
        workspaceOpener.open(
            folder, backup.facts().size(), job.options().headroom(), job.progress())) {
      return restoreSource.checkRestorable(
          job.db(),
          backup.source(),
          snapshot(workspace, backup),
          tables,
          job.options().acceptLoss());
    }
  }

  private BackupSnapshot snapshot(Workspace workspace, RestoreSource.Located backup)
      throws Refusal, IOException {
    return backupSnapshots.take(workspace, new DatabaseFiles(backup.file()), CONSEQUENCE);
  }
}
