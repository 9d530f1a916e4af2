package dev.walguard.domain.session;

import static dev.walguard.domain.session.StoreFixture.failure;
import static dev.walguard.domain.session.StoreFixture.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.LockRange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReadOnlyStoreDatabaseTest {
  private final StoreFixture fixture = new StoreFixture();
  private final World world = fixture.world;
  private final App app = fixture.app;
  private final ReadOnlyStoreDatabase reading =
      app.get(ReadOnlyStoreDatabase.Factory.class).create(world.db);
  private final Store store =
      app.get(Store.Factory.class).create(world.db, reading, fixture.detachments::add);

  private void saveStore() throws IOException {
    fixture.appendTexts("a");
    world.create(World.WAL + World.NOTES);
    fixture.rows.saveAs(world.disk, world.db.main());
  }

  /** Reads the store, which must leave no trace, and says how it was opened. */
  private List<Object> waysOfReading(boolean repeatable) throws IOException {
    List<Object> ways = new ArrayList<>();
    app.program.hook(
        call -> {
          if (call.name().equals("SessionFiles.read")) {
            ways.add(call.arguments().get(1));
          }
          return call.proceed();
        });
    Map<Path, String> before = world.disk.snapshot(Path.of("/"));

    long messages = reading.read(repeatable, rows -> rows.stats().messages());

    assertThat(messages).isEqualTo(1);
    assertThat(world.disk.snapshot(Path.of("/"))).isEqualTo(before);
    return ways;
  }

  @Test
  void aStoreThatNobodyHasOpenIsReadInPlaceIfTheWorkCanBeRepeated() throws IOException {
    saveStore();

    assertThat(waysOfReading(true)).containsExactly(IntegrityChecker.Reading.MAIN_FILE_ONLY);
    assertThat(waysOfReading(false)).containsExactly(IntegrityChecker.Reading.COPY);
  }

  @Test
  void aStoreInUseIsReadAsAnyReaderDoesEvenDuringACheckpoint() throws IOException {
    saveStore();
    Engine other = world.outsider();
    other.run(World.note("x"));
    other.hold(LockRange.MAIN_FILE_READER);

    assertThat(waysOfReading(false)).containsExactly(IntegrityChecker.Reading.SHARED);
  }

  @Test
  void aWalLeftByACrashIsAppliedToACopy() throws IOException {
    fixture.appendTexts("a");
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.note("x"));
    fixture.rows.saveAs(world.disk, world.db.main());

    assertThat(waysOfReading(true)).containsExactly(IntegrityChecker.Reading.COPY);
  }

  @Test
  void aHotJournalIsRolledBackOnACopy() throws IOException {
    saveStore();
    byte[] content = world.disk.read(world.db.main());
    world.disk.write(
        world.db.journal(),
        FakeFormats.journal(
            false, new ArrayBytes(content), Sheets.PAGE_SIZE, BitSet.valueOf(new long[] {0b10})));
    world.save(world.sheets());

    assertThat(waysOfReading(true)).containsExactly(IntegrityChecker.Reading.COPY);
  }

  @Test
  void readingAnIdleStoreNeedsNoSpaceForACopy() throws IOException {
    saveStore();
    world.disk.capacity = world.disk.used();

    store.prepare(false);
    store.prepare(true);
    store.rebuildIndex(false);

    assertThat(store.transcript("s", Optional.empty(), 9))
        .extracting(Message::id)
        .containsExactly("a");
    assertThat(store.search(Search.of("a").build(), false))
        .extracting(Hit::snippet)
        .containsExactly("a");
  }

  @Test
  void aWriteIsRefusedAndNotSpooled() throws IOException {
    saveStore();

    assertThat(refusalOf(() -> store.append(List.of(), List.of())))
        .hasMessage("[read_only] /data/app.db was opened read-only, so nothing was written.");
    assertThat(world.disk.list(world.db.folder())).containsExactly(world.db.main());
  }

  @Test
  void aMissingStoreIsNotCreated() throws IOException {
    assertThat(refusalOf(() -> store.prepare(false)))
        .hasMessageEndingWith("/data/app.db does not exist.");
    assertThat(world.disk.list(world.db.folder())).isEmpty();
  }

  @Test
  void aStoreWhoseDeletedWalIsHeldIsRefused() throws IOException {
    saveStore();
    world.outsider().run(World.note("x"));
    world.deleteSidecars();

    assertThat(refusalOf(() -> store.prepare(false)).kind()).isEqualTo(Cause.DELETED_WAL);
  }

  @Test
  void aFailureHasTheCauseOfItsRefusalOrOfItsCode() {
    assertThat(reading.causeOf(new StoreDatabase.Refused(new Refusal(Cause.UNKNOWN, "too new"))))
        .isEqualTo(Cause.UNKNOWN);
    assertThat(reading.causeOf(failure(5, ""))).isEqualTo(Cause.LOCKED);
  }
}
