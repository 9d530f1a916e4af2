package dev.walguard.domain.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the repeated saving of a deleted main file whose program keeps committing. */
class LostMainFileSaverTest extends RetiredWalFixture {
  private Engine engine;
  private OpenFile main;
  private Optional<OpenFile> wal = Optional.empty();
  private LostMainFileSaver saver;

  private void loseWithWal(String... bodies) throws IOException {
    engine = connect(gateway, bodies);
    wal = Optional.of(app.program.open(db.wal(), false));
    lose();
  }

  private void loseWithJournal() throws IOException {
    world.create(World.NOTES + World.notes(1, 1));
    engine = connect(gateway, "a");
    lose();
  }

  private void lose() throws IOException {
    main = app.get(OpenFiles.class).open(db.main(), true);
    saver = app.get(LostMainFileSaver.Factory.class).create(db, main, List.of(Disk.OWNER));
    delete("main");
  }

  private Path save(boolean stillHeld) throws IOException {
    return saver
        .save(app.get(WalCapturer.class).manifest(Cause.REPLACED, main).stillHeld(stillHeld), wal)
        .folder();
  }

  private List<String> savedBodies(Path newest) throws IOException {
    return bodiesOf(
        saver.location().orElseThrow().resolve(CopyStore.MAIN), newest.resolve(CopyStore.WAL));
  }

  private void commitDuringTheNextCopies(int copies) {
    for (int nth = 1; nth <= copies; nth++) {
      app.program.before("CaptureStore.save", nth, () -> engine.run(World.note("later")));
    }
  }

  @Test
  void theMainFileIsCopiedOnceWhileItsWalGrows() throws Exception {
    loseWithWal("a");
    assertThat(saver.isSaved()).isFalse();
    Path first = save(true);
    engine.run(World.note("b"));
    save(true);
    engine.run(World.note("c"));
    save(true);
    Path last = save(true);

    assertThat(saver.isSaved()).isTrue();
    assertThat(captures())
        .extracting(CaptureStore.Stored::folder, CaptureStore.Stored::hasMain)
        .containsExactly(tuple(first, true), tuple(last, false));
    assertThat(savedBodies(last)).containsExactly("n001", "a", "b", "c");
    assertThat(manifests().get(0).owner()).contains(Disk.OWNER);
    assertThat(manifests().get(0).folders()).containsExactly(Disk.OWNER);
  }

  @Test
  void aRestartedWalReplacesAllEarlierCaptures() throws Exception {
    loseWithWal("a");
    save(true);
    engine.run(World.note("b"));
    save(true);
    engine.checkpoint();
    assertThat(saver.isSaved()).isFalse();
    engine.run(World.note("c"));

    Path last = save(true);

    assertThat(world.side("captures")).containsExactly(last);
    assertThat(savedBodies(last)).containsExactly("n001", "a", "b", "c");
  }

  @Test
  void aWalThatRestartsDuringTheSaveIsSavedWithANewCopyOfTheMainFile() throws Exception {
    loseWithWal("a");
    save(true);
    app.program.before(
        "WalReader.read",
        2,
        () -> {
          engine.checkpoint();
          engine.run(World.note("b"));
        });
    assertThat(savedBodies(save(true))).containsExactly("n001", "a", "b");
  }

  @Test
  void theFirstCommitAfterACopyIsSavedTogetherWithTheMainFile() throws Exception {
    loseWithWal("a");
    byte[] whole = disk.read(db.wal());
    disk.truncate(db.wal(), FakeFormats.WAL_HEADER);
    save(true);
    disk.patch(db.wal(), 0, whole);

    Path last = save(true);

    assertThat(world.side("captures")).containsExactly(last);
    assertThat(savedBodies(last)).containsExactly("n001", "a");
  }

  @Test
  void aCaptureThatWasDeletedIsMadeAgain() throws Exception {
    loseWithWal("a");
    disk.delete(save(true));
    assertThat(saver.isSaved()).isFalse();
    assertThat(savedBodies(save(true))).containsExactly("n001", "a");
  }

