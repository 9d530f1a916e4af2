package dev.walguard;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.Home;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.error.RuntimeCheck;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.WiredDataSource;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.model.Classification;
import dev.walguard.model.CleanReport;
import dev.walguard.model.ConflictChoice;
import dev.walguard.model.ConflictReport;
import dev.walguard.model.CopyReport;
import dev.walguard.model.DatabaseStatus;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.DiffReport;
import dev.walguard.model.DiffVisitor;
import dev.walguard.model.Event;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryListing;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.HistoryRestoreReport;
import dev.walguard.model.Holders;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.ResetReport;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import dev.walguard.model.SetAsideRow;
import dev.walguard.model.StoredBackup;
import dev.walguard.sessions.SessionStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * The entry point of the Java API, which opens guarded SQLite databases, and diagnoses, repairs,
 * rescues and backs up any database. It holds no resources, and is safe to share between threads.
 *
 * <pre>{@code
 * try (GuardedDatabase db = WalGuard.create().open(path)) {
 *   db.write(tx -> insertOrder(tx, order));
 *   List<Order> open = db.read(this::openOrders);
 * }
 * }</pre>
 */
public final class WalGuard {
  private final Bootstrap bootstrap;

  private WalGuard(Bootstrap bootstrap) {
    this.bootstrap = bootstrap;
  }

  /** Returns an instance with the default settings. */
  public static WalGuard create() {
    return new WalGuard(Bootstrap.defaults());
  }

  /** Returns a builder that starts with the default settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Opens the database, creating it and its folder if need be. */
  public GuardedDatabase open(Path database) throws SQLException {
    return open(database, OpenOptions.defaults());
  }

  /** Opens the database as the options say. */
  public GuardedDatabase open(Path database, OpenOptions options) throws SQLException {
    RuntimeCheck.requireOrThrow();
    return bootstrap.databaseOpener().open(database, options);
  }

  /**
   * Opens a session store, creating it if need be. A halted store opens too, so that appended
   * messages can be saved in its spool.
   */
  public SessionStore sessions(Path store) throws SQLException {
    return sessions(store, SessionStore.options().build());
  }

  /**
   * Opens a session store with other options, which usually start from {@link
   * SessionStore#options}.
   */
  public SessionStore sessions(Path store, OpenOptions options) throws SQLException {
    RuntimeCheck.requireOrThrow();
    return bootstrap.storeOpener().open(store, options);
  }

  /** Returns a data source for a {@code jdbc:walguard:} URL, with this instance's listeners. */
  public DataSource dataSource(String url) {
    return new WiredDataSource(bootstrap::jdbcOpener, url);
  }

  /**
   * Throws the exception with which a writable open of the database would be refused, if any. It
   * creates nothing, so it can be called before the file is opened in any other way.
   */
  public void checkBeforeOpen(Path database) throws SQLException {
    RuntimeCheck.requireOrThrow();
    SqlErrors.translating(() -> bootstrap.openPreconditions().check(database, OpenMode.WRITE));
  }

