package dev.walguard.bench;

import dev.walguard.model.HistoryOptions;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Continuous history beside Litestream, which must be on the path or in {@code LITESTREAM}. */
final class HistoryBenchmark {
  private static final String LITESTREAM = System.getenv().getOrDefault("LITESTREAM", "litestream");
  private static final int ROWS_PER_MEGABYTE = 3400;
  private static final String TEXT =
      "printf('%d %s', random(), substr(hex(randomblob(40)) || printf('%.*c', 170, 'x'), 1, 240))";

  /** What follows the database. */
  private enum Follower {
    NONE,
    WALGUARD,
    LITESTREAM
  }

  /** A database that is being written, and its follower. */
  private static final class Session implements AutoCloseable {
    final Connection connection;
    final Path store;
    private final Process litestream;

    Session(Path db, Follower follower) throws Exception {
      store = Path.of(db + ".store");
      litestream =
          follower != Follower.LITESTREAM
              ? null
              : Children.start(
                  Children.command(LITESTREAM, "replicate", db.toString(), "file://" + store)
                      .redirectErrorStream(true)
                      .redirectOutput(ProcessBuilder.Redirect.DISCARD));
      connection =
          DriverManager.getConnection(
              "jdbc:walguard:"
                  + db
                  + "?synchronous=NORMAL&busy_timeout=30000"
                  + (follower == Follower.WALGUARD ? "&history=" + store : ""));
      // The first full copy is not part of any figure.
      for (long before = -1;
          follower != Follower.NONE && (before <= 1000 || before != bytesIn(store));
          Thread.sleep(1500)) {
        before = bytesIn(store);
      }
    }

    /** Each commit inserts an indexed row and updates a counter. */
    void commit(int count, long pauseNanos) throws SQLException {
      try (PreparedStatement insert =
          connection.prepareStatement(
              "INSERT INTO notes(body, tag) VALUES (" + TEXT + ", random())")) {
        for (int i = 0; i < count; i++) {
          insert.executeUpdate();
          LockSupport.parkNanos(pauseNanos);
        }
      }
    }

    @Override
    public void close() throws SQLException {
      if (litestream != null) {
        LockSupport.parkNanos(Duration.ofSeconds(2).toNanos());
        litestream.destroy();
        litestream.onExit().join();
      }
      connection.close();
    }
  }

  private HistoryBenchmark() {}

  static void run(Path folder) throws Exception {
    System.out.print("Litestream " + Benchmarks.output(LITESTREAM, "version"));
    throughput(folder);
    bytes(folder);
    restore(folder);
  }

  private static void throughput(Path folder) throws Exception {
    int commits = 20_000;
    Map<Follower, List<Double>> rates = new EnumMap<>(Follower.class);
    for (int turn = 0; turn < 4; turn++) {
      for (Follower follower : Follower.values()) {
        Path db = create(folder, "speed" + turn + follower, 1);
        try (Session session = new Session(db, follower)) {
          double rate = commits * 1000 / Benchmarks.time(1, round -> session.commit(commits, 0))[0];
          rates.computeIfAbsent(follower, unused -> new ArrayList<>()).add(rate);
        }
        if (follower == Follower.WALGUARD) {
          long recorded =
              Benchmarks.walGuard(folder)
                      .history(db, HistoryOptions.defaults())
                      .commits()
                      .get(0)
                      .id()
                  - 1;
          System.out.println("  recorded " + recorded + " of " + commits + " commits");
        }
      }
    }
    // The first turn warms the compiler up.
    for (Follower peer : List.of(Follower.NONE, Follower.LITESTREAM)) {
      Benchmarks.report(
          "commits at full speed, against " + peer,
          "per second",
          IntStream.range(2, 8)
              .mapToDouble(i -> rates.get(i % 2 == 0 ? peer : Follower.WALGUARD).get(i / 2))
              .toArray());
    }
  }

