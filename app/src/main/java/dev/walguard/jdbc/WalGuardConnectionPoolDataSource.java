package dev.walguard.jdbc;

import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.jdbc.GuardedPooledConnection;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.internal.jdbc.WiredDataSource;
import dev.walguard.internal.wiring.Bootstrap;
import java.sql.SQLException;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * A source of guarded connections for an application server's own pool. It has all the settings of
 * sqlite-jdbc's data source.
 */
public final class WalGuardConnectionPoolDataSource extends WiredDataSource
    implements ConnectionPoolDataSource {
  /** Creates a data source for an in-memory database, until {@link #setUrl} is called. */
  public WalGuardConnectionPoolDataSource() {
    this(JdbcUrl.WALGUARD);
  }

  /**
   * Creates a data source for a URL that starts with {@code jdbc:walguard:} or {@code
   * jdbc:sqlite:}. Its connections are guarded in both cases.
   */
  public WalGuardConnectionPoolDataSource(String url) {
    super(Bootstrap.defaults()::jdbcOpener, url);
  }

  @Override
  public PooledConnection getPooledConnection() throws SQLException {
    return getPooledConnection(null, null);
  }

  @Override
  public PooledConnection getPooledConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    return new GuardedPooledConnection(
        getConnection(user, password).unwrap(GuardedConnection.class));
  }
}
