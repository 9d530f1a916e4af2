package dev.walguard.cli.drill;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuard;
import dev.walguard.model.Cause;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RevertOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.sqlite.engine.SqliteName;
import dev.walguard.sqlite.store.CaptureFolder;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The temporary database on which one {@link DrillScenario} runs. It starts the client processes,
 * injects the faults, and records which rows were reported as committed, so that it can count the
 * lost rows afterwards.
 */
public final class DrillDatabase implements AutoCloseable {
  private static final String KEYS = "SELECT key FROM notes NOT INDEXED";
  private static final int BASE_ROWS = 50;
  private static final RepairOptions NO_HEADROOM = RepairOptions.builder().headroom(0).build();

  private final Path folder;
  private final DatabaseFiles db;

  /** Whether the application uses walguard's driver instead of plain sqlite-jdbc. */
  private final boolean guarded;

  private final List<SqlClientProcess> processes = new ArrayList<>();
  private final Set<SqlClientProcess> failedProcesses = new HashSet<>();
  private final Set<String> committed = new HashSet<>();
  private final Set<String> observations = new LinkedHashSet<>();

  private DrillDatabase(boolean guarded) throws IOException {
    this.folder = Files.createTempDirectory("walguard-drill").toRealPath();
    this.db = new DatabaseFiles(Files.createDirectory(folder.resolve("data")).resolve("drill.db"));
    this.guarded = guarded;
  }

  public static DrillDatabase create(boolean guarded) throws IOException, SQLException {
    DrillDatabase database = new DrillDatabase(guarded);
    try (Connection connection = connect(database.db.main())) {
      connection
          .createStatement()
          .executeUpdate(
              "PRAGMA journal_mode = WAL; CREATE TABLE notes(key TEXT, body TEXT); CREATE INDEX by_key ON notes(key)");
    }
    database.committed.addAll(fill(database.db.main(), "base", BASE_ROWS));
    return database;
  }

  public static DrillResult play(DrillScenario scenario, boolean guarded)
      throws IOException, SQLException {
    try (DrillDatabase database = create(guarded)) {
      scenario.play(database);
      return database.countRows();
    }
  }

  SqlClientProcess startApplication() throws IOException {
    return start(guarded ? "jdbc:walguard:" : "jdbc:sqlite:", "");
  }

  SqlClientProcess startHealingApplication() throws IOException {
    return guarded ? start("jdbc:walguard:", "?onLoss=heal") : startApplication();
  }

  SqlClientProcess startRecordingApplication() throws IOException {
    return guarded
        ? start("jdbc:walguard:", "?history=" + folder.resolve("history"))
        : startApplication();
  }

