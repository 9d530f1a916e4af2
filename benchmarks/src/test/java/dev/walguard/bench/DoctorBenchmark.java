package dev.walguard.bench;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** {@code doctor} as a whole process, beside the least that its peers have to do. */
public final class DoctorBenchmark {
  private DoctorBenchmark() {}

  static void run(Path folder) throws Exception {
    Path small = Samples.create(folder.resolve("small.db"), 1);
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    String classes =
        placeOf(DoctorBenchmark.class)
            + File.pathSeparator
            + Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.contains("sqlite-jdbc"))
                .findFirst()
                .orElseThrow();
    Benchmarks.compare(
        "doctor on 1 MB",
        15,
        unused -> Benchmarks.output(java, "-cp", classes, DoctorBenchmark.class.getName(), small),
        unused -> Benchmarks.output("bin/walguard", "doctor", small));

    besideSqlite("one index", Samples.create(folder.resolve("one.db"), 300));
    besideSqlite(
        "four indexes on random keys", Samples.withRandomIndexes(folder.resolve("four.db")));
    besideSqlite("no index", Samples.withoutIndex(folder.resolve("none.db")));
  }

  private static void besideSqlite(String shape, Path file) throws Exception {
    String shell = Benchmarks.shell();
    Benchmarks.compare(
        "doctor on %d MB with %s, SQLite %s"
            .formatted(
                Files.size(file) / 1_000_000,
                shape,
                Benchmarks.output(shell, "--version").split(" ")[0]),
        5,
        unused -> Benchmarks.output(shell, file, "PRAGMA integrity_check"),
        unused -> Benchmarks.output("bin/walguard", "doctor", file));
  }

  /** The peer on a small file: a JVM that opens sqlite-jdbc and runs one query. */
  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:".concat(arguments[0]));
        Statement statement = connection.createStatement();
        ResultSet count = statement.executeQuery("SELECT count(*) FROM events")) {
      System.out.println(count.getLong(1));
    }
  }

  private static Path placeOf(Class<?> type) throws java.net.URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
