package dev.walguard.bench;

import java.nio.file.Files;
import java.nio.file.Path;

/** {@code recover} beside SQLite's {@code .recover}, and on a file far larger than the heap. */
final class RecoverBenchmark {
  private static final int DONE_WITH_LOSS = 1;

  private RecoverBenchmark() {}

  static void run(Path folder) throws Exception {
    Path db = Samples.create(folder.resolve("small.db"), 300);
    Samples.zeroLeaf(db);
    String pipe = "\"$0\" \"$1\" .recover | \"$0\" \"$2\"";
    Benchmarks.compare(
        "recover of " + Files.size(db) / 1_000_000 + " MB",
        5,
        turn ->
            Usage.of(0, "sh", "-c", pipe, Benchmarks.shell(), db, folder.resolve("peer" + turn)),
        turn ->
            Usage.of(
                DONE_WITH_LOSS,
                "bin/walguard",
                "recover",
                db,
                "--output",
                folder.resolve("ours" + turn)));

    Path large = Samples.create(folder.resolve("large.db"), 3000);
    Samples.zeroRoot(large);
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Usage run =
        Usage.of(
            0,
            java,
            "-Xmx256m",
            "-jar",
            "app/target/walguard.jar",
            "recover",
            large,
            "--output",
            folder.resolve("new.db"));
    System.out.printf(
        "recover of %d MB without its root: %s%n", Files.size(large) / 1_000_000, run);
  }
}
