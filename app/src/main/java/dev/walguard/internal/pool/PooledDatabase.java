package dev.walguard.internal.pool;

import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuardException;
import dev.walguard.Work;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.event.DatabaseListeners;
import dev.walguard.domain.guard.DatabaseHalts;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.ConnectionFactory;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sqlite.engine.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link GuardedDatabase} with one writer connection and a pool of reader connections.
 */
public final class PooledDatabase implements GuardedDatabase {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    PooledDatabase create(Path path, JdbcUrl jdbcUrl, OpenOptions options, boolean keepOpen);
  }

  private final OpenDatabaseJobs openDatabaseJobs;
  private final DatabaseHalts databaseHalts;
  private final OpenPreconditions openPreconditions;
  private final JournalModeSetup journalModeSetup;
  private final ConnectionFactory connectionFactory;
  private final DatabaseListeners databaseListeners;
  private final Path path;
  private final JdbcUrl jdbcUrl;
  private final OpenOptions options;
  private final Pool writer;
  private final Pool readers;
  private final IntegrityCheckScheduler checks;
  private final GroupCommit commits;
  private final boolean keepOpen;
  private final Set<Consumer<Event>> listeners = ConcurrentHashMap.newKeySet();

  public PooledDatabase(
      IntegrityCheckScheduler.Factory integrityCheckSchedulerFactory,
      OpenDatabaseJobs openDatabaseJobs,
      DatabaseHalts databaseHalts,
      OpenPreconditions openPreconditions,
      JournalModeSetup journalModeSetup,
      ConnectionFactory connectionFactory,
      DatabaseListeners databaseListeners,
      Path path,
      JdbcUrl jdbcUrl,
      OpenOptions options,
      boolean keepOpen) {
    this.openDatabaseJobs = openDatabaseJobs;
    this.databaseHalts = databaseHalts;
    this.openPreconditions = openPreconditions;
    this.journalModeSetup = journalModeSetup;
    this.connectionFactory = connectionFactory;
    this.databaseListeners = databaseListeners;
    this.path = path;
    this.jdbcUrl = jdbcUrl;
    this.options = options;
    this.keepOpen = keepOpen;
    this.checks = integrityCheckSchedulerFactory.create(path, options);
    this.writer = new Pool(() -> connectionFactory.connect(jdbcUrl), 1, keepOpen);
    this.commits =
        options.sharedTransactions()
            ? new SharedTransactions(writer)
            : new SharedSyncs(writer, path);
    this.readers = new Pool(this::openReader, options.readers(), keepOpen);
  }

  /**
   * Runs the check and any repair that the options ask for at open, and opens the first connection.
   */
  void start() throws SQLException {
    Optional<ContentCheck.Result> found = checks.beforeOpen();
    if (options.readOnly()) {
      readers.add(openReader());
    } else {
      setUp(found);
    }
    checks.afterOpen(found);
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public <T extends @Nullable Object> T write(Work<T> work) throws SQLException {
    requireWritable();
    return writer.usedByThisThread()
        ? writer.use(
            deadline(),
            (connection, nested) -> Transactions.nestedWrite(connection, deadline(), work))
        : commits.write(deadline(), work);
  }

  @Override
  public <T extends @Nullable Object> T outsideTransaction(Work<T> work) throws SQLException {
    requireWritable();
    refuseInsideCallback("used outside a transaction");
    return writer.use(
        deadline(),
        (connection, nested) -> {
          commits.restoreSettings(connection);
          // Even an idle connection would keep the work from leaving WAL mode.
          readers.closeIdle();
          return Transactions.none(connection, options.deadline(), work);
        });
  }

  @Override
  public <T extends @Nullable Object> T read(Work<T> work) throws SQLException {
    // Inside a write, a read sees that write's changes, and does not wait for its lock.
    boolean insideWrite =
        writer.usedByThisThread()
            && writer.use(
                deadline(),
                (connection, nested) -> connection.inTransaction() || connection.isLent());
    return (insideWrite ? writer : readers)
        .use(
            deadline(),
            (connection, nested) ->
                nested ? connection.lend(work) : Transactions.read(connection, work));
  }

  @Override
  public RepairReport repair(RepairOptions repair) throws SQLException {
    return runExclusively("repaired", repair, () -> openDatabaseJobs.repair(path, repair));
  }

  @Override
  public void heal() throws SQLException {
    SqlErrors.translating(() -> databaseHalts.heal(path));
  }

  @Override
  public RescueReport rescue(RescueOptions rescue) throws SQLException {
    return runExclusively("rescued", rescue.job(), () -> openDatabaseJobs.rescue(path, rescue));
  }

  /** Runs a job with this process's connections closed. */
  private <T> T runExclusively(String what, RepairOptions job, OpenConnections.SqlCallable<T> work)
      throws SQLException {
    refuseInsideCallback(what);
    if (job.dryRun()) {
      return work.run();
    }
    try {
      return checks.runWithChecksPaused(
          () -> openDatabaseJobs.withConnectionsClosed(path, job.lockWait(), work));
    } finally {
      reopen();
    }
  }

  @Override
  public DatabaseState state() {
    return databaseHalts.state(path);
  }

  @Override
  public Optional<Duration> historyLag() {
    return connectionFactory.historyLag(path);
  }

  @Override
  public void addListener(Consumer<Event> listener) {
    listeners.add(listener);
    databaseListeners.add(path, listener);
  }

  @Override
  public void removeListener(Consumer<Event> listener) {
    listeners.remove(listener);
    databaseListeners.remove(path, listener);
  }

  @Override
  public void close() throws SQLException {
    refuseInsideCallback("closed");
    checks.stop();
    readers.close();
    writer.close();
    List.copyOf(listeners).forEach(this::removeListener);
  }

  private void setUp(Optional<ContentCheck.Result> found) throws SQLException {
    Path folder = new DatabaseFiles(path).folder();
    if (!Files.isDirectory(folder)) {
      SqlErrors.translating(
          path,
          () -> {
            openPreconditions.check(path, OpenMode.WRITE);
            return Files.createDirectories(folder);
          });
    }
    writer.add(journalModeSetup.connect(path, jdbcUrl, options, found));
  }

  private GuardedConnection openReader() throws SQLException {
    GuardedConnection connection = connectionFactory.connect(jdbcUrl.forReading());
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

  private void requireWritable() throws SQLException {
    if (options.readOnly()) {
      throw new WalGuardException(
          Cause.READ_ONLY, path + " was opened read-only, so nothing was written.", null);
    }
  }

  private void refuseInsideCallback(String what) throws SQLException {
    if (writer.usedByThisThread() || readers.usedByThisThread()) {
      throw new SQLException(
          "A database cannot be " + what + " from inside its own read or write.");
    }
  }
}
