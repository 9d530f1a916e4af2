package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.RescuedGeneration.Action;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what a rescue does for a program that is still running and has lost its files. */
class RunningProgramsTest extends RetiredWalTestBase {
  private static final RescueOptions NO_WAIT =
      RescueOptions.builder().waitForHolders(false).build();

  @BeforeEach
  void createTheDatabase() throws IOException {
    create(TWO_TABLES);
  }

  private String guardedProgramLosesItsWal() throws Exception {
    world.app().open().write(World.note("a"));
    String name = name(disk.read(db.wal()));
    world.deleteSidecars();
    return name;
  }

  @Test
  void aWalWithKeptLinksIsLinkedBackWhileItsProgramRuns() throws Exception {
    String name = guardedProgramLosesItsWal();

    RescueReport report = app.jobs().rescue(NO_WAIT);

    assertThat(only(report)).isEqualTo(RescuedGeneration.of(name, 1, Action.HEALED).build());
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(eventMessages(Event.Type.HEALED))
        .singleElement()
        .asString()
        .contains("nothing has to be restarted");
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aDryRunForecastsTheHealAndLinksNothing() throws Exception {
    guardedProgramLosesItsWal();

    assertThat(actions(rescue(DRY))).containsExactly(Action.HEALED);
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(app.events).isEmpty();
  }

  @Test
  void withHealingSwitchedOffTheWalIsOnlySaved() throws Exception {
    guardedProgramLosesItsWal();

    RescueReport report =
        app.jobs().rescue(RescueOptions.builder().from(NO_WAIT).heal(false).build());

    assertThat(actions(report)).containsExactly(Action.HELD);
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @Test
  void aForecastThatFailsFallsBackOnTheReplay() throws Exception {
    guardedProgramLosesItsWal();
    app.program.before(
        "SidecarLinkStore.list",
        1,
        () -> {
          throw BROKEN;
        });

    assertThat(actions(rescue(DRY))).containsExactly(Action.REPLAYED);
  }

  @Test
  void aProgramThatOnlyReadsADeletedDatabaseHasItsLastCopy() throws Exception {
    world.machine.start("viewer").open(db.main(), false);
    disk.delete(db.main());

    assertThat(actions(app.jobs().rescue(NO_WAIT))).containsExactly(Action.INSTALLED);
    assertThat(world.bodies()).containsExactly("n001", "n002");
  }

  @ParameterizedTest
  @CsvSource({"false, NOTHING_WAITS, 0", "true, STILL_HELD, 1"})
  void aReplacedMainFileIsSavedOnlyFromAProgramThatCanWrite(
      boolean writable, Outcome outcome, int captures) throws Exception {
    world.machine.start("other").open(db.main(), writable);
    replaceMain();

    assertThat(app.jobs().rescue(NO_WAIT).outcome()).isEqualTo(outcome);
    assertThat(states()).hasSize(captures);
  }

  @Test
  void aDryRunDoesNotWarnOfCommitsThatTheRealRunWouldSave() throws Exception {
    world.outsider().run(World.note("a"));
    world.deleteSidecars();

    assertThat(rescue(DRY).findings()).isEmpty();
  }

  @Test
  void aMergeThatAProgramKeepsOutSavesTheAncestorBeforeThatProgramStops() throws Exception {
    lose(wal("DELETE FROM notes WHERE id = 1"));
    Engine running = world.outsider();
    running.run(tag(9, "current"));
    World.assertRefused(Cause.LOCKED, app::rescue);
    running.close();

    assertThat(actions(app.rescue())).contains(Action.MERGED);
    assertThat(world.bodies()).containsExactly("n002");
  }
}
