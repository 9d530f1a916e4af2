package dev.walguard.domain.guard;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One guarded program on a machine in memory, and what the guard's tests do to it. */
public abstract class GuardTestBase {
  public static final IOException BROKEN = new IOException("Input/output error");

  public final World world = new World();
  public final Disk disk = world.disk;
  public final DatabaseFiles db = world.db;
  public final App app = world.app();

  /** A connection that has committed the note "a" to the WAL. */
  App.Guarded inWalMode() throws Exception {
    return writerOf(World.WAL + World.NOTES);
  }

  /** A connection that has committed the note "a" through a rollback journal. */
  App.Guarded inJournalMode() throws Exception {
    return writerOf(World.NOTES);
  }

  App.Guarded inMode(boolean wal) throws Exception {
    return wal ? inWalMode() : inJournalMode();
  }

  /** A connection that SQLite has opened, but whose guard has not been told so yet. */
  App.Guarded halfOpen(OpenMode openMode, Consumer<Event> listener) throws Exception {
    return new App.Guarded(
        app.get(ConnectionRegistrar.class).register(db, openMode, listener),
        app.program.connect(db.main()));
  }

  public void renameOver() throws IOException {
    Path copy = db.folder().resolve("copy");
    disk.write(copy, backup());
    disk.rename(copy, db.main());
  }

  void copyOver() throws IOException {
    disk.write(db.main(), backup());
  }

  void delete(String suffixes) {
    for (String suffix : suffixes.split(" ")) {
      disk.delete(sidecarState(suffix));
    }
  }

  Path sidecarState(String suffix) {
    return db.main().resolveSibling(db.name() + suffix);
  }

  /** Changes the main file's facts, and nothing in it. */
  void touch() throws IOException {
    disk.chmod(db.main(), true, true);
  }

  void later() {
    world.machine.pass(Duration.ofSeconds(1));
  }

  AtomicLong stopTheClock() {
    AtomicLong nanos = new AtomicLong(app.get(Time.class).nanos());
    app.program.hook(call -> call.name().equals("Time.nanos") ? nanos.get() : call.proceed());
    return nanos;
  }

  public void failNext(String call) {
    app.program.before(
        call,
        1,
        () -> {
          throw BROKEN;
        });
  }

  public void endFaults() {
    app.program.hook(Program.Call::proceed);
  }

  List<String> callsDuring(Machine.Action work) throws Exception {
    List<String> calls = new ArrayList<>();
    app.program.hook(
        call -> {
          calls.add(call.name());
          return call.proceed();
        });
    work.run();
    endFaults();
    return calls;
  }

  public boolean isLocked(Path file, LockRange range) throws IOException {
    try (OpenFile probe = world.machine.start("probe").open(file, false)) {
      return probe.lockedByAnother(range).isPresent();
    }
  }

  /** As an application does that copies its own files. */
  void dropSqlitesLocks() throws IOException {
    for (Path file : List.of(db.main(), db.shm())) {
      if (disk.exists(file)) {
        app.program.open(file, false).close();
      }
    }
  }

  /** Drops SQLite's own locks, which would hide the pin. */
  boolean isPinned() throws IOException {
    dropSqlitesLocks();
    return isLocked(db.main(), LockRange.SHARED);
  }

  /** A plain connection that has the WAL open, if there is one. */
  public Engine connectedOutsider() throws IOException {
    Engine outsider = world.outsider();
    outsider.joinWal(true);
    return outsider;
  }

  private App.Guarded writerOf(String schema) throws Exception {
    world.create(schema);
    App.Guarded connection = app.open();
    connection.write(World.note("a"));
    return connection;
  }

  private static byte[] backup() throws IOException {
    return Tables.of(World.NOTES + World.note("backup")).sheets().bytes();
  }
}
