package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.ports.fs.FileFacts;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests how the watcher notices that a main file was deleted, replaced, overwritten or cut. */
class WatchedMainFileTest extends WatchFixture {
  private final WatchedMainFile main = app.get(WatchedMainFile.Factory.class).create(db);

  @BeforeEach
  void offerReferences() {
    references.offerTo(app.program);
  }

  private void assertInPlace() throws IOException {
    assertThat(main.check()).isEqualTo(WatchedMainFile.Status.IN_PLACE);
  }

  private void assertCopiedOver() throws IOException {
    assertThat(main.check()).isEqualTo(WatchedMainFile.Status.COPIED_OVER);
  }

  private void watchThenCutOffThePageAtTheEnd() throws IOException {
    assertInPlace();
    disk.truncate(db.main(), facts(db.main()).size() - 512);
  }

  @Test
  void aFileIsWatchedFromWhenItExistsWithoutBeingHeld() throws Exception {
    delete("main");
    assertInPlace();
    assertThat(main.lastSeen()).isEmpty();
    createDatabase();
    assertInPlace();
    assertThat(main.lastSeen()).contains(facts(db.main()));
    assertThat(app.openFiles()).isEmpty();
    main.close();
    assertThat(references.files()).isEmpty();
    assertThat(references.marks()).isZero();
  }

  @Test
  void aDeletedFileStaysReadableUntilTheChangeIsAccepted() throws Exception {
    byte[] content = disk.read(db.main());
    assertInPlace();
    disk.delete(db.folder());
    assertThat(main.check()).isEqualTo(WatchedMainFile.Status.LOST_ITS_PATH);
    assertThat(disk.read(main.handle().orElseThrow())).isEqualTo(content);
    assertThat(main.folders()).containsExactly(Disk.OWNER, Disk.OWNER);
    main.acceptChange();
    assertThat(references.files()).isEmpty();
    assertInPlace();
  }

  @Test
  void aFileThatIsDeletedAsWatchingStartsIsNotWatched() throws Exception {
    app.program.before(
        "OpenFiles.open",
        1,
        () -> {
          throw new NoSuchFileException(db.main().toString());
        });
    assertInPlace();
    assertThat(main.lastSeen()).isEmpty();
    assertThat(references.files()).isEmpty();
  }

  @Test
  void aCopyOverTheFileIsReportedUntilItIsAcceptedButAWriteInPlaceIsNot() throws Exception {
    assertInPlace();
    assertInPlace();
    world.outsideWrites(World.note("a"));
    assertInPlace();
    assertThat(references.marks()).isEqualTo(1);
    copyOver();
    assertCopiedOver();
    assertCopiedOver();
    main.acceptChange();
    assertThat(main.lastSeen()).contains(facts(db.main()));
    assertInPlace();
  }

  @Test
  void aCopyOverAFileThatWasEmptyAtFirstIsNoticed() throws Exception {
    disk.truncate(db.main(), 0);
    assertInPlace();
    createDatabase();
    assertInPlace();
    copyOver();
    assertCopiedOver();
  }

  @Test
  void aCopyWithinOneTickOfTheClockIsNoticed() throws Exception {
    assertInPlace();
    Optional<FileFacts> before = main.lastSeen();
    copyOver();
    app.program.hook(call -> call.name().equals("FileLookup.stat") ? before : call.proceed());
    assertCopiedOver();
  }

  @Test
  void aCopyWhileTheMarkIsRenewedIsNoticed() throws Exception {
    assertInPlace();
    assertInPlace();
    touch(db.main());
    app.program.before("OpenFile.mark", 1, this::copyOver);
    assertCopiedOver();
    assertCopiedOver();
    assertThat(references.marks()).isEqualTo(1);
  }

  @Test
  void aFileThatIsIdleOrConstantlyWrittenIsNotOpenedInEachRound() throws Exception {
    assertInPlace();
    app.program.fail("OpenFiles.open", broken);
    touch(db.main());
    assertInPlace();
    assertInPlace();
    assertInPlace();
  }

  @Test
  void aTruncationIsReportedOnce() throws Exception {
    watchThenCutOffThePageAtTheEnd();
    assertInPlace();
    assertInPlace();
    assertThat(main.takeTruncation()).isTrue();
    assertThat(main.takeTruncation()).isFalse();
  }

  @Test
  void aFileThatShrinksWithItsPageCountIsNotTruncated() throws Exception {
    world.create(World.WAL + World.NOTES + World.BY_BODY);
    assertInPlace();
    disk.patch(db.main(), 0, backup());
    disk.truncate(db.main(), backup().length);
    assertInPlace();
    assertThat(main.takeTruncation()).isFalse();
  }

  @Test
  void aFileThatShrinksInARollbackIsNotTruncated() throws Exception {
    watchThenCutOffThePageAtTheEnd();
    disk.write(db.journal(), new byte[1]);
    assertInPlace();
    assertThat(main.takeTruncation()).isFalse();
  }

  @Test
  void aFileThatCannotBeReadIsWatchedByItsPathAlone() throws Exception {
    assertInPlace();
    watchThenCutOffThePageAtTheEnd();
    disk.chmod(db.main(), false, false);
    assertInPlace();
    assertThat(main.takeTruncation()).isFalse();
  }

  @Test
  void aFileThatGrowsBackDuringTheCheckIsNotTruncated() throws Exception {
    byte[] whole = disk.read(db.main());
    watchThenCutOffThePageAtTheEnd();
    app.program.before("PageFiles.header", 2, () -> disk.patch(db.main(), 0, whole));
    assertInPlace();
    assertThat(main.takeTruncation()).isFalse();
  }

  @Test
  void aReplacementCountsAsUnwrittenUntilItIsWritten() throws Exception {
    assertInPlace();
    assertThat(main.isUnwrittenReplacement(facts(db.main()))).isFalse();
    renameOver();
    main.acceptChange();
    assertThat(main.isUnwrittenReplacement(facts(db.main()))).isTrue();
    touch(db.main());
    assertThat(main.isUnwrittenReplacement(facts(db.main()))).isFalse();
  }
}
