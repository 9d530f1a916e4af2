package dev.walguard.internal.wiring;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.retired.HealedWalResolver;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.domain.session.ReadOnlyStoreDatabase;
import dev.walguard.domain.session.Store;
import dev.walguard.domain.session.StoreFile;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.domain.usecase.BackupJobs;
import dev.walguard.domain.watch.LossResponse;
import dev.walguard.domain.watch.LostFileSaver;
import dev.walguard.domain.watch.MainFileResponse;
import dev.walguard.domain.watch.QuietFolderWait;
import dev.walguard.domain.watch.ScheduledJobs;
import dev.walguard.domain.watch.WaitingCaptureReport;
import dev.walguard.domain.watch.WalDamageResponse;
import dev.walguard.domain.watch.WalLossResponse;
import dev.walguard.domain.watch.WatchLoop;
import dev.walguard.domain.watch.WatchUpkeep;
import dev.walguard.domain.watch.WatchedMainFile;
import dev.walguard.domain.watch.WatchedWal;
import dev.walguard.domain.watch.Watcher;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.ports.store.SidecarLinkStore;

/** Binds the services of the watcher and the session store. */
final class WatchServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        QuietFolderWait.class, () -> new QuietFolderWait(get(FileLookup.class), get(Time.class)));
    service(
        MainFileResponse.class,
        () ->
            new MainFileResponse(
                get(QuietFolderWait.class),
                get(SidecarsAtPath.class),
                get(DescriptorLeases.class),
                get(FileLookup.class)));
    service(
        WalLossResponse.class,
        () ->
            new WalLossResponse(
                get(ExternalWalHealer.class),
                get(QuietFolderWait.class),
                get(RetiredWalResolver.class),
                get(HealedWalResolver.class),
                get(FileLookup.class)));
    service(WatchLoop.class, () -> new WatchLoop(get(Time.class)));
    factory(
        WatchedMainFile.Factory.class,
        db ->
            new WatchedMainFile(
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(PageFiles.class),
                db));
    factory(
        WatchedWal.Factory.class,
        db ->
            new WatchedWal(
                get(SidecarOpener.class),
                get(DescriptorLeases.class),
                get(WalInspector.class),
                get(WalBaseProof.Factory.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(SidecarLinkStore.class),
                db));
    factory(
        LostFileSaver.Factory.class,
        (db, events, savesDeleted) ->
            new LostFileSaver(
                get(HolderSearch.class),
                get(DeletedFileFollower.Factory.class),
                get(CaptureLocator.class),
                get(FileLookup.class),
                get(Time.class),
                get(ScratchSpace.class),
                db,
                events,
                savesDeleted));
    factory(
        WalDamageResponse.Factory.class,
        (db, events) ->
            new WalDamageResponse(
                get(CaptureLocator.class),
                get(HolderSearch.class),
                get(DamagedLiveWal.class),
                get(FileLookup.class),
                get(Time.class),
                db,
                events));
    factory(
        WaitingCaptureReport.Factory.class,
        (db, events) ->
            new WaitingCaptureReport(
                get(CaptureLocator.class),
                get(RetiredGenerationReader.class),
                get(FileLookup.class),
                get(Time.class),
                db,
                events));
    factory(
        LossResponse.Factory.class,
        (db, settings, events) ->
            new LossResponse(
                get(WatchedMainFile.Factory.class),
                get(WatchedWal.Factory.class),
                get(LostFileSaver.Factory.class),
                get(WalDamageResponse.Factory.class),
                get(WaitingCaptureReport.Factory.class),
                get(MainFileResponse.class),
                get(WalLossResponse.class),
                db,
                settings,
                events));
    factory(
        ScheduledJobs.Factory.class,
        (db, settings, cancellation, events) ->
            new ScheduledJobs(
                get(BackupCatalog.class),
                get(EmptiedCheck.class),
                get(Doctor.class),
                get(EventPublisher.class),
                get(BackupJobs.class),
                get(FileLookup.class),
                get(Time.class),
                db,
                settings,
                cancellation,
                events));
    factory(
        Watcher.Factory.class,
        (database, settings, stop, notices) ->
            new Watcher(
                get(EventPublisher.class),
                get(LossResponse.Factory.class),
                get(ScheduledJobs.Factory.class),
                get(WatchUpkeep.Factory.class),
                get(CaptureLocator.class),
                get(FileLookup.class),
                get(Time.class),
                database,
                settings,
                stop,
                notices));

    service(
        StoreFile.class, () -> new StoreFile(get(MainFileHeaders.class), get(SchemaMaps.class)));
    factory(
        Store.Factory.class,
        (db, database, onDetached) ->
            new Store(
                get(MainFileHeaders.class),
                get(WorkspaceOpener.class),
                get(LiveDatabaseReader.Factory.class),
                get(FileLookup.class),
                get(Time.class),
                get(SessionFiles.class),
                get(Spool.class),
                db,
                database,
                onDetached));
    factory(
        ReadOnlyStoreDatabase.Factory.class,
        db ->
            new ReadOnlyStoreDatabase(
                get(OpenPreconditions.class),
                get(LiveDatabaseReader.Factory.class),
                get(WorkspaceOpener.class),
                get(FileLookup.class),
                get(SessionFiles.class),
                db));
  }
}
