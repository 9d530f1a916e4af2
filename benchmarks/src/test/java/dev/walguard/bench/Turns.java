package dev.walguard.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * A JMH state whose iterations go to the peer and to walguard in turn. A shared machine's speed
 * drifts, and would be taken for a difference between two that ran one after the other.
 */
public abstract class Turns {
  private static final String FOLDER = "bench.folder";
  private static final int WARM_TURNS = 8;
  private static final int TURNS = 21;

  private int iterations;

  /** 0 in the peer's turn, and 1 in walguard's. */
  int side;

  @Setup(org.openjdk.jmh.annotations.Level.Iteration)
  public void nextTurn() {
    side = iterations++ % 2;
  }

  static Path folder() {
    return Path.of(System.getProperty(FOLDER));
  }

  static void compare(Path parent, Class<? extends Turns> suite, String method) throws Exception {
    double[] scores =
        new Runner(
                new OptionsBuilder()
                    .include(suite.getName() + "\\." + method + "$")
                    .forks(1)
                    .jvmArgsAppend("-D" + FOLDER + "=" + Files.createTempDirectory(parent, method))
                    .warmupIterations(2 * WARM_TURNS)
                    .warmupTime(TimeValue.milliseconds(400))
                    .measurementIterations(2 * TURNS)
                    .measurementTime(TimeValue.milliseconds(400))
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle().getBenchmarkResults().stream()
                .flatMap(fork -> fork.getIterationResults().stream())
                .mapToDouble(iteration -> iteration.getPrimaryResult().getScore())
                .toArray();
    Benchmarks.report(method, "a second", scores);
  }
}
