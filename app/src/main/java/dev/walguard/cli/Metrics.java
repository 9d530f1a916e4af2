package dev.walguard.cli;

import dev.walguard.domain.watch.Watcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Writes the gauges of {@code walguard watch} to a text file for Prometheus's node exporter. */
final class Metrics {
  /** One database's measurements. {@code historyLag} is empty if it has no history. */
  record Sample(Watcher.Gauges watch, Optional<Duration> historyLag) {}

  private record Gauge(String name, String help, Function<Sample, Optional<Long>> value) {}

  private static final List<Gauge> GAUGES =
      List.of(
          new Gauge(
              "deleted_wal_held",
              "1 while a process holds a deleted WAL.",
              now -> Optional.of(now.watch.deletedWalHeld() ? 1L : 0L)),
          new Gauge("wal_bytes", "The size of the WAL.", now -> Optional.of(now.watch.walBytes())),
          new Gauge(
              "free_bytes",
              "The free space on the database's volume.",
              now -> now.watch.freeBytes().stream().boxed().findFirst()),
          new Gauge(
              "healthy",
              "0 while anything needs attention, and 1 if the last check found no problem.",
              now -> now.watch.healthy().map(sound -> sound ? 1L : 0L)),
          new Gauge(
              "last_check_timestamp_seconds",
              "When the last check ended.",
              now -> now.watch.lastCheck().map(Instant::getEpochSecond)),
          new Gauge(
              "last_backup_timestamp_seconds",
              "When the last backup was made.",
              now -> now.watch.lastBackup().map(Instant::getEpochSecond)),
          new Gauge(
              "history_lag_seconds",
              "How far the history is behind the database.",
              now -> now.historyLag.map(Duration::toSeconds)));

  private Metrics() {}

  /**
   * Replaces the file atomically, so that a reader never sees part of it. A gauge whose value is
   * unknown is left out.
   */
  static void write(Path file, Map<Path, Sample> databases) throws IOException {
    StringBuilder text = new StringBuilder();
    for (Gauge gauge : GAUGES) {
      text.append(
          "# HELP walguard_%1$s %2$s\n# TYPE walguard_%1$s gauge\n"
              .formatted(gauge.name, gauge.help));
      databases.forEach(
          (database, now) ->
              gauge
                  .value
                  .apply(now)
                  .ifPresent(
                      value ->
                          text.append(
                              "walguard_%s{database=\"%s\"} %s\n"
                                  .formatted(
                                      gauge.name,
                                      database
                                          .toString()
                                          .replace("\\", "\\\\")
                                          .replace("\"", "\\\"")
                                          .replace("\n", "\\n"),
                                      value))));
    }
    Path draft =
        Files.writeString(
            file.resolveSibling(file.getFileName() + "." + ProcessHandle.current().pid()), text);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
