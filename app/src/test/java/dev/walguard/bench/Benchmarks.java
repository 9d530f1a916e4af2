package dev.walguard.bench;

import dev.walguard.WalGuard;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Runs the benchmarks that are named, or all, each in a temporary folder. */
public final class Benchmarks {
  /** Something to time. {@code round} counts from zero. */
  interface Timed {
    void run(int round) throws Exception;
  }

  private Benchmarks() {}

  public static void main(String[] arguments) throws Exception {
    for (String name :
        arguments.length == 0 ? List.of("guard", "store", "watch") : List.of(arguments)) {
      Path folder = Files.createTempDirectory("walguard-bench").toRealPath();
      WalGuard walGuard = WalGuard.builder().home(folder.resolve("home")).build();
      try {
        switch (name) {
          case "guard" -> GuardBenchmark.run(walGuard, folder);
          case "store" -> new StoreBenchmark(walGuard, folder).run();
          case "watch" -> WatchBenchmark.run(folder);
          default -> throw new IllegalArgumentException("there is no benchmark called " + name);
        }
      } finally {
        try (Stream<Path> tree = Files.walk(folder)) {
          tree.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        }
      }
    }
  }

  /** Each round's milliseconds. */
  static double[] time(int rounds, Timed work) throws Exception {
    double[] millis = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      work.run(round);
      millis[round] = (System.nanoTime() - start) / 1e6;
    }
    return millis;
  }

  static double percentile(double[] values, int percent) {
    return Arrays.stream(values).sorted().toArray()[(values.length - 1) * percent / 100];
  }

  static String summary(double[] millis) {
    return "median %.3f ms, 99th percentile %.3f ms"
        .formatted(percentile(millis, 50), percentile(millis, 99));
  }
}
