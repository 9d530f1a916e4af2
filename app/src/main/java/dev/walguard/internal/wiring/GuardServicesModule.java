package dev.walguard.internal.wiring;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.LostMainFileSaver;
import dev.walguard.domain.capture.SetAsideSidecars;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.catalog.EmptiedDatabaseWarning;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.follow.CurrentGenerationSaver;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.follow.FollowedFiles;
import dev.walguard.domain.follow.FollowedGeneration;
import dev.walguard.domain.follow.MovedFileHolders;
import dev.walguard.domain.follow.OlderWalCopy;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.ConnectionRegistrar;
import dev.walguard.domain.guard.DatabaseGuard;
import dev.walguard.domain.guard.DatabaseHalts;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.guard.FileLossHandler;
import dev.walguard.domain.guard.FirstOpenPreparation;
import dev.walguard.domain.guard.GenerationCheck;
import dev.walguard.domain.guard.GuardRecords;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.domain.guard.HaltMessages;
import dev.walguard.domain.guard.HealObstacles;
import dev.walguard.domain.guard.OpenGeneration;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.guard.OwnSidecarFinder;
import dev.walguard.domain.guard.OwnSidecarRemoval;
import dev.walguard.domain.guard.SidecarLinks;
import dev.walguard.domain.guard.WalHealer;
import dev.walguard.domain.guard.WriteLockProbe;
import dev.walguard.domain.retired.HealedWalResolver;
import dev.walguard.domain.retired.MissingCommits;
import dev.walguard.domain.retired.ReplayClassifier;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerationStore;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.domain.retired.WalCheckpoint;
import dev.walguard.domain.retired.WalReplayer;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.ports.store.SidecarLinkStore;

