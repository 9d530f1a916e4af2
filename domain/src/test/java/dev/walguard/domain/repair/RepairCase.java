package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.Jobs;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.ImmutableFileHeader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/**
 * A test fixture with a database to damage and a program to repair it. No test may leave a file
 * open or a temporary folder behind.
 */
public abstract class RepairCase {
  protected static final Path TEMPORARY = FakeScratchSpace.TEMPORARY;
  protected static final Path NEW = TEMPORARY.resolve("new.db");
  protected static final String SEARCH =
      "CREATE VIRTUAL TABLE search USING fts5(body); INSERT INTO search VALUES ('a'); INSERT INTO search VALUES ('b'); INSERT INTO search VALUES ('c');";

  protected final World world = new World();
  protected final Disk disk = world.disk;
  protected final DatabaseFiles db = world.db;
  protected final App app = world.app();
  private final Map<String, Program.Hook> stubs = new HashMap<>();

  protected RepairCase() {
    app.program.hook(call -> stubs.getOrDefault(call.name(), Program.Call::proceed).around(call));
  }

  @AfterEach
  protected void nothingIsLeftBehind() {
    assertThat(app.openFiles()).as("files left open").isEmpty();
    assertThat(disk.snapshot(Path.of("/")).keySet())
        .as("scratch left behind")
        .noneMatch(path -> path.toString().matches(".*scratch.+"));
  }

  protected static ImmutableRepairOptions.Builder options() {
    return RepairOptions.builder();
  }

  protected Jobs dryRun() {
    return app.jobs(options().dryRun(true).build());
  }

  protected void stub(String call, Program.Hook answer) {
    stubs.put(call, answer);
  }

  protected void stubOnce(String call, Program.Hook answer) {
    stub(
        call,
        first -> {
          stubs.remove(call);
          return answer.around(first);
        });
  }

  protected void failOnce(String call, IOException failure) {
    stubOnce(
        call,
        first -> {
          throw failure;
        });
  }

  protected void freeSpace(long bytes) {
    stub("FileLookup.space", call -> Optional.of(new FileLookup.Space(bytes, 1L << 40)));
  }

  protected static IntegrityChecker.Inspection complaint(
      IntegrityChecker.Topic topic, String object, String text) {
    return new IntegrityChecker.Inspection(
        List.of(new IntegrityChecker.Complaint(topic, object, text)), List.of(), false);
  }

  /** The stages that jobs report from now on. */
  protected List<String> stages() {
    List<String> stages = new ArrayList<>();
    app.progress = (stage, done, total) -> stages.add(stage);
    return stages;
  }

  protected void cancelAt(String stage) {
    app.progress =
        new Progress() {
          private boolean reached;

          @Override
          public void update(String now, long done, long total) {
            reached |= now.equals(stage);
          }

          @Override
          public boolean cancelled() {
            return reached;
          }
        };
  }

  protected void notes(int count) throws IOException {
    world.create(World.NOTES + World.notes(1, count));
  }

  protected static List<String> bodies(int from, int to) {
    return IntStream.rangeClosed(from, to).mapToObj("n%03d"::formatted).toList();
  }

  /** Three notes, of which the index lacks the last. */
  protected void staleIndex(String first) throws IOException {
    world.create(first + World.NOTES + World.BY_BODY + World.notes(1, 3));
    dropLastEntry("by_body");
  }

  /** Twelve notes, of which the fifth to the eighth are gone. */
  protected void lostLeaf() throws IOException {
    notes(12);
    zeroLeaf("notes", 1);
  }

  protected void zeroLeaf(String tree, int leaf) throws IOException {
    Sheets sheets = world.sheets();
    world.save(sheets.set(sheets.leaves(tree).get(leaf), Sheet.ZEROED));
  }

  protected void header(UnaryOperator<ImmutableFileHeader.Builder> change) throws IOException {
    Sheets sheets = world.sheets();
    sheets.header = change.apply(sheets.header.toBuilder()).build();
    world.save(sheets);
  }

  protected void editPage(int page, Consumer<List<Entry>> change) throws IOException {
    Sheets sheets = world.sheets();
    List<Entry> entries = new ArrayList<>(sheets.tree(page).entries());
    change.accept(entries);
    world.save(sheets.set(page, sheets.tree(page).with(entries)));
  }

  protected void editFirstLeaf(String tree, Consumer<List<Entry>> change) throws IOException {
    editPage(world.sheets().leaves(tree).get(0), change);
  }

  protected void dropLastEntry(String tree) throws IOException {
    editFirstLeaf(tree, entries -> entries.remove(entries.size() - 1));
  }

  protected static byte[] bytesOf(String script) throws IOException {
    return Tables.of(script).sheets().bytes();
  }

  protected byte[] content() throws IOException {
    return Tables.content(disk, db.main());
  }

  /** A hot journal that puts back these pages of the content. */
  protected void journal(boolean own, byte[] content, int... pages) throws IOException {
    BitSet numbers = new BitSet();
    IntStream.of(pages).forEach(numbers::set);
    disk.write(
        db.journal(), FakeFormats.journal(own, new ArrayBytes(content), Sheets.PAGE_SIZE, numbers));
  }

  /** A program commits a note, loses its WAL, and is killed. */
  protected void retireGeneration() throws Exception {
    App victim = world.app();
    victim.open().write(World.note("retired"));
    world.deleteSidecars();
    victim.program.kill();
  }

  protected void rememberSchema() throws IOException {
    try (Engine engine = world.outsider()) {
      app.get(SchemaMaps.class).write(db, Disk.OWNER, engine.schemaMap().orElseThrow());
    }
  }

  protected Path backUp() throws Refusal {
    return world.app().jobs().backup(Optional.empty()).copy();
  }

  protected Event lastEvent() {
    return app.events.get(app.events.size() - 1);
  }

  protected Refusal refusedUnchanged(
      Cause cause, org.assertj.core.api.ThrowableAssert.ThrowingCallable work) {
    Map<Path, String> before = world.files();
    Refusal refusal = World.assertRefused(cause, work);
    assertThat(world.files()).isEqualTo(before);
    return refusal;
  }
}
