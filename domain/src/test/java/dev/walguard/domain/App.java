package dev.walguard.domain;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.doctor.Doctor;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.usecase.DatabaseJobs;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A program with the domain wired to the fakes, as the API wires it to the adapters. */
public final class App {
  public final Program program;
  public final Ports ports;
  public final DescriptorCache descriptorCache = new DescriptorCache(() -> {});
  public final List<Event> events = new ArrayList<>();
  public final GuardRegistry guards = new GuardRegistry(descriptorCache, events::add);
  public Progress progress = Progress.NONE;
  private final World world;

  App(World world, Program program) {
    this.world = world;
    this.program = program;
    this.ports =
        new Ports(
            program.port(FileLookup.class),
            program.port(OpenFiles.class),
            program.port(PathChanges.class),
            program.port(OpenFileScanner.class),
            program.port(Mounts.class),
            program.port(HeaderReader.class),
            program.port(PinConnections.class),
            program.port(FileChangeNotifier.class),
            program.port(WalReader.class),
            program.port(SidecarLinkStore.class),
            new CaptureLocator(
                program.port(CaptureStore.class),
                program.port(FileLookup.class),
                program.port(PathChanges.class),
                program.port(Time.class),
                World.HOME,
                Optional.empty()),
            program.port(DamageRecords.class),
            program.port(SchemaMaps.class),
            new Tools(
                program.port(PageFiles.class),
                program.port(JournalReader.class),
                program.port(JournalWriter.class),
                program.port(ScratchSpace.class),
                program.port(CopyStore.class),
                program.port(BackupRecords.class),
                program.port(RowCounter.class),
                program.port(RepairRecords.class),
                program.port(SchemaReader.class),
                program.port(IntegrityChecker.class),
                program.port(SqlRepairs.class),
                program.port(Merger.class),
                program.port(Workers.class)),
            new SessionPorts(program.port(SessionFiles.class), program.port(Spool.class)),
            program.port(EventLog.class),
            program.port(Time.class));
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
        guards.register(ports, resolved(database), openMode, event -> {});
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
      return new DatabaseFiles(ports.lookup().resolve(database));
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(database, e);
    }
  }

  public DatabaseJobs jobs(RepairOptions options) {
    return new DatabaseJobs(
        ports, descriptorCache, world.db, options, progress, List.of(events::add));
  }

  public DatabaseJobs jobs() {
    return jobs(RepairOptions.defaults());
  }

  public DatabaseJobs acceptingLoss() {
    return jobs(RepairOptions.builder().acceptLoss(true).build());
  }

  public RescueReport rescue(String... generations) throws Refusal {
    return jobs().rescue(RescueOptions.builder().addGenerations(generations).build());
  }

  public Diagnosis diagnose() throws Refusal, IOException {
    return new Doctor(ports, descriptorCache, progress).diagnose(world.db, Optional.empty());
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
