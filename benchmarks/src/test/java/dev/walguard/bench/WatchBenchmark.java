package dev.walguard.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClient;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What {@code watch} costs beside an idle program, and how soon it has saved that program's deleted
 * WAL.
 */
final class WatchBenchmark {
  private static final Duration IDLE = Duration.ofSeconds(60);

  private WatchBenchmark() {}

  static void run(Path folder) throws Exception {
    DatabaseFiles db = new DatabaseFiles(folder.resolve("app.db"));
    ProcessBuilder launch = SqlClientProcess.java(folder, Main.class, "-XX:TieredStopAtLevel=4");
    launch.command().addAll(List.of("watch", db.main().toString()));
    try (SqlClientProcess program =
        new SqlClientProcess(Children.start(SqlClientProcess.java(folder, SqlClient.class)))) {
      program.must("jdbc:sqlite:" + db.main() + "?journal_mode=WAL");
      program.must("CREATE TABLE t(a)");
      Process watch = Children.start(launch);
      try (BufferedReader lines = watch.inputReader(UTF_8)) {
        await(lines, "backed_up");
        Thread.sleep(3000);
        Duration before = watch.info().totalCpuDuration().orElseThrow();
        Thread.sleep(IDLE.toMillis());
        System.out.printf(
            "watch, idle: %.2f%% of a core%n",
            100.0
                * watch.info().totalCpuDuration().orElseThrow().minus(before).toMillis()
                / IDLE.toMillis());
        Files.delete(db.wal());
        Files.delete(db.shm());
        System.out.printf(
            "watch, from the unlink to the heal: %.0f ms%n",
            Benchmarks.time(1, unused -> await(lines, "healed"))[0]);
      } finally {
        watch.destroyForcibly().waitFor();
      }
    }
  }

  private static void await(BufferedReader lines, String event) {
    lines.lines().filter(line -> line.contains('"' + event + '"')).findFirst().orElseThrow();
  }
}
