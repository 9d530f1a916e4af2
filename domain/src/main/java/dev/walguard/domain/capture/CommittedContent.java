package dev.walguard.domain.capture;

import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a rollback-journal database whose main file has lost its path, without its uncommitted
 * changes. A transaction that outgrows SQLite's page cache writes to the main file before it
 * commits, so the original pages are taken from its journal.
 */
public final class CommittedContent {
  /** A callback that reads the content while the journal is open. */
  interface ContentReader<T> {
    T read(Bytes content) throws IOException;
  }

  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final OpenFileScanner openFileScanner;
  private final JournalReader journalReader;

  public CommittedContent(
      FileLookup lookup,
      OpenFiles openFiles,
      OpenFileScanner openFileScanner,
      JournalReader journalReader) {
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.openFileScanner = openFileScanner;
    this.journalReader = journalReader;
  }

  <T> T read(DatabaseFiles db, OpenFile main, ContentReader<T> reader) throws IOException {
    Optional<Path> journal = findJournal(db, main);
    try (OpenFile open =
        journal.isPresent() ? openFiles.open(journal.get(), /* writable= */ false) : null) {
      Optional<JournalReader.Overlay> oldPages =
          open == null ? Optional.empty() : journalReader.ofJournal(open);
      return reader.read(oldPages.isPresent() ? new OverlayBytes(main, oldPages.get()) : main);
    }
  }

  /**
   * Finds the rollback journal of the lost main file, preferably among the descriptors of a process
   * that holds that file. The journal at the path is used only if no main file is there, because it
   * could belong to a replacement.
   */
  private Optional<Path> findJournal(DatabaseFiles db, OpenFile main) throws IOException {
    FileId id = main.facts().id();
    List<Descriptor> all = openFileScanner.scan(db.name(), Set.of()).descriptors();
    for (Descriptor onMain : all) {
      for (Descriptor other : all) {
        if (onMain.id().equals(Optional.of(id))
            && other.pid() == onMain.pid()
            && other.writable()
            && other.path().equals(onMain.path() + DatabaseFiles.JOURNAL)
            && all.stream()
                .noneMatch(
                    newer ->
                        newer.pid() == onMain.pid()
                            && newer.writable()
                            && newer.path().equals(onMain.path())
                            && !newer.id().equals(onMain.id()))) {
          return Optional.of(other.handle());
        }
      }
    }
    return lookup.stat(db.main()).isEmpty() && lookup.size(db.journal()) > 0
        ? Optional.of(db.journal())
        : Optional.empty();
  }
}
