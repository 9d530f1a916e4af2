package dev.walguard.internal.sessions;

import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.session.StoreDatabase;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.pool.DatabaseOpener;
import dev.walguard.internal.pool.OpenDatabaseJobs;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.session.SqlSessionRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens a session store's database on first use, and runs the store's transactions on it. If the
 * open is refused, each later use tries again, so that the store can exist and spool messages
 * meanwhile.
 */
public final class LazyDatabase implements StoreDatabase {
  /** Wraps an I/O error from the work in an SQLException, so that the transaction rolls back. */
  private static final class Abort extends SQLException {
    private static final long serialVersionUID = 1;

    private final IOException failure;

    Abort(IOException failure) {
      this.failure = failure;
    }
  }

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    LazyDatabase create(Path path, OpenOptions options);
  }

  private final DatabaseOpener databaseOpener;
  private final OpenDatabaseJobs openDatabaseJobs;
  private final OpenPreconditions openPreconditions;
  private final PathChanges pathChanges;
  private final Path path;
  private final OpenOptions options;
  private @Nullable GuardedDatabase opened;
  private boolean closed;

  public LazyDatabase(
      DatabaseOpener databaseOpener,
      OpenDatabaseJobs openDatabaseJobs,
      OpenPreconditions openPreconditions,
      PathChanges pathChanges,
      Path path,
      OpenOptions options) {
    this.databaseOpener = databaseOpener;
    this.openDatabaseJobs = openDatabaseJobs;
    this.openPreconditions = openPreconditions;
    this.pathChanges = pathChanges;
    this.path = path;
    this.options = options;
  }

  synchronized GuardedDatabase open() throws SQLException {
    if (closed) {
      throw new SQLException("This store is closed.");
    }
    if (opened == null) {
      createPrivately();
      opened = databaseOpener.open(path, options);
    }
    return opened;
  }

  private synchronized Optional<GuardedDatabase> ifOpen() {
    return Optional.ofNullable(opened);
  }

  RescueReport rescue(RescueOptions rescue) throws SQLException {
    Optional<GuardedDatabase> open = ifOpen();
    return open.isPresent() ? open.get().rescue(rescue) : openDatabaseJobs.rescue(path, rescue);
  }

  RepairReport repair(RepairOptions repair) throws SQLException {
    Optional<GuardedDatabase> open = ifOpen();
    return open.isPresent() ? open.get().repair(repair) : openDatabaseJobs.repair(path, repair);
  }

  /**
   * Closes the database without holding this object's monitor. Closing waits for running work, and
   * that work may still call {@link #open}.
   */
  void close() throws SQLException {
    Optional<GuardedDatabase> database;
    synchronized (this) {
      closed = true;
      database = ifOpen();
    }
    if (database.isPresent()) {
      database.get().close();
    }
  }

  @Override
  public <T> T write(SessionFiles.Work<T> work) throws IOException {
    try {
      return open().write(connection -> run(work, connection));
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public <T> T read(boolean repeatable, SessionFiles.Work<T> work) throws IOException {
    try {
      return open().read(connection -> run(work, connection));
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public Cause causeOf(IOException failure) {
    return failure instanceof Refused refused
        ? refused.refusal().kind()
        : failure instanceof EngineFailure
            ? SqlErrors.classify(Objects.requireNonNull(failure.getCause())).cause()
            : Cause.IO;
  }

  private static <T> T run(SessionFiles.Work<T> work, Connection connection) throws SQLException {
    try {
      return work.run(new SqlSessionRows(Sql.through(connection)));
    } catch (IOException e) {
      throw new Abort(e);
    }
  }

  private static IOException failure(SQLException error) {
    return error instanceof Abort abort
        ? abort.failure
        : new EngineFailure(error.getErrorCode(), String.valueOf(error.getMessage()), error);
  }

  /**
   * Creates the file so that only its owner can read it. SQLite would make it readable by everyone,
   * and gives the -wal and -shm the same permissions as the database.
   */
  private void createPrivately() throws SQLException {
    if (Files.exists(path)) {
      return;
    }

    SqlErrors.translating(
        path,
        () -> {
          openPreconditions.check(path, OpenMode.WRITE);
          pathChanges.createPrivately(path);
          return true;
        });
  }
}
