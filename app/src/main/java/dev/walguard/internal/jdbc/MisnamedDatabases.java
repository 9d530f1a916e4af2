package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.DatabaseFiles;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Finds a database whose file name has one of walguard's URL options in it, such as {@code
 * app.db?healOnLoss=true}. sqlite-jdbc creates such a file for an option that it does not know, and
 * so did walguard's first release. Opening {@code app.db} instead would hide that file's rows.
 */
final class MisnamedDatabases {
  private static final int MAX_REMEMBERED = 10_000;
  private static final List<String> COMPANION_ENDINGS =
      List.of(DatabaseFiles.WAL, DatabaseFiles.SHM, DatabaseFiles.JOURNAL, ".walguard");

  /** The databases that have no such file, so that their folder is listed only once. */
  private static final Set<Path> CLEAR = ConcurrentHashMap.newKeySet();

  private MisnamedDatabases() {}

  /** Refuses if such a file lies beside the database. */
  static void requireNoneBeside(Path database) throws SQLException {
    DatabaseFiles db = new DatabaseFiles(database.toAbsolutePath());
    if (CLEAR.contains(db.main())) {
      return;
    }
    for (String name : Objects.requireNonNullElse(db.folder().toFile().list(), new String[0])) {
      if (isMisnamed(name, db.name())) {
        throw new WalGuardException(Cause.IO, message(db.folder().resolve(name), db.main()), null);
      }
    }
    if (CLEAR.size() >= MAX_REMEMBERED) {
      CLEAR.clear();
    }
    CLEAR.add(db.main());
  }

  private static String message(Path misnamed, Path database) {
    String advice =
        database.toFile().exists()
            ? "That file exists too, with %d bytes against the other's %d, and each may have rows that the other lacks. Stop the application. Move the file that it should not use to another folder, with its -wal, -journal and .walguard. Then give the remaining files the shorter name."
                .formatted(database.toFile().length(), misnamed.toFile().length())
            : "Stop the application. If that file has the data, rename it and any -wal, -journal or .walguard beside it to the shorter name. Otherwise move them to another folder.";
    return "The file %s exists, and may hold this application's data: the URL's options were once taken for a part of the file's name. This URL now means %s, so nothing was opened. %s"
        .formatted(misnamed, database, advice);
  }

  private static boolean isMisnamed(String name, String databaseName) {
    String prefix = databaseName.split("\\?", 2)[0] + "?";
    return name.startsWith(prefix)
        && COMPANION_ENDINGS.stream().noneMatch(name::endsWith)
        && Stream.of(name.substring(prefix.length()).split("&"))
            .anyMatch(UrlOption::wasOncePartOfFileName);
  }
}
