package dev.walguard.domain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Tables;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/** A database in WAL mode with the note "n001", a program that uses walguard, and a plain one. */
public abstract class RetiredWalFixture {
  protected final IOException broken = new IOException("Input/output error");
  protected final World world = new World();
  protected final Disk disk = world.disk;
  protected final DatabaseFiles db = world.db;
  protected final App app = world.app();

  protected final Program gateway = world.machine.start("gateway");
  protected final Program other = world.machine.start("other");

  @BeforeEach
  protected void createDatabase() throws IOException {
    world.create(World.WAL + World.NOTES + World.notes(1, 1));
  }

  /** A plain connection that has joined the WAL, and has committed each note by itself. */
  protected Engine connect(Program program, String... bodies) throws IOException {
    Engine engine = program.connect(db.main());
    engine.rows("notes");
    for (String body : bodies) {
      engine.run(World.note(body));
    }
    return engine;
  }

  protected App.Guarded guarded(String... bodies) throws Refusal, IOException {
    App.Guarded connection = app.open();
    for (String body : bodies) {
      connection.write(World.note(body));
    }
    return connection;
  }

  /** Deletes the files named among "main", "wal" and "shm". */
  protected void delete(String files) {
    for (String file : files.split(" ")) {
      disk.delete(path(file));
    }
  }

  protected Path path(String file) {
    return Map.of("main", db.main(), "wal", db.wal(), "shm", db.shm()).get(file);
  }

  /** Gives the path to another database, whose one note is "restored". */
  protected void renameOver() throws IOException {
    Path copy = db.folder().resolve("copy");
    disk.write(copy, backup());
    disk.rename(copy, db.main());
  }

  protected static byte[] backup() throws IOException {
    return Tables.of(World.WAL + World.NOTES + World.note("restored")).sheets().bytes();
  }

  /** Writes what the file holds already. */
  protected void touch(Path file) throws IOException {
    disk.patch(file, 0, disk.read(file));
  }

  protected FileFacts facts(Path file) throws IOException {
    return other.port(FileLookup.class).stat(file).orElseThrow();
  }

  protected FileStamp stamp() throws IOException {
    return FileStamp.of(facts(db.main()));
  }

  protected WalReader.Log log(Path wal) throws IOException {
    return new FakeFormats().read(new ArrayBytes(disk.read(wal)));
  }

  protected List<CaptureStore.Stored> captures() throws IOException {
    return other.port(CaptureStore.class).list(db, true);
  }

  protected List<CaptureManifest> manifests() throws IOException {
    return captures().stream().map(capture -> capture.manifest().orElseThrow()).toList();
  }

  protected CaptureManifest onlyManifest() throws IOException {
    assertThat(manifests()).hasSize(1);
    return manifests().get(0);
  }

  /** The notes that a captured WAL gives when it is laid over that main file. */
  protected List<String> bodiesOf(Path main, Path wal) throws IOException {
    World elsewhere = new World();
    elsewhere.disk.write(db.main(), disk.read(main));
    elsewhere.disk.write(db.wal(), disk.read(wal));
    return elsewhere.bodies();
  }

  protected void pass(long millis) {
    world.machine.pass(Duration.ofMillis(millis));
  }

  protected long millisOf(Machine.Action action) throws Exception {
    Instant start = world.machine.now();
    action.run();
    return Duration.between(start, world.machine.now()).toMillis();
  }
}
