package dev.walguard.internal.wiring;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.changes.ContentSaver;
import dev.walguard.domain.changes.CopiedStates;
import dev.walguard.domain.changes.Diff;
import dev.walguard.domain.changes.RevertTransaction;
import dev.walguard.domain.check.SideTableFinder;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.domain.upkeep.BackupListing;
import dev.walguard.domain.upkeep.Cleaning;
import dev.walguard.domain.upkeep.Conflicts;
import dev.walguard.domain.upkeep.DatabaseFinder;
import dev.walguard.domain.upkeep.HistoryStatus;
import dev.walguard.domain.upkeep.StatusCheck;
import dev.walguard.domain.upkeep.UpkeepJobs;
import dev.walguard.domain.watch.WatchUpkeep;
import dev.walguard.ports.engine.SideTables;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.WatchRecords;

/** Binds the services behind status, conflicts, clean and the listing of backups. */
final class UpkeepServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        SideTableFinder.class,
        () ->
            new SideTableFinder(
                get(LiveDatabaseReader.Factory.class),
                get(DatabaseFileSet.Factory.class),
                get(PageFiles.class)));
    service(
        DatabaseFinder.class,
        () ->
            new DatabaseFinder(
                get(CaptureLocator.class),
                get(FolderTrees.class),
                get(MainFileHeaders.class),
                get(FileLookup.class)));
    service(
        BackupListing.class,
        () -> new BackupListing(get(BackupCatalog.class), get(FileLookup.class)));
    service(
        HistoryStatus.class,
        () ->
            new HistoryStatus(
                get(HistoryRecords.class),
                get(HistoryFormat.class),
                get(OpenFiles.class),
                get(FileLookup.class),
                get(Time.class)));
    service(
        StatusCheck.class,
        () ->
            new StatusCheck(
                get(Doctor.class),
                get(WatchRecords.class),
                get(BackupListing.class),
                get(HistoryStatus.class),
                get(FolderTrees.class),
                get(DamageRecords.class),
                get(FileLookup.class)));
    service(
        Conflicts.class,
        () ->
            new Conflicts(
                get(SideTableFinder.class),
                get(SideTables.class),
                get(CopiedStates.class),
                get(ContentSaver.class),
                get(RevertTransaction.class),
                get(WorkspaceOpener.class),
                get(JobFiles.class)));
    service(
        Cleaning.class,
        () ->
            new Cleaning(
                get(JobLock.class),
                get(JobFiles.class),
                get(FolderTrees.class),
                get(CopyStore.class),
                get(UndoPoints.class),
                get(CaptureLocator.class),
                get(Diff.class)));
    service(
        UpkeepJobs.class,
        () ->
            new UpkeepJobs(
                get(DatabaseFinder.class),
                get(StatusCheck.class),
                get(BackupListing.class),
                get(Conflicts.class),
                get(Cleaning.class)));
    factory(
        WatchUpkeep.Factory.class,
        (db, cancellation, events) ->
            new WatchUpkeep(
                get(BackupListing.class),
                get(WatchRecords.class),
                get(FileLookup.class),
                get(Time.class),
                db,
                cancellation,
                events));
  }
}
