package dev.walguard.internal.wiring;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.history.RecordedAncestors;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.ladder.SnapshotRepairer;
import dev.walguard.domain.merge.CurrentSideFinder;
import dev.walguard.domain.merge.DisplacedGenerationMerge;
import dev.walguard.domain.merge.GenerationMerge;
import dev.walguard.domain.merge.MergeAttempts;
import dev.walguard.domain.merge.MergeCopies;
import dev.walguard.domain.merge.MergeCopyCheck;
import dev.walguard.domain.merge.MergeHistory;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.domain.merge.RetiredGenerationMerge;
import dev.walguard.domain.merge.SavedAncestors;
import dev.walguard.domain.merge.StartingCopyChooser;
import dev.walguard.domain.merge.WalPageMerge;
import dev.walguard.domain.rescue.CaptureCleanup;
import dev.walguard.domain.rescue.DeletedDatabaseRestore;
import dev.walguard.domain.rescue.HolderWait;
import dev.walguard.domain.rescue.MergeInstallation;
import dev.walguard.domain.rescue.MergePreparation;
import dev.walguard.domain.rescue.Rescue;
import dev.walguard.domain.rescue.RescueDryRun;
import dev.walguard.domain.rescue.RescueMerge;
import dev.walguard.domain.rescue.RunningPrograms;
import dev.walguard.domain.rescue.SavedDatabaseWriter;
import dev.walguard.domain.rescue.SavedGenerationRestore;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerationStore;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.domain.retired.WalReplayer;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.salvage.WalRowReader;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.MissingDatabaseSource;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.ScratchSpace;

