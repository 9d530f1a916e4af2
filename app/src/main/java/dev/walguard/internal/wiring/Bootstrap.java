package dev.walguard.internal.wiring;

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
import java.util.Map;
import java.util.function.Consumer;

/**
 * Builds the object graph of one {@code WalGuard} instance, and hands out its entry points. An
 * application can override the adapters, but not the services that are built on them.
 */
public final class Bootstrap {
  private static final class Defaults {
    static final Bootstrap INSTANCE =
        new Bootstrap(Home.resolve(), List.of(), List.of(), List.of());
  }

  private final Services services;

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

    ServicesModule platform = PlatformModules.of(Platform.current());
    ServicesModule common = new CommonModule(home, registration);
    // The modules that a connection needs come first.
    this.services =
        new Services(
            overrides.isEmpty() ? Map.of() : AdapterOverrides.adapters(platform, common, overrides),
            List.of(
                platform,
                common,
                new ApiServicesModule(listener, registration),
                new FileServicesModule(home.toAbsolutePath()),
                new GuardServicesModule(),
                new CheckServicesModule(),
                new JobServicesModule(),
                new RescueServicesModule(),
                new HistoryServicesModule(),
                new ChangeServicesModule(),
                new WatchServicesModule(),
                new UpkeepServicesModule()));
  }

  public static Bootstrap defaults() {
    return Defaults.INSTANCE;
  }

  public JdbcOpener jdbcOpener() {
    return services.get(JdbcOpener.class);
  }

  public DatabaseOpener databaseOpener() {
    return services.get(DatabaseOpener.class);
  }

  public StoreOpener storeOpener() {
    return services.get(StoreOpener.class);
  }

  public OpenPreconditions openPreconditions() {
    return services.get(OpenPreconditions.class);
  }

  public HolderSearch holderSearch() {
    return services.get(HolderSearch.class);
  }

  public Doctor doctor() {
    return services.get(Doctor.class);
  }

  public JobRequests jobRequests() {
    return services.get(JobRequests.class);
  }

  public RepairJobs repairJobs() {
    return services.get(RepairJobs.class);
  }

  public BackupJobs backupJobs() {
    return services.get(BackupJobs.class);
  }

  public HistoryJobs historyJobs() {
    return services.get(HistoryJobs.class);
  }

  public UpkeepJobs upkeepJobs() {
    return services.get(UpkeepJobs.class);
  }

  public Recording.Factory recordings() {
    return services.get(Recording.Factory.class);
  }

  public WatchLoop watchLoop() {
    return services.get(WatchLoop.class);
  }

  public Watcher watcher(
      Path database, Watcher.Settings settings, Progress stop, Consumer<Watcher.Notice> notices)
      throws IOException {
    return services
        .get(Watcher.Factory.class)
        .create(jobRequests().files(database), settings, stop, notices);
  }

  /** For the test that builds every service. */
  Services services() {
    return services;
  }
}
