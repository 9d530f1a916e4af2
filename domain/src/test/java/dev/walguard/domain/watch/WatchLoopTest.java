package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests when the watcher's rounds and scheduled jobs run. */
class WatchLoopTest extends WatchFixture {
  private final WatchLoop loop = app.get(WatchLoop.class);
  private final List<Long> waits = new ArrayList<>();

  /** A signal that lets each wait pass, and asks for the stop after this many. */
  private WatchLoop.StopSignal stopAfter(int count) {
    return timeout -> {
      world.machine.pass(timeout);
      waits.add(timeout.toMillis());
      return waits.size() > count;
    };
  }

  @Test
  void aRoundRunsFiveTimesASecond() throws Exception {
    List<Integer> reported = new ArrayList<>();
    world.machine.after(Duration.ofMillis(300), () -> delete("main"));
    loop.runRounds(List.of(watcher(0, 0)), stopAfter(3), () -> reported.add(notices.size()));
    assertThat(waits).containsExactly(200L, 200L, 200L, 200L);
    assertThat(reported).containsExactly(0, 1, 1);
  }

  @Test
  void aDatabaseThatIsDeletedJustBeforeTheStopIsStillSaved() throws Exception {
    Watcher watcher = started();
    delete("main");
    loop.runRounds(List.of(watcher), stopAfter(0), () -> {});
    assertThat(captures()).hasSize(1);
  }

  @Test
  void onlyTheWatcherOfAHealedWalGetsFrequentRounds() throws Exception {
    heals = true;
    connect(gateway, "a");
    Watcher healed = started();
    world.deleteSidecars();
    assertRound(healed, false, "healed");
    DatabaseFiles second = new DatabaseFiles(Path.of("/data/second.db"));
    disk.write(second.main(), backup());
    Watcher.Settings settings =
        new Watcher.Settings(
            Optional.empty(),
            Optional.empty(),
            RepairOptions.defaults(),
            Long.MAX_VALUE,
            0,
            true,
            false);
    Watcher quiet =
        app.get(Watcher.Factory.class).create(second, settings, Progress.NONE, notices::add);
    world.machine.after(Duration.ofMillis(30), () -> disk.delete(second.main()));
    world.machine.after(Duration.ofMillis(50), gateway::kill);
    List<Integer> reported = new ArrayList<>();

    loop.runRounds(List.of(healed, quiet), stopAfter(4), () -> reported.add(notices.size()));

    assertThat(waits).startsWith(20L, 20L, 20L, 200L);
    assertThat(reported).containsExactly(0, 0, 1, 2);
    assertReported("replayed", "missing");
  }

  @Test
  void scheduledJobsRunAtOnceAndThenEachSecond() throws Exception {
    loop.runScheduledJobs(List.of(watcher(1500, 0)), stopAfter(2));
    assertThat(waits).containsExactly(1000L, 1000L, 1000L);
    assertReported("checked", "checked");
  }

  @Test
  void theWatchersOwnEventsNameItsDatabase() throws Exception {
    Watcher watcher = watcher(0, 0);
    watcher.report("started", "Watching.");
    assertReported("started");
    assertThat(last.database()).isEqualTo(watcher.database()).isEqualTo(db.main());
  }
}
