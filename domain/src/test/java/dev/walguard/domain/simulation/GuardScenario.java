package dev.walguard.domain.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * A guarded program writes, while its files are deleted or replaced and another program comes and
 * goes.
 */
final class GuardScenario implements Scenario {
  private enum Step {
    WRITE,
    CHECKPOINT,
    UNLINK,
    RENAME,
    REPLACE,
    OUTSIDER,
    REOPEN
  }

  private final World world;
  private final Random random;
  private final List<Step> steps = new ArrayList<>(List.of(Step.WRITE));
  private final boolean heals;
  private final List<String> acknowledged = new ArrayList<>();
  private final List<String> refused = new ArrayList<>();
  private App app;
  private App.Guarded connection;
  private int rows;

  /**
   * Whether the WAL at the path is an outsider's that no guard has seen. Nobody can keep that from
   * being deleted.
   */
  private boolean unguarded;

  GuardScenario(World world, long seed) {
    this.world = world;
    this.random = new Random(seed * 7919);
    this.heals = seed % 2 == 1;
    for (int i = 0; i < 3; i++) {
      steps.add(Step.values()[random.nextInt(Step.values().length)]);
      steps.add(random.nextInt(3) == 0 ? Step.OUTSIDER : Step.WRITE);
    }
    steps.add(
        1 + random.nextInt(3),
        List.of(Step.UNLINK, Step.RENAME, Step.REPLACE).get((int) (seed / 2 % 3)));
  }

  @Override
  public App stage() throws IOException {
    world.create(World.WAL + World.NOTES + World.notes(1, 5));
    acknowledged.addAll(world.bodies());
    app = world.app();
    return app;
  }

  @Override
  public void play(InjectedFault mishap) throws Exception {
    for (Step step : steps) {
      try {
        take(step);
      } catch (Refusal refusal) {
        assertThat(refusal.kind()).isIn(Cause.DELETED_WAL, Cause.REPLACED, Cause.IO);
      }
    }
    try {
      disconnect();
    } catch (Refusal unsaved) {
      disconnect();
    }
    assertThat(app.openFiles()).as("files left open").isEmpty();
  }

  @Override
  public void check(InjectedFault mishap) throws Exception {
    List<String> values = Aftermath.valuesAfterRescue(world);
    assertThat(values).as("acknowledged means kept").containsAll(acknowledged);
    assertThat(values).as("a refused write was not committed").noneMatch(refused::contains);
  }

  private void take(Step step) throws Refusal, IOException {
    if (unguarded && Set.of(Step.UNLINK, Step.RENAME).contains(step)) {
      return;
    }
    switch (step) {
      case WRITE -> write("own" + ++rows);
      case CHECKPOINT -> connection().checkpoint();
      case UNLINK -> world.deleteSidecars();
      case RENAME -> renameSidecars();
      case REPLACE -> replace();
      case OUTSIDER -> {
        unguarded |= !world.disk.exists(world.db.wal());
        world.outsideWrites(World.note("outside" + ++rows));
        acknowledged.add("outside" + rows);
      }
      case REOPEN -> disconnect();
    }
  }

  /** A write is refused by the check before it. After that, an error leaves its fate open. */
  private void write(String body) throws Refusal, IOException {
    refused.add(body);
    boolean split =
        connection != null
            && connection.connectionGuard().holdsWal()
            && !world.disk.exists(world.db.wal())
            && !heals;
    connection().connectionGuard().beforeWrite(connection.engine());
    assertThat(split).as("a write that feeds a split").isFalse();
    refused.remove(body);
    connection.commit(World.note(body));
    unguarded = false;
    acknowledged.add(body);
  }

  private void renameSidecars() throws IOException {
    for (Path sidecar : List.of(world.db.wal(), world.db.shm())) {
      if (world.disk.exists(sidecar)) {
        world.disk.rename(sidecar, world.db.folder().resolve("moved" + ++rows));
      }
    }
  }

  /**
   * With a restored copy of what is at the path. Whoever does that takes the old sidecars away too.
   */
  private void replace() throws IOException {
    Path copy = world.db.folder().resolve("copy");
    world.disk.write(copy, world.tables().sheets().bytes());
    world.disk.rename(copy, world.db.main());
    world.deleteSidecars();
  }

  private App.Guarded connection() throws Refusal, IOException {
    connection = connection != null ? connection : heals ? app.openHealing() : app.open();
    return connection;
  }

  private void disconnect() throws Refusal, IOException {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  @Override
  public String toString() {
    return steps + (heals ? ", healing" : "");
  }
}
