package dev.walguard.internal.wiring;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.util.Modules;
import dev.walguard.Action;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.recording.Recording;
import dev.walguard.domain.upkeep.UpkeepJobs;
import dev.walguard.domain.usecase.BackupJobs;
import dev.walguard.domain.usecase.HistoryJobs;
import dev.walguard.domain.usecase.RepairJobs;
import dev.walguard.domain.watch.WatchLoop;
import dev.walguard.domain.watch.Watcher;
import dev.walguard.internal.Home;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.Platform;
import dev.walguard.internal.pool.DatabaseOpener;
import dev.walguard.internal.pool.JdbcOpener;
import dev.walguard.internal.sessions.StoreOpener;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.sqlite.engine.Connections;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the object graph of one {@code WalGuard} instance with Guice, and hands out its entry
 * points.
 *
 * <p>There are two injectors. The first binds the ports, and is the only one that an application
 * can override. The second builds the services on those ports, each when it is first needed.
 */
public final class Bootstrap {
  private static final class Defaults {
    static final Bootstrap INSTANCE =
        new Bootstrap(Home.resolve(), List.of(), List.of(), List.of());
  }

  private final Injector services;

  public Bootstrap(
      Path home,
      List<com.google.inject.Module> overrides,
      List<Consumer<Event>> listeners,
      List<Action> extensions) {
    List<Action> actions = List.copyOf(extensions);
    Connections.Extensions registration =
        connection -> {
          for (Action action : actions) {
            action.accept(connection);
          }
        };
    List<Consumer<Event>> all = List.copyOf(listeners);
    Consumer<Event> listener =
        event -> all.forEach(each -> EventPublisher.notifyListener(each, event));

    Injector adapters =
        Guice.createInjector(
            Modules.override(
                    new CommonModule(home, registration), PlatformModules.of(Platform.current()))
                .with(overrides));
    this.services =
        Guice.createInjector(
            new PortsModule(adapters),
            new FileServicesModule(home.toAbsolutePath()),
            new CheckServicesModule(),
            new GuardServicesModule(),
            new JobServicesModule(),
            new RescueServicesModule(),
            new WatchServicesModule(),
            new HistoryServicesModule(),
            new ChangeServicesModule(),
            new UpkeepServicesModule(),
            new ApiServicesModule(listener, registration));
  }

  public static Bootstrap defaults() {
    return Defaults.INSTANCE;
  }

  public JdbcOpener jdbcOpener() {
    return services.getInstance(JdbcOpener.class);
  }

  public DatabaseOpener databaseOpener() {
    return services.getInstance(DatabaseOpener.class);
  }

  public StoreOpener storeOpener() {
    return services.getInstance(StoreOpener.class);
  }

  public OpenPreconditions openPreconditions() {
    return services.getInstance(OpenPreconditions.class);
  }

  public HolderSearch holderSearch() {
    return services.getInstance(HolderSearch.class);
  }

  public Doctor doctor() {
    return services.getInstance(Doctor.class);
  }

  public JobRequests jobRequests() {
    return services.getInstance(JobRequests.class);
  }

  public RepairJobs repairJobs() {
    return services.getInstance(RepairJobs.class);
  }

  public BackupJobs backupJobs() {
    return services.getInstance(BackupJobs.class);
  }

  public HistoryJobs historyJobs() {
    return services.getInstance(HistoryJobs.class);
  }

  public UpkeepJobs upkeepJobs() {
    return services.getInstance(UpkeepJobs.class);
  }

  public Recording.Factory recordings() {
    return services.getInstance(Recording.Factory.class);
  }

  public WatchLoop watchLoop() {
    return services.getInstance(WatchLoop.class);
  }

  public Watcher watcher(
      Path database, Watcher.Settings settings, Progress stop, Consumer<Watcher.Notice> notices)
      throws IOException {
    return services
        .getInstance(Watcher.Factory.class)
        .create(jobRequests().files(database), settings, stop, notices);
  }

  /** For the test that builds every service. */
  Injector services() {
    return services;
  }
}
