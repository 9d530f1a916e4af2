package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how a rescue waits for a program with a lost or damaged WAL, and for a watcher. */
class HolderWaitTest extends RetiredWalTestBase {
  private static final RescueOptions NO_WAIT =
      RescueOptions.builder().waitForHolders(false).build();

  private final Program holder = world.machine.start("gateway");

  @BeforeEach
  void createTheDatabase() throws IOException {
    create(TWO_TABLES);
  }

  private Engine holdAWal() throws IOException {
    Engine held = holder.connect(db.main());
    held.run(World.note("a"));
    return held;
  }

  private void truncateAHeldWal() throws IOException {
    holdAWal();
    disk.truncate(db.wal(), 0);
  }

  private void after(int millis, Machine.Action action) {
    world.machine.after(Duration.ofMillis(millis), action);
  }

  private long millisOf(Machine.Action work) throws Exception {
    Instant start = world.machine.now();
    work.run();
    return Duration.between(start, world.machine.now()).toMillis();
  }

  @Test
  void aDryRunReportsADamagedLiveWalAndSavesNothing() throws Exception {
    truncateAHeldWal();

    RescueReport report = rescue(DRY);

    assertThat(report.outcome()).isEqualTo(Outcome.DONE_WITH_DOUBT);
    assertThat(report.findings())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.DAMAGED_WAL);
    assertThat(states()).isEmpty();
  }

  @Test
  void theRowsBeforeADamagedLiveWalAreSavedAndItsProgramIsNamed() throws Exception {
    truncateAHeldWal();

    RescueReport report = app.jobs().rescue(NO_WAIT);

    assertThat(report.outcome()).isEqualTo(Outcome.STILL_HELD);
    assertThat(report.generations()).isEmpty();
    assertThat(report.holders()).extracting(Holder::pid).containsOnly(holder.pid);
    assertThat(eventMessages(Event.Type.SECURED))
        .singleElement()
        .asString()
        .endsWith("Now stop pid 101 (gateway).");
    assertThat(states()).containsExactly(CaptureStore.State.NEW);
  }

  @Test
  void onceTheDamagedWalIsClosedTheRescueGoesOnAndReportsTheLoss() throws Exception {
    truncateAHeldWal();
    after(250, holder::kill);

    RescueReport report = app.rescue();

    assertThat(report.outcome()).isEqualTo(Outcome.DONE_WITH_DOUBT);
    assertThat(report.findings()).anyMatch(Finding::isProblem);
    assertThat(world.bodies()).containsExactly("n001", "n002");
  }

  @Test
  void aHolderThatStopsCleanlyHasCheckpointedItsWal() throws Exception {
    after(150, holdAWal()::close);
    world.deleteSidecars();

    assertThat(actions(app.rescue())).containsExactly(Action.CHECKPOINTED);
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void eachPeriodInWhichSavingFailsIsAnnouncedOnce() throws Exception {
    Engine held = holdAWal();
    world.deleteSidecars();
    for (int start : List.of(150, 4150)) {
      after(
          start,
          () -> {
            held.run(World.note("more"));
            app.program.fail("CaptureStore.save", BROKEN);
          });
      after(start + 2000, () -> app.program.hook(Program.Call::proceed));
    }
    after(8000, holder::kill);

    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
    assertThat(eventMessages(Event.Type.CAPTURE_FAILED)).hasSize(2);
    assertThat(world.bodies()).endsWith("a", "more", "more");
  }

  @Test
  void aWatcherIsWaitedForUntilItHasSavedTheLastCommits() throws Exception {
    byte[] wal = wal(World.note("a"));
    capture(wal, based().stillHeld(true));
    after(450, () -> capture(continued(wal, World.note("last")), based()));

    assertThat(millisOf(app::rescue)).isEqualTo(600);
    assertThat(world.bodies()).endsWith("a", "last");
  }

  @Test
  void aWatcherThatSavesNothingMoreIsGivenThreeSecondsButNotByADryRun() throws Exception {
    capture(wal(World.note("a")), based().stillHeld(true));
    capture(wal(tag(1, "x")), based());

    assertThat(millisOf(() -> rescue(DRY))).isZero();
    assertThat(millisOf(app::rescue)).isEqualTo(3000);
  }

  @Test
  void aCaptureThatWasMergedIsNoSignOfAWatcher() throws Exception {
    mark(capture(wal(World.note("a")), based().stillHeld(true)), CaptureStore.State.MERGED);
    capture(wal(tag(1, "x")), based());

    assertThat(millisOf(app::rescue)).isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aProgramOnTheCurrentFilesIsWaitedForOnlyIfAGenerationIsToBeMerged(boolean named)
      throws Exception {
    byte[] wal = wal(tag(1, "x"));
    capture(wal, unseen());
    after(150, holdAWal()::close);
    world.deleteSidecars();
    Program viewer = world.machine.start("viewer");
    viewer.open(db.main(), false);
    after(5000, viewer::kill);

    app.rescue(named ? new String[] {name(wal)} : new String[0]);

    assertThat(viewer.alive()).isEqualTo(!named);
    assertThat(world.rows("tags")).hasSize(named ? 1 : 0);
  }
}
