package dev.walguard.internal.wiring;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.backup.Backup;
import dev.walguard.domain.backup.BackupSaver;
import dev.walguard.domain.backup.BackupSnapshots;
import dev.walguard.domain.backup.CurrentRowCounter;
import dev.walguard.domain.backup.LossResolution;
import dev.walguard.domain.backup.ResetAcceptance;
import dev.walguard.domain.backup.Restore;
import dev.walguard.domain.backup.RestoreSource;
import dev.walguard.domain.backup.Undo;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.catalog.TableCounter;
import dev.walguard.domain.changes.LossForecast;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.install.ContentInstaller;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.ExclusiveAccess;
import dev.walguard.domain.install.ForensicCopies;
import dev.walguard.domain.install.InPlaceInstaller;
import dev.walguard.domain.install.ReplacementSpace;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.repair.HistoryRepair;
import dev.walguard.domain.repair.Recovery;
import dev.walguard.domain.repair.Repair;
import dev.walguard.domain.repair.RepairAttemptLimit;
import dev.walguard.domain.repair.RepairRun;
import dev.walguard.domain.rescue.Rescue;
import dev.walguard.domain.retired.MissingCommits;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.domain.usecase.BackupJobs;
import dev.walguard.domain.usecase.RepairJobs;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.ports.store.SidecarLinkStore;

/**
 * Binds the services that replace a database's content, and those of repair, backup, restore and
 * undo.
 */
final class JobServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        JobFiles.class,
        () ->
            new JobFiles(
                get(Permissions.class), get(WorkspaceOpener.class), get(FileLookup.class)));

    service(
        UndoPoints.class,
        () ->
            new UndoPoints(
                get(DatabaseFileSet.Factory.class),
                get(FileLookup.class),
                get(PageFiles.class),
                get(RepairRecords.class)));
    service(
        ForensicCopies.class,
        () ->
            new ForensicCopies(
                get(UndoPoints.class),
                get(ReplacementSpace.class),
                get(Time.class),
                get(CopyStore.class)));
    service(
        ExclusiveAccess.class,
        () ->
            new ExclusiveAccess(
                get(HolderSearch.class), get(DescriptorLeases.class), get(Time.class)));
    service(
        ReplacementSpace.class,
        () ->
            new ReplacementSpace(
                get(WorkspaceOpener.class), get(DiskSpaceCheck.class), get(FileLookup.class)));
    service(
        ContentInstaller.class,
        () ->
            new ContentInstaller(
                get(UndoPoints.class),
                get(InPlaceInstaller.Factory.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class),
                get(DamageRecords.class),
                get(PageFiles.class),
                get(RepairRecords.class)));
    service(
        DatabaseReplacer.class,
        () ->
            new DatabaseReplacer(
                get(JobLock.class),
                get(JobFiles.class),
                get(ExclusiveAccess.class),
                get(ReplacementSpace.class),
                get(ContentInstaller.class),
                get(DatabaseFileSet.Factory.class),
                get(ForensicCopies.class)));
    factory(
        InPlaceInstaller.Factory.class,
        (db, main, ownership) ->
            new InPlaceInstaller(
                get(FileLookup.class),
                get(OpenFiles.class),
                get(PathChanges.class),
                get(JournalReader.class),
                get(JournalWriter.class),
                get(PageFiles.class),
                db,
                main,
                ownership));

    service(
        BackupSnapshots.class,
        () ->
            new BackupSnapshots(
                get(PageAudit.class),
                get(SnapshotExaminer.class),
                get(LiveDatabaseReader.Factory.class)));
    service(
        BackupSaver.class,
        () ->
            new BackupSaver(
                get(TableCounter.class),
                get(BackupCatalog.class),
                get(Time.class),
                get(PageFiles.class)));
    service(
        Backup.class,
        () ->
            new Backup(
                get(JobLock.class),
                get(MissingCommits.class),
                get(JobFiles.class),
                get(WorkspaceOpener.class),
                get(EmptiedCheck.class),
                get(BackupSnapshots.class),
                get(BackupSaver.class)));
    service(
        CurrentRowCounter.class,
        () ->
            new CurrentRowCounter(
                get(WorkspaceOpener.class),
                get(TableCounter.class),
                get(EmptiedCheck.class),
                get(JobFiles.class),
                get(LiveDatabaseReader.Factory.class)));
    service(
        LossResolution.class,
        () ->
            new LossResolution(
                get(TableCounter.class),
                get(CurrentRowCounter.class),
                get(BackupCatalog.class),
                get(EmptiedDatabase.class),
                get(FileLookup.class)));
    service(
        ResetAcceptance.class,
        () ->
            new ResetAcceptance(
                get(HolderSearch.class),
                get(JobLock.class),
                get(JobFiles.class),
                get(BackupCatalog.class),
                get(EmptiedDatabase.class),
                get(CurrentRowCounter.class),
                get(EmptiedCheck.class)));
    service(
        RestoreSource.class,
        () ->
            new RestoreSource(
                get(BackupCatalog.class),
                get(TableCounter.class),
                get(FileLookup.class),
                get(SchemaMaps.class)));
    service(
        Restore.class,
        () ->
            new Restore(
                get(WorkspaceOpener.class),
                get(BackupCatalog.class),
                get(JobFiles.class),
                get(DatabaseReplacer.class),
                get(LossResolution.class),
                get(RestoreSource.class),
                get(BackupSnapshots.class)));
    service(
        Undo.class,
        () ->
            new Undo(
                get(JobFiles.class),
                get(UndoPoints.class),
                get(DatabaseReplacer.class),
                get(CaptureLocator.class),
                get(DatabaseFileSet.Factory.class),
                get(LiveDatabaseReader.Factory.class),
                get(BackupCatalog.class)));

    service(
        Repair.class,
        () ->
            new Repair(
                get(RetiredGenerationReader.class),
                get(JobFiles.class),
                get(DatabaseReplacer.class),
                get(RepairAttemptLimit.Factory.class),
                get(RepairRun.Factory.class),
                get(DescriptorLeases.class),
                get(WorkspaceOpener.class)));
    service(
        Recovery.class,
        () ->
            new Recovery(
                get(WorkspaceOpener.class),
                get(MissingCommits.class),
                get(JobFiles.class),
                get(RepairRun.Factory.class)));
    factory(
        RepairAttemptLimit.Factory.class,
        (db, ownership, main) ->
            new RepairAttemptLimit(get(RepairRecords.class), db, ownership, main));
    factory(
        RepairRun.Factory.class,
        job ->
            new RepairRun(
                get(HistoryRepair.class),
                get(RecoverySourceLoader.class),
                get(LiveDatabaseReader.Factory.class),
                get(SnapshotRepairer.class),
                get(JobFiles.class),
                job));

    service(
        RepairJobs.class,
        () ->
            new RepairJobs(
                get(Repair.class),
                get(Recovery.class),
                get(LossResolution.class),
                get(Rescue.class)));
    service(
        BackupJobs.class,
        () ->
            new BackupJobs(
                get(LossForecast.class),
                get(Backup.class),
                get(Restore.class),
                get(Undo.class),
                get(ResetAcceptance.class)));
  }
}
