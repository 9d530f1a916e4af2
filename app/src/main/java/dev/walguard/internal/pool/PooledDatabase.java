package dev.walguard.internal.pool;

import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuardException;
import dev.walguard.Work;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.guard.JournalPolicy;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sqlite.engine.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * Implements {@link GuardedDatabase} with one writer connection and a pool of reader connections.
 */
public final class PooledDatabase implements GuardedDatabase {
  private final Bootstrap bootstrap;
  private final Path path;
  private final JdbcUrl jdbcUrl;
  private final OpenOptions options;
  private final Pool writer;
  private final Pool readers;
  private final IntegrityCheckScheduler checks;
  private final GroupCommit commits;
  private final boolean keepOpen;
  private final Set<Consumer<Event>> listeners = ConcurrentHashMap.newKeySet();

  private PooledDatabase(
      Bootstrap bootstrap, Path path, JdbcUrl jdbcUrl, OpenOptions options, boolean keepOpen) {
    this.bootstrap = bootstrap;
    this.path = path;
    this.jdbcUrl = jdbcUrl;
    this.options = options;
    this.keepOpen = keepOpen;
    this.checks = new IntegrityCheckScheduler(bootstrap, path, options);

    this.writer = new Pool(() -> bootstrap.connect(jdbcUrl), 1, keepOpen);
    this.commits =
        options.sharedTransactions()
            ? new SharedTransactions(writer)
            : new SharedSyncs(writer, path);
    this.readers = new Pool(this::openReader, options.readers(), keepOpen);
  }

  public static GuardedDatabase open(Bootstrap bootstrap, Path database, OpenOptions options)
      throws SQLException {
    Path path = SqlErrors.translating(database, () -> bootstrap.files(database).main());
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(options.readOnly());
    config.setBusyTimeout((int) Math.min(options.deadline().toMillis(), Integer.MAX_VALUE));
    Properties properties = config.toProperties();
    properties.setProperty(JdbcUrl.ON_LOSS, options.healOnLoss() ? "heal" : "halt");
    properties.setProperty(JdbcUrl.SAVE_DELETED, String.valueOf(options.saveDeleted()));
    properties.putAll(options.properties());
    PooledDatabase opened =
        new PooledDatabase(bootstrap, path, JdbcUrl.of(path, properties), options, true);
    Optional<ContentCheck.Result> found = opened.checkAndRepair();
    if (options.readOnly()) {
      opened.readers.add(opened.openReader());
    } else {
      opened.setUp(found.filter(ContentCheck.Result::structuralDamage).isEmpty());
    }
    opened.checks.afterOpen(found);
    return opened;
  }

