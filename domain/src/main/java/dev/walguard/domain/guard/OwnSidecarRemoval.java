package dev.walguard.domain.guard;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Gets this process's sidecars out of the way of a main file that has replaced its own, which they
 * would corrupt. It saves nothing.
 */
public final class OwnSidecarRemoval {
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final PathChanges pathChanges;
  private final Time time;
  private final JournalWriter journalWriter;

  public OwnSidecarRemoval(
      FileLookup lookup,
      OpenFiles openFiles,
      PathChanges pathChanges,
      Time time,
      JournalWriter journalWriter) {
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.pathChanges = pathChanges;
    this.time = time;
    this.journalWriter = journalWriter;
  }

  /**
   * Puts a copy of the restored backup's WAL at the path, and empties the one that SQLite has open.
   * Closing would otherwise checkpoint it using our wal-index, which names the wrong pages.
   */
  void leaveACopyAtThePath(DatabaseFiles db, OpenFile main, OpenSidecars sidecars)
      throws IOException {
    if (lookup.pathRefersTo(db.wal(), sidecars.walId())) {
      try (JournalWriter.Draft copy =
          journalWriter.draftCopy(db, main.facts().ownership(), sidecars.wal())) {
        copy.publish(db.wal());
      }
      sidecars.emptyWal();
    }
  }

  void removeIfOurs(Path path, Optional<FileId> ours) throws IOException {
    if (ours.isPresent() && lookup.pathRefersTo(path, ours.get())) {
      pathChanges.remove(path);
    }
  }

  /** Renames the WAL, which needs no disk space, and returns its new path. */
  Path renameWalAside(DatabaseFiles db) throws IOException {
    Path aside = db.wal().resolveSibling(db.name() + "-wal.retired-" + time.now().toEpochMilli());
    pathChanges.rename(db.wal(), aside);
    return aside;
  }

  /** Empties the journal, so that SQLite's rollback through its own descriptor writes nothing. */
  void emptyJournal(DatabaseFiles db) throws IOException {
    try (OpenFile journal = openFiles.open(db.journal(), /* writable= */ true)) {
      journal.resize(0);
    }
  }

  void removeJournal(DatabaseFiles db) throws IOException {
    pathChanges.remove(db.journal());
  }
}
