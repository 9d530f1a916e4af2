package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Holder;
import dev.walguard.model.Progress;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.RescuedGeneration.Action;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RescueFromHolderTest extends RetiredWalTestBase {
  private static final RescueOptions NO_WAIT =
      RescueOptions.builder().waitForHolders(false).build();

  private final Program holder = world.machine.start("gateway");
  private Engine held;
  private String name;

  @BeforeEach
  void deleteAHeldWal() throws IOException {
    create(TWO_TABLES);
    held = holder.connect(db.main());
    held.run(World.note("a"));
    name = name(disk.read(db.wal()));
    world.deleteSidecars();
  }

  private void after(int millis, Machine.Action action) {
    world.machine.after(Duration.ofMillis(millis), action);
  }

  private void cancelOnce(BooleanSupplier condition) {
    app.progress =
        new Progress() {
          @Override
          public void update(String stage, long done, long total) {}

          @Override
          public boolean cancelled() {
            return condition.getAsBoolean();
          }
        };
  }

  private Program second(String command) throws IOException {
    Program program = world.machine.start(command);
    program.connect(db.main()).run("INSERT INTO tags VALUES (NULL, '" + command + "')");
    return program;
  }

  @Test
  void itSavesTheWalWaitsForTheHolderAndReplaysAllThatThatCommitted() throws Exception {
    List<String> stages = new ArrayList<>();
    List<Long> savedMeanwhile = new ArrayList<>();
    app.progress = (stage, done, total) -> stages.add(stage);
    after(150, () -> held.run(World.note("b")));
    after(
        1350,
        () -> {
          savedMeanwhile.add(
              app.get(CaptureLocator.class)
                  .list(db, false)
                  .get(0)
                  .manifest()
                  .orElseThrow()
                  .commits());
          held.run(World.note("c"));
          holder.kill();
        });
    RescueReport report = app.rescue();
    assertThat(eventMessages(Event.Type.SECURED))
        .containsExactly(
            "Saved 1 commit from the deleted WAL of /data/app.db. Now stop pid 101 (gateway).");
    assertThat(app.events.get(0).location()).isPresent();
    assertThat(stages).contains("waiting for pid 101 (gateway) to stop");
    assertThat(savedMeanwhile).containsExactly(2L);
    assertThat(only(report)).isEqualTo(RescuedGeneration.of(name, 3, Action.REPLAYED).build());
    assertThat(report.findings()).isEmpty();
    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "b", "c");
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aFullDiskAtTheHoldersExitIsWaitedOut() throws Exception {
    after(150, this::commitExitAndFillTheDisk);
    after(9000, () -> disk.capacity = 1L << 40);

    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);

    assertThat(eventMessages(Event.Type.CAPTURE_FAILED))
        .singleElement()
        .asString()
        .contains("free some space");
    assertThat(world.bodies()).endsWith("a", "last");
  }

  @Test
  void givingUpOnThatSaysWhatIsLost() {
    after(150, this::commitExitAndFillTheDisk);
    cancelOnce(() -> !eventMessages(Event.Type.CAPTURE_FAILED).isEmpty());

    assertThat(World.assertRefused(Cause.DISK_FULL, app::rescue))
        .hasMessageContaining("since the WAL was last saved is lost");
  }

  @ParameterizedTest
  @CsvSource({"2, true", "3, false"})
  void anyOtherFailureAtTheHoldersExitGetsThreeTries(int failures, boolean saved) throws Exception {
    AtomicInteger left = new AtomicInteger(failures);
    after(150, holder::kill);
    app.program.hook(
        call -> {
          if (call.name().equals("CaptureStore.save")
              && !holder.alive()
              && left.getAndDecrement() > 0) {
            throw BROKEN;
          }
          return call.proceed();
        });

    assertThat(catchThrowable(app::rescue) == null).isEqualTo(saved);
  }

  private void commitExitAndFillTheDisk() throws IOException {
    held.run(World.note("last"));
    holder.kill();
    disk.capacity = disk.used();
  }

  @Test
  void withoutWaitingItSavesAndALaterRunFinishes() throws Exception {
    RescueReport report = app.jobs().rescue(NO_WAIT);
    assertThat(report.outcome()).isEqualTo(Outcome.STILL_HELD);
    assertThat(report.holders()).extracting(Holder::pid).containsOnly(holder.pid);
    assertThat(only(report))
        .isEqualTo(
            RescuedGeneration.of(name, 1, Action.HELD)
                .location(world.side("captures").get(0))
                .build());
    holder.kill();
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void cancellingEndsTheWaitWithTheLatestCommitSaved() throws Exception {
    List<String> committed = new ArrayList<>();
    after(
        150,
        () -> {
          held.run(World.note("b"));
          committed.add("b");
        });
    cancelOnce(() -> !committed.isEmpty());
    RescueReport report = app.rescue();
    assertThat(report.outcome()).isEqualTo(Outcome.STILL_HELD);
    assertThat(only(report).commits()).isEqualTo(2);
  }

  @Test
  void itDoesNotWaitForItsOwnProcess() throws Exception {
    holder.kill();
    app.program.connect(db.main()).run(World.note("own"));
    world.deleteSidecars();
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.STILL_HELD);
  }

  @Test
  void aDryRunReadsTheHeldWalAndSavesNothing() throws Exception {
    RescueReport report = rescue(DRY);
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(actions(report)).containsExactly(Action.REPLAYED);
    assertThat(report.holders()).extracting(Holder::pid).containsOnly(holder.pid);
    assertThat(disk.list(db.folder())).containsExactly(db.main());
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void bothGenerationsProgramsAreNamedOnceAndTheirRowsMerged() throws Exception {
    Program worker = second("worker");
    after(150, holder::kill);
    after(450, worker::kill);
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
    assertThat(eventMessages(Event.Type.SECURED))
        .singleElement()
        .asString()
        .endsWith("Now stop pid 101 (gateway), and pid 102 (worker), which uses the new file.");
    assertThat(world.bodies()).contains("a");
    assertThat(world.rows("tags")).containsExactly("1|worker");
  }

  @Test
  void aProgramThatStartsMeanwhileIsNamedAndOneThatOnlyReadsIsNot() throws Exception {
    Program backup = world.machine.start("backup");
    backup.open(db.main(), false);
    after(
        150,
        () -> {
          holder.kill();
          after(250, () -> after(250, second("late")::kill));
        });
    after(1000, backup::kill);
    app.rescue();
    assertThat(eventMessages(Event.Type.SECURED)).hasSize(2);
    assertThat(eventMessages(Event.Type.SECURED).get(0)).doesNotContain("backup");
    assertThat(eventMessages(Event.Type.SECURED).get(1))
        .contains("pid 103 (late)")
        .endsWith("Stop that program now, so that the saved rows can be added to the database.");
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void cancellingTheWaitForTheNewGenerationLeavesTheCaptureWaiting() throws Exception {
    Program worker = second("worker");
    after(150, holder::kill);
    List<String> stages = new ArrayList<>();
    app.progress =
        new Progress() {
          @Override
          public void update(String stage, long done, long total) {
            stages.add(stage);
          }

          @Override
          public boolean cancelled() {
            return stages.contains("waiting for pid 102 (worker) to stop");
          }
        };
    RescueReport report = app.rescue();
    assertThat(report.outcome()).isEqualTo(Outcome.STILL_HELD);
    assertThat(report.holders()).extracting(Holder::pid).containsOnly(worker.pid);
    assertThat(readGenerations().anyDue()).isTrue();
  }

  @Test
  void aGuardedProgramThatStartsAgainDoesTheReplayAndIsNotWaitedFor() throws Exception {
    Program backup = world.machine.start("backup");
    backup.open(db.main(), false);
    after(150, holder::kill);
    after(450, () -> world.app().open());
    assertThat(app.rescue().holders()).isEmpty();
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aWalThatCannotBeReadFromHereIsRefusedWithAdvice() throws Exception {
    app.program.hook(
        call -> {
          if (call.name().equals("OpenFiles.open")
              && call.arguments().get(0).toString().contains("proc")) {
            throw new AccessDeniedException("fd");
          }
          return call.proceed();
        });
    assertThat(World.assertRefused(Cause.DELETED_WAL, app::rescue))
        .hasMessageContaining(
            "pid 101 (gateway) holds a deleted /data/app.db-wal that cannot be read from here (fd: permission denied)");
  }

  @Test
  void aHolderThatCannotBeSeenIsRefusedRatherThanOverlooked() {
    holder.hidden = true;
    World.assertRefused(Cause.DELETED_WAL, app::rescue);
  }

  @Test
  void processesThatCouldNotBeInspectedAreNotNotedWhenTheyHoldNoLock() throws Exception {
    holder.kill();
    world.machine.start("root").hidden = true;
    RescueReport report = app.rescue();
    assertThat(report.findings()).isEmpty();
    assertThat(report.outcome()).isEqualTo(Outcome.NOTHING_WAITS);
  }
}
