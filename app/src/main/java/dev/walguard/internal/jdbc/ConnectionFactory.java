package dev.walguard.internal.jdbc;

import dev.walguard.GuardedDatabase;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sqlite.engine.Connections;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/**
 * Opens guarded connections, with the adapters, listeners and extensions of one {@code WalGuard}
 * instance.
 */
public final class ConnectionFactory {
  /** Creates the object that {@code connection.unwrap(GuardedDatabase.class)} returns. */
  public interface DatabaseView {
    GuardedDatabase of(Path database, JdbcUrl jdbcUrl);
  }

  private static final Set<String> WRITING_PROPERTIES =
      Set.of(
          "journal_mode",
          "user_version",
          "application_id",
          "default_cache_size",
          "incremental_vacuum");

  private final FileGuards fileGuards;
  private final OpenConnections openConnections;
  private final Connections.Extensions extensions;
  private final DatabaseView databaseView;
  private final HistoryStarter historyStarter;

  public ConnectionFactory(
      FileGuards fileGuards,
      OpenConnections openConnections,
      Connections.Extensions extensions,
      DatabaseView databaseView,
      HistoryStarter historyStarter) {
    this.historyStarter = historyStarter;
    this.fileGuards = fileGuards;
    this.openConnections = openConnections;
    this.extensions = extensions;
    this.databaseView = databaseView;
  }

  public GuardedConnection connect(JdbcUrl jdbcUrl) throws SQLException {
    Path file = jdbcUrl.file().orElse(null);
    if (file == null) {
      return openWithGuard(jdbcUrl, Optional.empty());
    }
    while (true) {
      // The path is resolved on every attempt, because a symbolic link may point to another file
      // after a wait for a repair.
      DatabaseFiles db = fileGuards.files(file);
      Optional<GuardedConnection> opened =
          openConnections.openUnlessDraining(
              db.main(), () -> openWithGuard(jdbcUrl, Optional.of(db)));
      if (opened.isPresent()) {
        return opened.get();
      }
    }
  }

  /** See {@link GuardedDatabase#historyLag}. */
  public Optional<Duration> historyLag(Path database) {
    return historyStarter.lag(database);
  }

  private GuardedConnection open(JdbcUrl jdbcUrl, Optional<ConnectionGuard> connectionGuard)
      throws Refusal, SQLException {
    Properties initialProperties = new Properties();
    initialProperties.putAll(jdbcUrl.properties());
    // If the database may be damaged, the properties that write to it are applied later, as guarded
    // statements. sqlite-jdbc's constructor would apply them unchecked.
    List<String> deferredProperties =
        connectionGuard.filter(ConnectionGuard::suspectsDamage).isEmpty()
            ? List.of()
            : initialProperties.stringPropertyNames().stream()
                .filter(WRITING_PROPERTIES::contains)
                .toList();
    deferredProperties.forEach(initialProperties::remove);
    GuardedConnection connection;
    try {
      connection =
          new GuardedConnection(
              fileGuards, openConnections, databaseView, jdbcUrl, initialProperties);
    } catch (SQLException | RuntimeException e) {
      if (connectionGuard.isPresent()) {
        connectionGuard.get().close(() -> {});
      }
      throw e;
    }
    try {
      if (connectionGuard.isPresent()) {
        OpenWarnings.aboutSqlite(connection);
        connection.guards().add("main", connectionGuard.get());
        if (jdbcUrl.openMode().writable()) {
          connection.setHistory(
              historyStarter.forConnection(connectionGuard.get().files(), jdbcUrl.options()));
        }
      } else if (jdbcUrl.isResource()) {
        connection.guards().syncWithOpenFiles();
      }
      extensions.register(connection);
      try (Statement statement = connection.createStatement()) {
        for (String name : deferredProperties) {
          statement.executeUpdate(
              "PRAGMA " + name + " = " + jdbcUrl.properties().getProperty(name));
        }
      }
      openConnections.opened(connection);
      return connection;
    } catch (Refusal | SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private GuardedConnection openWithGuard(JdbcUrl jdbcUrl, Optional<DatabaseFiles> db)
      throws SQLException {
    try {
      return open(
          jdbcUrl,
          db.isPresent() ? fileGuards.register(db.get(), jdbcUrl.openMode()) : Optional.empty());
    } catch (Refusal refusal) {
      throw SqlErrors.of(refusal);
    }
  }
}
