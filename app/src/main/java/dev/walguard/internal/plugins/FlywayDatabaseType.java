package dev.walguard.internal.plugins;

import dev.walguard.internal.jdbc.JdbcUrl;
import java.sql.Connection;
import org.flywaydb.core.internal.database.sqlite.SQLiteDatabaseType;

/**
 * The plugin with which Flyway treats walguard's URLs as SQLite's, and opens them with walguard's
 * driver.
 */
public final class FlywayDatabaseType extends SQLiteDatabaseType {
  @Override
  public boolean handlesJDBCUrl(String url) {
    return JdbcUrl.isGuarded(url);
  }

  @Override
  public String getDriverClass(String url, ClassLoader classLoader) {
    return JdbcUrl.DRIVER_CLASS;
  }

  /** An open connection is left to Flyway's own SQLite support, so that nothing else changes. */
  @Override
  public boolean handlesDatabaseProductNameAndVersion(
      String name, String version, Connection connection) {
    return false;
  }
}
