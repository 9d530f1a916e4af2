package dev.walguard.cli;

import dev.walguard.WalGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Turns the paths on a command line into databases. A folder stands for those in it. */
final class DatabaseArguments {
  /** Work on one database, which returns an exit code. */
  interface Work {
    int run(Path database) throws SQLException, IOException;
  }

  private DatabaseArguments() {}

  /**
   * Runs the work on each database, whatever happens to the others, and returns the highest exit
   * code.
   */
  static int forEach(List<Path> paths, Output output, Work work) {
    return forEach(paths, /* withDeleted= */ false, output, work);
  }

  /** Like {@link #forEach}, but includes the saved databases of deleted folders. */
  static int forEachWithDeleted(List<Path> paths, Output output, Work work) {
    return forEach(paths, /* withDeleted= */ true, output, work);
  }

  private static int forEach(List<Path> paths, boolean withDeleted, Output output, Work work) {
    Set<Path> done = new HashSet<>();
    int worst = Exit.OK;
    for (Path path : paths) {
      List<Path> databases = new ArrayList<>();
      worst =
          Math.max(
              worst, Verb.runReportingErrors(output, () -> expand(path, withDeleted, databases)));
      for (Path database : databases) {
        if (path.equals(database) || done.add(database)) {
          worst = Math.max(worst, Verb.runReportingErrors(output, () -> work.run(database)));
        }
      }
    }
    return worst;
  }

  /** A shell passes a wildcard on as it is if nothing matches. */
  static void refuseUnmatchedWildcard(Path path) throws SQLException {
    if (path.toString().matches("(?s).*[*?].*")
        && !Files.exists(path)
        && !Files.exists(Path.of(path + ".walguard"))) {
      throw StoreVerb.badInput("No file matches " + path + ".");
    }
  }

  private static int expand(Path path, boolean withDeleted, List<Path> databases)
      throws SQLException {
    refuseUnmatchedWildcard(path);
    boolean folder = Files.isDirectory(path);
    if (folder) {
      databases.addAll(WalGuard.create().findDatabases(path));
    }
    if (withDeleted && (folder || Files.notExists(path))) {
      databases.addAll(WalGuard.create().findDeletedDatabases(path));
    }
    if (databases.isEmpty() && folder) {
      throw StoreVerb.badInput(path + " is a folder without a database in it.");
    }
    if (databases.isEmpty()) {
      databases.add(path);
    }
    return Exit.OK;
  }
}
