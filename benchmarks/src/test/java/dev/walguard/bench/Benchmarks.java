package dev.walguard.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.WalGuard;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the benchmarks that are named, or all, each in a temporary folder. */
public final class Benchmarks {
  /** Something to time. {@code round} counts from zero. */
  interface Timed {
    void run(int round) throws Exception;
  }

  private interface Suite {
    void run(Path folder) throws Exception;
  }

  private static final Map<String, Suite> SUITES = new LinkedHashMap<>();

  static {
    SUITES.put(
        "commits",
        folder -> {
          Turns.compare(folder, Statements.class, "commit");
          Turns.compare(folder, WithoutKeys.class, "commitWithoutKeys");
        });
    SUITES.put(
        "reads",
        folder -> {
          Turns.compare(folder, Statements.class, "pointRead");
          Turns.compare(folder, Statements.class, "scan");
        });
    SUITES.put("writers", Writers::run);
    SUITES.put(
        "connections",
        folder -> {
          Turns.compare(folder, Statements.class, "connectAndRead");
          Turns.compare(folder, Statements.class, "connect");
        });
    SUITES.put("short", ShortConnectionsBenchmark::run);
    SUITES.put("holders", HoldersBenchmark::run);
    SUITES.put("doctor", DoctorBenchmark::run);
    SUITES.put("recover", RecoverBenchmark::run);
    SUITES.put("growth", GrowthBenchmark::run);
    SUITES.put("store", folder -> new StoreBenchmark(walGuard(folder), folder).run());
    SUITES.put("watch", WatchBenchmark::run);
    SUITES.put("history", HistoryBenchmark::run);
    SUITES.put("large-history", HistoryBenchmark::runLarge);
  }

  private Benchmarks() {}

  public static void main(String[] arguments) throws Exception {
    if (!SUITES.keySet().containsAll(List.of(arguments))) {
      System.err.println("The benchmarks are: " + String.join(" ", SUITES.keySet()));
      System.exit(2);
    }
    for (String name : arguments.length == 0 ? SUITES.keySet() : List.of(arguments)) {
      Path folder = Files.createTempDirectory("walguard-bench").toRealPath();
      try {
        SUITES.get(name).run(folder);
      } finally {
        remove(folder);
      }
    }
  }

  static void remove(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      tree.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    }
  }

  static String shell() {
    return System.getenv().getOrDefault("SQLITE3", "sqlite3");
  }

  static WalGuard walGuard(Path folder) {
    return WalGuard.builder().home(folder.resolve("home")).build();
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

  /** Times the two in turns, after one turn that warms the caches. */
  static void compare(String work, int turns, Timed peer, Timed ours) throws Exception {
    double[] millis = time(2 * turns + 2, round -> (round % 2 == 0 ? peer : ours).run(round / 2));
    report(work, "ms", Arrays.copyOfRange(millis, 2, millis.length));
  }

  /** The figures alternate: the peer's, then walguard's. */
  static void report(String work, String unit, double[] figures) {
    double[] peer =
        IntStream.range(0, figures.length / 2).mapToDouble(i -> figures[2 * i]).toArray();
    double[] ours = IntStream.range(0, peer.length).mapToDouble(i -> figures[2 * i + 1]).toArray();
    double[] ratios = IntStream.range(0, peer.length).mapToDouble(i -> ours[i] / peer[i]).toArray();
    System.out.printf(
        "%s: peer %.0f %s, walguard %.0f %s; ratio %.2f (quartiles %.2f to %.2f, %d turns)%n",
        work,
        percentile(peer, 50),
        unit,
        percentile(ours, 50),
        unit,
        percentile(ratios, 50),
        percentile(ratios, 25),
        percentile(ratios, 75),
        ratios.length);
  }

  /** Runs a program to its end, and returns what it printed. */
  static String output(Object... command) throws IOException, InterruptedException {
    Process process =
        Children.start(
            Children.command(Stream.of(command).map(String::valueOf).toArray(String[]::new))
                .redirectErrorStream(true));
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(List.of(command) + " failed: " + output);
    }
    return output;
  }

  static double percentile(double[] values, int percent) {
    return Arrays.stream(values).sorted().toArray()[(values.length - 1) * percent / 100];
  }

  static String summary(double[] millis) {
    return "median %.3f ms, 99th percentile %.3f ms"
        .formatted(percentile(millis, 50), percentile(millis, 99));
  }
}
