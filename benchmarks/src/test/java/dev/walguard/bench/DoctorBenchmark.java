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

    Path large = Samples.create(folder.resolve("large.db"), 300);
    String shell = Benchmarks.shell();
    Benchmarks.compare(
        "doctor on "
            + Files.size(large) / 1_000_000
            + " MB, SQLite "
            + Benchmarks.output(shell, "--version").split(" ")[0],
        5,
        unused -> Benchmarks.output(shell, large, "PRAGMA integrity_check"),
        unused -> Benchmarks.output("bin/walguard", "doctor", large));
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
