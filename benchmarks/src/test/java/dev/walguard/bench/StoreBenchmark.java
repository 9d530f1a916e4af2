package dev.walguard.bench;

import dev.walguard.WalGuard;
import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.sessions.SessionStore;
import dev.walguard.testkit.Children;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A small and a large store, with 1,000 messages a session and 30 words a message. */
final class StoreBenchmark {
  private static final int SESSION = 1000;
  private static final int WORDS = 50_000;

  private final WalGuard walGuard;
  private final Path folder;
  private final Random random = new Random(1);

  StoreBenchmark(WalGuard walGuard, Path folder) {
    this.walGuard = walGuard;
    this.folder = folder;
  }

  void run() throws Exception {
    try (SessionStore small = fill("small.db", 10_000);
        SessionStore large = fill("large.db", 1_000_000)) {
      double[] totals = new double[2];
      for (int turn = 0; turn < 22; turn++) {
        SessionStore store = turn % 2 == 0 ? small : large;
        double[] appends = Benchmarks.time(200, round -> store.append(message(random.nextInt(10))));
        totals[turn % 2] += turn < 2 ? 0 : Arrays.stream(appends).sum();
      }
      System.out.printf(
          "append, mean: %.3f ms with 10,000 messages, %.3f ms with 1,000,000 (%.2fx)%n",
          totals[0] / 2000, totals[1] / 2000, totals[1] / totals[0]);
      List<Optional<String>> middles = new ArrayList<>();
      for (int session = 0; session < 500; session++) {
        middles.add(
            Optional.of(large.transcript("s" + session, Optional.empty(), 500).get(499).id()));
      }
      System.out.println(
          "a transcript page of 100: "
              + Benchmarks.summary(
                  Benchmarks.time(
                      500, round -> large.transcript("s" + round, middles.get(round), 100))));
      System.out.println(
          "a search for a rare word: "
              + Benchmarks.summary(
                  Benchmarks.time(
                      500, round -> large.search(Search.of("w" + (WORDS - 1 - round)).build()))));
      System.out.println(
          "a list of 20 sessions: "
              + Benchmarks.summary(Benchmarks.time(100, round -> large.list(20, round))));
    }
    ProcessBuilder export =
        SqlClientProcess.java(folder, Main.class, "-Xmx128m", "-XX:TieredStopAtLevel=4")
            .redirectOutput(folder.resolve("export").toFile());
    export
        .command()
        .addAll(List.of("sessions", "export", "--db", folder.resolve("large.db").toString()));
    double millis =
        Benchmarks.time(
            1,
            unused ->
                System.out.print(
                    "export in a 128 MiB heap: exit " + Children.start(export).waitFor()))[0];
    System.out.printf(
        ", %d MB in %.1f s%n", Files.size(folder.resolve("export")) / 1_000_000, millis / 1000);
  }

  private SessionStore fill(String name, int messages) throws SQLException {
    SessionStore store = walGuard.sessions(folder.resolve(name));
    for (int session = 0; session < messages / SESSION; session++) {
      int number = session;
      store.append(
          List.of(SessionStore.session("bench").id("s" + session).build()),
          Stream.generate(() -> message(number)).limit(SESSION).toList());
    }
    return store;
  }

  /** The n-th word is n times rarer than the first, as in a language. */
  private Message message(int session) {
    String text =
        Stream.generate(() -> "w" + (int) Math.pow(WORDS, random.nextDouble()))
            .limit(30)
            .collect(Collectors.joining(" "));
    return SessionStore.message("s" + session, "user", text).build();
  }
}
