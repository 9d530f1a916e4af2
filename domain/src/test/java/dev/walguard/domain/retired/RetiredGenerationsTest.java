package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.domain.retired.RetiredGeneration.ReplayStatus;
import dev.walguard.fakes.Disk;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetiredGenerationsTest extends RetiredWalTestBase {
  private byte[] start;
  private byte[] whole;

  @BeforeEach
  void writeOneWalInTwoLengths() throws IOException {
    create(TWO_TABLES);
    start = wal(World.note("a"));
    whole = continued(start, World.note("b"));
  }

  private RetiredGeneration single() throws IOException {
    List<RetiredGeneration> waiting = readGenerations().waiting();
    assertThat(waiting).hasSize(1);
    return waiting.get(0);
  }

  @Test
  void linksToTheWalAtThePathAreNotRetired() throws IOException {
    SidecarLinkStore.LinkPair kept = keep(whole, index(whole, 0, 0));
    assertThat(app.get(RetiredGenerationReader.class).retiredLinks(db)).isEmpty();
    world.deleteSidecars();
    assertThat(app.get(RetiredGenerationReader.class).retiredLinks(db)).containsExactly(kept);
  }

  @Test
  void linksThatAProcessStillHoldsAreNotListed() throws Exception {
    App holder = world.app();
    holder.open().write(World.note("a"));
    world.deleteSidecars();
    assertThat(
            app.get(RetiredGenerationReader.class)
                .readVerified(db, app.get(HolderSearch.class).find(db))
                .waiting())
        .isEmpty();
    holder.program.kill();
    assertThat(
            app.get(RetiredGenerationReader.class)
                .readVerified(db, app.get(HolderSearch.class).find(db))
                .waiting())
        .hasSize(1);
  }

  @Test
  void aSideFolderThatCannotBeReadHasNothing() throws IOException {
    capture(whole, based());
    assertThat(app.get(RetiredGenerationReader.class).readUnverified(db).anyDue()).isTrue();
    disk.chmod(db.sideFolder().resolve("captures"), false, false);
    assertThat(app.get(RetiredGenerationReader.class).readUnverified(db).anyDue()).isFalse();
  }

  @Test
  void copiesOfOneWalAreOneGenerationThatIsReadFromTheLongest() throws IOException {
    SidecarLinkStore.LinkPair kept = lose(start);
    Path shorter = capture(start, seen());
    Path longer = capture(whole, unseen());
    RetiredGeneration retired = single();
    assertThat(retired.name()).isEqualTo(name(whole));
    assertThat(retired.folder()).isEqualTo(longer);
    assertThat(retired.manifest().commits()).isEqualTo(2);
    assertThat(retired.captures())
        .extracting(CaptureStore.Stored::folder)
        .containsExactly(longer, shorter);
    assertThat(retired.links()).contains(kept);
    assertThat(retired.replayStatus()).isEqualTo(ReplayStatus.REPLAYABLE);
  }

  @Test
  void ofEqualCopiesTheLinkIsRead() throws IOException {
    capture(whole, based());
    SidecarLinkStore.LinkPair kept = lose(whole);
    assertThat(single().wal()).isEqualTo(kept.walLink());
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void itWasSeenIfAnyCopySaysSoAndIsStillHeldOnlyIfAllDo(boolean shorter, boolean longer)
      throws IOException {
    capture(start, seen().witnessed(shorter).stillHeld(shorter));
    capture(whole, seen().witnessed(longer).stillHeld(longer));
    assertThat(single().manifest().witnessed()).isEqualTo(shorter || longer);
    assertThat(single().manifest().stillHeld()).isEqualTo(shorter && longer);
  }

  @Test
  void aShorterCopyContributesItsMainFileAndThatItWasReplaced() throws IOException {
    Path first = captureWithMain(start, based().cause("replaced"));
    capture(whole, based());
    assertThat(single().main())
        .contains(new RetiredGeneration.SavedMain(first.resolve(CopyStore.MAIN), stamp()));
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.WAITING);
    assertThat(readGenerations().anyDue()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofTwoBaselinesTheOneThatFitsTheFileCounts(boolean longerIsStale) throws IOException {
    capture(longerIsStale ? whole : start, based());
    touchMain();
    capture(longerIsStale ? start : whole, based());
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.REPLAYABLE);
  }

  @Test
  void aStaleBaselineIsBetterThanNone() throws IOException {
    FileStamp then = stamp();
    capture(start, based());
    capture(whole, seen());
    touchMain();
    assertThat(single().base()).contains(then);
  }

  @Test
  void walsThatHaveDivergedOrAreUnrelatedAreListedApartOldestFirst() throws IOException {
    List<Path> folders =
        List.of(
            capture(wal(tag(1, "x")), seen()),
            capture(whole, seen()),
            capture(continued(start, World.note("c"), World.note("d")), seen()));
    assertThat(readGenerations().waiting())
        .extracting(RetiredGeneration::folder)
        .isEqualTo(folders);
  }

  @Test
  void twoSetsOfLinksStayApartSoThatEachIsDropped() throws IOException {
    lose(start);
    lose(whole);
    assertThat(readGenerations().waiting()).hasSize(2);
  }

  @Test
  void savedMainFilesWithoutFramesStayApartAndGoByTheirFolders() throws IOException {
    Path first = captureWithMain(new byte[0], seen());
    world.outsideWrites(World.note("a"));
    Path second = captureWithMain(new byte[0], seen());
    touchMain();
    assertThat(readGenerations().waiting())
        .extracting(RetiredGeneration::name)
        .containsExactly(first.getFileName().toString(), second.getFileName().toString());
  }

  @ParameterizedTest
  @CsvSource({"0, REPLAYABLE", "1, WAITING"})
  void aCaptureOfAnEarlierFileWithTheSameInodeIsNotReplayed(long earlier, ReplayStatus expected)
      throws IOException {
    try (OpenFile main = app.program.open(db.main(), false)) {
      capture(whole, based().born(main.born().orElseThrow() - earlier));
    }
    assertThat(single().replayStatus()).isEqualTo(expected);
  }

  @Test
  void aFileSystemWithoutBirthTimesGoesByTheStamp() throws IOException {
    capture(whole, based().born(1));
    app.program.hook(
        call -> call.name().equals("OpenFile.born") ? OptionalLong.empty() : call.proceed());
    assertThat(single().replayStatus()).isEqualTo(ReplayStatus.REPLAYABLE);
  }

  @Test
  void anIndexThatWasResetForAnotherWalGivesWayToTheBaselines() throws IOException {
    SidecarLinkStore.LinkPair kept = keep(whole, new WalReader.WalIndex(5, 0, 0, 0));
    app.get(SidecarLinkStore.class)
        .setBaseline(
            kept,
            Disk.OWNER,
            new SidecarLinkStore.Baseline(stamp(), Optional.of(index(whole, 0, 1))));
    disk.delete(db.wal());
    assertThat(single().manifest().index()).contains(index(whole, 0, 1));
  }

  @Test
  void anIndexThatStartedAgainProvesTheCheckpoint() throws IOException {
    keep(whole, new WalReader.WalIndex(log(whole).salts() + (1L << 32), 0, 0, 0));
    world.deleteSidecars();
    assertThat(readGenerations().waiting()).isEmpty();
    assertThat(readGenerations().applied()).hasSize(1);
  }

  @Test
  void linksThatAreDroppedWhileTheyAreReadAreLeftOut() throws IOException {
    SidecarLinkStore.LinkPair going = lose(whole);
    SidecarLinkStore.LinkPair staying = lose(wal(tag(1, "x")));
    app.program.before("WalReader.read", 1, () -> disk.delete(going.folder()));
    assertThat(single().links()).contains(staying);
  }

  @Test
  void aCaptureThatIsRemovedWhileItIsReadIsLeftOut() throws IOException {
    Path going = capture(whole, based());
    Path staying = capture(wal(tag(1, "x")), based());
    app.program.before("OpenFiles.open", 1, () -> disk.delete(going));
    assertThat(single().folder()).isEqualTo(staying);
  }

  @Test
  void aFailureThatNoRemovalExplainsIsReported() throws IOException {
    lose(whole);
    capture(whole, based());
    app.program.before(
        "WalReader.read",
        1,
        () -> {
          throw BROKEN;
        });
    assertThatThrownBy(this::readGenerations).isSameAs(BROKEN);
  }

  @Test
  void aGenerationThatIsDueIsDescribedAsLacking() throws IOException {
    Path folder = capture(whole, seen());
    assertThat(readGenerations().describe(single()))
        .isEqualTo(
            "walguard has saved 2 commits of /data/app.db under the name "
                + name(whole)
                + ". The saved copy is in "
                + folder
                + ". The database lacks that data.");
    assertThat(readGenerations().command(single())).isEqualTo("walguard rescue /data/app.db");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLossThatWasNotSeenOrWhoseFileIsReplacedHasToBeNamed(boolean replaced) throws IOException {
    capture(whole, seen().witnessed(replaced));
    if (replaced) {
      replaceMain();
    }
    assertThat(readGenerations().anyDue()).isFalse();
    assertThat(readGenerations().describe(single()))
        .endsWith("may lack that data, or may have been replaced on purpose.");
    assertThat(readGenerations().command(single()))
        .isEqualTo("walguard rescue /data/app.db --generation " + name(whole));
  }

  @Test
  void aGenerationAnswersToItsSaltsInAnyCaseAndToItsCapturesFolder() throws IOException {
    Path folder = capture(whole, seen());
    RetiredGeneration retired = single();
    assertThat(
            List.of(
                name(whole).toUpperCase(Locale.ROOT),
                folder.toString(),
                folder + "/",
                folder.getFileName().toString()))
        .allMatch(retired::isCalled);
    assertThat(List.of("", "captures", "x" + folder.getFileName())).noneMatch(retired::isCalled);
  }

  @Test
  void mergedCapturesDoNotWaitAndThoseMergedInPartGetANote() throws IOException {
    mark(capture(whole, seen()), CaptureStore.State.MERGED);
    Path inPart = capture(wal(tag(1, "x")), seen());
    mark(inPart, CaptureStore.State.MERGED_IN_PART);
    assertThat(readGenerations().waiting()).isEmpty();
    assertThat(readGenerations().notes())
        .singleElement()
        .satisfies(
            note -> {
              assertThat(note.isProblem()).isFalse();
              assertThat(note.message())
                  .contains(inPart.toString())
                  .endsWith("walguard rescue /data/app.db --discard");
            });
  }
}
