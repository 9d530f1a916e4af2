package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteLimits;
import org.sqlite.jdbc4.JDBC4Connection;

/** Opens all of walguard's own SQLite connections, which run checks and work on copies. */
public final class Connections {
  private static final int BUSY_MILLIS = 10_000;
  private static final int STEPS_BETWEEN_CANCEL_CHECKS = 200_000;
  private static final List<SQLiteLimits> LIMITS =
      List.of(
          SQLiteLimits.SQLITE_LIMIT_COLUMN,
          SQLiteLimits.SQLITE_LIMIT_LENGTH,
          SQLiteLimits.SQLITE_LIMIT_SQL_LENGTH,
          SQLiteLimits.SQLITE_LIMIT_FUNCTION_ARG);

  /** Registers an embedder's collations and functions. */
  public interface Extensions {
    void register(Connection connection) throws SQLException;
  }

  /** Work on a connection. */
  public interface ConnectionWork<T> {
    T run(Sql sql) throws SQLException, IOException;
  }

  private final Extensions extensions;

  public Connections(Extensions extensions) {
    this.extensions = extensions;
  }

  public <T> T reading(
      Path file, IntegrityChecker.Reading reading, Progress progress, ConnectionWork<T> job)
      throws IOException {
    String name =
        SqliteName.uri(file)
            + (reading == IntegrityChecker.Reading.SHARED ? "?mode=ro" : "?mode=ro&immutable=1");
    return withConnection(
        name,
        progress,
        sql -> {
          sql.run(
              reading == IntegrityChecker.Reading.COPY ? "PRAGMA mmap_size = " + (1L << 40) : "");
          return job.run(sql);
        });
  }

  <T> T writing(Path copy, Progress progress, ConnectionWork<T> job) throws IOException {
    return withConnection(
        SqliteName.uri(copy) + "?mode=rw",
        progress,
        sql -> {
          T result = job.run(sql);
          // The checkpoint at close fails silently, for example on a full disk, and copies are
          // later read without their WAL. An explicit checkpoint reports the failure.
          if (new DatabaseFiles(copy).wal().toFile().length() > 0) {
            sql.run("PRAGMA writable_schema = ON; PRAGMA main.wal_checkpoint(TRUNCATE)");
          }
          return result;
        });
  }

  /**
   * Writes to a database that others may have open. The job may be cancelled only until it commits,
   * so the progress is not asked again afterwards.
   */
  <T> T sharing(Path database, Progress progress, ConnectionWork<T> job) throws IOException {
    AtomicBoolean done = new AtomicBoolean();
    Progress untilDone =
        new Progress() {
          @Override
          public void update(String stage, long finished, long total) {}

          @Override
          public boolean cancelled() {
            return !done.get() && progress.cancelled();
          }
        };
    return withConnection(
        SqliteName.uri(database) + "?mode=rw",
        untilDone,
        sql -> {
          T result = job.run(sql);
          done.set(true);
          return result;
        });
  }

  static SQLiteConnection connect(String name) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    return new JDBC4Connection("jdbc:sqlite:" + name, name, config.toProperties());
  }

  <T> T inMemory(ConnectionWork<T> job) throws IOException {
    return withConnection(":memory:", Progress.NONE, job);
  }

  /**
   * Makes commits durable by turning on full syncs. On a malformed schema these pragmas work only
   * under writable_schema, and RESET then has SQLite read the schema strictly again.
   */
  static void enableFullSync(Sql sql) throws SQLException {
    sql.run(
        "PRAGMA writable_schema = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON; PRAGMA cache_size = -65536; PRAGMA writable_schema = RESET");
  }

  private <T> T withConnection(String name, Progress progress, ConnectionWork<T> job)
      throws IOException {
    try (SQLiteConnection connection = connect(name)) {
      // sqlite-jdbc's own limits are lower than what other programs' files may need.
      for (SQLiteLimits limit : LIMITS) {
        connection.setLimit(limit, Integer.MAX_VALUE);
      }
      extensions.register(connection);
      ProgressHandler.setHandler(
          connection, STEPS_BETWEEN_CANCEL_CHECKS, new CancellationHandler(progress));
      Sql sql = new Sql(connection);
      enableFullSync(sql);
      T result = job.run(sql);
      throwIfCancelled(progress);
      return result;
    } catch (SQLException e) {
      throwIfCancelled(progress);
      throw Failures.of(e);
    } catch (EngineFailure e) {
      throwIfCancelled(progress);
      throw e;
    }
  }

  private static void throwIfCancelled(Progress progress) throws InterruptedIOException {
    if (progress.cancelled()) {
      throw new InterruptedIOException("cancelled");
    }
  }

  private static final class CancellationHandler extends ProgressHandler {
    private final Progress progress;

    CancellationHandler(Progress progress) {
      this.progress = progress;
    }

    @Override
    protected int progress() {
      return progress.cancelled() ? 1 : 0;
    }
  }
}
