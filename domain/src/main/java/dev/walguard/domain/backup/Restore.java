package dev.walguard.domain.backup;

import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Replaces a database's content with that of a backup. It first saves the old content, so that an
 * undo can reverse the restore.
 */
public final class Restore {
  private static final String CONSEQUENCE = "it was not restored";

  private final JobContext job;
  private final Ports ports;
  private final DatabaseFiles db;

  public Restore(JobContext job) {
    this.job = job;
    this.ports = job.ports;
    this.db = job.db;
  }

  public CopyReport run(Optional<Path> named) throws Refusal, IOException {
    Path source =
        named.isPresent()
            ? ports.lookup().resolve(named.get())
            : BackupCatalog.newest(ports, db)
                .orElseThrow(() -> RepairErrors.nothingToRestore(db, "backup"));
    Path file =
        ports.lookup().stat(source.resolve(CopyStore.MAIN)).isPresent()
            ? source.resolve(CopyStore.MAIN)
            : source;
    FileFacts backup = ports.lookup().stat(file).orElseThrow(() -> GuardErrors.noSuchFile(source));
    if (ports.lookup().names(db.main(), backup.id())) {
      throw Refusal.badInput(source + " is the database itself.");
    }
    if (backup.kind() != FileFacts.Kind.FILE) {
      throw GuardErrors.notAFile(new DatabaseFiles(source));
    }
    if (!file.equals(source)) {
      BackupCatalog.requireWhole(ports, source);
    }
    return restore(source, file, backup, named.isEmpty());
  }

  private CopyReport restore(Path source, Path file, FileFacts backup, boolean usesNewestBackup)
      throws Refusal, IOException {
    BackupCatalog backups = BackupCatalog.of(ports, db);
    RestoreSource rules = new RestoreSource(backups, ports.schemas(), ports.lookup(), db);
    List<String> tables = rules.currentTables();
    // Mention the held backups, because the newest backup may have been taken after the loss that
    // the user wants to reverse.
    List<Finding> held =
        usesNewestBackup ? backups.describeHolds(backups.storedIndex()) : List.of();
    if (job.options.dryRun() || job.isMissing()) {
      // Check the backup first, so that a missing database is not created for an unusable backup.
      try (ScratchSpace.Scratch scratch =
          job.scratchIn(
              job.options.dryRun() ? job.temporaryFolder() : db.folder(), backup.size())) {
        List<Finding> notes =
            rules.checkRestorable(
                source, snapshot(job.workspace(scratch), file), tables, job.options.acceptLoss());
        if (job.options.dryRun()) {
          notes.addAll(held);
          return new CopyReport(db.main(), source, Optional.empty(), true, notes);
        }
      }
    }
    return job.withLockedDatabaseCreating(
        (job.isMissing() ? backup : job.mainFile()).ownership(),
        backup.size(),
        (locked, workspace) -> {
          BackupSnapshot snapshot = snapshot(workspace, file);
          List<Finding> notes =
              rules.checkRestorable(source, snapshot, tables, job.options.acceptLoss());
          Path replaced = locked.forensicCopy(job.progress);
          job.replace(locked, snapshot.file(), replaced);
          new ResetAcceptance(job).afterRestore(snapshot.file(), locked.ownership());
          job.announce(
              Event.Type.RESTORED,
              "Restored " + db.main() + " from " + source + ".",
              Optional.of(replaced));
          notes.addAll(locked.notes());
          notes.addAll(held);
          return new CopyReport(db.main(), source, Optional.of(replaced), false, notes);
        });
  }

  private BackupSnapshot snapshot(Workspace workspace, Path file) throws Refusal, IOException {
    DatabaseFiles source = new DatabaseFiles(file);
    return BackupSnapshot.take(
        workspace, source, new LiveDatabaseReader(ports, job.descriptorCache, source), CONSEQUENCE);
  }
}
