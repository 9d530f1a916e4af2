package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetiredWalResolverTest extends RetiredWalTestBase {
  private final RetiredWalResolver resolver = app.get(RetiredWalResolver.class);
  private byte[] wal;

  @BeforeEach
  void writeAWal() throws IOException {
    create(INDEXED);
    wal = wal(World.note("a"), World.note("b"));
  }

  private RetiredGeneration waiting() throws IOException {
    return readGenerations().waiting().get(0);
  }

  private void assertReplayed() throws IOException {
    assertThat(world.bodies()).containsExactly("n001", "a", "b");
    assertThat(eventMessages(Event.Type.REPLAYED))
        .containsExactly("Brought back 2 commits from the deleted WAL of /data/app.db.");
  }

  @Test
  void aWritableOpenLinksTheSameInodeBackAndClearsAReadersSidecars() throws Exception {
    SidecarLinkStore.LinkPair kept = lose(wal);
    capture(wal, seen());
    disk.write(db.wal(), new byte[0]);
    disk.write(db.shm(), new byte[8]);
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
    assertThat(app.get(FileLookup.class).identity(db.wal())).contains(kept.wal());
    assertThat(disk.exists(db.shm())).isFalse();
    assertThat(states()).isEmpty();
    assertThat(resolver.reportWaiting(db, app.sink())).isFalse();
  }

  @Test
  void aCaptureThatIsLongerThanTheLinkIsCopiedBackAndBothGo() throws Exception {
    lose(Arrays.copyOf(wal, (int) log(wal).committed().get(2).offset()));
    capture(wal, based());
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
    assertThat(states()).isEmpty();
    assertThat(world.side("links")).isEmpty();
  }

  @Test
  void theDatabaseCanBeUsedAfterAReplayThoughADescriptorStaysOpen() throws Exception {
    capture(wal, based());
    try (OpenFile other = app.program.open(db.main(), false)) {
      assertThat(
              app.get(WalReplayer.class)
                  .replay(db, app.sink(), readGenerations(), waiting(), false))
          .isTrue();
      assertThat(other.lockedByAnother(LockRange.DATABASE)).isEmpty();
    }
    assertThat(states()).isEmpty();
  }

  @Test
  void ofTwoReplayableGenerationsTheNewerIsReplayedAndTheOlderWaits() throws Exception {
    Path older = capture(wal(World.note("older")), based());
    capture(wal, based());
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
    assertThat(world.side("captures")).containsExactly(older);
    assertThat(states()).containsExactly(CaptureStore.State.PASSED);
  }

  @Test
  void aReadOnlyOpenChangesNothing() throws Exception {
    lose(wal);
    Map<Path, String> before = disk.snapshot(db.folder());
    resolver.beforeOpen(db, app.sink(), false);
    assertThat(disk.snapshot(db.folder())).isEqualTo(before);
  }

  @Test
  void anOpenWithNothingToResolveMakesNoSideFolder() throws Exception {
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void linksOfADeletedDatabaseAreLeftAlone() throws Exception {
    SidecarLinkStore.LinkPair kept = lose(wal);
    disk.delete(db.main());
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(resolver.retiredLinks(db)).containsExactly(kept);
  }

  @Test
  void aFileThatNeedsItsWalIsRefusedToReadersAndReplayedForWriters() throws Exception {
    backfill(wal, 0);
    capture(wal, based().index(index(wal, 0, 2)));
    assertThat(
            World.assertRefused(
                Cause.DELETED_WAL, () -> resolver.beforeOpen(db, app.sink(), false)))
        .hasMessageContaining("is incomplete until the saved data is put back")
        .hasMessageEndingWith("Nothing was opened or changed. Run: walguard rescue /data/app.db");
    resolver.check(db, true);
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
  }

  @Test
  void anUnfinishedCheckpointRefusesWritersToo() throws Exception {
    keep(wal, index(wal, 0, 4));
    backfill(wal, 0);
    world.deleteSidecars();
    Map<Path, String> before = world.files();
    World.assertRefused(Cause.DELETED_WAL, () -> resolver.check(db, true));
    World.assertRefused(Cause.DELETED_WAL, () -> resolver.beforeOpen(db, app.sink(), true));
    assertThat(world.files()).isEqualTo(before);
  }

  @Test
  void equalPagesDoNotProveACheckpointThatTheIndexDenies() throws Exception {
    lose(wal);
    capture(wal, seen());
    backfill(wal, 2, 3);

    resolver.beforeOpen(db, app.sink(), true);

    assertThat(states()).isNotEmpty().containsOnly(CaptureStore.State.PASSED);
  }

  @Test
  void whatWasCheckpointedIsRemoved() throws Exception {
    lose(wal);
    capture(wal, seen().witnessed(false));
    backfill(wal, 2, 3);
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(world.side("links")).isEmpty();
    assertThat(states()).isEmpty();
    assertThat(app.events).isEmpty();
  }

  @Test
  void whatCannotBeReplayedBecomesACaptureThatEachOpenReports() throws Exception {
    lose(wal);
    touchMain();
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(world.side("links")).isEmpty();
    assertThat(states()).containsExactly(CaptureStore.State.PASSED);
    Map<Path, String> passed = disk.snapshot(db.folder());
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(disk.snapshot(db.folder())).isEqualTo(passed);
    assertThat(resolver.reportWaiting(db, app.sink())).isTrue();
    assertThat(eventMessages(Event.Type.CAPTURE_WAITING))
        .singleElement()
        .asString()
        .endsWith(" run: walguard rescue /data/app.db --generation " + name(wal));
    assertThat(app.events.get(0).location()).contains(world.side("captures").get(0));
  }

  @Test
  void eachCaptureOfAGenerationIsMarkedAsPassed() throws Exception {
    mark(capture(wal, unseen()), CaptureStore.State.PASSED);
    capture(wal, seen());
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(states()).containsExactly(CaptureStore.State.PASSED, CaptureStore.State.PASSED);
  }

  @Test
  void linksStayIfTheyCannotBeCaptured() throws Exception {
    SidecarLinkStore.LinkPair kept = lose(wal);
    touchMain();
    app.program.fail("CaptureStore.save", BROKEN);
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(resolver.retiredLinks(db)).containsExactly(kept);
  }

  @Test
  void aCaptureWithoutItsManifestIsMentioned() throws Exception {
    Path folder = capture(wal, based());
    disk.delete(folder.resolve("manifest.json"));
    assertThat(resolver.reportWaiting(db, app.sink())).isTrue();
    assertThat(eventMessages(Event.Type.CAPTURE_WAITING))
        .singleElement()
        .asString()
        .startsWith("The saved copy in " + folder + " cannot be trusted");
  }

  @Test
  void nothingIsMentionedThatIsMergedOrCheckpointed() throws Exception {
    mark(capture(wal, seen()), CaptureStore.State.MERGED);
    assertThat(app.get(RetiredGenerationReader.class).anythingWaits(db)).isFalse();
    lose(wal);
    backfill(wal, 2, 3);
    assertThat(resolver.reportWaiting(db, app.sink())).isFalse();
    assertThat(app.events).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SidecarLinkStore.list", "WalReader.read"})
  void aSideFolderThatCannotBeReadIsNotMentioned(String call) throws Exception {
    lose(wal);
    app.program.fail(call, BROKEN);
    assertThat(resolver.reportWaiting(db, app.sink())).isFalse();
  }

  @Test
  void aSideFolderThatCannotBeListedDoesNotBlockAnOpen() throws Exception {
    lose(wal);
    app.program.fail("SidecarLinkStore.list", BROKEN);
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(resolver.retiredLinks(db)).isEmpty();
    assertThat(world.bodies()).containsExactly("n001");
  }

  @Test
  void aWalThatIsStillHeldIsNotResolved() throws Exception {
    world.app().open().write(World.note("held"));
    world.deleteSidecars();
    World.assertRefused(Cause.DELETED_WAL, () -> resolver.beforeOpen(db, app.sink(), true));
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @Test
  void linksThatAreRemovedDuringTheHolderSearchAreNotResolved() throws Exception {
    SidecarLinkStore.LinkPair kept = lose(wal);
    app.program.before("OpenFileScanner.scan", 1, () -> disk.link(kept.walLink(), db.wal()));
    assertThat(resolver.removeApplied(db, app.sink(), false).applied()).isEmpty();
    assertThat(world.side("links")).containsExactly(kept.folder());
  }

  @Test
  void anOpenIsRefusedOnlyForCommitsInTheLinksThatItMissed() throws Exception {
    capture(wal(World.note("older")), seen());
    resolver.refuseMissed(db, List.of());
    resolver.refuseMissed(db, List.of(lose(new byte[0])));
    SidecarLinkStore.LinkPair missed = lose(wal);
    assertThat(
            World.assertRefused(
                Cause.DELETED_WAL, () -> resolver.refuseMissed(db, List.of(missed))))
        .hasMessageContaining("while this process was opening");
  }

  @ParameterizedTest
  @ValueSource(strings = {"connected", "touched", "written", "spoiled"})
  void aReplayIsCalledOffIfTheFilesChangedAfterClassification(String change) throws Exception {
    Path folder = capture(wal, based());
    RetiredGeneration retired = waiting();
    switch (change) {
      case "connected" -> world.outsider().rows("notes");
      case "touched" -> touchMain();
      case "written" -> world.outsideCrashesAfter(World.note("other"));
      default -> corruptCapture(folder);
    }
    Map<Path, String> before = disk.snapshot(db.folder());
    assertThat(app.get(WalReplayer.class).replay(db, app.sink(), readGenerations(), retired, false))
        .isFalse();
    assertThat(disk.snapshot(db.folder())).isEqualTo(before);
  }

  @Test
  void aCorruptCaptureDoesNotStopTheReplayOfItsLink() throws Exception {
    lose(wal);
    corruptCapture(capture(wal, seen()));
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
  }

  @Test
  void aReplayThatFailsKeepsTheCapture() throws Exception {
    Path folder = capture(wal, based());
    app.program.fail("Draft.publish", BROKEN);
    assertThatThrownBy(() -> resolver.beforeOpen(db, app.sink(), true)).isSameAs(BROKEN);
    assertThat(world.side("captures")).containsExactly(folder);
    assertThat(world.side("scratch")).isEmpty();
  }

  @Test
  void aFailureOnceTheWalIsAtItsPathIsStillAReplay() throws Exception {
    lose(wal);
    app.program.hook(
        call -> {
          Object result = call.proceed();
          if (call.name().equals("SidecarLinkStore.linkBack")) {
            throw BROKEN;
          }
          return result;
        });
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
  }

  @Test
  void theLockIsHeldForTheWorkAndKeepsASecondResolverOut() throws Exception {
    App other = world.app();
    RetiredWalResolver second = other.get(RetiredWalResolver.class);
    Progress impatient = (stage, done, total) -> world.machine.pass(Duration.ofSeconds(30));
    Refusal refusal =
        resolver.locked(
            db,
            Progress.NONE,
            () ->
                World.assertRefused(Cause.LOCKED, () -> second.locked(db, impatient, () -> "ran")));
    assertThat(refusal).hasMessageContaining("after 60 s");
    assertThat(second.locked(db, impatient, () -> "ran")).isEqualTo("ran");
  }

  @Test
  void aNewerGenerationThatHasToWaitDoesNotKeepAnOlderOneFromItsReplay() throws Exception {
    capture(wal, based());
    capture(wal(World.note("unproven")), seen());
    resolver.beforeOpen(db, app.sink(), true);
    assertReplayed();
  }

  @Test
  void aLinkThatIsShorterThanItsCaptureIsNotTheOnePutBack() throws Exception {
    lose(wal);
    Path longer = capture(continued(wal, World.note("c")), based());
    FileId captured =
        app.get(FileLookup.class).identity(longer.resolve(CopyStore.WAL)).orElseThrow();
    resolver.beforeOpen(db, app.sink(), true);
    assertThat(world.bodies()).containsExactly("n001", "a", "b", "c");
    assertThat(app.get(FileLookup.class).identity(db.wal()))
        .as("a copy, so that writes cannot spoil the capture")
        .isNotEqualTo(Optional.of(captured));
  }
}