  /**
   * Returns the instance for {@code connection.unwrap(GuardedDatabase.class)}. It keeps no
   * connection open between calls, so it needs no closing.
   */
  public static GuardedDatabase forJdbcConnection(Bootstrap bootstrap, Path path, JdbcUrl jdbcUrl) {
    return new PooledDatabase(
        bootstrap,
        path,
        jdbcUrl,
        OpenOptions.builder().readOnly(!jdbcUrl.openMode().writable()).build(),
        false);
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public <T extends @Nullable Object> T write(Work<T> work) throws SQLException {
    if (options.readOnly()) {
      throw new WalGuardException(
          Cause.READ_ONLY, path + " was opened read-only, so nothing was written.", null);
    }
    return writer.usedByThisThread()
        ? writer.use(deadline(), (connection, nested) -> Transactions.savepoint(connection, work))
        : commits.write(deadline(), work);
  }

  @Override
  public <T extends @Nullable Object> T read(Work<T> work) throws SQLException {
    // Inside a write, a read sees that write's changes, and does not wait for its lock.
    Pool pool = writer.usedByThisThread() ? writer : readers;
    return pool.use(
        deadline(),
        (connection, nested) ->
            nested ? connection.lend(work) : Transactions.read(connection, work));
  }

  @Override
  public RepairReport repair(RepairOptions repair) throws SQLException {
    return runExclusively("repaired", repair, () -> bootstrap.jobs(path, repair).repair());
  }

  @Override
  public void heal() throws SQLException {
    SqlErrors.translating(() -> ProcessState.GUARD_REGISTRY.heal(path));
  }

  @Override
  public RescueReport rescue(RescueOptions rescue) throws SQLException {
    return runExclusively(
        "rescued", rescue.job(), () -> bootstrap.jobs(path, rescue.job()).rescue(rescue));
  }

  /** Runs a job with this process's connections closed. */
  private <T> T runExclusively(String what, RepairOptions job, SqlErrors.Job<T> work)
      throws SQLException {
    refuseInsideCallback(what);
    if (job.dryRun()) {
      return SqlErrors.translating(path, work);
    }
    try {
      return checks.runWithChecksPaused(
          () ->
              OpenConnections.runWithConnectionsClosed(
                  path, job.lockWait(), () -> SqlErrors.translating(path, work)));
    } finally {
      reopen();
    }
  }

  @Override
  public DatabaseState state() {
    return ProcessState.GUARD_REGISTRY.state(path);
  }

  @Override
  public void addListener(Consumer<Event> listener) {
    listeners.add(listener);
    ProcessState.listen(path, listener);
  }

  @Override
  public void removeListener(Consumer<Event> listener) {
    listeners.remove(listener);
    ProcessState.stopListening(path, listener);
  }

  @Override
  public void close() throws SQLException {
    refuseInsideCallback("closed");
    checks.stop();
    readers.close();
    writer.close();
    List.copyOf(listeners).forEach(this::removeListener);
  }

  /** Returns what the check found, unless that has been repaired. */
  private Optional<ContentCheck.Result> checkAndRepair() throws SQLException {
    Optional<ContentCheck.Result> found = checks.beforeOpen();
    if (options.repairAtOpen()
        && !options.readOnly()
        && found
            .filter(result -> result.findings().stream().anyMatch(Finding::isProblem))
            .isPresent()) {
      try {
        return SqlErrors.translating(
                        path, () -> bootstrap.jobs(path, RepairOptions.defaults()).repair())
                    .outcome()
                == RepairReport.Outcome.NEEDS_CONSENT
            ? found
            : Optional.empty();
      } catch (WalGuardException e) {
        // The listeners and the log have been told why.
      }
    }
    return found;
  }

  private void setUp(boolean sound) throws SQLException {
    Path folder = new DatabaseFiles(path).folder();
    if (!Files.isDirectory(folder)) {
      SqlErrors.translating(
          path,
          () -> {
            ProcessState.GUARD_REGISTRY.check(bootstrap.ports(), path, OpenMode.WRITE);
            return Files.createDirectories(folder);
          });
    }
    boolean isNew = path.toFile().length() == 0;
    GuardedConnection connection = bootstrap.connect(jdbcUrl);
    try {
      if (sound
          && JournalPolicy.switchToWal(
              options.journalMode(),
              isNew,
              bootstrap.ports().mounts().of(path),
              connection.libversion())) {
        deadline().retry(connection, "PRAGMA journal_mode = WAL");
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    writer.add(connection);
  }

  private GuardedConnection openReader() throws SQLException {
    GuardedConnection connection = bootstrap.connect(jdbcUrl.forReading());
    new Sql(connection).run("PRAGMA query_only = ON");
    return connection;
  }

  private Deadline deadline() {
    return new Deadline(path, options.deadline());
  }

  /**
   * Opens a connection again after a repair or rescue, because {@link #state} can report on the
   * database only while one is open. If that fails, the next read or write tries again.
   */
  private void reopen() {
    try {
      if (keepOpen) {
        (options.readOnly() ? readers : writer).use(deadline(), (connection, nested) -> true);
      }
    } catch (SQLException e) {
      System.getLogger("dev.walguard")
          .log(System.Logger.Level.DEBUG, "The database was not reopened", e);
    }
  }

  private void refuseInsideCallback(String what) throws SQLException {
    if (writer.usedByThisThread() || readers.usedByThisThread()) {
      throw new SQLException(
          "A database cannot be " + what + " from inside its own read or write.");
    }
  }
}
