package dev.walguard.internal.jdbc;

import dev.walguard.domain.doctor.MountWarnings;
import dev.walguard.domain.guard.JournalPolicy;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.sqlite.SQLiteConnection;

/** Logs the warnings about a newly opened database's surroundings, each only once. */
final class OpenWarnings {
  private static final int MAX_REMEMBERED = 10_000;
  private static final Set<Path> CHECKED_MOUNTS = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean CHECKED_SQLITE = new AtomicBoolean();

  private OpenWarnings() {}

  /**
   * Warns if SQLite's locks may not work on the database's mount, or its WAL or journal may be
   * lost.
   */
  static void aboutMount(Mounts mounts, DatabaseFiles db, boolean walMode) {
    if (CHECKED_MOUNTS.size() >= MAX_REMEMBERED) {
      CHECKED_MOUNTS.clear();
    }
    if (CHECKED_MOUNTS.add(db.main())) {
      for (String warning :
          mounts.of(db.main()).map(mount -> MountWarnings.of(mount, walMode)).orElse(List.of())) {
        warn(db.main() + ": " + warning);
      }
    }
  }

  /** Warns if the SQLite of this process has the WAL-reset bug. */
  static void aboutSqlite(SQLiteConnection connection) throws SQLException {
    if (!CHECKED_SQLITE.getAndSet(true) && JournalPolicy.hasWalResetBug(connection.libversion())) {
      warn(
          "SQLite %s has the WAL-reset bug: in WAL mode, a write that races a checkpoint can corrupt the database. walguard cannot prevent that. Use org.xerial:sqlite-jdbc 3.51.3.0 or newer."
              .formatted(connection.libversion()));
    }
  }

  private static void warn(String message) {
    System.getLogger("dev.walguard").log(System.Logger.Level.WARNING, message);
  }
}
