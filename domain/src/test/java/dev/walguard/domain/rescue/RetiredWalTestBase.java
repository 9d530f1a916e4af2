package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A test fixture with a database, and methods that leave retired generations beside it. */
public abstract class RetiredWalTestBase {
  public static final String TAGS = "CREATE TABLE tags(id INTEGER PRIMARY KEY, name TEXT);";
  public static final String TWO_TABLES = World.NOTES + TAGS + World.notes(1, 2);
  public static final String INDEXED = World.NOTES + World.BY_BODY + World.notes(1, 1);
  public static final RepairOptions DRY = RepairOptions.builder().dryRun(true).build();
  public static final IOException BROKEN = new IOException("Input/output error");

  public final World world = new World();
  public final Disk disk = world.disk;
  public final DatabaseFiles db = world.db;
  public final App app = world.app();

  public static String tag(int id, String name) {
    return "INSERT INTO tags VALUES (" + id + ", '" + name + "');";
  }

  public static WalReader.Log log(byte[] wal) throws IOException {
    return new FakeFormats().read(new ArrayBytes(wal));
  }

  public static String name(byte[] wal) throws IOException {
    return "%016x".formatted(log(wal).salts());
  }

  public static WalReader.WalIndex index(byte[] wal, long backfilled, long attempted)
      throws IOException {
    return new WalReader.WalIndex(
        log(wal).salts(), log(wal).committed().size(), backfilled, attempted);
  }

  public static RescuedGeneration only(RescueReport report) {
    assertThat(report.generations()).hasSize(1);
    return report.generations().get(0);
  }

  public static List<RescuedGeneration.Action> actions(RescueReport report) {
    return report.generations().stream().map(RescuedGeneration::action).toList();
  }

  public void create(String script) throws IOException {
    world.create(World.WAL + script);
  }

  /** The WAL that these commits would make beside the main file as it is now. */
  public byte[] wal(String... commits) throws IOException {
    return continued(new byte[0], commits);
  }

  public byte[] continued(byte[] wal, String... commits) throws IOException {
    DatabaseFiles twin = new DatabaseFiles(disk.folder(Path.of("/twin")).resolve("twin.db"));
    disk.write(twin.main(), disk.read(db.main()));
    disk.write(twin.wal(), wal);
    Program writer = world.machine.start("twin");
    Engine engine = writer.connect(twin.main());
    for (String commit : commits) {
      engine.run(commit);
    }
    writer.kill();
    byte[] written = disk.read(twin.wal());
    disk.delete(twin.folder());
    return written;
  }

  /** Copies these frames into the main file, as a checkpoint does. */
  public void backfill(byte[] wal, int... frames) throws IOException {
    for (int number : frames) {
      WalReader.Frame frame = log(wal).committed().get(number);
      disk.patch(
          db.main(),
          (frame.page() - 1) * Sheets.PAGE_SIZE,
          new ArrayBytes(wal).read(frame.offset(), Sheets.PAGE_SIZE));
    }
  }

  public FileStamp stamp() throws IOException {
    return FileStamp.of(app.get(FileLookup.class).stat(db.main()).orElseThrow());
  }

  /** The loss was seen, and nothing says which state of the main file the frames belong on. */
  public ImmutableCaptureManifest.Builder seen() throws IOException {
    return CaptureManifest.builder()
        .time(app.get(Time.class).now())
        .cause("deleted_wal")
        .witnessed(true)
        .main(stamp());
  }

  public ImmutableCaptureManifest.Builder unseen() throws IOException {
    return seen().witnessed(false);
  }

  /** The frames belong on the main file as it is now. */
  public ImmutableCaptureManifest.Builder based() throws IOException {
    return unseen().base(new SidecarLinkStore.Baseline(stamp(), Optional.empty()));
  }

  public Path capture(byte[] wal, ImmutableCaptureManifest.Builder manifest) throws IOException {
    return save(wal, manifest, Optional.empty());
  }

