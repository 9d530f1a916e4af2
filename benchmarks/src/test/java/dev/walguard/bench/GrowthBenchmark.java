package dev.walguard.bench;

import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The time and memory of whole processes, on 300 MB and on 3 GB. */
final class GrowthBenchmark {
  private static final Pattern ANONYMOUS = Pattern.compile("RssAnon:\\s+(\\d+) kB");

  private GrowthBenchmark() {}

  static void run(Path folder) throws Exception {
    Benchmarks.output("bin/walguard", "--version");
    for (int megabytes : new int[] {300, 3000}) {
      Path db = Samples.create(folder.resolve(megabytes + ".db"), megabytes);
      Path backup = folder.resolve("backup.db");
      measure("doctor", db);
      measure("backup", db, "--output", backup.toString());
      Files.delete(backup);
      Samples.damage(db);
      measure("repair", db);
    }
  }

  /** Files that are mapped are the system's cache, so only the process's own memory is counted. */
  private static void measure(String verb, Path db, String... options) throws Exception {
    ProcessBuilder launch = Children.command("bin/walguard", verb, db.toString());
    launch.command().addAll(List.of(options));
    long start = System.nanoTime();
    Process process =
        Children.start(
            launch
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT));
    long peak = 0;
    while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, kibibytes(process));
    }
    System.out.printf(
        "%s on %d MB: exit %d, %.1f s, %d MiB%n",
        verb,
        Files.size(db) / 1_000_000,
        process.exitValue(),
        (System.nanoTime() - start) / 1e9,
        peak / 1024);
  }

  private static long kibibytes(Process process) {
    try {
      Matcher memory =
          ANONYMOUS.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
      return memory.find() ? Long.parseLong(memory.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }
}
