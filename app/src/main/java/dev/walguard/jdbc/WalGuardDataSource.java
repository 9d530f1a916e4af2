package dev.walguard.jdbc;

import dev.walguard.internal.jdbc.WiredDataSource;
import dev.walguard.internal.wiring.Bootstrap;

/**
 * A JDBC data source that returns guarded connections. It extends sqlite-jdbc's data source, and
 * has all of its settings.
 */
public final class WalGuardDataSource extends WiredDataSource {
  /** Creates a data source for an in-memory database, until {@link #setUrl} is called. */
  public WalGuardDataSource() {
    this("jdbc:walguard:");
  }

  /**
   * Creates a data source for a URL that starts with {@code jdbc:walguard:} or {@code
   * jdbc:sqlite:}. Its connections are guarded in both cases.
   */
  public WalGuardDataSource(String url) {
    super(Bootstrap.defaults()::jdbcOpener, url);
  }
}