  public Path captureWithMain(byte[] wal, ImmutableCaptureManifest.Builder manifest)
      throws IOException {
    return save(wal, manifest, Optional.of(new ArrayBytes(disk.read(db.main()))));
  }

  /** Puts the WAL at its path, with kept links whose baseline is the main file as it is now. */
  public SidecarLinkStore.LinkPair keep(byte[] wal, WalReader.WalIndex index) throws IOException {
    disk.write(db.wal(), wal);
    disk.write(db.shm(), FakeFormats.index(index));
    SidecarLinkStore.LinkPair kept =
        app.get(SidecarLinkStore.class)
            .createLinks(
                db,
                Disk.OWNER,
                app.get(FileLookup.class).identity(db.wal()).orElseThrow(),
                app.get(FileLookup.class).identity(db.shm()));
    app.get(SidecarLinkStore.class)
        .setBaseline(kept, Disk.OWNER, new SidecarLinkStore.Baseline(stamp(), Optional.empty()));
    return kept;
  }

  /** Only kept links have the WAL. */
  public SidecarLinkStore.LinkPair lose(byte[] wal) throws IOException {
    SidecarLinkStore.LinkPair kept = keep(wal, index(wal, 0, 0));
    world.deleteSidecars();
    return kept;
  }

  /**
   * Both sides have committed, and the main file is their ancestor. Returns the retired one's name.
   */
  public String split(String base, String retired, String current) throws IOException {
    create(base);
    byte[] wal = wal(retired);
    lose(wal);
    world.outsideCrashesAfter(current);
    return name(wal);
  }

  /**
   * Like {@code split}, but the current generation has checkpointed, so no common ancestor is left.
   */
  public String splitWithoutAncestor(String base, String retired, String current)
      throws IOException {
    create(base);
    byte[] wal = wal(retired);
    capture(wal, based().witnessed(true));
    world.outsideWrites(current);
    return name(wal);
  }

  public void touchMain() throws IOException {
    disk.chmod(db.main(), true, true);
  }

  public void replaceMain() throws IOException {
    byte[] content = disk.read(db.main());
    disk.delete(db.main());
    disk.write(db.main(), content);
  }

  public void zeroRoot(String tree) throws IOException {
    world.save(world.sheets().set(world.sheets().root(tree), Sheet.ZEROED));
  }

  public void corruptCapture(Path capture) throws IOException {
    disk.patch(
        capture.resolve(CopyStore.WAL),
        disk.read(capture.resolve(CopyStore.WAL)).length,
        new byte[] {1});
  }

  public void mark(Path capture, CaptureStore.State state) throws IOException {
    app.get(CaptureLocator.class)
        .setStatus(capture, Disk.OWNER, new CaptureStore.CaptureStatus(state, Optional.empty()));
  }

  public List<CaptureStore.State> states() throws IOException {
    return app.get(CaptureLocator.class).list(db, false).stream()
        .map(stored -> stored.status().state())
        .toList();
  }

  public RetiredGenerations readGenerations() throws IOException {
    return app.get(RetiredGenerationReader.class)
        .read(db, app.get(RetiredGenerationReader.class).retiredLinks(db), List.of(), false);
  }

  public RescueReport rescue(RepairOptions job, String... names) throws Refusal {
    return app.jobs(job).rescue(RescueOptions.builder().job(job).addGenerations(names).build());
  }

  public List<String> eventMessages(Event.Type type) {
    return app.events.stream().filter(event -> event.type() == type).map(Event::message).toList();
  }

  private Path save(byte[] wal, ImmutableCaptureManifest.Builder manifest, Optional<Bytes> main)
      throws IOException {
    return app.get(CaptureLocator.class)
        .save(db, Disk.OWNER, WalCapturer.describe(manifest, log(wal)), new ArrayBytes(wal), main);
  }
}
