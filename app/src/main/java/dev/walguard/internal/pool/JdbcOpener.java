package dev.walguard.internal.pool;

import dev.walguard.Check;
import dev.walguard.ImmutableOpenOptions;
import dev.walguard.OpenOptions;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.ConnectionFactory;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.internal.jdbc.UrlOpener;
import dev.walguard.model.JournalMode;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens the connections of the JDBC driver and the data sources.
 *
 * <p>If a URL asks for integrity checks, the first connection to the database runs the check at
 * open and starts the background checks. Further connections share those, and the last one to close
 * stops them.
 */
public final class JdbcOpener implements UrlOpener {
  /** One database's checks. Its monitor makes further connections wait for the check at open. */
  private static final class SharedChecks {
    final IntegrityCheckScheduler scheduler;
    boolean started;

    /** The connections that are open or opening. Changed only inside the map's atomic updates. */
    int connections;

    SharedChecks(IntegrityCheckScheduler scheduler) {
      this.scheduler = scheduler;
    }
  }

  private final ConnectionFactory connectionFactory;
  private final JournalModeSetup journalModeSetup;
  private final IntegrityCheckScheduler.Factory schedulerFactory;
  private final JobRequests jobRequests;
  private final OpenConnections openConnections;
  private final Map<Path, SharedChecks> checksByDatabase = new ConcurrentHashMap<>();

  public JdbcOpener(
      ConnectionFactory connectionFactory,
      JournalModeSetup journalModeSetup,
      IntegrityCheckScheduler.Factory schedulerFactory,
      JobRequests jobRequests,
      OpenConnections openConnections) {
    this.openConnections = openConnections;
    this.connectionFactory = connectionFactory;
    this.journalModeSetup = journalModeSetup;
    this.schedulerFactory = schedulerFactory;
    this.jobRequests = jobRequests;
  }

  @Override
  public GuardedConnection open(String url, Properties properties) throws SQLException {
    JdbcUrl jdbcUrl = JdbcUrl.parse(url, properties);
    OpenOptions options = jdbcUrl.options();
    Path file = jdbcUrl.file().orElse(null);
    if (file == null || (options.check() == Check.NEVER && !options.repairAtOpen())) {
      return connect(jdbcUrl, Optional.empty());
    }
    Path path = SqlErrors.translating(file, () -> jobRequests.files(file).main());
    SharedChecks checks =
        join(
            path,
            ImmutableOpenOptions.copyOf(options).withReadOnly(!jdbcUrl.openMode().writable()));
    try {
      GuardedConnection connection = connectChecked(path, jdbcUrl, checks);
      connection.beforeClose(() -> leave(path, checks));
      return connection;
    } catch (SQLException | RuntimeException e) {
      leave(path, checks);
      throw e;
    }
  }

  private GuardedConnection connectChecked(Path path, JdbcUrl jdbcUrl, SharedChecks checks)
      throws SQLException {
    synchronized (checks) {
      while (!checks.started) {
        long drains = openConnections.drainsBegun();
        Optional<Optional<ContentCheck.Result>> checked =
            openConnections.openUnlessDraining(path, checks.scheduler::beforeOpen);
        if (checked.isPresent()) {
          GuardedConnection connection = connect(jdbcUrl, checked.get());
          if (drains == openConnections.drainsBegun()) {
            checks.started = true;
            checks.scheduler.afterOpen(checked.get());
            return connection;
          }
          // A repair may have changed the database since the check.
          connection.close();
        }
      }
    }
    return connect(jdbcUrl, Optional.empty());
  }

  private GuardedConnection connect(JdbcUrl jdbcUrl, Optional<ContentCheck.Result> found)
      throws SQLException {
    return jdbcUrl.options().journalMode() == JournalMode.DELETE
            || jdbcUrl.file().isEmpty()
            || !jdbcUrl.openMode().writable()
        ? connectionFactory.connect(jdbcUrl)
        : journalModeSetup.connect(jdbcUrl.file().get(), jdbcUrl, jdbcUrl.options(), found);
  }

  private SharedChecks join(Path path, OpenOptions options) {
    return checksByDatabase.compute(
        path,
        (unused, known) -> {
          SharedChecks checks =
              known == null ? new SharedChecks(schedulerFactory.create(path, options)) : known;
          checks.connections++;
          return checks;
        });
  }

  private void leave(Path path, SharedChecks checks) throws SQLException {
    if (checksByDatabase.compute(path, (unused, known) -> --checks.connections == 0 ? null : checks)
        == null) {
      checks.scheduler.stop();
    }
  }
}