  @Test
  void removingTheCapturesRemovesTheLaterWalToo() throws Exception {
    loseWithWal("a");
    save(true);
    engine.run(World.note("b"));
    save(true);

    saver.removeCaptures();

    assertThat(captures()).isEmpty();
    assertThat(saver.location()).isEmpty();
  }

  @Test
  void eachCommitWithARollbackJournalReplacesTheCopyAndLeavesNoLock() throws Exception {
    loseWithJournal();
    save(true);
    engine.run(World.note("b"));
    assertThat(saver.isSaved()).isFalse();

    Path last = save(true);

    assertThat(world.side("captures")).containsExactly(last);
    assertThat(savedBodies(last)).containsExactly("n001", "a", "b");
  }

  @ParameterizedTest
  @CsvSource({"-1, true", "0, false"})
  void aCopyIsNotReplacedByAFileWhoseChangeCounterWentBack(int step, boolean kept)
      throws Exception {
    loseWithJournal();
    Path first = save(true);
    Sheets sheets = Sheets.read(main);
    sheets.header =
        sheets.header.toBuilder()
            .changeCounter(sheets.header.changeCounter() + step)
            .userVersion(7)
            .build();
    main.write(0, sheets.bytes(), sheets.bytes().length);

    assertThat(saver.isSaved()).isEqualTo(kept);
    assertThat(save(false).equals(first)).isEqualTo(kept);
  }

  @Test
  void anUnchangedFileIsSavedAgainOnlyToRecordThatItsHolderHasGone() throws Exception {
    loseWithJournal();
    Path first = save(true);
    assertThat(save(true)).isEqualTo(first);

    Path last = save(false);

    assertThat(onlyManifest().stillHeld()).isFalse();
    assertThat(save(true)).isEqualTo(last);
  }

  @Test
  void aFailureToRecordThatTheHolderHasGoneKeepsTheCopy() throws Exception {
    loseWithJournal();
    Path first = save(true);
    app.program.fail("CaptureStore.save", broken);
    assertThat(save(false)).isEqualTo(first);
  }

  @Test
  void writersAreLockedOutDuringTheCopy() throws Exception {
    loseWithJournal();
    List<Throwable> failures = new ArrayList<>();
    app.program.before(
        "CaptureStore.save",
        1,
        () -> failures.add(catchThrowable(() -> engine.run(World.note("b")))));
    save(true);
    assertThat(failures).singleElement().isInstanceOf(EngineFailure.class);
  }

  @Test
  void aWriterThatKeepsItsLockDelaysTheCopyOnlyBriefly() throws Exception {
    world.create(World.NOTES + World.notes(1, 1));
    gateway.open(db.main(), true).tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
    lose();
    assertThat(millisOf(() -> save(true))).isBetween(100L, 110L);
    assertThat(saver.isSaved()).isTrue();
  }

  @Test
  void aFileThatChangesDuringTheCopyIsCopiedAgain() throws Exception {
    app.program.takesReadLocks = false;
    loseWithJournal();
    commitDuringTheNextCopies(4);

    Path last = save(true);

    assertThat(world.side("captures")).containsExactly(last);
    assertThat(savedBodies(last)).hasSize(6);
  }

  @Test
  void aFailedCopyDoesNotRemoveTheIdenticalCaptureThatAnotherSaverMade() throws Exception {
    app.program.takesReadLocks = false;
    loseWithJournal();
    Path theirs = save(true);
    saver = app.get(LostMainFileSaver.Factory.class).create(db, main, List.of(Disk.OWNER));
    app.program.hook(
        call -> {
          Object result = call.proceed();
          if (call.name().equals("CaptureStore.save")) {
            engine.run(World.note("later"));
          }
          return result;
        });

    assertThatThrownBy(() -> save(true)).hasMessageContaining("kept changing");
    assertThat(world.side("captures")).containsExactly(theirs);
  }

  @Test
  void aFileThatKeepsChangingLeavesNoCapture() throws Exception {
    app.program.takesReadLocks = false;
    loseWithJournal();
    commitDuringTheNextCopies(5);
    assertThatThrownBy(() -> save(true)).hasMessageContaining("kept changing");
    assertThat(captures()).isEmpty();
  }
}
