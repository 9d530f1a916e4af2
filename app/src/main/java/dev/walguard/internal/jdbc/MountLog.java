package dev.walguard.internal.jdbc;

import dev.walguard.domain.doctor.MountWarnings;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Warns in the application's log of a database on a risky mount, once for each database. */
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
