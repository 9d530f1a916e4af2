package dev.walguard.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuard;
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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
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
      "  walguard watch /srv --history /mnt/backups/history --on-problem 'mail -s walguard root'",
      "  walguard watch data/*.db --backup-every 6h --metrics /var/lib/node_exporter/walguard.prom"
    })
final class WatchVerb extends Verb {

  private static final Duration BETWEEN_SEARCHES = Duration.ofSeconds(2);
  private static final Duration MAX_BETWEEN_METRICS = Duration.ofSeconds(15);

  @Parameters(
      paramLabel = "DB",
      arity = "1..*",
      description = "The database files, or folders. New databases in a folder are picked up.")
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

  @Option(
      names = "--backup-dir",
      paramLabel = "DIR",
      description = "Keep the backups in this folder, instead of beside each database.")
  private @Nullable Path backupDir;

  @Option(
      names = "--on-problem",
      paramLabel = "COMMAND",
      description =
          "Run this once as a problem begins and once as it clears, with the event's JSON on its standard input.")
  private @Nullable String onProblem;

  @Mixin private WatchHistory history = new WatchHistory();

  private final Map<Path, Recording> recordings = new ConcurrentHashMap<>();
  private final AtomicBoolean metricsOutdated = new AtomicBoolean(true);
  private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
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
    for (Path path : databases) {
      DatabaseArguments.refuseUnmatchedWildcard(path);
    }
    Signals.listen();
    try (AlertCommand alerts = onProblem == null ? null : new AlertCommand(onProblem, output)) {
      watch(notice -> print(output, notice, alerts), recording, output);
    }
    return Exit.OK;
  }

  private void print(Output output, Watcher.Notice notice, @Nullable AlertCommand alerts) {
    Json event =
        new Json()
            .put("time", notice.time())
            .put("event", notice.event())
            .put("database", notice.database())
            .put("message", notice.message())
            .put("location", notice.location());
    output.line(event.object().toString());
    metricsOutdated.set(true);
    if (alerts != null) {
      alerts.accept(notice, event);
    }
  }

  private void watch(
      Consumer<Watcher.Notice> print, Optional<RecordingSettings> recording, Output output)
      throws IOException, SQLException {
    List<Path> folders = databases.stream().filter(Files::isDirectory).toList();
    writeMetrics();
    add(find(databases), print, recording);
    if (watchers.isEmpty()) {
      output.note("There is no database yet. One that appears will be watched.");
    }
    WatchLoop loop = Bootstrap.defaults().watchLoop();
    Thread jobs = Threads.daemon("jobs", () -> loop.runScheduledJobs(watchers, Signals::awaitStop));
    Thread search =
        Threads.daemon("search", () -> addNewDatabases(folders, print, recording, output));
    loop.runRounds(watchers, Signals::awaitStop, this::updateMetrics);
    Uninterruptibles.joinUninterruptibly(search);
    recordings.values().forEach(Recording::close);
    if (!recordings.isEmpty()) {
      // A recorder that was the last to close has removed the WAL, whose links are then to go too.
      watchers.forEach(Watcher::runRound);
    }
    for (Watcher watcher : watchers) {
      watcher.close();
    }
    Uninterruptibles.joinUninterruptibly(jobs);
    reportForAll("stopped", "Stopped.");
  }

  /** A large tree is searched less often, so that the search takes little of the time. */
  private void addNewDatabases(
      List<Path> folders,
      Consumer<Watcher.Notice> print,
      Optional<RecordingSettings> recording,
      Output output) {
    String lastFailure = "";
    for (Duration took = Duration.ZERO;
        !folders.isEmpty() && !Signals.awaitStop(BETWEEN_SEARCHES.plus(took.multipliedBy(50))); ) {
      long start = System.nanoTime();
      try {
        List<Path> found = find(folders.stream().filter(Files::isDirectory).toList());
        took = Duration.ofNanos(System.nanoTime() - start);
        add(found, print, recording);
      } catch (IOException | SQLException e) {
        if (!lastFailure.equals(e.toString())) {
          output.note(
              "The search for new databases has failed, and will be tried again: "
                  + e.getMessage());
        }
        lastFailure = e.toString();
      }
    }
  }

  private static List<Path> find(List<Path> paths) throws SQLException {
    List<Path> found = new ArrayList<>();
    for (Path path : paths) {
      found.addAll(Files.isDirectory(path) ? WalGuard.create().findDatabases(path) : List.of(path));
    }
    return found;
  }

  /** Starts to watch those that are not watched yet. */
  private void add(
      List<Path> found, Consumer<Watcher.Notice> print, Optional<RecordingSettings> recording)
      throws IOException {
    Set<Path> known =
        watchers.stream().map(Watcher::database).collect(Collectors.toCollection(HashSet::new));
    List<Watcher> added = new ArrayList<>();
    for (Path database : found) {
      if (!known.contains(database)) {
        Watcher watcher = newWatcher(database, print);
        if (known.add(watcher.database())) {
          added.add(watcher);
        }
      }
    }
    added.forEach(Watcher::runRound);
    watchers.addAll(added);
    if (!added.isEmpty()) {
      updateMetricsNow();
    }
    added.forEach(watcher -> watcher.report("watching", "Watching."));
    for (Watcher watcher : recording.isPresent() ? added : List.<Watcher>of()) {
      recordings.put(
          watcher.database(),
          Bootstrap.defaults().recordings().start(watcher.recordedWith(recording.orElseThrow())));
    }
  }

  private void updateMetricsNow() {
    metricsOutdated.set(true);
    updateMetrics();
  }

  private Optional<String> findUsageError() {
    if (keep < 1) {
      return Optional.of("--keep must be at least 1.");
    }
    if (workDir != null && !Files.isDirectory(workDir)) {
      return Optional.of("--work-dir " + workDir + " is not a folder that exists.");
    }
    if (backupDir != null && !Files.isDirectory(backupDir)) {
      return Optional.of("--backup-dir " + backupDir + " is not a folder that exists.");
    }
    return Stream.concat(
            databases.stream().filter(path -> !Files.isDirectory(path)), Stream.ofNullable(metrics))
        .filter(
            file ->
                Files.isDirectory(file)
                    || !Files.isDirectory(file.toAbsolutePath().resolveSibling(".")))
        .findFirst()
        .map(file -> file + " is a folder, or in none that exists. Name the file itself.");
  }

  private Watcher newWatcher(Path database, Consumer<Watcher.Notice> print) throws IOException {
    Watcher.Settings settings =
        new Watcher.Settings(
            Optional.of(checkEvery).filter(every -> !every.isZero()),
            Optional.of(backupEvery).filter(every -> !every.isZero()),
            RepairOptions.builder()
                .keepBackups(keep)
                .backupDir(Optional.ofNullable(backupDir))
                .workDir(Optional.ofNullable(workDir))
                .build(),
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
    return Bootstrap.defaults().watcher(database, settings, stop, print);
  }

  private synchronized void updateMetrics() {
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
      for (Watcher watcher : watchers) {
        gauges.put(
            watcher.database(),
            new Metrics.Sample(
                watcher.gauges(),
                Optional.ofNullable(recordings.get(watcher.database())).map(Recording::lag)));
      }
      Metrics.write(metrics, gauges);
    }
  }

  private void reportForAll(String event, String message) {
    watchers.forEach(watcher -> watcher.report(event, message));
  }
}