/** Binds the services that guard connections, and that follow, list and replay lost WALs. */
final class GuardServicesModule extends ServicesModule {
  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(
        RetiredGenerationReader.class,
        () ->
            new RetiredGenerationReader(
                get(CaptureLocator.class),
                get(WalInspector.class),
                get(ReplayClassifier.Factory.class),
                get(DescriptorLeases.class),
                get(SidecarOpener.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class)));
    service(
        RetiredGenerationStore.class,
        () ->
            new RetiredGenerationStore(
                get(WalCapturer.class),
                get(CaptureLocator.class),
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(SidecarLinkStore.class),
                get(JournalWriter.class)));
    service(
        WalReplayer.class,
        () ->
            new WalReplayer(
                get(DescriptorLeases.class),
                get(WalInspector.class),
                get(RetiredGenerationStore.class),
                get(WalCheckpoint.Factory.class),
                get(FileLookup.class),
                get(PathChanges.class),
                get(Time.class)));
    service(
        RetiredWalResolver.class,
        () ->
            new RetiredWalResolver(
                get(RetiredGenerationReader.class),
                get(RetiredGenerationStore.class),
                get(WalReplayer.class),
                get(JobLock.class),
                get(HolderSearch.class),
                get(FileLookup.class)));
    service(
        SidecarsAtPath.class,
        () ->
            new SidecarsAtPath(
                get(WalInspector.class),
                get(SetAsideSidecars.class),
                get(CaptureLocator.class),
                get(WalCapturer.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(PathChanges.class)));
    service(
        HealedWalResolver.class,
        () ->
            new HealedWalResolver(
                get(SidecarOpener.class),
                get(SidecarsAtPath.class),
                get(DescriptorLeases.class),
                get(WalCheckpoint.Factory.class),
                get(WalBaseProof.Factory.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class)));
    service(
        MissingCommits.class,
        () ->
            new MissingCommits(
                get(HolderSearch.class),
                get(RetiredWalResolver.class),
                get(RetiredGenerationReader.class)));
    factory(
        ReplayClassifier.Factory.class,
        (db, main) ->
            new ReplayClassifier(
                get(WalInspector.class),
                get(DescriptorLeases.class),
                get(DatabaseFileSet.Factory.class),
                get(ContentCheck.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class),
                db,
                main));
    factory(
        WalCheckpoint.Factory.class,
        (db, main) ->
            new WalCheckpoint(
                get(OpenFiles.class), get(PathChanges.class), get(WalReader.class), db, main));

    service(
        DamagedLiveWal.class,
        () ->
            new DamagedLiveWal(
                get(SidecarOpener.class),
                get(CaptureLocator.class),
                get(DescriptorLeases.class),
                get(WalCapturer.class),
                get(FileLookup.class)));
    service(
        OlderWalCopy.class,
        () ->
            new OlderWalCopy(
                get(SetAsideSidecars.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(PathChanges.class),
                get(WalReader.class)));
    service(
        MovedFileHolders.class,
        () -> new MovedFileHolders(get(HolderSearch.class), get(OpenFileScanner.class)));
    factory(
        CurrentGenerationSaver.Factory.class,
        db ->
            new CurrentGenerationSaver(
                get(DescriptorLeases.class),
                get(WalCapturer.class),
                get(CaptureLocator.class),
                get(WalInspector.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class),
                db));
    factory(
        FollowedGeneration.Factory.class,
        (db, sidecars, recorded) ->
            new FollowedGeneration(
                get(LostMainFileSaver.Factory.class),
                get(WalBaseProof.Factory.class),
                get(WalInspector.class),
                get(CaptureLocator.class),
                get(WalCapturer.class),
                get(FileLookup.class),
                db,
                sidecars,
                recorded));
    factory(
        FollowedFiles.Factory.class,
        db ->
            new FollowedFiles(
                get(MovedFileHolders.class),
                get(WalInspector.class),
                get(SidecarOpener.class),
                get(FollowedGeneration.Factory.class),
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class),
                db));
    factory(
        DeletedFileFollower.Factory.class,
        db ->
            new DeletedFileFollower(
                get(CurrentGenerationSaver.Factory.class),
                get(FollowedFiles.Factory.class),
                get(OlderWalCopy.class),
                get(FileLookup.class),
                get(PathChanges.class),
                get(Time.class),
                get(WalReader.class),
                db));

    service(
        OpenPreconditions.class,
        () ->
            new OpenPreconditions(
                get(HolderSearch.class),
                get(StrandedSidecars.class),
                get(RetiredWalResolver.class),
                get(Permissions.class),
                get(GuardRegistry.class),
                get(FileLookup.class),
                get(OpenFiles.class)));
    service(
        FirstOpenPreparation.class,
        () ->
            new FirstOpenPreparation(
                get(CaptureLocator.class),
                get(HolderSearch.class),
                get(Permissions.class),
                get(StrandedSidecars.class),
                get(SidecarsAtPath.class),
                get(HealedWalResolver.class),
                get(FileLookup.class)));
    service(
        ConnectionRegistrar.class,
        () ->
            new ConnectionRegistrar(
                get(RetiredWalResolver.class),
                get(OpenPreconditions.class),
                get(FirstOpenPreparation.class),
                get(DatabaseGuard.Factory.class),
                get(ConnectionGuard.Factory.class),
                get(GuardRegistry.class),
                get(EventPublisher.class)));
    service(
        GuardRecords.class,
        () -> new GuardRecords(get(Time.class), get(DamageRecords.class), get(SchemaMaps.class)));
    service(
        DatabaseHalts.class,
        () -> new DatabaseHalts(get(GuardRegistry.class), get(GuardRecords.class)));
    service(
        OwnSidecarFinder.class,
        () ->
            new OwnSidecarFinder(
                get(DescriptorLeases.class),
                get(HolderSearch.class),
                get(SidecarOpener.class),
                get(FileLookup.class),
                get(HeaderReader.class)));
    service(
        WriteLockProbe.class,
        () ->
            new WriteLockProbe(
                get(FileLookup.class), get(OpenFileScanner.class), get(HeaderReader.class)));
    service(
        OwnSidecarRemoval.class,
        () ->
            new OwnSidecarRemoval(
                get(FileLookup.class),
                get(OpenFiles.class),
                get(PathChanges.class),
                get(Time.class),
                get(JournalWriter.class)));
    service(
        HaltMessages.class,
        () -> new HaltMessages(get(CaptureLocator.class), get(ScratchSpace.class)));
    service(
        HealObstacles.class,
        () ->
            new HealObstacles(
                get(SidecarOpener.class),
                get(HolderSearch.class),
                get(WalInspector.class),
                get(FileLookup.class),
                get(OpenFileScanner.class)));
    service(
        WalHealer.class,
        () ->
            new WalHealer(
                get(DescriptorLeases.class),
                get(HealObstacles.class),
                get(FileLookup.class),
                get(PathChanges.class),
                get(SidecarLinkStore.class),
                get(Time.class)));
    service(
        ExternalWalHealer.class,
        () ->
            new ExternalWalHealer(
                get(DescriptorLeases.class),
                get(SidecarOpener.class),
                get(HealObstacles.class),
                get(WalHealer.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class)));
    factory(
        SidecarLinks.Factory.class,
        db ->
            new SidecarLinks(
                get(WalBaseProof.Factory.class),
                get(SidecarOpener.class),
                get(WalInspector.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class),
                db));

    factory(
        GenerationCheck.Factory.class,
        (db, main) ->
            new GenerationCheck(
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(FileChangeNotifier.class),
                get(Time.class),
                get(HeaderReader.class),
                get(WalReader.class),
                db,
                main));
    factory(
        OpenGeneration.Factory.class,
        db ->
            new OpenGeneration(
                get(DescriptorLeases.class),
                get(SidecarLinks.Factory.class),
                get(GenerationCheck.Factory.class),
                get(OwnSidecarFinder.class),
                get(WriteLockProbe.class),
                get(FileLookup.class),
                db));
    factory(
        FileLossHandler.Factory.class,
        (db, held, status, events) ->
            new FileLossHandler(
                get(CaptureLocator.class),
                get(LostMainFileSaver.Factory.class),
                get(HaltMessages.class),
                get(OwnSidecarRemoval.class),
                get(WalCapturer.class),
                get(FileLookup.class),
                db,
                held,
                status,
                events));
    factory(
        DatabaseGuard.Factory.class,
        (db, registry) ->
            new DatabaseGuard(
                get(EventPublisher.class),
                get(GuardRecords.class),
                get(WalHealer.class),
                get(FileLossHandler.Factory.class),
                get(OpenGeneration.Factory.class),
                get(Time.class),
                db,
                registry));
    factory(
        ConnectionGuard.Factory.class,
        (guard, openMode, listener, onLastClose) ->
            new ConnectionGuard(
                get(GuardRecords.class),
                get(EmptiedDatabaseWarning.class),
                get(DescriptorLeases.class),
                get(OpenPreconditions.class),
                get(OpenFiles.class),
                get(Time.class),
                get(IntegrityChecker.class),
                guard,
                openMode,
                listener,
                onLastClose));
  }
}
