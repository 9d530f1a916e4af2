package dev.walguard.internal.wiring;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.changes.ContentSaver;
import dev.walguard.domain.changes.CopiedStates;
import dev.walguard.domain.changes.Diff;
import dev.walguard.domain.changes.LossForecast;
import dev.walguard.domain.changes.RecordedStates;
import dev.walguard.domain.changes.Revert;
import dev.walguard.domain.changes.RevertTransaction;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.history.CommitPairs;
import dev.walguard.domain.history.HistoryLocator;
import dev.walguard.domain.history.RecordedAncestors;
import dev.walguard.domain.history.Replays;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.repair.HistoryRepair;
import dev.walguard.domain.repair.PageReplacer;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;

/** Binds the services that use a history to show changes, take them back, and repair pages. */
final class ChangeServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        CommitPairs.class,
        () ->
            new CommitPairs(
                get(Replays.class),
                get(DescriptorLeases.class),
                get(DatabaseFileSet.Factory.class),
                get(OpenFiles.class)));
    service(
        RecordedAncestors.class,
        () -> new RecordedAncestors(get(HistoryLocator.class), get(Replays.class)));
    service(
        RecordedStates.class,
        () ->
            new RecordedStates(
                get(CommitPairs.class),
                get(PageFiles.class),
                get(SchemaReader.class),
                get(RowComparer.class)));
    service(
        CopiedStates.class,
        () ->
            new CopiedStates(
                get(LiveDatabaseReader.Factory.class),
                get(UndoPoints.class),
                get(BackupCatalog.class),
                get(FileLookup.class),
                get(PageFiles.class),
                get(SchemaReader.class),
                get(RowComparer.class)));
    service(
        Diff.class,
        () ->
            new Diff(
                get(HistoryLocator.class),
                get(RecordedStates.class),
                get(CopiedStates.class),
                get(WorkspaceOpener.class),
                get(RowComparer.class)));
    service(LossForecast.class, () -> new LossForecast(get(Diff.class), get(JobFiles.class)));
    service(
        RevertTransaction.class,
        () ->
            new RevertTransaction(
                get(OpenPreconditions.class),
                get(CopiedStates.class),
                get(SchemaReader.class),
                get(RowComparer.class),
                get(PageFiles.class),
                get(LiveDatabaseReader.Factory.class),
                get(DatabaseFileSet.Factory.class)));
    service(
        ContentSaver.class,
        () -> new ContentSaver(get(CopyStore.class), get(PageFiles.class), get(Time.class)));
    service(
        Revert.class,
        () ->
            new Revert(
                get(HistoryLocator.class),
                get(RecordedStates.class),
                get(CopiedStates.class),
                get(RevertTransaction.class),
                get(WorkspaceOpener.class),
                get(JobFiles.class),
                get(ContentSaver.class)));
    service(
        PageReplacer.class,
        () -> new PageReplacer(get(OpenFiles.class), get(PageFiles.class), get(RowComparer.class)));
    service(
        HistoryRepair.class,
        () ->
            new HistoryRepair(
                get(SnapshotExaminer.class),
                get(PageAudit.class),
                get(HistoryLocator.class),
                get(Replays.class),
                get(PageReplacer.class)));
  }
}
