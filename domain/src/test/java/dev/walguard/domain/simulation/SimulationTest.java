package dev.walguard.domain.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Program;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Plays each seed's story once undisturbed, and then again for every port call that it made: with a
 * crash at that call, and with a failure of it. {@code -Dsimulation.first} and {@code
 * -Dsimulation.seeds} choose the seeds.
 */
class SimulationTest {
  private static final long FIRST = Long.getLong("simulation.first", 0);
  private static final Optional<Long> SEEDS = Optional.ofNullable(Long.getLong("simulation.seeds"));

  private interface Story {
    Scenario in(World world, long seed);
  }

  @TestFactory
  Stream<DynamicTest> theGuardKeepsWhatItAcknowledges() {
    return simulate(GuardScenario::new, 6);
  }

  @TestFactory
  Stream<DynamicTest> noJobMakesADatabaseWorse() {
    return simulate(RepairScenario::new, RepairScenario.JOBS);
  }

  @TestFactory
  Stream<DynamicTest> aRescueLosesNeitherGeneration() {
    return simulate(RescueScenario::new, RescueScenario.SPLITS);
  }

  private static Stream<DynamicTest> simulate(Story story, long seeds) {
    return LongStream.range(FIRST, FIRST + SEEDS.orElse(seeds))
        .mapToObj(
            seed ->
                DynamicTest.dynamicTest(
                    "seed " + seed,
                    () -> {
                      List<Boolean> calls = play(story, seed, InjectedFault.Kind.NONE, 0);
                      assertThat(calls).hasSizeGreaterThan(20);
                      IntStream.range(0, calls.size())
                          .parallel()
                          .forEach(
                              call -> {
                                SplittableRandom random =
                                    new SplittableRandom(seed << Integer.SIZE | call);
                                play(
                                    story,
                                    seed,
                                    random.nextBoolean()
                                        ? InjectedFault.Kind.KILL
                                        : InjectedFault.Kind.POWER_CUT,
                                    call);
                                if (calls.get(call)) {
                                  play(
                                      story,
                                      seed,
                                      random.nextBoolean()
                                          ? InjectedFault.Kind.FAILURE
                                          : InjectedFault.Kind.LATE_FAILURE,
                                      call);
                                }
                              });
                    }));
  }

  private static List<Boolean> play(Story story, long seed, InjectedFault.Kind kind, int call) {
    World world = new World();
    Scenario scenario = story.in(world, seed);
    App victim;
    try {
      victim = scenario.stage();
    } catch (Exception e) {
      throw new AssertionError("seed " + seed + " cannot be staged", e);
    }
    InjectedFault mishap = new InjectedFault(world, victim, kind, call, new Random(seed + call));
    victim.program.hook(mishap);
    try {
      try {
        scenario.play(mishap);
      } catch (Program.Killed e) {
        assertThat(victim.program.alive()).isFalse();
      }
      victim.program.hook(Program.Call::proceed);
      scenario.check(mishap);
    } catch (Exception | AssertionError e) {
      throw new AssertionError(
          "seed %d, %s, with %s (repeat it with -Dsimulation.first=%1$d -Dsimulation.seeds=1): %s"
              .formatted(seed, scenario, mishap, e),
          e);
    }
    return mishap.calls;
  }
}
