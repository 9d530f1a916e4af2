package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.model.Setback;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RescueJobTest extends RetiredWalTestBase {
  private byte[] wal;

  @BeforeEach
  void writeAWal() throws IOException {
    create(TWO_TABLES);
    wal = wal(World.note("a"));
  }

  private void loseBesideAnotherGeneration() throws IOException {
    lose(wal);
    world.outsideCrashesAfter(tag(9, "current"));
  }

  private RescueReport discard(RepairOptions job, String... names) throws Refusal {
    return app.jobs(job)
        .rescue(RescueOptions.builder().job(job).discard(true).addGenerations(names).build());
  }

  private RescueReport discard(String... names) throws Refusal {
    return discard(RepairOptions.defaults(), names);
  }

  @Test
  void withNothingToDoItSaysSoAndLeavesNoTrace() throws Exception {
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.NOTHING_WAITS);
    assertThat(disk.list(db.folder())).containsExactly(db.main());
  }

  @Test
  void aMissingDatabaseIsBadInput() {
    disk.delete(db.main());
    assertThat(catchThrowableOfType(Refusal.class, app::rescue).setback())
        .isEqualTo(Setback.BAD_INPUT);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "true, true"})
  void anUnknownNameIsRefused(boolean othersWait, boolean discarding) throws Exception {
    if (othersWait) {
      capture(wal, based());
      corruptCapture(capture(wal(tag(1, "x")), based()));
    }
    assertThatThrownBy(
            () ->
                app.jobs()
                    .rescue(
                        RescueOptions.builder().discard(discarding).addGenerations("beef").build()))
        .hasMessageEndingWith(
            "There is no saved WAL or database called beef for /data/app.db. Nothing was changed. To list the saved ones, run: walguard doctor /data/app.db");
    assertThat(states()).hasSize(othersWait ? 2 : 0);
  }

  @Test
  void aSingleReplayableGenerationIsWrittenToTheMainFileAndLeavesNoWal() throws Exception {
    lose(wal);
    RescueReport report = app.rescue();
    assertThat(only(report)).isEqualTo(RescuedGeneration.of(name(wal), 1, Action.REPLAYED).build());
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(report.findings()).isEmpty();
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(app.eventTypes()).containsExactly(Event.Type.REPLAYED);
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aConnectedProgramKeepsAReplayAndAMergeOut() throws Exception {
    lose(wal);
    world.outsider().rows("notes");
    World.assertRefused(Cause.LOCKED, app::rescue);
    assertThat(readGenerations().anyDue()).isTrue();
  }

  @Test
  void aLossThatNobodySawIsLeftUntilItIsNamed() throws Exception {
    Path folder = capture(wal, unseen());
    RescueReport report = app.rescue();
    assertThat(report.outcome()).isEqualTo(Outcome.DONE_WITH_DOUBT);
    assertThat(only(report).action()).isEqualTo(Action.LEFT);
    assertThat(only(report).location()).contains(folder);
    assertThat(only(report).doubts())
        .singleElement()
        .asString()
        .endsWith("--generation " + name(wal));
    assertThat(app.events).isEmpty();
    app.rescue(name(wal));
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aNamedGenerationThatWasCheckpointedIsJustRemoved() throws Exception {
    capture(wal, based());
    backfill(wal, 0);
    assertThat(app.rescue(name(wal)).outcome()).isEqualTo(Outcome.NOTHING_WAITS);
    assertThat(states()).isEmpty();
  }

  @Test
  void aCorruptCaptureIsAProblemAndIsRefusedByName() throws Exception {
    Path folder = capture(wal, based());
    corruptCapture(folder);
    RescueReport report = app.rescue();
    assertThat(report.outcome()).isEqualTo(Outcome.DONE_WITH_DOUBT);
    assertThat(report.findings())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("does not match its checksum");
    assertThat(World.assertRefused(Cause.CORRUPT, () -> app.rescue(folder.toString())))
        .hasMessageContaining("Nothing was changed.");
    assertThat(world.bodies()).doesNotContain("a");
  }

  @Test
  void aCaptureTakenWhileItsHolderRanComesWithAWarning() throws Exception {
    capture(wal, based().stillHeld(true));
    assertThat(rescue(DRY).findings()).hasSize(1);
    RescueReport report = app.rescue();
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(report.findings())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains(name(wal), "commits made after this time are lost");
  }

  @Test
  void aDryRunReportsWhatTheRealRunDoesAndLeavesNoTrace() throws Exception {
    loseBesideAnotherGeneration();
    Map<Path, String> before = disk.snapshot(Path.of("/"));
    RescueReport dryRun = rescue(DRY);
    assertThat(disk.snapshot(Path.of("/"))).isEqualTo(before);
    assertThat(dryRun.dryRun()).isTrue();
    assertThat(dryRun.generations()).isNotEmpty().isEqualTo(app.rescue().generations());
  }

  @Test
  void aDryRunWithNothingChosenNeedsNoRoom() throws Exception {
    capture(wal, unseen());
    disk.capacity = disk.used();
    assertThat(actions(rescue(DRY))).containsExactly(Action.LEFT);
  }

  @Test
  void undoingAMergeMakesTheGenerationWaitAgain() throws Exception {
    loseBesideAnotherGeneration();
    RescueReport report = app.rescue();
    assertThat(report.forensicCopy()).contains(world.side("forensic").get(0));
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.NOTHING_WAITS);
    app.jobs().undo();
    assertThat(world.bodies()).doesNotContain("a");
    assertThat(readGenerations().waiting())
        .extracting(RetiredGeneration::name)
        .containsExactly(name(wal));
    app.rescue(name(wal));
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aMergeMakesIdleConnectionsDropTheirCachesAndClearsTheRecordOfDamage() throws Exception {
    loseBesideAnotherGeneration();
    FileHeader before = world.tables().header;
    List<String> calls = new ArrayList<>();
    app.program.before("DamageRecords.clear", 1, () -> calls.addAll(world.bodies()));
    app.rescue();
    assertThat(world.tables().header.changeCounter()).isGreaterThan(before.changeCounter());
    assertThat(world.tables().header.schemaCookie()).isGreaterThan(before.schemaCookie());
    assertThat(calls).as("the rows when the record is cleared").contains("a");
  }

  @Test
  void aMergedCaptureGoesWithTheCopyThatUndoWouldPutBack() throws Exception {
    loseBesideAnotherGeneration();
    Path copy = app.rescue().forensicCopy().orElseThrow();
    Path merged = world.side("captures").get(0);
    Path left = capture(wal(World.note("b")), unseen());
    app.program.hook(
        call -> {
          if (call.name().equals("FileLookup.stat") && call.arguments().contains(copy)) {
            throw BROKEN;
          }
          return call.proceed();
        });
    disk.delete(copy);
    app.rescue();
    assertThat(world.side("captures")).containsExactly(merged, left);
    app.program.hook(Program.Call::proceed);
    app.rescue();
    assertThat(world.side("captures")).containsExactly(left);
  }

  @Test
  void aCaptureThatCannotBeMarkedAfterTheCommitDoesNotFailTheMerge() throws Exception {
    loseBesideAnotherGeneration();
    app.program.before(
        "CaptureStore.setStatus",
        2,
        () -> {
          throw BROKEN;
        });
    RescueReport report = app.rescue();
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(report.findings())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("could not be recorded (Input/output error)");
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aFileThatChangesAfterClassificationIsNotMergedInto() throws Exception {
    loseBesideAnotherGeneration();
    app.program.before("ScratchSpace.inSideFolder", 1, this::touchMain);
    World.assertRefused(Cause.REPLACED, app::rescue);
    assertThat(world.bodies()).doesNotContain("a");
  }

  @Test
  void aFailureOfTheMergeKeepsItsOwnCause() throws Exception {
    loseBesideAnotherGeneration();
    app.program.fail("Merger.merging", new IOException("No space left on device"));
    World.assertRefused(Cause.DISK_FULL, app::rescue);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMergeNeedsFourTimesTheDatabaseAndTheWalsAndARealOneRoomForItsCopy(boolean dry)
      throws Exception {
    loseBesideAnotherGeneration();
    long size = disk.read(db.main()).length + disk.read(db.wal()).length;
    RepairOptions job = RepairOptions.builder().dryRun(dry).headroom(0).build();
    disk.capacity = disk.used() + 4 * (size + wal.length) + (dry ? 0 : size) - 1;
    World.assertRefused(Cause.DISK_FULL, () -> rescue(job));
    disk.capacity++;
    assertThat(rescue(job).outcome()).isEqualTo(Outcome.DONE);
  }

  @Test
  void aSavedMainFileThatIsLargerSetsTheRoomNeeded() throws Exception {
    long saved = stamp().size();
    captureWithMain(wal, seen());
    create(World.NOTES);
    disk.capacity = disk.used() + 4 * (saved + wal.length) - 1;
    World.assertRefused(
        Cause.DISK_FULL, () -> rescue(RepairOptions.builder().dryRun(true).headroom(0).build()));
  }

  @Test
  void discardingDropsEverythingInTheSideFolderAndNothingElse() throws Exception {
    lose(wal);
    corruptCapture(capture(wal(tag(1, "x")), seen()));
    mark(capture(wal(tag(2, "y")), seen()), CaptureStore.State.MERGED_IN_PART);
    Map<Path, String> before = disk.snapshot(db.folder());
    RescueReport dryRun = discard(DRY);
    assertThat(disk.snapshot(db.folder())).isEqualTo(before);
    RescueReport report = discard();
    assertThat(actions(report)).containsExactly(Action.DISCARDED, Action.DISCARDED);
    assertThat(dryRun.generations()).isEqualTo(report.generations());
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(eventMessages(Event.Type.DISCARDED))
        .containsExactly("Discarded the saved copy " + name(wal) + " of /data/app.db.");
    assertThat(states()).isEmpty();
    assertThat(world.side("links")).isEmpty();
    assertThat(world.bodies()).containsExactly("n001", "n002");
  }

  @Test
  void discardingByNameSparesTheRest() throws Exception {
    capture(wal, seen());
    Path spoiled = capture(wal(tag(1, "x")), seen());
    List<Path> spared =
        List.of(
            capture(wal(tag(2, "x")), seen()),
            capture(wal(tag(3, "x")), seen()),
            capture(wal(tag(4, "x")), seen()));
    corruptCapture(spoiled);
    corruptCapture(spared.get(0));
    mark(spared.get(1), CaptureStore.State.MERGED_IN_PART);
    assertThat(discard(name(wal), spoiled.toString()).generations())
        .extracting(RescuedGeneration::name)
        .containsExactly(name(wal), spoiled.getFileName().toString());
    assertThat(world.side("captures")).isEqualTo(spared);
  }

  @Test
  void aCaptureThatWasMergedInPartStaysUntilItIsDiscarded() throws Exception {
    mark(capture(wal, seen()), CaptureStore.State.MERGED_IN_PART);
    assertThat(app.rescue().findings())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.CAPTURE_WAITING);
    discard(DRY);
    assertThat(states()).hasSize(1);
    discard();
    assertThat(states()).isEmpty();
  }

  @Test
  void aWalThatTheFileNeedsIsDiscardedOnlyByName() throws Exception {
    byte[] needed = wal(World.note("a") + tag(1, "x"));
    backfill(needed, 0);
    capture(needed, based().index(index(needed, 0, 2)));
    assertThat(World.assertRefused(Cause.DELETED_WAL, this::discard))
        .hasMessageEndingWith("add: --generation " + name(needed));
    assertThat(states()).hasSize(1);
    discard(name(needed));
    assertThat(states()).isEmpty();
  }
}
