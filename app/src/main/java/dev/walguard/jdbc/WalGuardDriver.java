package dev.walguard.jdbc;

import dev.walguard.internal.Version;
import dev.walguard.internal.error.RuntimeCheck;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.internal.jdbc.UrlOption;
import dev.walguard.internal.plugins.ExposedSupport;
import dev.walguard.internal.wiring.Bootstrap;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Arrays;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JDBC driver for {@code jdbc:walguard:} URLs. It accepts the same file names and properties as
 * sqlite-jdbc's {@code jdbc:sqlite:}, and returns guarded connections. It also accepts {@code
 * jdbc:sqlite-walguard:}, for tools that choose their dialect by the start of the URL.
 */
public final class WalGuardDriver implements java.sql.Driver {
  static {
    try {
      DriverManager.registerDriver(new WalGuardDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
    ExposedSupport.register();
  }

  /** Creates the driver. {@link DriverManager} finds it without that. */
  public WalGuardDriver() {}

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
    return acceptsURL(url) ? open(url, info) : null;
  }

  static Connection open(String url, @Nullable Properties info) throws SQLException {
    RuntimeCheck.requireOrThrow();
    return Bootstrap.defaults().jdbcOpener().open(url, info == null ? new Properties() : info);
  }

  @Override
  public boolean acceptsURL(@Nullable String url) {
    return url != null && JdbcUrl.isGuarded(url);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) throws SQLException {
    return Stream.concat(
            Arrays.stream(new org.sqlite.JDBC().getPropertyInfo(url, info)),
            Stream.of(UrlOption.values()).map(UrlOption::describe))
        .toArray(DriverPropertyInfo[]::new);
  }

  @Override
  public int getMajorVersion() {
    return Version.part(0);
  }

  @Override
  public int getMinorVersion() {
    return Version.part(1);
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException("walguard logs through System.Logger");
  }
}
