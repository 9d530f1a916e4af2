package dev.walguard.domain;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.ConnectionRegistrar;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.usecase.BackupJobs;
import dev.walguard.domain.usecase.RepairJobs;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A program with the domain wired to the fakes, as the API wires it to the adapters. */
public final class App {
  public final Program program;
  private final ObjectGraph graph;
  public final DescriptorCache descriptorCache = new DescriptorCache(() -> {});
  public final List<Event> events = new ArrayList<>();
  public final AtomicInteger deferrals = new AtomicInteger();
  public final GuardRegistry guards =
      new GuardRegistry(events::add, () -> {}, deferrals::incrementAndGet);
  public Progress progress = Progress.NONE;
  private final World world;

  App(World world, Program program) {
    this.world = world;
    this.program = program;
    this.graph = new ObjectGraph(program, descriptorCache, guards);
    graph.add(graph.build(CaptureLocator.class, World.HOME));
  }

  /** This program's port, service or factory of the given type. */
  public <T> T get(Class<T> type) {
    return graph.get(type);
  }

  /** Builds an object from this program's collaborators, followed by these arguments. */
  public <T> T build(Class<T> type, Object... arguments) {
    return graph.build(type, arguments);
  }

  /** A sink that adds the database's events to {@link #events}, without logging them. */
  public EventSink sink() {
    return get(EventPublisher.class).deferredSinkFor(world.db.main(), events::add);
  }

  public Guarded open() throws Refusal, IOException {
    return open(OpenMode.WRITE);
  }

  /** As with {@code onLoss=heal}. */
  public Guarded openHealing() throws Refusal, IOException {
    return open(new OpenMode(true, true, false, true));
  }

  public Guarded open(OpenMode openMode) throws Refusal, IOException {
    return open(world.db.main(), openMode);
  }

  public Guarded open(Path database, OpenMode openMode) throws Refusal, IOException {
    ConnectionGuard connectionGuard =
        get(ConnectionRegistrar.class).register(resolved(database), openMode, event -> {});
    Guarded connection = new Guarded(connectionGuard, program.connect(database));
    try {
      connectionGuard.opened(connection.engine, false);
      return connection;
    } catch (Refusal refusal) {
      connection.close();
      throw refusal;
    }
  }

  private DatabaseFiles resolved(Path database) throws Refusal {
    try {
      return new DatabaseFiles(get(FileLookup.class).resolve(database));
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(database, e);
    }
  }

  public Jobs jobs(RepairOptions options) {
    return jobs(world.db, options);
  }

  public Jobs jobs(DatabaseFiles db, RepairOptions options) {
    return new Jobs(
        get(RepairJobs.class),
        get(BackupJobs.class),
        new JobRequest(
            db,
            options,
            progress,
            get(EventPublisher.class).sinkFor(db.main(), List.of(events::add))));
  }

  public Jobs jobs() {
    return jobs(RepairOptions.defaults());
  }

  public Jobs acceptingLoss() {
    return jobs(RepairOptions.builder().acceptLoss(true).build());
  }

  public RescueReport rescue(String... generations) throws Refusal {
    return jobs().rescue(RescueOptions.builder().addGenerations(generations).build());
  }

  public Diagnosis diagnose() throws Refusal, IOException {
    return get(Doctor.class).diagnose(world.db, progress, Optional.empty());
  }

  public DatabaseState state() {
    return guards.state(world.db.main());
  }

  public List<Event.Type> eventTypes() {
    return events.stream().map(Event::type).toList();
  }

  /** The files that it has open once the descriptor cache has closed all that it can. */
  public List<Path> openFiles() {
    descriptorCache.sweep();
    return program.openFiles();
  }

  /** A connection that calls its guard at the same points as the JDBC driver. */
  public record Guarded(ConnectionGuard connectionGuard, Engine engine) implements AutoCloseable {
    public void write(String script) throws Refusal, IOException {
      connectionGuard.beforeWrite(engine);
      commit(script);
    }

    /** What follows the check before a write. */
    public void commit(String script) throws Refusal, IOException {
      connectionGuard.committing();
      try {
        engine.run(script);
      } catch (EngineFailure e) {
        failed(Classifier.ofSystemFailure(e));
        throw e;
      }
      connectionGuard.afterCommit(engine);
    }

    public void failed(Cause cause) throws Refusal {
      connectionGuard.afterFailure(cause, true, engine);
    }

    public List<String> rows(String table) throws Refusal, IOException {
      connectionGuard.beforeRead();
      List<String> rows = engine.rows(table);
      connectionGuard.afterRead();
      return rows;
    }

    public void checkpoint() throws Refusal, IOException {
      connectionGuard.beforeWrite(engine);
      engine.checkpoint();
      connectionGuard.afterCommit(engine);
    }

    @Override
    public void close() throws Refusal, IOException {
      connectionGuard.beforeClose(engine);
      connectionGuard.close(engine::close);
    }
  }
}
