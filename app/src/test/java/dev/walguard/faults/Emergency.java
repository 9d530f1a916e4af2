package dev.walguard.faults;

import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.WalGuard;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sqlite.store.CaptureFolder;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The four jobs that users' data hangs on, each with what must be true however it ends. */
enum Emergency {
  REPAIR,
  RESTORE,
  RESCUE,
  CAPTURE;

  private static final RepairOptions OPTIONS = RepairOptions.builder().headroom(0).build();
  private static final int ROWS = 400;

  /** The job, ready to run, and to be run again if it fails. */
  interface Job {
    void run() throws SQLException;
  }

  /**
   * What the files must hold beforehand. The database gets the rows of "old"; "new" differs by job.
   */
  void stage(WalGuard walGuard, Path db) throws SQLException, IOException {
    Rig.script(db, "PRAGMA journal_mode = WAL;" + Rig.SCHEMA + ";" + rows("old"));
    if (this == REPAIR) {
      Shop.crashAfter(db, "CREATE TABLE late AS SELECT 1 AS a");
      Damage.zero(db, 3);
    } else if (this == RESTORE) {
      walGuard.backup(db, OPTIONS);
      Shop.crashAfter(db, rows("new"));
    } else if (this == RESCUE) {
      CAPTURE.prepare(walGuard, db).run();
      Rig.script(db, rows("outside"));
    }
  }

  /** What the process that does the job has to do first. */
  Job prepare(WalGuard walGuard, Path db) throws SQLException, IOException {
    if (this != CAPTURE) {
      return switch (this) {
        case REPAIR -> () -> walGuard.repair(db, OPTIONS);
        case RESTORE -> () -> walGuard.restore(db, OPTIONS);
        default -> () -> walGuard.rescue(db, RescueOptions.builder().job(OPTIONS).build());
      };
    }
    Connection connection = walGuard.dataSource("jdbc:walguard:" + db).getConnection();
    run(connection, rows("new"));
    Files.delete(new DatabaseFiles(db).wal());
    Files.delete(new DatabaseFiles(db).shm());
    return connection::close;
  }

  /**
   * Says whether a plain SQLite finds the job's result. If not, it must find what was there before.
   */
  boolean isDone(Path db, Path scratch) throws SQLException, IOException {
    if (this == CAPTURE) {
      return !new CaptureFolder()
          .list(new DatabaseFiles(db), true).stream()
              .peek(capture -> assertThat(capture.fault()).isEmpty())
              .toList()
              .isEmpty();
    }
    Path copy = Files.createTempDirectory(scratch, "copy").resolve("copy.db");
    for (String suffix : List.of("", DatabaseFiles.WAL, DatabaseFiles.JOURNAL)) {
      if (Files.exists(Path.of(db + suffix))) {
        Files.copy(Path.of(db + suffix), Path.of(copy + suffix));
      }
    }
    String found = census(copy);
    String before =
        switch (this) {
          case REPAIR -> "damaged [old 400] [late]";
          case RESTORE -> "sound [new 400, old 400] []";
          default -> "sound [old 400, outside 400] []";
        };
    assertThat(found).isIn(before, result());
    return found.equals(result());
  }

  /** With nothing in its way, the same job brings about the result, and leaves no litter. */
  void finish(WalGuard walGuard, Path db) throws SQLException, IOException {
    (this == CAPTURE ? RESCUE : this).prepare(walGuard, db).run();
    assertThat(census(db)).isEqualTo(result());
    assertThat(walGuard.diagnose(db).findings()).noneMatch(Finding::isProblem);
    assertThat(new DatabaseFiles(db).sideFolder().resolve("scratch").toFile().list())
        .isNullOrEmpty();
  }

  private String result() {
    return switch (this) {
      case REPAIR -> "sound [old 400] [late]";
      case RESTORE -> "sound [old 400] []";
      case RESCUE -> "sound [new 400, old 400, outside 400] []";
      case CAPTURE -> "sound [new 400, old 400] []";
    };
  }

  private static String census(Path db) throws SQLException {
    String counts =
        query(
                db,
                "SELECT rtrim(key, '0123456789') || ' ' || count(*) FROM notes NOT INDEXED WHERE body = printf('%300s', key) GROUP BY rtrim(key, '0123456789')")
            + " "
            + query(db, "SELECT name FROM sqlite_master WHERE name = 'late'");
    try {
      return (query(db, "PRAGMA integrity_check").equals(List.of("ok")) ? "sound " : "damaged ")
          + counts;
    } catch (SQLException e) {
      return "damaged " + counts;
    }
  }

  private static String rows(String prefix) {
    return "INSERT INTO notes SELECT '"
        + prefix
        + "' || i, printf('%300s', '"
        + prefix
        + "' || i)"
        + Damage.series(ROWS);
  }
}
