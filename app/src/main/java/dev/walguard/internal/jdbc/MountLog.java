package dev.walguard.internal.jdbc;

import dev.walguard.domain.doctor.MountWarnings;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Logs a warning, once for each database, if the database is on a mount where SQLite's locks may
 * not work, or where its WAL or journal may be lost.
 */
final class MountLog {
  private static final int MAX_REMEMBERED = 10_000;
  private static final Set<Path> CHECKED = ConcurrentHashMap.newKeySet();

  private MountLog() {}

  static void warnOnce(Mounts mounts, DatabaseFiles db, boolean walMode) {
    if (CHECKED.size() >= MAX_REMEMBERED) {
      CHECKED.clear();
    }
    if (CHECKED.add(db.main())) {
      for (String warning :
          mounts.of(db.main()).map(mount -> MountWarnings.of(mount, walMode)).orElse(List.of())) {
        System.getLogger("dev.walguard")
            .log(System.Logger.Level.WARNING, db.main() + ": " + warning);
      }
    }
  }
}