  private static void bytes(Path folder) throws Exception {
    int commits = 2000;
    double[] perCommit = new double[2];
    for (Follower follower : List.of(Follower.LITESTREAM, Follower.WALGUARD)) {
      Session session = new Session(create(folder, "bytes" + follower, 70), follower);
      long before = bytesIn(session.store);
      try (session) {
        session.commit(commits, Duration.ofMillis(2).toNanos());
      }
      perCommit[follower == Follower.WALGUARD ? 1 : 0] =
          (bytesIn(session.store) - before) / (double) commits;
    }
    Benchmarks.report("stored for a small commit to 70 MB", "bytes", perCommit);
  }

  private static void restore(Path folder) throws Exception {
    Path theirs = create(folder, "theirs", 270);
    Path ours = Files.copy(theirs, folder.resolve("ours"));
    for (Path db : List.of(theirs, ours)) {
      try (Session session =
          new Session(db, db.equals(ours) ? Follower.WALGUARD : Follower.LITESTREAM)) {
        session.commit(100_000, 0);
      }
    }
    Benchmarks.compare(
        "restore of %d MB with 100,000 commits".formatted(Files.size(ours) / 1_000_000),
        3,
        round ->
            Benchmarks.output(
                LITESTREAM,
                "restore",
                "-o",
                folder.resolve("theirs" + round),
                "file://" + theirs + ".store"),
        round ->
            Benchmarks.output(
                "bin/walguard",
                "restore",
                ours,
                "--history",
                ours + ".store",
                "--output",
                folder.resolve("ours" + round)));
  }

  /** Every process has a heap of 256 MiB. */
  static void runLarge(Path folder) throws Exception {
    Path db = create(folder, "large", 3000);
    System.out.println(Files.size(db) / 1_000_000 + " MB");
    String application = Application.class.getName();
    timed("recording it", application, db, "UPDATE notes SET body = 'changed' WHERE id = 5000000");
    timed("finding a one-row change", "dev.walguard.cli.Main", "diff", db, "--commit", 2, "--rows");
    timed(
        "restoring",
        "dev.walguard.cli.Main",
        "restore",
        db,
        "--commit",
        2,
        "--output",
        folder.resolve("restored"));
    timed("recording a delete", application, db, "DELETE FROM notes WHERE id <= 1000000");
    timed("reverting a million deleted rows", "dev.walguard.cli.Main", "revert", db, "--commit", 3);
  }

  /** Records a database, and one statement on it. */
  public static final class Application {
    private Application() {}

    public static void main(String[] arguments) throws Exception {
      try (Session session = new Session(Path.of(arguments[0]), Follower.WALGUARD);
          Statement statement = session.connection.createStatement()) {
        statement.executeUpdate("PRAGMA cache_size = -400000;" + arguments[1]);
      }
    }
  }

  private static void timed(String work, Object... mainAndArguments) throws Exception {
    Object[] command =
        Stream.concat(
                Stream.of("java", "-Xmx256m", "-cp", System.getProperty("java.class.path")),
                Stream.of(mainAndArguments))
            .toArray();
    double millis = Benchmarks.time(1, round -> System.out.print(Benchmarks.output(command)))[0];
    System.out.printf("%s: %.1f s%n", work, millis / 1000);
  }

  private static Path create(Path folder, String name, int megabytes) throws SQLException {
    Path db = folder.resolve(name);
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + db);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          """
          PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
          CREATE TABLE notes(id INTEGER PRIMARY KEY, body, tag); CREATE TABLE counter AS SELECT 0 AS n;
          WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ROWS) INSERT INTO notes SELECT i, TEXT, random() FROM n;
          CREATE INDEX by_tag ON notes(tag);
          CREATE TRIGGER counted AFTER INSERT ON notes BEGIN UPDATE counter SET n = n + 1; END;
          PRAGMA journal_mode = WAL
          """
              .replace("ROWS", Integer.toString(megabytes * ROWS_PER_MEGABYTE))
              .replace("TEXT", TEXT));
    }
    return db;
  }

  private static long bytesIn(Path store) throws IOException {
    if (!Files.exists(store)) {
      return 0;
    }
    try (Stream<Path> tree = Files.walk(store)) {
      return tree.mapToLong(file -> file.toFile().isFile() ? file.toFile().length() : 0).sum();
    } catch (UncheckedIOException renamedMeanwhile) {
      return bytesIn(store);
    }
  }
}
