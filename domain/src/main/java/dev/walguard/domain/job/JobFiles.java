package dev.walguard.domain.job;

import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Checks the files that a job is asked to work on, and refuses with a message for the user if they
 * are not as the job needs them.
 */
public final class JobFiles {
  private final Permissions permissions;
  private final WorkspaceOpener workspaceOpener;
  private final FileLookup lookup;

  public JobFiles(Permissions permissions, WorkspaceOpener workspaceOpener, FileLookup lookup) {
    this.permissions = permissions;
    this.workspaceOpener = workspaceOpener;
    this.lookup = lookup;
  }

  public FileFacts mainFile(DatabaseFiles db) throws Refusal, IOException {
    FileFacts main =
        lookup.stat(db.main()).orElseThrow(() -> GuardErrors.noSuchDatabase(db.main()));
    if (main.kind() != FileFacts.Kind.FILE) {
      throw GuardErrors.notAFile(db);
    }
    return main;
  }

  public Optional<FileFacts> sideFolder(DatabaseFiles db) throws IOException {
    return lookup.stat(db.sideFolder());
  }

  /** Whether the path leads to the database's own main file. */
  public boolean isMainFile(DatabaseFiles db, Path path) throws Refusal, IOException {
    return lookup.pathRefersTo(path, mainFile(db).id());
  }

  public boolean exists(Path path) throws IOException {
    return lookup.stat(path).isPresent();
  }

  /** The size of the main file and its WAL and journal together. */
  public long size(DatabaseFiles db) throws IOException {
    return lookup.size(db);
  }

  public boolean isMissing(DatabaseFiles db) throws IOException {
    return lookup.stat(db.main()).isEmpty();
  }

  public void requireWritable(DatabaseFiles db) throws Refusal, IOException {
    Optional<Permissions.Obstacle> obstacle = permissions.combined(db, /* needsFolder= */ true);
    if (obstacle.isPresent()) {
      throw unwritable(
          db,
          obstacle.get(),
          isMissing(db) ? Optional.empty() : Optional.of(workspaceOpener.recoveryOutput(db)));
    }
  }

  /**
   * Resolves an output path, and refuses it if the file or one of its sidecars exists. SQLite would
   * apply a leftover sidecar to the new file.
   */
  public Path requireUnusedPath(DatabaseFiles db, Path wanted) throws Refusal, IOException {
    DatabaseFiles output = new DatabaseFiles(lookup.resolve(wanted));
    for (Path path : List.of(output.main(), output.wal(), output.journal())) {
      if (lookup.stat(path).isPresent()) {
        throw RepairErrors.exists(path);
      }
    }
    if (List.of(db.wal(), db.shm(), db.journal()).contains(output.main())) {
      throw Refusal.badInput(
          output.main() + " is a name that SQLite keeps for this database. Choose another.");
    }
    return output.main();
  }

  private static Refusal unwritable(
      DatabaseFiles db, Permissions.Obstacle obstacle, Optional<Path> recoverTo) {
    String advice = obstacle.message();
    if (recoverTo.isPresent()) {
      advice =
          obstacle.fix().isPresent()
              ? "Only walguard recover, which writes a repaired copy elsewhere, needs no right to write here. "
                  + advice
              : advice
                  + " To write a repaired copy elsewhere, run: "
                  + RepairErrors.recoverCommand(db.main(), recoverTo.get());
    }
    return new Refusal(Cause.READ_ONLY, "Nothing was changed. " + advice);
  }
}
