package dev.walguard.internal.pool;

import dev.walguard.OpenOptions;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.check.OpenDatabaseChecks;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.JournalPolicy;
import dev.walguard.internal.jdbc.ConnectionFactory;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.jdbc.JdbcUrl;
import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Opens a database's first writable connection, and gives it the journal mode that the options ask
 * for.
 */
public final class JournalModeSetup {
  private final ConnectionFactory connectionFactory;
  private final Mounts mounts;

  public JournalModeSetup(ConnectionFactory connectionFactory, Mounts mounts) {
    this.connectionFactory = connectionFactory;
    this.mounts = mounts;
  }

  /**
   * Opens the connection. The journal mode of a damaged database is left alone.
   *
   * @param found the result of the check at open, if there was one
   */
  GuardedConnection connect(
      Path path, JdbcUrl jdbcUrl, OpenOptions options, Optional<ContentCheck.Result> found)
      throws SQLException {
    boolean isNew = path.toFile().length() == 0;
    GuardedConnection connection = connectionFactory.connect(jdbcUrl);
    try {
      if (found.filter(OpenDatabaseChecks::haltsWrites).isEmpty()
          && connection.mainGuard().filter(ConnectionGuard::holdsWal).isEmpty()
          && JournalPolicy.switchToWal(
              options.journalMode(), isNew, mounts.of(path), connection.libversion())) {
        new Deadline(path, options.deadline()).retry(connection, "PRAGMA journal_mode = WAL");
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }
}
