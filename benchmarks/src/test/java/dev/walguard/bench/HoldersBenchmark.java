package dev.walguard.bench;

import dev.walguard.WalGuard;
import dev.walguard.model.Holder;
import dev.walguard.testkit.Children;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finding a database's holders among 200 processes with 100 descriptors each, beside {@code lsof}.
 */
final class HoldersBenchmark {
  private static final int PROCESSES = 200;
  private static final int HOLDERS = 5;

  /** Opens its first argument and 99 other files, says so, and waits for its input to end. */
  private static final String CROWD =
      "exec 10<\"$0\"; for n in $(seq 11 109); do eval \"exec $n<\\\"\\$1/$n\\\"\"; done; echo; read -r";

  private HoldersBenchmark() {}

  static void run(Path folder) throws Exception {
    Path db = Samples.create(folder.resolve("app.db"), 1);
    for (int n = 10; n < 110; n++) {
      Files.createFile(folder.resolve(String.valueOf(n)));
    }
    List<Process> crowd = new ArrayList<>();
    try {
      for (int i = 0; i < PROCESSES; i++) {
        Path first = i < HOLDERS ? db : folder.resolve("10");
        crowd.add(
            Children.start(
                Children.command("bash", "-c", CROWD, first.toString(), folder.toString())));
        crowd.get(i).getInputStream().read();
      }
      Set<Long> expected =
          crowd.stream().limit(HOLDERS).map(Process::pid).collect(Collectors.toSet());
      WalGuard walGuard = Benchmarks.walGuard(folder);
      Benchmarks.Timed lsof =
          unused ->
              require(
                  expected, Benchmarks.output("lsof", "-w", "-t", db).lines().map(Long::valueOf));
      Benchmarks.compare(
          "holder scan",
          31,
          lsof,
          unused -> require(expected, walGuard.holders(db).holders().stream().map(Holder::pid)));
      Benchmarks.compare(
          "holders, whole process",
          7,
          lsof,
          unused -> Benchmarks.output("bin/walguard", "holders", db));
    } finally {
      crowd.forEach(Process::destroy);
    }
  }

  private static void require(Set<Long> expected, Stream<Long> found) {
    if (!found.collect(Collectors.toSet()).equals(expected)) {
      throw new IllegalStateException("the holders were not found");
    }
  }
}
