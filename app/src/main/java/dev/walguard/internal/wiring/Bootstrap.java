package dev.walguard.internal.wiring;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.util.Modules;
import dev.walguard.Action;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.Ports;
import dev.walguard.domain.SessionPorts;
import dev.walguard.domain.Tools;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.usecase.DatabaseJobs;
import dev.walguard.internal.Home;
import dev.walguard.internal.InterruptibleProgress;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.model.Cause;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.PinConnections;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.EventLog;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Builds the adapters of one {@code WalGuard} instance with Guice, and holds them together with its
 * listeners and extensions. It also creates the connections and jobs that use them.
 */
public final class Bootstrap {
  private static final class Defaults {
    static final Bootstrap INSTANCE =
        new Bootstrap(Home.resolve(), List.of(), List.of(), List.of());
  }

  private final Ports ports;
  private final Consumer<Event> listener;
  private final List<Action> extensions;

  public Bootstrap(
      Path home,
      List<com.google.inject.Module> overrides,
      List<Consumer<Event>> listeners,
      List<Action> extensions) {
    this.extensions = List.copyOf(extensions);
    Platform platform = Platform.named(System.getProperty("os.name", ""));
    Injector injector =
        Guice.createInjector(
            Modules.override(new CommonModule(home, this::registerExtensions), platform.module())
                .with(overrides));
    this.ports =
        new Ports(
            injector.getInstance(FileLookup.class),
            injector.getInstance(OpenFiles.class),
            injector.getInstance(PathChanges.class),
            injector.getInstance(OpenFileScanner.class),
            injector.getInstance(Mounts.class),
            injector.getInstance(HeaderReader.class),
            injector.getInstance(PinConnections.class),
            injector.getInstance(FileChangeNotifier.class),
            injector.getInstance(WalReader.class),
            injector.getInstance(SidecarLinkStore.class),
            new CaptureLocator(
                injector.getInstance(CaptureStore.class),
                injector.getInstance(FileLookup.class),
                injector.getInstance(PathChanges.class),
                injector.getInstance(Time.class),
                home.toAbsolutePath(),
                Optional.empty()),
            injector.getInstance(DamageRecords.class),
            injector.getInstance(SchemaMaps.class),
            new Tools(
                injector.getInstance(PageFiles.class),
                injector.getInstance(JournalReader.class),
                injector.getInstance(JournalWriter.class),
                injector.getInstance(ScratchSpace.class),
                injector.getInstance(CopyStore.class),
                injector.getInstance(BackupRecords.class),
                injector.getInstance(RowCounter.class),
                injector.getInstance(RepairRecords.class),
                injector.getInstance(SchemaReader.class),
                injector.getInstance(IntegrityChecker.class),
                injector.getInstance(SqlRepairs.class),
                injector.getInstance(Merger.class),
                injector.getInstance(Workers.class)),
            new SessionPorts(
                injector.getInstance(SessionFiles.class), injector.getInstance(Spool.class)),
            injector.getInstance(EventLog.class),
            injector.getInstance(Time.class));
    List<Consumer<Event>> all = List.copyOf(listeners);
    this.listener = event -> all.forEach(each -> EventPublisher.notifyListener(each, event));
  }

  public static Bootstrap defaults() {
    return Defaults.INSTANCE;
  }

  public Consumer<Event> listener() {
    return listener;
  }

  public Ports ports() {
    return ports;
  }

  public DatabaseFiles files(Path database) throws IOException {
    return new DatabaseFiles(ports.lookup().resolve(database));
  }

  public GuardedConnection connect(JdbcUrl jdbcUrl) throws SQLException {
    return GuardedConnection.open(this, jdbcUrl);
  }

  /**
   * Returns the guard for a new connection to the database. On a system where walguard cannot
   * protect databases, a read-only connection gets only the checks before an open, and no guard.
   */
  public Optional<ConnectionGuard> guardConnection(DatabaseFiles db, OpenMode openMode)
      throws Refusal {
    if (!openMode.writable() && ports.files().whyUnprotected().isPresent()) {
      ProcessState.GUARD_REGISTRY.check(ports, db.main(), openMode);
      return Optional.empty();
    }
    ProcessState.registerExitHook();
    return Optional.of(ProcessState.GUARD_REGISTRY.register(ports, db, openMode, listener));
  }

  public void registerExtensions(Connection connection) throws SQLException {
    for (Action extension : extensions) {
      extension.accept(connection);
    }
  }

  public Diagnosis diagnose(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database,
        () ->
            new Doctor(ports, ProcessState.DESCRIPTOR_CACHE, progress(options))
                .diagnose(files(database), options.workDir()));
  }

  public DatabaseJobs jobs(Path database, RepairOptions options) throws IOException {
    return new DatabaseJobs(
        ports,
        ProcessState.DESCRIPTOR_CACHE,
        files(database),
        options,
        progress(options),
        List.of(listener, ProcessState::notifyListeners));
  }

  public void announce(Event.Type type, Path database, Optional<Cause> cause, String message) {
    new EventPublisher(ports)
        .publish(
            new Event(ports.time().now(), type, database, cause, message, Optional.empty()),
            List.of(listener, ProcessState::notifyListeners));
  }

  private static Progress progress(RepairOptions options) {
    return new InterruptibleProgress(options.progress(), Thread.currentThread());
  }
}
