package dev.walguard.jdbc;

import dev.walguard.internal.jdbc.WiredDataSource;
import dev.walguard.internal.wiring.Bootstrap;

/** sqlite-jdbc's data source, with all of its settings, handing out guarded connections. */
public final class WalGuardDataSource extends WiredDataSource {
  /** For an in-memory database, until {@link #setUrl} is called. */
  public WalGuardDataSource() {
    this("jdbc:walguard:");
  }

  /** The URL may start with {@code jdbc:walguard:} or {@code jdbc:sqlite:}; both are guarded. */
  public WalGuardDataSource(String url) {
    super(Bootstrap.defaults(), url);
  }
}