  /**
   * Lists the processes that have the database's files open, and whether each of those files is
   * still at its path. The database file itself need not exist any more.
   */
  public Holders holders(Path database) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.holderSearch().list(bootstrap.jobRequests().files(database)));
  }

  /**
   * Reports what is wrong with a database. It changes nothing, and works while another process
   * writes.
   */
  public Diagnosis diagnose(Path database) throws SQLException {
    return diagnose(database, RepairOptions.defaults());
  }

  /**
   * Diagnoses a database as {@link #diagnose(Path)} does, using the options' progress callback and
   * work folder.
   */
  public Diagnosis diagnose(Path database, RepairOptions options) throws SQLException {
    RuntimeCheck.requireOrThrow();
    return SqlErrors.translating(
        database,
        () ->
            bootstrap
                .doctor()
                .diagnose(
                    bootstrap.jobRequests().files(database),
                    JobRequests.progress(options),
                    options.workDir()));
  }

  /**
   * Repairs a database that nobody has open. If the result would lose data and {@link
   * RepairOptions#acceptLoss} is not set, the report says so and nothing is changed. Nothing is
   * changed either if this throws. For a database that is open, see {@link GuardedDatabase#repair}.
   */
  public RepairReport repair(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.repairJobs().repair(request(database, options)));
  }

  /** Repairs into a new file, which must not exist. The database is only read. */
  public RepairReport recover(Path database, Path output, RepairOptions options)
      throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.repairJobs().recover(request(database, options), output));
  }

  /**
   * Brings back the commits of deleted WALs and deleted databases. If a process still has such a
   * file open, this saves the file, tells the listeners which process to stop, and waits for that
   * process. For a database that this process has open, see {@link GuardedDatabase#rescue}.
   */
  public RescueReport rescue(Path database, RescueOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.repairJobs().rescue(request(database, options.job()), options));
  }

  /**
   * Puts back what the last repair, merge, restore or undo replaced, and saves what is there now.
   */
  public CopyReport undo(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.backupJobs().undo(request(database, options)));
  }

  /**
   * Takes a verified snapshot into the side folder. The database may be in use. A snapshot that
   * only another version of SQLite can verify is kept too, and its report is not {@link
   * CopyReport#certain}.
   */
  public CopyReport backup(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.backupJobs().backup(request(database, options), Optional.empty()));
  }

  /** Takes a verified snapshot into a new file, which must not exist. */
  public CopyReport backup(Path database, Path output, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.backupJobs().backup(request(database, options), Optional.of(output)));
  }

  /** Restores the newest backup in the side folder. {@link #undo} reverses it. */
  public CopyReport restore(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.backupJobs().restore(request(database, options), Optional.empty()));
  }

  /**
   * Restores a backup's folder or any database file, once it is verified. One without tables needs
   * {@link RepairOptions#acceptLoss}.
   */
  public CopyReport restore(Path database, Path backup, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.backupJobs().restore(request(database, options), Optional.of(backup)));
  }

  /**
   * Lists the commits in the database's history, the newest first. The database itself need not
   * exist.
   */
  public HistoryListing history(Path database, HistoryOptions history) throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.historyJobs().list(request(database, RepairOptions.defaults()), history));
  }

  /**
   * Reads and checks all of the database's history, and says which commits can be restored. It
   * needs room for one copy of the database in the work folder, or else in the temporary folder.
   */
  public HistoryCheck verifyHistory(Path database, HistoryOptions history, RepairOptions options)
      throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.historyJobs().verify(request(database, options), history));
  }

  /**
   * Puts a commit from the database's history in the database's place, or its latest commit. The
   * content is checked against the recorded hash first, and {@link #undo} reverses the restore.
   */
  public HistoryRestoreReport restoreFromHistory(
      Path database, HistoryOptions history, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database,
        () ->
            bootstrap.historyJobs().restore(request(database, options), history, Optional.empty()));
  }

  /**
   * Writes a commit from the database's history to a new file. The database may be in use, or gone.
   */
  public HistoryRestoreReport restoreFromHistory(
      Path database, HistoryOptions history, Path output, RepairOptions options)
      throws SQLException {
    return SqlErrors.translating(
        database,
        () ->
            bootstrap
                .historyJobs()
                .restore(request(database, options), history, Optional.of(output)));
  }

  /** Counts the rows that a commit, a span of time, or everything since a copy has changed. */
  public DiffReport diff(Path database, DiffOptions changes, RepairOptions options)
      throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.historyJobs().diff(request(database, options), changes, Optional.empty()));
  }

  /** Counts the changed rows, and then passes each of them to the visitor. */
  public DiffReport diff(
      Path database, DiffOptions changes, RepairOptions options, DiffVisitor visitor)
      throws SQLException {
    return SqlErrors.translating(
        database,
        () ->
            bootstrap
                .historyJobs()
                .diff(request(database, options), changes, Optional.of(visitor)));
  }

  /**
   * Takes changes back in one new transaction, and keeps all others. The database may be in use. If
   * there are conflicts and {@link RevertOptions#setAside} is not set, the report says so and
   * nothing is changed.
   */
  public RevertReport revert(Path database, RevertOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.historyJobs().revert(request(database, options.job()), options));
  }

  /** Finds the databases in a folder and below it, by their header or their side folder. */
  public List<Path> findDatabases(Path folder) throws SQLException {
    return SqlErrors.translating(folder, () -> bootstrap.upkeepJobs().findDatabases(folder));
  }

  /**
   * Finds the databases that were in a folder or below it until their own folder was deleted, and
   * that {@link #rescue} can bring back. The folder need not exist.
   */
  public List<Path> findDeletedDatabases(Path folder) throws SQLException {
    return SqlErrors.translating(folder, () -> bootstrap.upkeepJobs().findDeletedDatabases(folder));
  }

  /** Sums up a database quickly, without a full check. It changes nothing. */
  public DatabaseStatus status(Path database) throws SQLException {
    return SqlErrors.translating(
        database,
        () -> bootstrap.upkeepJobs().status(request(database, RepairOptions.defaults()).db()));
  }

  /**
   * Lists the database's backups, the newest first. With {@code verify}, each is read and compared
   * with its checksums.
   */
  public List<StoredBackup> backups(Path database, RepairOptions options, boolean verify)
      throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.upkeepJobs().backups(request(database, options), verify));
  }

  /**
   * Passes on each row that a merge, repair or revert has set aside, of one table or of all, and
   * returns their number.
   */
  public long conflicts(
      Path database, Optional<String> table, RepairOptions options, Consumer<SetAsideRow> sink)
      throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.upkeepJobs().conflicts(request(database, options), table, sink));
  }

  /** Keeps one version of some set-aside rows, in one transaction. The database may be in use. */
  public ConflictReport resolveConflicts(
      Path database, ConflictChoice choice, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.upkeepJobs().resolve(request(database, options), choice));
  }

  /** Removes from the side folder what is no longer needed, but never the only copy of anything. */
  public CleanReport clean(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.upkeepJobs().clean(request(database, options)));
  }

  /**
   * Records that the database was emptied, or its rows were deleted, on purpose. That clears the
   * problem from its diagnosis, and lets rotation remove the backups that were kept because of the
   * loss. The database may be in use.
   */
  public ResetReport acceptReset(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.backupJobs().acceptReset(request(database, options)));
  }

  /**
   * Finds the cause and remedy of an exception, taking the exceptions that led to it into account.
   */
  public static Classification classify(Throwable error) {
    return SqlErrors.classify(error);
  }

  /**
   * Finds the cause and remedy of an error from its text alone, which may come from any language's
   * SQLite driver.
   */
  public static Classification classify(String text) {
    return Classifier.classify(text);
  }

  private JobRequest request(Path database, RepairOptions options) throws Refusal, IOException {
    RuntimeCheck.require();
    return bootstrap.jobRequests().of(database, options);
  }

  /** Collects a {@link WalGuard}'s settings. */
  public static final class Builder {
    private final List<Consumer<Event>> listeners = new ArrayList<>();
    private final List<Action> extensions = new ArrayList<>();
    private final List<com.google.inject.Module> overrides = new ArrayList<>();
    private Optional<Path> home = Optional.empty();

    private Builder() {}

    /**
     * Adds a listener for events. It is called on the thread that noticed the event, and should
     * return quickly.
     */
    public Builder listener(Consumer<Event> listener) {
      listeners.add(listener);
      return this;
    }

    /**
     * Adds a callback that registers the collations and functions that the databases need. It runs
     * on every connection.
     */
    public Builder extensions(Action register) {
      extensions.add(register);
      return this;
    }

    /**
     * Sets the folder for the event log and for saved copies of deleted databases, instead of
     * {@code WALGUARD_HOME}.
     */
    public Builder home(Path folder) {
      home = Optional.of(folder);
      return this;
    }

    /**
     * Replaces walguard's adapters with those that the Guice module binds, for example in a test.
     */
    public Builder override(com.google.inject.Module module) {
      overrides.add(module);
      return this;
    }

    /** Builds the instance, with the adapters for this operating system. */
    public WalGuard build() {
      return new WalGuard(
          new Bootstrap(home.orElseGet(Home::resolve), overrides, listeners, extensions));
    }
  }
}