  /** Waits for the two seconds within which a commit reaches the history. */
  void awaitHistory() {
    Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(guarded ? 2 : 0));
  }

  /** Deletes the database with its folder and its side folder, as {@code rm -rf} would. */
  void deleteFolder() throws IOException {
    deleteTree(db.folder());
  }

  /** Restores the latest commit in the guarded run. The plain run has nothing to restore from. */
  void restoreFromHistory() throws IOException, SQLException {
    if (guarded) {
      Files.createDirectory(db.folder());
      walGuard()
          .restoreFromHistory(
              db.main(),
              HistoryOptions.builder().destination(folder.resolve("history").toString()).build(),
              NO_HEADROOM);
      observations.add("restored");
    }
  }

  /**
   * Finds the last commit that deleted rows, as a user would, and takes it back in the guarded run.
   */
  void revertLastDelete() throws SQLException {
    if (!guarded) {
      return;
    }
    WalGuard walGuard = walGuard();
    for (HistoryCommit commit :
        walGuard.history(db.main(), HistoryOptions.builder().table("notes").build()).commits()) {
      DiffOptions changes = DiffOptions.builder().commit(commit.id()).build();
      if (walGuard.diff(db.main(), changes, NO_HEADROOM).tables().get(0).deleted() > 0) {
        observations.add(
            walGuard
                .revert(db.main(), RevertOptions.builder(changes).build())
                .outcome()
                .name()
                .toLowerCase(Locale.ROOT));
        return;
      }
    }
  }

  void recordIfHealed() {
    if (Files.exists(db.wal())) {
      observations.add("healed");
    }
  }

  /**
   * Runs a rescue in the guarded run. The plain run has no such step, because nothing tells its
   * user that rows are missing.
   */
  void rescue() throws SQLException {
    if (guarded) {
      walGuard()
          .rescue(db.main(), RescueOptions.builder().job(NO_HEADROOM).build())
          .generations()
          .forEach(
              generation -> observations.add(generation.action().name().toLowerCase(Locale.ROOT)));
    }
  }

  private WalGuard walGuard() {
    return WalGuard.builder().home(folder.resolve("home")).build();
  }

  SqlClientProcess startPlainProgram() throws IOException {
    return start("jdbc:sqlite:", "");
  }

  /** Commits rows one by one, until the first error. */
  void insert(SqlClientProcess process, String prefix, int count) throws IOException {
    for (int i = 0; i < count && !failedProcesses.contains(process); i++) {
      if (succeeds(process, insertSql(prefix + "-" + i))) {
        committed.add(prefix + "-" + i);
      }
    }
  }

  void deleteSidecars() throws IOException {
    Files.delete(db.wal());
    Files.delete(db.shm());
  }

  /**
   * Deletes the database and its sidecars as {@code rm drill.db*} would. That command leaves the
   * side folder, because it does not remove folders.
   */
  void deleteDatabase() throws IOException {
    Files.delete(db.main());
    deleteSidecars();
  }

  /**
   * Creates a backup that has 400 rows which the live database lacks, and counts those rows as
   * committed.
   */
  Path backup() throws IOException, SQLException {
    Path backup = Files.copy(db.main(), folder.resolve("backup.db"));
    committed.addAll(fill(backup, "backup", 400));
    return backup;
  }

  public Path path() {
    return db.main();
  }

  /** Fills the table, and zeroes its root page. Returns the database. */
  public Path damage() throws IOException, SQLException {
    committed.addAll(fill(db.main(), "more", 400));
    int pageSize = Integer.parseInt(query(db.main(), "PRAGMA page_size").iterator().next());
    try (RandomAccessFile file = new RandomAccessFile(db.main().toFile(), "rw")) {
      file.seek(pageSize);
      file.write(new byte[pageSize]);
    }
    return db.main();
  }

  /**
   * Runs walguard's repair in the guarded run. The plain run follows the usual advice, which is
   * REINDEX and VACUUM.
   */
  void repair() throws IOException, SQLException {
    if (guarded) {
      observations.add(
          walGuard().repair(db.main(), NO_HEADROOM).outcome().name().toLowerCase(Locale.ROOT));
    } else {
      SqlClientProcess plain = startPlainProgram();
      succeeds(plain, "REINDEX");
      succeeds(plain, "VACUUM");
    }
  }

  /**
   * Overwrites the database in place, as {@code cp} does. The old content is kept in another file,
   * so that the rows of a captured WAL can be counted later.
   */
  void copyOver(Path source) throws IOException {
    Files.copy(db.main(), folder.resolve("before.db"));
    Files.write(db.main(), Files.readAllBytes(source));
  }

  private static List<String> fill(Path file, String prefix, int count) throws SQLException {
    List<String> keys = IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).toList();
    try (Connection connection = connect(file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          keys.stream()
              .map(DrillDatabase::insertSql)
              .collect(Collectors.joining(";", "BEGIN;", ";COMMIT")));
    }
    return keys;
  }

  private DrillResult countRows() throws IOException, SQLException {
    processes.forEach(SqlClientProcess::exit);
    Set<String> captured = new HashSet<>();
    for (CaptureStore.Stored capture : new CaptureFolder().list(db, /* verify= */ true)) {
      if (!capture.status().state().waits()) {
        continue;
      }
      Path before = folder.resolve("before.db");
      DatabaseFiles copy =
          new DatabaseFiles(Files.createTempDirectory(folder, "capture").resolve("copy.db"));
      Path base = Files.exists(before) ? before : db.main();
      Files.copy(capture.hasMain() ? capture.main() : base, copy.main());
      Files.copy(capture.wal(), copy.wal());
      captured.addAll(query(copy.main(), KEYS));
    }
    boolean exists = Files.exists(db.main());
    Set<String> kept = exists ? query(db.main(), KEYS) : new HashSet<>();
    kept.retainAll(committed);
    captured.retainAll(committed);
    captured.removeAll(kept);
    boolean sound = !exists || query(db.main(), "PRAGMA integrity_check").equals(Set.of("ok"));
    return new DrillResult(
        committed.size(), kept.size(), captured.size(), sound, List.copyOf(observations));
  }

  /**
   * Returns the first column of a query. If the query runs into damage, it returns the values that
   * were read until then.
   */
  private static Set<String> query(Path file, String sql) throws SQLException {
    Set<String> values = new HashSet<>();
    try (Connection connection = connect(file);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    } catch (SQLException e) {
      if (WalGuard.classify(e).cause() != Cause.CORRUPT) {
        throw e;
      }
    }
    return values;
  }

  private SqlClientProcess start(String prefix, String options) throws IOException {
    SqlClientProcess process =
        new SqlClientProcess(
            SqlClientProcess.java(folder, SqlClient.class)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start());
    processes.add(process);
    succeeds(process, prefix + SqliteName.uri(db.main()) + options);
    return process;
  }

  private boolean succeeds(SqlClientProcess process, String line) throws IOException {
    String answer = process.ask(line);
    if (!answer.startsWith("ok")) {
      failedProcesses.add(process);
      observations.add("error: " + WalGuard.classify(answer).cause().code());
    }
    return answer.startsWith("ok");
  }

  private static String insertSql(String key) {
    return "INSERT INTO notes VALUES ('" + key + "', hex(randomblob(150)))";
  }

  private static Connection connect(Path file) throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + SqliteName.uri(file));
  }

  @Override
  public void close() throws IOException {
    processes.forEach(SqlClientProcess::close);
    deleteTree(folder);
  }

  private static void deleteTree(Path root) throws IOException {
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
