package dev.walguard.internal.wiring;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.catalog.EmptiedDatabaseWarning;
import dev.walguard.domain.catalog.TableCounter;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.check.ContentCheckOnCopy;
import dev.walguard.domain.check.DamageAssessor;
import dev.walguard.domain.check.FastCheck;
import dev.walguard.domain.check.InPlaceCheck;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.check.SideTableFinder;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.doctor.BackupCheck;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.doctor.EnvironmentCheck;
import dev.walguard.domain.doctor.LostFileCheck;
import dev.walguard.domain.doctor.TrialRepair;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.repair.HistoryRepair;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.salvage.WalRowReader;
import dev.walguard.domain.snapshot.LiveContent;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.PageChecker;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SchemaMaps;

/** Binds the services that examine and repair copies of a database, and that diagnose it. */
final class CheckServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        FileAnalyzer.class,
        () ->
            new FileAnalyzer(
                get(PageFiles.class),
                get(SchemaReader.class),
                get(IntegrityChecker.class),
                get(Workers.class)));
    service(
        WalRowReader.class,
        () ->
            new WalRowReader(
                get(PageFiles.class),
                get(SchemaReader.class),
                get(IntegrityChecker.class),
                get(SqlRepairs.class)));
    factory(
        VersionDifferences.Factory.class,
        (workspace, file, analysis) ->
            new VersionDifferences(
                get(FileAnalyzer.class),
                get(PageFiles.class),
                get(SchemaReader.class),
                get(IntegrityChecker.class),
                get(SqlRepairs.class),
                workspace,
                file,
                analysis));

    service(
        TableCounter.class, () -> new TableCounter(get(RowCounter.class), get(SchemaReader.class)));
    service(
        BackupCatalog.class,
        () ->
            new BackupCatalog(
                get(TableCounter.class),
                get(FileLookup.class),
                get(CopyStore.class),
                get(BackupRecords.class)));
    service(
        EmptiedDatabase.class,
        () ->
            new EmptiedDatabase(
                get(BackupCatalog.class),
                get(TableCounter.class),
                get(Time.class),
                get(SchemaMaps.class),
                get(BackupRecords.class),
                get(RepairRecords.class)));
    service(
        EmptiedCheck.class,
        () ->
            new EmptiedCheck(
                get(EmptiedDatabase.class),
                get(TableCounter.class),
                get(LiveDatabaseReader.Factory.class),
                get(FileLookup.class)));
    service(
        EmptiedDatabaseWarning.class,
        () ->
            new EmptiedDatabaseWarning(
                get(EventPublisher.class), get(EmptiedDatabase.class), get(FileLookup.class)));

    service(
        DamageAssessor.class,
        () ->
            new DamageAssessor(
                get(FileAnalyzer.class),
                get(VersionDifferences.Factory.class),
                get(PageFiles.class),
                get(IntegrityChecker.class),
                get(FastCheck.class),
                get(Workers.class)));
    service(
        FastCheck.class,
        () ->
            new FastCheck(
                get(PageChecker.class),
                get(IntegrityChecker.class),
                get(PageFiles.class),
                get(Workers.class)));
    service(
        LiveContent.class,
        () ->
            new LiveContent(
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class)));
    service(
        SnapshotExaminer.class,
        () ->
            new SnapshotExaminer(
                get(FileAnalyzer.class), get(DamageAssessor.class), get(PageFiles.class)));
    service(
        RecoverySourceLoader.class,
        () ->
            new RecoverySourceLoader(
                get(BackupCatalog.class),
                get(SnapshotExaminer.class),
                get(LiveDatabaseReader.Factory.class),
                get(FileLookup.class),
                get(SchemaMaps.class),
                get(PageFiles.class),
                get(SchemaReader.class)));
    service(
        InPlaceCheck.class,
        () ->
            new InPlaceCheck(
                get(LiveDatabaseReader.Factory.class),
                get(FileLookup.class),
                get(HeaderReader.class),
                get(PageFiles.class),
                get(IntegrityChecker.class),
                get(FastCheck.class),
                get(LiveContent.class)));
    service(
        ContentCheckOnCopy.class,
        () ->
            new ContentCheckOnCopy(
                get(MainFileHeaders.class),
                get(StrandedSidecars.class),
                get(WorkspaceOpener.class),
                get(SnapshotExaminer.class),
                get(RecoverySourceLoader.class),
                get(LiveDatabaseReader.Factory.class),
                get(FileLookup.class)));
    service(
        ContentCheck.class,
        () ->
            new ContentCheck(
                get(SideTableFinder.class),
                get(PageAudit.class),
                get(InPlaceCheck.class),
                get(MainFileHeaders.class),
                get(ContentCheckOnCopy.class),
                get(FileLookup.class),
                get(SchemaMaps.class)));

    service(
        SnapshotRepairer.class,
        () ->
            new SnapshotRepairer(
                get(DamageAssessor.class),
                get(PageFiles.class),
                get(IntegrityChecker.class),
                get(SqlRepairs.class)));

    service(
        TrialRepair.class,
        () ->
            new TrialRepair(
                get(WorkspaceOpener.class),
                get(HistoryRepair.class),
                get(RecoverySourceLoader.class),
                get(SnapshotRepairer.class),
                get(LiveDatabaseReader.Factory.class),
                get(FileLookup.class)));
    service(
        EnvironmentCheck.class,
        () ->
            new EnvironmentCheck(get(Permissions.class), get(FileLookup.class), get(Mounts.class)));
    service(
        LostFileCheck.class,
        () ->
            new LostFileCheck(
                get(RetiredGenerationReader.class),
                get(DamagedLiveWal.class),
                get(StrandedSidecars.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class)));
    service(
        BackupCheck.class,
        () ->
            new BackupCheck(
                get(BackupCatalog.class), get(EmptiedDatabase.class), get(EmptiedCheck.class)));
    service(
        Doctor.class,
        () ->
            new Doctor(
                get(MainFileHeaders.class),
                get(HolderSearch.class),
                get(ContentCheck.class),
                get(TrialRepair.class),
                get(EnvironmentCheck.class),
                get(LostFileCheck.class),
                get(BackupCheck.class)));
  }
}
