package dev.walguard.bench;

import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The time and memory of whole processes, on 300 MB and on 3 GB in turns. */
final class GrowthBenchmark {
  private static final int TURNS = 3;

  private interface Verb {
    Usage on(Path db) throws Exception;
  }

  private GrowthBenchmark() {}

  static void run(Path folder) throws Exception {
    Benchmarks.output("bin/walguard", "--version");
    List<Path> sizes =
        List.of(
            Samples.create(folder.resolve("small.db"), 300),
            Samples.create(folder.resolve("large.db"), 3000));
    Path backup = folder.resolve("backup.db");
    grow(
        "integrity_check",
        sizes,
        db -> Usage.of(0, Benchmarks.shell(), db, "PRAGMA integrity_check"));
    grow("doctor", sizes, db -> Usage.of(0, "bin/walguard", "doctor", db));
    grow(
        "backup",
        sizes,
        db -> {
          Usage run = Usage.of(0, "bin/walguard", "backup", db, "--output", backup);
          Files.delete(backup);
          return run;
        });
    grow(
        "repair",
        sizes,
        db -> {
          Samples.zeroInteriorPage(db);
          Usage run = Usage.of(0, "bin/walguard", "repair", db);
          Benchmarks.remove(new DatabaseFiles(db).sideFolder());
          return run;
        });
  }

  private static void grow(String name, List<Path> sizes, Verb verb) throws Exception {
    double[][] seconds = new double[sizes.size()][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
      for (int size = 0; size < sizes.size(); size++) {
        cache(sizes.get(size));
        long megabytes = Files.size(sizes.get(size)) / 1_000_000;
        Usage run = verb.on(sizes.get(size));
        seconds[size][turn] = run.seconds();
        System.out.printf("  %s on %d MB: %s%n", name, megabytes, run);
      }
    }
    double small = Benchmarks.percentile(seconds[0], 50);
    double large = Benchmarks.percentile(seconds[1], 50);
    System.out.printf(
        "%s: medians %.1f s and %.1f s; ratio %.1f%n", name, small, large, large / small);
  }

  /** The smaller file would otherwise be the likelier one to be in the system's cache. */
  private static void cache(Path file) throws IOException {
    try (InputStream content = Files.newInputStream(file)) {
      content.transferTo(OutputStream.nullOutputStream());
    }
  }
}
