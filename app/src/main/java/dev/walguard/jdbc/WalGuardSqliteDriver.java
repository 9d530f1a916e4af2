package dev.walguard.jdbc;

import dev.walguard.internal.jdbc.JdbcUrl;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC driver that returns guarded connections for {@code jdbc:sqlite:} URLs, as well as for
 * walguard's own. It is for tools that need SQLite's URL and let you name the driver class.
 *
 * <p>It never registers itself with {@link DriverManager}, so it affects only the tool that it is
 * given to. That tool has to call {@link #connect}: one that merely loads the class and then asks
 * {@code DriverManager} gets an unguarded connection from sqlite-jdbc.
 */
public final class WalGuardSqliteDriver implements java.sql.Driver {
  private final WalGuardDriver guarded = new WalGuardDriver();

  /** Creates the driver. */
  public WalGuardSqliteDriver() {}

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
    return acceptsURL(url) ? WalGuardDriver.open(url, info) : null;
  }

  @Override
  public boolean acceptsURL(@Nullable String url) {
    return url != null && JdbcUrl.canParse(url);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) throws SQLException {
    return guarded.getPropertyInfo(url, info);
  }

  @Override
  public int getMajorVersion() {
    return guarded.getMajorVersion();
  }

  @Override
  public int getMinorVersion() {
    return guarded.getMinorVersion();
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return guarded.getParentLogger();
  }
}
