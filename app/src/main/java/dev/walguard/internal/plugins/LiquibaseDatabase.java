package dev.walguard.internal.plugins;

import dev.walguard.internal.jdbc.JdbcUrl;
import liquibase.database.DatabaseConnection;
import liquibase.database.core.SQLiteDatabase;
import org.jspecify.annotations.Nullable;

/**
 * The plugin that names walguard's driver to Liquibase for walguard's URLs. It accepts no
 * connection, so Liquibase's own SQLite support does all the work, and {@code dbms="sqlite"} keeps
 * its meaning.
 */
public final class LiquibaseDatabase extends SQLiteDatabase {
  /** Liquibase asks only one plugin of each name for a driver. */
  @Override
  public String getShortName() {
    return "walguard";
  }

  @Override
  public @Nullable String getDefaultDriver(String url) {
    return JdbcUrl.isGuarded(url) ? JdbcUrl.DRIVER_CLASS : null;
  }

  @Override
  public boolean isCorrectDatabaseImplementation(DatabaseConnection connection) {
    return false;
  }
}
