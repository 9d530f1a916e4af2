package dev.walguard.cli;

import dev.walguard.domain.watch.Watcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Writes the gauges of {@code walguard watch} to a text file for Prometheus's node exporter. */
final class Metrics {
  private record Gauge(String name, String help, Function<Watcher.Gauges, Optional<Long>> value) {}

  private static final List<Gauge> GAUGES =
      List.of(
          new Gauge(
              "deleted_wal_held",
              "1 while a process holds a deleted WAL.",
              now -> Optional.of(now.deletedWalHeld() ? 1L : 0L)),
          new Gauge("wal_bytes", "The size of the WAL.", now -> Optional.of(now.walBytes())),
          new Gauge(
              "free_bytes",
              "The free space on the database's volume.",
              now -> now.freeBytes().stream().boxed().findFirst()),
          new Gauge(
              "healthy",
              "0 while anything needs attention, and 1 if the last check found no problem.",
              now -> now.healthy().map(sound -> sound ? 1L : 0L)),
          new Gauge(
              "last_check_timestamp_seconds",
              "When the last check ended.",
              now -> now.lastCheck().map(Instant::getEpochSecond)),
          new Gauge(
              "last_backup_timestamp_seconds",
              "When the last backup was made.",
              now -> now.lastBackup().map(Instant::getEpochSecond)));

  private Metrics() {}

  /**
   * Replaces the file atomically, so that a reader never sees part of it. A gauge whose value is
   * unknown is left out.
   */
  static void write(Path file, Map<Path, Watcher.Gauges> databases) throws IOException {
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
