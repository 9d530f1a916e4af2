package dev.walguard.domain.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Tables;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescuedGeneration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A rescue, or the replay at an open, after a WAL was deleted. */
final class RescueScenario implements Scenario {
  private enum Split {
    KILLED,
    KILLED_THEN_OPENED,
    CAPTURED_BESIDE_ANOTHER,
    ANCESTOR_GONE,
    STILL_HELD
  }

  static final int SPLITS = Split.values().length;

  private final World world;
  private final Split split;
  private final Random random;
  private final List<String> committed = new ArrayList<>();
  private Program holder;
  private App app;

  RescueScenario(World world, long seed) {
    this.world = world;
    this.split = Split.values()[(int) (seed % SPLITS)];
    this.random = new Random(seed * 7919);
  }

  @Override
  public App stage() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 1 + random.nextInt(6)));
    committed.addAll(world.bodies());
    App first = world.app();
    holder = first.program;
    if (split == Split.STILL_HELD) {
      holder.connect(world.db.main()).run(rows("retired"));
      world.deleteSidecars();
    } else {
      App.Guarded connection = first.open();
      connection.write(rows("retired"));
      world.deleteSidecars();
      if (split == Split.CAPTURED_BESIDE_ANOTHER) {
        world.outsideWrites(rows("current"));
        connection.close();
      }
      holder.kill();
    }
    if (split == Split.ANCESTOR_GONE) {
      world.outsideWrites(rows("current"));
    }
    app = world.app();
    return app;
  }

  @Override
  public void play(InjectedFault mishap) throws Exception {
    // The user stops the holder when the rescue waits for that, and not before.
    app.progress =
        (stage, done, total) -> {
          if (stage.endsWith("to stop")) {
            holder.kill();
          }
        };
    byte[] before = Tables.content(world.disk, world.db.main());
    try {
      if (split == Split.KILLED_THEN_OPENED) {
        app.open().close();
      } else {
        app.rescue(
            app.rescue().generations().stream()
                .filter(generation -> generation.action() == RescuedGeneration.Action.LEFT)
                .map(RescuedGeneration::name)
                .toArray(String[]::new));
      }
    } catch (Refusal refusal) {
      assertThat(mishap.hasStruck()).as("a cause for " + refusal).isTrue();
      if (split != Split.KILLED_THEN_OPENED) {
        assertThat(
                Arrays.equals(Tables.content(world.disk, world.db.main()), before)
                    || world.machine.log.stream()
                        .anyMatch(line -> line.matches("(merged|replayed):.*")))
            .as("never worse, after " + refusal)
            .isTrue();
      }
    }
    assertThat(app.openFiles()).as("files left open").isEmpty();
  }

  @Override
  public void check(InjectedFault mishap) throws Exception {
    if (holder.alive()) {
      world.app().jobs().rescue(RescueOptions.builder().waitForHolders(false).build());
      holder.kill();
    } else if (split == Split.STILL_HELD
        && mishap.kind == InjectedFault.Kind.POWER_CUT
        && world.machine.log.stream().noneMatch(line -> line.startsWith("secured"))) {
      // Its WAL had no name, and nobody has said that it is saved.
      committed.removeIf(body -> body.startsWith("retired"));
    }
    assertThat(Aftermath.valuesAfterRescue(world)).containsAll(committed);
  }

  private String rows(String prefix) {
    List<String> bodies =
        IntStream.rangeClosed(0, random.nextInt(4)).mapToObj(n -> prefix + n).toList();
    committed.addAll(bodies);
    return bodies.stream().map(World::note).collect(Collectors.joining());
  }

  @Override
  public String toString() {
    return split.toString();
  }
}
