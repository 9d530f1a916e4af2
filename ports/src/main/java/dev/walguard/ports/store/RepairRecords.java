package dev.walguard.ports.store;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Keeps the records of repairs in the side folder: the lock file, the count of failed attempts, and
 * the copy that an undo restores.
 */
public interface RepairRecords {
  /** An empty file to take locks on, created if need be. */
  Path lockFile(DatabaseFiles database, Ownership ownership) throws IOException;

  /** Empty if there is none that can be read. */
  Optional<Attempts> attempts(DatabaseFiles database);

  void setAttempts(DatabaseFiles database, Ownership ownership, Optional<Attempts> attempts)
      throws IOException;

  Optional<UndoPoint> undoPoint(DatabaseFiles database) throws IOException;

  void setUndoPoint(DatabaseFiles database, Ownership ownership, Optional<UndoPoint> point)
      throws IOException;

  /** How often repair has failed on one piece of damage. */
  record Attempts(String fingerprint, int failures) {}

  /**
   * The copy that an undo restores: the content that the last installation replaced.
   *
   * @param earlier the previous undo point, which is kept until that installation is known to have
   *     finished
   */
  record UndoPoint(Path copy, Optional<Path> earlier) {}
}
