package dev.walguard.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.recording.Recording;
import dev.walguard.domain.recording.RecordingSettings;
import dev.walguard.domain.watch.WatchLoop;
import dev.walguard.domain.watch.Watcher;
import dev.walguard.internal.Threads;
import dev.walguard.internal.error.RuntimeCheck;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code walguard watch}. It runs a {@link Watcher} for each database until a signal
 * stops the process, and prints their events.
 */
@Command(
    description =
        "Watch databases until stopped: link deleted WALs back, save deleted databases, check, back up and warn. Prints one line of JSON for each event.",
    footer = {
      "  walguard watch /srv/app.db",
      "  walguard watch /srv/app.db --history /mnt/backups/history",
      "  walguard watch data/*.db --backup-every 6h --metrics /var/lib/node_exporter/walguard.prom"
    })
final class WatchVerb extends Verb {

  private static final Duration MAX_BETWEEN_METRICS = Duration.ofSeconds(15);

  @Parameters(paramLabel = "DB", arity = "1..*", description = "The database files.")
  private List<Path> databases = new ArrayList<>();

  @Option(
      names = "--check-every",
      paramLabel = "SPAN",
      converter = Units.Every.class,
      description = "Such as 30m, or off. Default: 1h.")
  private Duration checkEvery = Duration.ofHours(1);

  @Option(
      names = "--backup-every",
      paramLabel = "SPAN",
      converter = Units.Every.class,
      description = "Such as 6h, or off. Default: 1d.")
  private Duration backupEvery = Duration.ofDays(1);

  @Option(names = "--keep", paramLabel = "N", description = "How many backups to keep. Default: 7.")
  private int keep = RepairOptions.defaults().keepBackups();

  @Option(
      names = "--warn-wal",
      paramLabel = "SIZE",
      converter = JobVerb.Size.class,
      description = "Warn when the WAL is larger. Default: 256M.")
  private long largeWal = 256L << 20;

  @Option(
      names = "--warn-free",
      paramLabel = "SIZE",
      converter = JobVerb.Size.class,
      description = "Warn when less space is free. Default: 1G.")
  private long lowSpace = 1L << 30;

  @Option(
      names = "--metrics",
      paramLabel = "FILE",
      description = "Keep a Prometheus text file up to date.")
  private @Nullable Path metrics;

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description =
          "A folder on another volume, for scratch files and for what a full disk cannot take.")
  private @Nullable Path workDir;

  @Option(
      names = "--no-heal",
      description = "Save a deleted WAL, but do not link it back under its running program.")
  private boolean noHeal;

  @Option(names = "--no-save-deleted", description = "Do not save a database that is deleted.")
  private boolean noSaveDeleted;

  @Mixin private WatchHistory history = new WatchHistory();

  private final Map<Path, Recording> recordings = new LinkedHashMap<>();
  private final AtomicBoolean metricsOutdated = new AtomicBoolean(true);
  private final Map<Path, Watcher> watchers = new LinkedHashMap<>();
  private long metricsWritten;
  private boolean metricsFailing;

  @Override
  int run(Output output) throws IOException, SQLException {
    RuntimeCheck.requireOrThrow();
    Optional<String> mistake = findUsageError();
    if (mistake.isPresent()) {
      output.error(Optional.empty(), mistake.get());
      return Exit.USAGE;
    }
    if (backupEvery.isZero()) {
      noEffect(output, "--keep", "with --backup-every off");
    }
    Optional<RecordingSettings> recording = history.settings();
    if (recording.isEmpty()) {
      List.of("--history-retention", "--history-spool-limit", "--history-write-lock")
          .forEach(flag -> noEffect(output, flag, "without --history"));
    }
    Signals.listen();
    Consumer<Watcher.Notice> print =
        notice -> {
          output.line(
              new Json()
                  .put("time", notice.time())
                  .put("event", notice.event())
                  .put("database", notice.database())
                  .put("message", notice.message())
                  .put("location", notice.location())
                  .object()
                  .toString());
          metricsOutdated.set(true);
        };
    for (Path database : databases) {
      add(database, print);
    }
    writeMetrics();
    watchers.values().forEach(Watcher::runRound);
    reportForAll("watching", "Watching.");
    recording.ifPresent(
        settings ->
            watchers.forEach(
                (path, watcher) ->
                    recordings.put(
                        path,
                        Bootstrap.defaults().recordings().start(watcher.recordedWith(settings)))));
    WatchLoop loop = Bootstrap.defaults().watchLoop();
    Thread jobs =
        Threads.daemon("jobs", () -> loop.runScheduledJobs(watchers.values(), Signals::awaitStop));
    loop.runRounds(watchers.values(), Signals::awaitStop, this::updateMetrics);
    recordings.values().forEach(Recording::close);
    if (!recordings.isEmpty()) {
      // A recorder that was the last to close has removed the WAL, whose links are then to go too.
      watchers.values().forEach(Watcher::runRound);
    }
    for (Watcher watcher : watchers.values()) {
      watcher.close();
    }
    Uninterruptibles.joinUninterruptibly(jobs);
    reportForAll("stopped", "Stopped.");
    return Exit.OK;
  }

  private Optional<String> findUsageError() {
    if (keep < 1) {
      return Optional.of("--keep must be at least 1.");
    }
    if (workDir != null && !Files.isDirectory(workDir)) {
      return Optional.of("--work-dir " + workDir + " is not a folder that exists.");
    }
    return Stream.concat(databases.stream(), Stream.ofNullable(metrics))
        .filter(
            file ->
                Files.isDirectory(file)
                    || !Files.isDirectory(file.toAbsolutePath().resolveSibling(".")))
        .findFirst()
        .map(file -> file + " is a folder, or in none that exists. Name the file itself.");
  }

  private void add(Path database, Consumer<Watcher.Notice> print) throws IOException {
    Watcher.Settings settings =
        new Watcher.Settings(
            Optional.of(checkEvery).filter(every -> !every.isZero()),
            Optional.of(backupEvery).filter(every -> !every.isZero()),
            RepairOptions.builder().keepBackups(keep).workDir(Optional.ofNullable(workDir)).build(),
            largeWal,
            lowSpace,
            !noHeal,
            !noSaveDeleted);
    Progress stop =
        new Progress() {
          @Override
          public void update(String stage, long done, long total) {}

          @Override
          public boolean cancelled() {
            return Signals.stopRequested();
          }
        };
    Watcher watcher = Bootstrap.defaults().watcher(database, settings, stop, print);
    watchers.put(watcher.database(), watcher);
  }

  private void updateMetrics() {
    try {
      if (metricsOutdated.getAndSet(false)
          || System.nanoTime() - metricsWritten > MAX_BETWEEN_METRICS.toNanos()) {
        writeMetrics();
        metricsFailing = false;
      }
    } catch (IOException e) {
      if (!metricsFailing) {
        reportForAll("failed", "The metrics cannot be written: " + MessageText.reason(e) + ".");
      }
      metricsFailing = true;
    }
  }

  private void writeMetrics() throws IOException {
    metricsWritten = System.nanoTime();
    if (metrics != null) {
      Map<Path, Metrics.Sample> gauges = new LinkedHashMap<>();
      for (Map.Entry<Path, Watcher> watcher : watchers.entrySet()) {
        gauges.put(
            watcher.getKey(),
            new Metrics.Sample(
                watcher.getValue().gauges(),
                Optional.ofNullable(recordings.get(watcher.getKey())).map(Recording::lag)));
      }
      Metrics.write(metrics, gauges);
    }
  }

  private void reportForAll(String event, String message) {
    watchers.values().forEach(watcher -> watcher.report(event, message));
  }
}
