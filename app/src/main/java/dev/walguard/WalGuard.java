package dev.walguard;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.internal.Home;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.WiredDataSource;
import dev.walguard.internal.pool.PooledDatabase;
import dev.walguard.internal.sessions.GuardedStore;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.model.Classification;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Event;
import dev.walguard.model.Holders;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.ResetReport;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sqlite.engine.ErrorChain;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * Opens databases under guard, and examines them. It holds no resources, and is safe to share.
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

  /** One with the defaults. */
  public static WalGuard create() {
    return new WalGuard(Bootstrap.defaults());
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Opens the database, creating it and its folder if need be. */
  public GuardedDatabase open(Path database) throws SQLException {
    return open(database, OpenOptions.defaults());
  }

  /** Opens the database as the options say. */
  public GuardedDatabase open(Path database, OpenOptions options) throws SQLException {
    return PooledDatabase.open(bootstrap, database, options);
  }

  /**
   * Opens a session store, creating it if need be. A halted one opens too, so that appends can be
   * spooled.
   */
  public SessionStore sessions(Path store) throws SQLException {
    return sessions(store, SessionStore.options().build());
  }

  /** The same with other options, which usually start from {@link SessionStore#options}. */
  public SessionStore sessions(Path store, OpenOptions options) throws SQLException {
    return GuardedStore.open(bootstrap, store, options);
  }

  /** A data source for a {@code jdbc:walguard:} URL, with this instance's listeners. */
  public DataSource dataSource(String url) {
    return new WiredDataSource(bootstrap, url);
  }

  /**
   * Throws what a writable open would be refused with. It creates nothing, so it can stand before
   * any other way of opening the file.
   */
  public void checkBeforeOpen(Path database) throws SQLException {
    SqlErrors.translating(
        () -> ProcessState.GUARD_REGISTRY.check(bootstrap.ports(), database, OpenMode.WRITE));
  }

  /** Who holds which generation of the database. The file itself need not exist any more. */
  public Holders holders(Path database) throws SQLException {
    return SqlErrors.translating(
        database,
        () ->
            new HolderSearch(bootstrap.ports(), ProcessState.DESCRIPTOR_CACHE)
                .list(bootstrap.files(database)));
  }

  /** Says what is wrong with a database. It changes nothing, and works beside a live writer. */
  public Diagnosis diagnose(Path database) throws SQLException {
    return diagnose(database, RepairOptions.defaults());
  }

  /** The same, with the options' progress and work folder. */
  public Diagnosis diagnose(Path database, RepairOptions options) throws SQLException {
    return bootstrap.diagnose(database, options);
  }

  /**
   * Repairs a database that nobody has open. If the result would have less than the original and
   * the options give no consent, the report says so and nothing is changed. Nor is anything changed
   * when this throws. For a database that is open, see {@link GuardedDatabase#repair}.
   */
  public RepairReport repair(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(database, () -> bootstrap.jobs(database, options).repair());
  }

  /** Repairs into a new file, which must not exist. The database is only read. */
  public RepairReport recover(Path database, Path output, RepairOptions options)
      throws SQLException {
    return SqlErrors.translating(database, () -> bootstrap.jobs(database, options).recover(output));
  }

  /**
   * Saves a deleted WAL out of any process that holds it, tells the listeners which one to stop,
   * waits for that, and brings back the commits of every retired generation. For a database that
   * this process has open, see {@link GuardedDatabase#rescue}.
   */
  public RescueReport rescue(Path database, RescueOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.jobs(database, options.job()).rescue(options));
  }

  /**
   * Puts back what the last repair, merge, restore or undo replaced, and saves what is there now.
   */
  public CopyReport undo(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(database, () -> bootstrap.jobs(database, options).undo());
  }

  /**
   * Takes a verified snapshot into the side folder. The database may be in use. A snapshot that
   * only another version of SQLite can verify is kept too, and its report is not {@link
   * CopyReport#certain}.
   */
  public CopyReport backup(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.jobs(database, options).backup(Optional.empty()));
  }

  /** Takes a verified snapshot into a new file, which must not exist. */
  public CopyReport backup(Path database, Path output, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.jobs(database, options).backup(Optional.of(output)));
  }

  /** Restores the newest backup in the side folder. {@link #undo} reverses it. */
  public CopyReport restore(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.jobs(database, options).restore(Optional.empty()));
  }

  /**
   * Restores a backup's folder or any database file, once it is verified. One without tables needs
   * {@link RepairOptions#acceptLoss}.
   */
  public CopyReport restore(Path database, Path backup, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> bootstrap.jobs(database, options).restore(Optional.of(backup)));
  }

  /**
   * Says that the database was emptied, or its rows were deleted, on purpose. That clears the
   * problem from its diagnosis, and lets rotation remove the backups that were held. It may be in
   * use.
   */
  public ResetReport acceptReset(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(database, () -> bootstrap.jobs(database, options).acceptReset());
  }

  /** The cause of an error, or of any error that led to it. */
  public static Classification classify(Throwable error) {
    for (Throwable link : ErrorChain.links(error)) {
      if (link instanceof WalGuardException own) {
        return Classifier.of(own.cause(), String.valueOf(own.getMessage()));
      }
    }
    return Classifier.classify(ErrorChain.of(error));
  }

  /** The cause of an error of which only the text is left, from any language's driver. */
  public static Classification classify(String text) {
    return Classifier.classify(text);
  }

  /** Collects a {@link WalGuard}'s settings. */
  public static final class Builder {
    private final List<Consumer<Event>> listeners = new ArrayList<>();
    private final List<Action> extensions = new ArrayList<>();
    private final List<com.google.inject.Module> overrides = new ArrayList<>();
    private Optional<Path> home = Optional.empty();

    private Builder() {}

    /** Adds a listener. It is called on the thread that noticed, and should return quickly. */
    public Builder listener(Consumer<Event> listener) {
      listeners.add(listener);
      return this;
    }

    /** Registers the collations and functions that the databases need, on every connection. */
    public Builder extensions(Action register) {
      extensions.add(register);
      return this;
    }

    /** Where the event log goes, instead of {@code WALGUARD_HOME}. */
    public Builder home(Path folder) {
      home = Optional.of(folder);
      return this;
    }

    /** Replaces the adapters that the module binds. */
    public Builder override(com.google.inject.Module module) {
      overrides.add(module);
      return this;
    }

    /** Wires the adapters for this operating system. */
    public WalGuard build() {
      return new WalGuard(
          new Bootstrap(home.orElseGet(Home::resolve), overrides, listeners, extensions));
    }
  }
}
