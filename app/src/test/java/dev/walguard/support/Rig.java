package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.cli.drill.SqlClient;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import dev.walguard.sqlite.engine.SqliteName;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.store.CaptureFolder;
import dev.walguard.sqlite.store.LinkFolders;
import dev.walguard.testkit.Children;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A folder, a database in it, and the processes that use it. After each test it ends what was
 * started, and fails the test if this process still has a descriptor in the folder.
 */
public final class Rig implements BeforeEachCallback, AfterEachCallback {
  public static final String SCHEMA = "CREATE TABLE notes(key TEXT PRIMARY KEY, body TEXT)";

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  public final List<Event> events = new CopyOnWriteArrayList<>();
  public Path root;
  public Path folder;
  public Path db;

  /** Replaces the adapters of the system that the tests run on. */
  public com.google.inject.Module adapters = binder -> {};

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    root = Files.createTempDirectory("walguard-test").toRealPath();
    folder = Files.createDirectory(root.resolve("data"));
    db = folder.resolve("app.db");
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
    List<String> leaked = openFiles();
    try (Stream<Path> tree = Files.walk(root)) {
      tree.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    }
    assertThat(leaked).as("descriptors left open").isEmpty();
  }

  /** This process's descriptors under the folder, on Linux. */
  public List<String> openFiles() throws IOException {
    ProcessState.DESCRIPTOR_CACHE.sweep();
    List<String> open = new ArrayList<>();
    if (!OS.LINUX.isCurrentOs()) {
      return open;
    }
    for (File fd : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      try {
        open.add(Files.readSymbolicLink(fd.toPath()).toString());
      } catch (NoSuchFileException e) {
        // The listing's own descriptor.
      }
    }
    return open.stream().filter(link -> link.startsWith(root.toString())).toList();
  }

  public DatabaseFiles files() {
    return new DatabaseFiles(db);
  }

  public <T extends AutoCloseable> T closeLater(T resource) {
    started.push(resource);
    return resource;
  }

  public WalGuard.Builder builder() {
    return WalGuard.builder().home(root.resolve("home")).listener(events::add).override(adapters);
  }

  public WalGuard walGuard() {
    return builder().build();
  }

  public List<Event.Type> eventTypes() {
    return events.stream().map(Event::type).toList();
  }

  /** Creates the table {@code notes} with the one row {@code base}. */
  public void create(String journalMode) throws SQLException {
    script(db, "PRAGMA journal_mode = " + journalMode + ";" + SCHEMA + ";" + insertion("base"));
  }

  public Connection guarded() throws SQLException {
    return guarded("");
  }

  public Connection guarded(String options) throws SQLException {
    return closeLater(walGuard().dataSource("jdbc:walguard:" + db + options).getConnection());
  }

  /** Another process, connected with the plain driver. */
  public SqlClientProcess outsider() throws IOException {
    SqlClientProcess process = client();
    process.must("jdbc:sqlite:" + db);
    return process;
  }

  /** Another process, not yet connected, started behind a wrapper such as {@code unshare}. */
  public SqlClientProcess client(String... wrapper) throws IOException {
    return start(Jvm.launch(root, SqlClient.class), wrapper);
  }

  public SqlClientProcess start(ProcessBuilder launch, String... wrapper) throws IOException {
    launch.command().addAll(0, List.of(wrapper));
    return closeLater(
        new SqlClientProcess(
            Children.start(launch.redirectError(ProcessBuilder.Redirect.DISCARD))));
  }

  /** Another process, connected through walguard. */
  public SqlClientProcess application(String options) throws IOException {
    SqlClientProcess process = client();
    process.must("jdbc:walguard:" + db + options);
    return process;
  }

  /** Has another process connect with the plain driver, run a script, and close. */
  public void outsideWrites(String sql) throws IOException {
    OutsideWriter.run(db, sql);
  }

  public RescueReport rescue(String... generations) throws SQLException {
    return walGuard().rescue(db, RescueOptions.builder().addGenerations(generations).build());
  }

  public List<SidecarLinkStore.LinkPair> links() throws IOException {
    return new LinkFolders(new DiskLookup()).list(files());
  }

  public void deleteSidecars() throws IOException {
    Files.delete(files().wal());
    Files.delete(files().shm());
  }

  public List<Path> captures() throws IOException {
    return new CaptureFolder()
        .list(files(), true).stream()
            .peek(capture -> assertThat(capture.fault()).isEmpty())
            .filter(capture -> capture.status().state().waits())
            .map(CaptureStore.Stored::folder)
            .toList();
  }

  /** The keys in the newest capture, laid over a main file. */
  public List<String> capturedKeys(Path main) throws IOException, SQLException {
    List<Path> captures = captures();
    DatabaseFiles copy =
        new DatabaseFiles(Files.createTempDirectory(root, "copy").resolve("copy.db"));
    shell("cp", main.toString(), copy.main().toString());
    Files.copy(captures.get(captures.size() - 1).resolve("wal"), copy.wal());
    return keys(copy.main());
  }

  /** The keys in a database that nobody has open, which must be sound. */
  public static List<String> keys(Path file) throws SQLException {
    assertThat(query(file, "PRAGMA integrity_check")).containsExactly("ok");
    return query(file, "SELECT key FROM notes ORDER BY rowid");
  }

  public static Connection plain(Path file) throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + SqliteName.uri(file));
  }

  public static void script(Path file, String sql) throws SQLException {
    try (Connection connection = plain(file)) {
      run(connection, sql);
    }
  }

  public static List<String> query(Path file, String sql) throws SQLException {
    try (Connection connection = plain(file)) {
      return query(connection, sql);
    }
  }

  public static List<String> query(Connection connection, String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }

  public static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  /**
   * Gives the connection a function without arguments, so that something can happen inside a
   * statement.
   */
  public static void define(Connection connection, String name, Callable<String> body)
      throws SQLException {
    org.sqlite.Function.create(
        connection,
        name,
        new org.sqlite.Function() {
          @Override
          protected void xFunc() throws SQLException {
            try {
              result(body.call());
            } catch (Exception e) {
              throw new SQLException(e);
            }
          }
        });
  }

  public static String insertion(String key) {
    return "INSERT INTO notes VALUES ('" + key + "', hex(randomblob(150)))";
  }

  /** Runs a program. Touching the database from this process would drop its locks. */
  public static void shell(String... command) throws IOException {
    assertThat(succeeds(command)).as(String.join(" ", command)).isTrue();
  }

  public static boolean succeeds(String... command) {
    try {
      ProcessBuilder launch = Children.command(command).redirectErrorStream(true);
      return Children.start(launch.redirectOutput(ProcessBuilder.Redirect.DISCARD))
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException e) {
      return false;
    }
  }

  /** A wrapper under which file permissions bind, even for root. */
  public static String[] unprivileged() {
    boolean root = "root".equals(System.getProperty("user.name"));
    String[] wrapper =
        root
            ? new String[] {"setpriv", "--bounding-set=-all", "--inh-caps=-all"}
            : new String[] {"env"};
    assumeTrue(
        succeeds(Stream.concat(Stream.of(wrapper), Stream.of("true")).toArray(String[]::new)),
        "root cannot shed its privileges here");
    return wrapper;
  }

  /**
   * Every file in the folder with a hash of its bytes. Not for a database that this process has
   * open.
   */
  public Map<String, String> snapshot() throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path path : entries.toList()) {
        files.put(
            path.getFileName().toString(),
            Files.isDirectory(path)
                ? "folder"
                : UUID.nameUUIDFromBytes(Files.readAllBytes(path)).toString());
      }
    }
    return files;
  }

  public static WalGuardException assertRefused(
      Cause cause, org.assertj.core.api.ThrowableAssert.ThrowingCallable work) {
    WalGuardException refusal = catchThrowableOfType(WalGuardException.class, work);
    assertThat((Throwable) refusal)
        .as("a refusal")
        .isNotNull()
        .hasMessageStartingWith("[" + cause.code() + "] ");
    assertThat(refusal.cause()).isEqualTo(cause);
    return refusal;
  }
}
