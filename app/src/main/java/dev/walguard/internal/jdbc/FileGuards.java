package dev.walguard.internal.jdbc;

import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.ConnectionRegistrar;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.sqlite.engine.JdbcConnectionProbe;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;

/** Gives each database file that a connection opens or attaches its {@link ConnectionGuard}. */
public final class FileGuards {
  private final ConnectionRegistrar connectionRegistrar;
  private final OpenPreconditions openPreconditions;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final Mounts mounts;
  private final Consumer<Event> listener;

  public FileGuards(
      ConnectionRegistrar connectionRegistrar,
      OpenPreconditions openPreconditions,
      FileLookup lookup,
      OpenFiles openFiles,
      Mounts mounts,
      Consumer<Event> listener) {
    this.connectionRegistrar = connectionRegistrar;
    this.openPreconditions = openPreconditions;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.mounts = mounts;
    this.listener = listener;
  }

  /** Resolves the symbolic links in the database's path. */
  DatabaseFiles files(Path database) throws SQLException {
    return SqlErrors.translating(database, () -> new DatabaseFiles(lookup.resolve(database)));
  }

  /**
   * Returns the guard for a new connection to the database. On a system where walguard cannot
   * protect databases, a read-only connection gets only the checks before an open, and no guard.
   */
  Optional<ConnectionGuard> register(DatabaseFiles db, OpenMode openMode) throws Refusal {
    if (!openMode.writable() && openFiles.whyUnprotected().isPresent()) {
      openPreconditions.check(db.main(), openMode);
      return Optional.empty();
    }
    return Optional.of(connectionRegistrar.register(db, openMode, listener));
  }

  void beforeAttach(Path database, boolean writable) throws Refusal {
    connectionRegistrar.beforeAttach(database, writable, listener);
  }

  /** Warns of an unsafe mount, and turns on full syncs where the system needs them. */
  void afterOpen(ConnectionGuard connectionGuard, JdbcConnectionProbe probe) throws SQLException {
    OpenWarnings.aboutMount(mounts, connectionGuard.files(), connectionGuard.holdsWal());
    if (openFiles.needsFullSync()) {
      probe.syncInFull();
    }
  }
}