/** Binds the services of a rescue and its merge. */
final class RescueServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        MergeAttempts.class,
        () ->
            new MergeAttempts(
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class),
                get(JournalReader.class),
                get(PageFiles.class)));
    service(
        MergeCopies.class,
        () -> new MergeCopies(get(OpenFiles.class), get(WalReader.class), get(PageFiles.class)));
    service(
        MergeCopyCheck.class,
        () ->
            new MergeCopyCheck(
                get(SnapshotExaminer.class),
                get(FileAnalyzer.class),
                get(VersionDifferences.Factory.class),
                get(IntegrityChecker.class)));
    service(
        SavedAncestors.class,
        () ->
            new SavedAncestors(
                get(RecordedAncestors.class),
                get(BackupCatalog.class),
                get(WalInspector.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class),
                get(PageFiles.class)));
    service(
        CurrentSideFinder.class,
        () ->
            new CurrentSideFinder(
                get(MergeAttempts.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class)));
    service(
        StartingCopyChooser.class,
        () ->
            new StartingCopyChooser(
                get(SnapshotRepairer.class), get(MergeCopyCheck.class), get(MergeCopies.class)));
    service(
        WalPageMerge.class,
        () ->
            new WalPageMerge(
                get(FileAnalyzer.class),
                get(WalRowReader.class),
                get(MergeCopies.class),
                get(GenerationMerge.Factory.class),
                get(OpenFiles.class),
                get(WalReader.class)));
    service(
        RetiredGenerationMerge.class,
        () ->
            new RetiredGenerationMerge(
                get(MergeCopies.class),
                get(MergeCopyCheck.class),
                get(SavedAncestors.class),
                get(WalPageMerge.class),
                get(MergeHistory.Factory.class),
                get(GenerationMerge.Factory.class),
                get(WorkspaceOpener.class)));
    service(
        DisplacedGenerationMerge.class,
        () ->
            new DisplacedGenerationMerge(
                get(WalInspector.class),
                get(SnapshotRepairer.class),
                get(MergeCopies.class),
                get(MergeCopyCheck.class),
                get(WalPageMerge.class),
                get(GenerationMerge.Factory.class),
                get(FileLookup.class)));
    factory(
        MergeHistory.Factory.class,
        (workspace, ancestor, retired, current) ->
            new MergeHistory(
                get(OpenFiles.class), get(WalReader.class), workspace, ancestor, retired, current));
    factory(
        GenerationMerge.Factory.class,
        (workspace, name, result, retired, history, noSharedCommits) ->
            new GenerationMerge(
                get(PageFiles.class),
                get(SchemaReader.class),
                get(SqlRepairs.class),
                get(Merger.class),
                workspace,
                name,
                result,
                retired,
                history,
                noSharedCommits));
    factory(
        MergedDatabaseBuilder.Factory.class,
        input ->
            new MergedDatabaseBuilder(
                get(MergeCopies.class),
                get(MergeCopyCheck.class),
                get(CurrentSideFinder.class),
                get(StartingCopyChooser.class),
                get(DisplacedGenerationMerge.class),
                get(MergeAttempts.class),
                get(RetiredGenerationMerge.class),
                input));

    service(
        RunningPrograms.class,
        () ->
            new RunningPrograms(
                get(ExternalWalHealer.class), get(JobFiles.class), get(HolderSearch.class)));
    service(
        HolderWait.class,
        () ->
            new HolderWait(
                get(DeletedFileFollower.Factory.class),
                get(DamagedLiveWal.class),
                get(RetiredGenerationReader.class),
                get(CaptureLocator.class),
                get(HolderSearch.class),
                get(Time.class),
                get(ScratchSpace.class)));
    service(
        SavedDatabaseWriter.class,
        () ->
            new SavedDatabaseWriter(
                get(WorkspaceOpener.class),
                get(HolderSearch.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(PathChanges.class),
                get(WalReader.class),
                get(IntegrityChecker.class)));
    service(
        DeletedDatabaseRestore.class,
        () ->
            new DeletedDatabaseRestore(
                get(HolderSearch.class),
                get(RetiredGenerationReader.class),
                get(RetiredGenerationStore.class),
                get(RetiredWalResolver.class),
                get(SidecarsAtPath.class),
                get(JobFiles.class),
                get(SavedDatabaseWriter.class)));
    service(
        MergePreparation.class,
        () ->
            new MergePreparation(
                get(JobFiles.class),
                get(WorkspaceOpener.class),
                get(LiveDatabaseReader.Factory.class),
                get(MissingDatabaseSource.Factory.class),
                get(MergedDatabaseBuilder.Factory.class),
                get(FileLookup.class)));
    service(
        MergeInstallation.class,
        () ->
            new MergeInstallation(
                get(CaptureLocator.class),
                get(RetiredGenerationStore.class),
                get(DatabaseReplacer.class)));
    service(
        RescueMerge.class,
        () ->
            new RescueMerge(
                get(DiskSpaceCheck.class),
                get(JobFiles.class),
                get(MergePreparation.class),
                get(MergeInstallation.class),
                get(RetiredGenerationStore.class),
                get(DatabaseReplacer.class)));
    service(
        CaptureCleanup.class,
        () ->
            new CaptureCleanup(
                get(CaptureLocator.class),
                get(RetiredWalResolver.class),
                get(RetiredGenerationStore.class),
                get(FileLookup.class)));
    service(
        SavedGenerationRestore.class,
        () ->
            new SavedGenerationRestore(
                get(WalReplayer.class),
                get(RetiredWalResolver.class),
                get(JobFiles.class),
                get(DeletedDatabaseRestore.class),
                get(RescueMerge.class),
                get(CaptureCleanup.class)));
    service(
        RescueDryRun.class,
        () ->
            new RescueDryRun(
                get(WorkspaceOpener.class),
                get(RetiredGenerationReader.class),
                get(MergePreparation.class),
                get(DeletedFileFollower.Factory.class)));
    service(
        Rescue.class,
        () ->
            new Rescue(
                get(RetiredGenerationReader.class),
                get(RunningPrograms.class),
                get(HolderWait.class),
                get(CaptureCleanup.class),
                get(SavedGenerationRestore.class),
                get(RescueDryRun.class),
                get(JobFiles.class)));
  }
}
