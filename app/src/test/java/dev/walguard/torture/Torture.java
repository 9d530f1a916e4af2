package dev.walguard.torture;

import dev.walguard.support.Cli;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/** Plays stories in every way, has them judged, and collects the results. */
final class Torture implements AutoCloseable {
  private static final List<Way> WAYS = List.of(Way.DRIVER, Way.WATCH, Way.RESCUE);

  /** {@code watch} takes its databases as it starts, so stories are played in batches. */
  private static final int LARGEST_BATCH = 40;

  final Report report = new Report();
  private final Path folder;
  private final int players;
  private final Launcher launcher;
  private final WorkerPool workers;
  private final ExecutorService threads;

  /** Plays up to {@code players} stories at a time, with all their files under the folder. */
  Torture(Path folder, int players) throws IOException, InterruptedException {
    this.folder = folder;
    this.players = players;
    this.launcher = new Launcher(folder);
    this.workers = new WorkerPool(launcher);
    this.threads = Executors.newFixedThreadPool(players);
  }

  /** Plays the stories from this seed on, until so many faults have hit. */
  void playUntil(int faults, long firstSeed) throws Exception {
    for (long seed = firstSeed; report.faults() < faults; ) {
      int size = Math.min(LARGEST_BATCH, (faults - report.faults()) / 2 + 1);
      play(LongStream.range(seed, seed + size).boxed().toList());
      seed += size;
    }
  }

  void play(List<Long> seeds) throws Exception {
    Path batch = Files.createTempDirectory(folder, "batch");
    List<Story> stories = seeds.stream().map(StoryGenerator::generate).toList();
    for (Story story : stories) {
      Path initial = batch.resolve("initial" + story.seed());
      Oracle.createInitial(story, initial);
      for (Way way : WAYS) {
        files(batch, story, way).create(Files.readAllBytes(initial));
      }
    }
    List<Path> watched = stories.stream().map(s -> files(batch, s, Way.WATCH).database).toList();
    try (WatchProcess watch = new WatchProcess(launcher, batch, watched, players)) {
      List<Future<?>> results = new ArrayList<>();
      for (Story story : stories) {
        results.add(threads.submit(() -> playInEveryWay(batch, story, watch)));
      }
      for (Future<?> result : results) {
        result.get();
      }
    }
    if (report.failures().stream().noneMatch(failure -> seeds.contains(failure.seed()))) {
      StoryFiles.deleteTree(batch);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    workers.close();
  }

  /**
   * Each incident is also played with plain SQLite, from the very bytes with which walguard begins
   * it. A way goes on to the next incident only with a database that is in order.
   */
  private Void playInEveryWay(Path batch, Story story, WatchProcess watch) throws Exception {
    List<Fault> hitInEveryWay = new ArrayList<>();
    Set<Way> ways = EnumSet.copyOf(WAYS);
    for (int i = 0; i < story.incidents().size() && ways.size() == WAYS.size(); i++) {
      Story.Incident incident = story.incidents().get(i);
      Map<ByteBuffer, History> plainPlays = new HashMap<>();
      List<Fault> hit = new ArrayList<>(incident.faults());
      for (Way way : WAYS) {
        StoryFiles files = files(batch, story, way);
        byte[] start = files.beginIncident();
        Oracle oracle = new Oracle(Files.write(files.root.resolve("start" + i), start));
        History plain = plainPlays.get(ByteBuffer.wrap(start));
        if (plain == null) {
          StoryFiles twin = new StoryFiles(Path.of(files.root + "-plain" + i));
          twin.create(start);
          twin.beginIncident();
          plain = new History(Way.PLAIN);
          new Player(story, twin, workers, watch, plain).play(incident);
          plainPlays.put(ByteBuffer.wrap(start), plain);
        }
        History played = new History(way);
        List<Judgement> verdicts;
        try {
          new Player(story, files, workers, watch, played).play(incident);
          verdicts = new ArrayList<>(new Judge(oracle, plain, played).verdicts());
          if (StoryFiles.WITH_HISTORY && way == Way.DRIVER && isInOrder(files, played)) {
            verdicts.addAll(judgeHistory(files));
          }
        } catch (IOException e) {
          verdicts = List.of(new Judgement(Judgement.Kind.STUCK, e.toString()));
        }
        report.add(story, i, plain, played, verdicts);
        hit.removeIf(fault -> !played.anyHit(other -> other == fault));
        if (verdicts.stream().anyMatch(v -> v.kind().isFailure()) || !isInOrder(files, played)) {
          ways.remove(way);
        }
      }
      hitInEveryWay.addAll(hit);
    }
    report.countStory(hitInEveryWay);
    return null;
  }

  private static boolean isInOrder(StoryFiles files, History played) {
    return played.endsHealthy()
        && played.places.get(0).damage().isEmpty()
        && Files.exists(files.database)
        && Path.of(files.database + "-wal").toFile().length() == 0;
  }

  private static StoryFiles files(Path batch, Story story, Way way) {
    return new StoryFiles(batch.resolve(way.name().toLowerCase(Locale.ROOT) + story.seed()));
  }

  /**
   * The application was the last to close the database, so its history must end with the same rows.
   */
  private static List<Judgement> judgeHistory(StoryFiles files) throws IOException {
    Path restored = Files.createTempDirectory(files.root, "restored").resolve("restored.db");
    Cli result =
        Cli.inProcess(
            "restore", files.database, "--history", files.history(), "--output", restored);
    return Files.exists(restored)
            && Contents.ofCopy(restored, files.root)
                .equals(Contents.ofCopy(files.database, files.root))
        ? List.of()
        : List.of(new Judgement(Judgement.Kind.WRONG_HISTORY, result.out()));
  }
}
