package dev.walguard.internal.wiring;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.CommittedContent;
import dev.walguard.domain.capture.LostMainFileSaver;
import dev.walguard.domain.capture.SetAsideSidecars;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.generation.LockReader;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.RenamedFiles;
import dev.walguard.domain.generation.ScanCache;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.MissingDatabaseSource;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.EventLog;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.ports.store.SidecarLinkStore;
import java.nio.file.Path;

/** Binds the services that identify, open, read and save the files of a database. */
final class FileServicesModule extends ServicesModule {
  private final Path home;

  FileServicesModule(Path home) {
    this.home = home;
  }

  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(EventPublisher.class, () -> new EventPublisher(get(Time.class), get(EventLog.class)));

    service(
        DescriptorLeases.class,
        () ->
            new DescriptorLeases(
                get(DescriptorCache.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(OpenFileScanner.class)));
    service(
        SidecarOpener.class,
        () ->
            new SidecarOpener(
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class)));
    service(
        WalInspector.class,
        () ->
            new WalInspector(
                get(FileLookup.class),
                get(OpenFiles.class),
                get(HeaderReader.class),
                get(WalReader.class)));
    service(
        MainFileHeaders.class,
        () ->
            new MainFileHeaders(
                get(DescriptorLeases.class), get(HeaderReader.class), get(PageFiles.class)));
    service(
        RenamedFiles.class,
        () ->
            new RenamedFiles(
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFileScanner.class),
                get(HeaderReader.class),
                get(WalReader.class)));
    service(
        LockReader.class,
        () ->
            new LockReader(
                get(DescriptorLeases.class),
                get(SidecarOpener.class),
                get(FileLookup.class),
                get(SidecarLinkStore.class),
                get(HeaderReader.class)));
    service(
        HolderSearch.class,
        () ->
            new HolderSearch(
                get(DescriptorLeases.class),
                get(LockReader.class),
                get(RenamedFiles.class),
                get(FileLookup.class),
                get(Time.class),
                get(OpenFileScanner.class),
                get(ScanCache.class)));
    service(
        ScanCache.class,
        () ->
            new ScanCache(get(FileChangeNotifier.class), get(FileLookup.class), get(Mounts.class)));
    service(
        JobLock.class,
        () -> new JobLock(get(OpenFiles.class), get(Time.class), get(RepairRecords.class)));
    service(Permissions.class, () -> new Permissions(get(FileLookup.class), get(Mounts.class)));
    service(
        StrandedSidecars.class,
        () ->
            new StrandedSidecars(
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(HeaderReader.class),
                get(WalReader.class),
                get(JournalReader.class)));
    factory(
        WalBaseProof.Factory.class,
        (db, main, sidecars) ->
            new WalBaseProof(
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class),
                db,
                main,
                sidecars));

    service(
        CaptureLocator.class,
        () ->
            new CaptureLocator(
                get(FileLookup.class),
                get(PathChanges.class),
                get(Time.class),
                get(CaptureStore.class),
                home));
    service(
        WalCapturer.class,
        () ->
            new WalCapturer(
                get(CaptureLocator.class),
                get(WalInspector.class),
                get(Time.class),
                get(WalReader.class)));
    service(
        CommittedContent.class,
        () ->
            new CommittedContent(
                get(FileLookup.class),
                get(OpenFiles.class),
                get(OpenFileScanner.class),
                get(JournalReader.class)));
    service(
        SetAsideSidecars.class, () -> new SetAsideSidecars(get(Time.class), get(CopyStore.class)));
    factory(
        LostMainFileSaver.Factory.class,
        (db, main, folderOwners) ->
            new LostMainFileSaver(
                get(WalCapturer.class),
                get(CaptureLocator.class),
                get(CommittedContent.class),
                get(FileLookup.class),
                get(Time.class),
                get(HeaderReader.class),
                get(WalReader.class),
                db,
                main,
                folderOwners));

    service(DiskSpaceCheck.class, () -> new DiskSpaceCheck(get(FileLookup.class)));
    service(
        WorkspaceOpener.class,
        () ->
            new WorkspaceOpener(
                get(DiskSpaceCheck.class), get(FileLookup.class), get(ScratchSpace.class)));
    factory(
        DatabaseFileSet.Factory.class,
        (main, wal, journal) ->
            new DatabaseFileSet(
                get(WalInspector.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(WalReader.class),
                get(JournalReader.class),
                get(PageFiles.class),
                main,
                wal,
                journal));
    factory(
        LiveDatabaseReader.Factory.class,
        db ->
            new LiveDatabaseReader(
                get(DiskSpaceCheck.class),
                get(DatabaseFileSet.Factory.class),
                get(DescriptorLeases.class),
                get(FileLookup.class),
                get(Time.class),
                get(HeaderReader.class),
                get(WalReader.class),
                db));
    factory(
        MissingDatabaseSource.Factory.class,
        db ->
            new MissingDatabaseSource(
                get(DiskSpaceCheck.class),
                get(DatabaseFileSet.Factory.class),
                get(PageFiles.class),
                db));
  }
}
