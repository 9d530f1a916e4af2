package dev.walguard.internal.pool;

import dev.walguard.GuardedDatabase;
import dev.walguard.ImmutableOpenOptions;
import dev.walguard.OpenOptions;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.internal.jdbc.UrlOption;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import org.sqlite.SQLiteConfig;

/** Opens the {@link GuardedDatabase} objects of the API. */
public final class DatabaseOpener {
  private final PooledDatabase.Factory pooledDatabaseFactory;
  private final JobRequests jobRequests;

  public DatabaseOpener(PooledDatabase.Factory pooledDatabaseFactory, JobRequests jobRequests) {
    this.pooledDatabaseFactory = pooledDatabaseFactory;
    this.jobRequests = jobRequests;
  }

  public GuardedDatabase open(Path database, OpenOptions options) throws SQLException {
    Path path = SqlErrors.translating(database, () -> jobRequests.files(database).main());
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(options.readOnly());
    config.setBusyTimeout((int) Math.min(options.deadline().toMillis(), Integer.MAX_VALUE));
    Properties properties = config.toProperties();
    properties.setProperty(UrlOption.ON_LOSS.key(), options.healOnLoss() ? "heal" : "halt");
    properties.setProperty(UrlOption.SAVE_DELETED.key(), String.valueOf(options.saveDeleted()));
    if (!options.history().isEmpty()) {
      properties.setProperty(UrlOption.HISTORY.key(), options.history());
      properties.setProperty(
          UrlOption.HISTORY_RETENTION.key(), options.historyRetention().toString());
      properties.setProperty(
          UrlOption.HISTORY_SPOOL_LIMIT.key(), String.valueOf(options.historySpoolLimit()));
    }
    properties.putAll(options.properties());
    PooledDatabase opened =
        pooledDatabaseFactory.create(
            path, JdbcUrl.of(path, properties), options, /* keepOpen= */ true);
    opened.start();
    return opened;
  }

  /**
   * Returns the instance for {@code connection.unwrap(GuardedDatabase.class)}. It keeps no
   * connection open between calls, so it needs no closing.
   */
  public GuardedDatabase forJdbcConnection(Path path, JdbcUrl jdbcUrl) {
    return pooledDatabaseFactory.create(
        path,
        jdbcUrl,
        ImmutableOpenOptions.copyOf(jdbcUrl.options()).withReadOnly(!jdbcUrl.openMode().writable()),
        /* keepOpen= */ false);
  }
}
