package dev.walguard.internal;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.util.Modules;
import dev.walguard.Action;
import dev.walguard.domain.CaptureStore;
import dev.walguard.domain.Events;
import dev.walguard.domain.Ports;
import dev.walguard.domain.SessionPorts;
import dev.walguard.domain.Tools;
import dev.walguard.domain.diagnose.Doctor;
import dev.walguard.domain.generation.Intent;
import dev.walguard.domain.generation.Seat;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.Workshop;
import dev.walguard.internal.jdbc.Address;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.Alarms;
import dev.walguard.ports.Anchors;
import dev.walguard.ports.BackupRecords;
import dev.walguard.ports.Captures;
import dev.walguard.ports.Catalog;
import dev.walguard.ports.Copies;
import dev.walguard.ports.DamageRecords;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Descriptors;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Frames;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.Journals;
import dev.walguard.ports.Links;
import dev.walguard.ports.Mender;
import dev.walguard.ports.Merger;
import dev.walguard.ports.Mounts;
import dev.walguard.ports.OpenFiles;
import dev.walguard.ports.Overlays;
import dev.walguard.ports.PathChanges;
import dev.walguard.ports.RepairRecords;
import dev.walguard.ports.RowCounter;
import dev.walguard.ports.SchemaMaps;
import dev.walguard.ports.Scratches;
import dev.walguard.ports.Time;
import dev.walguard.ports.Watch;
import dev.walguard.ports.Workers;
import dev.walguard.ports.pages.Images;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One {@code WalGuard}'s adapters, listeners and extensions. */
public final class Wiring {
  private static final class Defaults {
    static final Wiring WIRING = new Wiring(Home.resolve(), List.of(), List.of(), List.of());
  }

  private final Ports ports;
  private final Consumer<Event> listener;
  private final List<Action> extensions;

  public Wiring(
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
            injector.getInstance(Descriptors.class),
            injector.getInstance(Mounts.class),
            injector.getInstance(Headers.class),
            injector.getInstance(Anchors.class),
            injector.getInstance(Alarms.class),
            injector.getInstance(Frames.class),
            injector.getInstance(Links.class),
            new CaptureStore(
                injector.getInstance(Captures.class),
                injector.getInstance(FileLookup.class),
                injector.getInstance(PathChanges.class),
                injector.getInstance(Time.class),
                home.toAbsolutePath(),
                Optional.empty()),
            injector.getInstance(DamageRecords.class),
            injector.getInstance(SchemaMaps.class),
            new Tools(
                injector.getInstance(Images.class),
                injector.getInstance(Overlays.class),
                injector.getInstance(Journals.class),
                injector.getInstance(Scratches.class),
                injector.getInstance(Copies.class),
                injector.getInstance(BackupRecords.class),
                injector.getInstance(RowCounter.class),
                injector.getInstance(RepairRecords.class),
                injector.getInstance(Catalog.class),
                injector.getInstance(Inspector.class),
                injector.getInstance(Mender.class),
                injector.getInstance(Merger.class),
                injector.getInstance(Workers.class)),
            new SessionPorts(
                injector.getInstance(SessionFiles.class), injector.getInstance(Spool.class)),
            injector.getInstance(EventLog.class),
            injector.getInstance(Time.class));
    List<Consumer<Event>> all = List.copyOf(listeners);
    this.listener = event -> all.forEach(each -> Events.notifyListener(each, event));
  }

  public static Wiring defaults() {
    return Defaults.WIRING;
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

  public GuardedConnection connect(Address address) throws SQLException {
    return GuardedConnection.open(this, address);
  }

  /** A seat at the file's guard. A reader that cannot be protected is checked, and gets none. */
  public Optional<Seat> guardConnection(DatabaseFiles db, Intent openMode) throws Refusal {
    if (!openMode.writable() && ports.files().whyUnprotected().isPresent()) {
      ThisProcess.GUARD_REGISTRY.check(ports, db.main(), openMode);
      return Optional.empty();
    }
    ThisProcess.registerExitHook();
    return Optional.of(ThisProcess.GUARD_REGISTRY.join(ports, db, openMode, listener));
  }

  public void registerExtensions(Connection connection) throws SQLException {
    for (Action extension : extensions) {
      extension.accept(connection);
    }
  }

  public Diagnosis diagnose(Path database, RepairOptions options) throws SQLException {
    return Refused.translating(
        database,
        () ->
            new Doctor(ports, ThisProcess.DESCRIPTOR_CACHE, watch(options))
                .diagnose(files(database), options.workDir()));
  }

  public Workshop workshop(Path database, RepairOptions options) throws IOException {
    return new Workshop(
        ports,
        ThisProcess.DESCRIPTOR_CACHE,
        files(database),
        options,
        watch(options),
        List.of(listener, ThisProcess::notifyListeners));
  }

  public void announce(Event.Type type, Path database, Optional<Cause> cause, String message) {
    new Events(ports)
        .publish(
            new Event(ports.time().now(), type, database, cause, message, Optional.empty()),
            List.of(listener, ThisProcess::notifyListeners));
  }

  private static Watch watch(RepairOptions options) {
    return new Following(options.progress(), Thread.currentThread());
  }
}
