package dev.walguard.internal.wiring;

import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.event.DatabaseListeners;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.ConnectionRegistrar;
import dev.walguard.domain.guard.DatabaseHalts;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.recording.Recording;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.session.ReadOnlyStoreDatabase;
import dev.walguard.domain.session.Store;
import dev.walguard.domain.session.StoreFile;
import dev.walguard.domain.usecase.RepairJobs;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.jdbc.ConnectionFactory;
import dev.walguard.internal.jdbc.FileGuards;
import dev.walguard.internal.jdbc.HistoryStarter;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.internal.pool.DatabaseOpener;
import dev.walguard.internal.pool.IntegrityCheckScheduler;
import dev.walguard.internal.pool.JdbcOpener;
import dev.walguard.internal.pool.JournalModeSetup;
import dev.walguard.internal.pool.OpenDatabaseJobs;
import dev.walguard.internal.pool.PooledDatabase;
import dev.walguard.internal.sessions.GuardedStore;
import dev.walguard.internal.sessions.LazyDatabase;
import dev.walguard.internal.sessions.StoreOpener;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.sqlite.engine.Connections;
import java.util.List;
import java.util.function.Consumer;

/**
 * Binds the services behind the public API, and the objects that all instances in the process
 * share.
 */
final class ApiServicesModule extends ServicesModule {
  private final Consumer<Event> listener;
  private final Connections.Extensions extensions;

  ApiServicesModule(Consumer<Event> listener, Connections.Extensions extensions) {
    this.listener = listener;
    this.extensions = extensions;
  }

  @Override
  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  void bindServices() {
    service(DescriptorCache.class, () -> ProcessState.DESCRIPTOR_CACHE);
    service(GuardRegistry.class, () -> ProcessState.GUARD_REGISTRY);
    service(DatabaseListeners.class, () -> ProcessState.LISTENERS);
    service(OpenConnections.class, () -> ProcessState.OPEN_CONNECTIONS);
    service(
        JobRequests.class,
        () ->
            new JobRequests(
                get(FileLookup.class),
                get(EventPublisher.class),
                List.of(listener, ProcessState::notifyListeners)));
    service(
        FileGuards.class,
        () ->
            new FileGuards(
                get(ConnectionRegistrar.class),
                get(OpenPreconditions.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(Mounts.class),
                listener));
    service(
        ConnectionFactory.class,
        () ->
            new ConnectionFactory(
                get(FileGuards.class),
                get(OpenConnections.class),
                extensions,
                (database, jdbcUrl) ->
                    get(DatabaseOpener.class).forJdbcConnection(database, jdbcUrl),
                get(HistoryStarter.class)));
    service(
        HistoryStarter.class,
        () ->
            new HistoryStarter(
                ProcessState.RECORDINGS,
                () -> get(Recording.Factory.class),
                get(HistoryStores.class),
                get(GuardRegistry.class),
                get(JobRequests.class)));
    service(
        OpenDatabaseJobs.class,
        () ->
            new OpenDatabaseJobs(
                get(JobRequests.class), get(OpenConnections.class), () -> get(RepairJobs.class)));

    service(
        JournalModeSetup.class,
        () -> new JournalModeSetup(get(ConnectionFactory.class), get(Mounts.class)));
    service(
        JdbcOpener.class,
        () ->
            new JdbcOpener(
                get(ConnectionFactory.class),
                get(JournalModeSetup.class),
                get(IntegrityCheckScheduler.Factory.class),
                get(JobRequests.class),
                get(OpenConnections.class)));
    service(
        DatabaseOpener.class,
        () -> new DatabaseOpener(get(PooledDatabase.Factory.class), get(JobRequests.class)));
    factory(
        IntegrityCheckScheduler.Factory.class,
        (path, options) ->
            new IntegrityCheckScheduler(
                get(ContentCheck.class),
                get(GuardRegistry.class),
                get(JobRequests.class),
                get(OpenDatabaseJobs.class),
                path,
                options));
    factory(
        PooledDatabase.Factory.class,
        (path, jdbcUrl, options, keepOpen) ->
            new PooledDatabase(
                get(IntegrityCheckScheduler.Factory.class),
                get(OpenDatabaseJobs.class),
                get(DatabaseHalts.class),
                get(OpenPreconditions.class),
                get(JournalModeSetup.class),
                get(ConnectionFactory.class),
                get(DatabaseListeners.class),
                path,
                jdbcUrl,
                options,
                keepOpen));

    service(
        StoreOpener.class,
        () ->
            new StoreOpener(
                get(StoreFile.class),
                get(Store.Factory.class),
                get(ReadOnlyStoreDatabase.Factory.class),
                get(LazyDatabase.Factory.class),
                get(GuardedStore.Factory.class),
                get(JobRequests.class)));
    factory(
        LazyDatabase.Factory.class,
        (path, options) ->
            new LazyDatabase(
                get(DatabaseOpener.class),
                get(OpenDatabaseJobs.class),
                get(OpenPreconditions.class),
                get(PathChanges.class),
                path,
                options));
    factory(
        GuardedStore.Factory.class,
        (db, writable, store) ->
            new GuardedStore(
                get(StoreFile.class),
                get(GuardRegistry.class),
                get(RetiredGenerationReader.class),
                get(DatabaseListeners.class),
                db,
                writable,
                store));
  }
}
