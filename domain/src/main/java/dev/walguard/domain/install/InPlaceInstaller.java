package dev.walguard.domain.install;

import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.PageComparison;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Writes new content into the database's existing inode, as one SQLite rollback-journal
 * transaction. The old pages are written to the journal first, and deleting the journal is the
 * commit. After a crash at any point, any SQLite reads either the old content or the new.
 */
public final class InPlaceInstaller {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    InPlaceInstaller create(DatabaseFiles db, OpenFile main, Ownership ownership);
  }

  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final PathChanges pathChanges;
  private final JournalReader journalReader;
  private final JournalWriter journalWriter;
  private final PageFiles pageFiles;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final Ownership ownership;

  public InPlaceInstaller(
      FileLookup lookup,
      OpenFiles openFiles,
      PathChanges pathChanges,
      JournalReader journalReader,
      JournalWriter journalWriter,
      PageFiles pageFiles,
      DatabaseFiles db,
      OpenFile main,
      Ownership ownership) {
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.pathChanges = pathChanges;
    this.journalReader = journalReader;
    this.journalWriter = journalWriter;
    this.pageFiles = pageFiles;
    this.db = db;
    this.main = main;
    this.ownership = ownership;
  }

  /**
   * Installs the content. If this throws, the database still has its old content.
   *
   * @param keepSidecars whether the pages in the WAL and the journal count as part of the old
   *     content. If not, they are discarded
   */
  void install(DatabaseFileSet old, boolean keepSidecars, Bytes content) throws IOException {
    int declaredPageSize = pageFiles.header(content).pageSize();
    int pageSize = Geometry.isPageSize(declaredPageSize) ? declaredPageSize : 512;
    Bytes before = old.content(keepSidecars);
    BitSet changedPages = PageComparison.differing(before, content, pageSize);
    try (JournalWriter.Draft journal =
        journalWriter.draft(db, ownership, before, pageSize, changedPages)) {
      applySidecars(old.overlays(keepSidecars));
      old.close();
      // Remove the WAL before publishing the journal. Otherwise SQLite would apply the WAL on top
      // of whatever the journal restores.
      for (Path sidecar : List.of(db.journal(), db.wal(), db.shm())) {
        pathChanges.remove(sidecar);
      }
      journal.publish(db.journal());
    }
    long size = main.size();
    try {
      overwrite(content, pageSize);
      verifyWritten(content, pageSize);
      commit();
    } catch (IOException e) {
      rollBack(size, e);
      throw e;
    }
  }

  /**
   * After an undo has installed the content of {@code original}, recreates its exact main file and
   * sidecars. No step changes the content that SQLite reads, because the sidecars cover every page
   * in which the main files differ.
   */
  void restoreSidecars(DatabaseFileSet original) throws IOException {
    Bytes raw = original.main();
    if (raw.size() == 0) {
      return;
    }
    for (String name : List.of(CopyStore.WAL, CopyStore.JOURNAL)) {
      Optional<Bytes> sidecar = original.sidecar(name);
      if (sidecar.isPresent()) {
        try (JournalWriter.Draft draft = journalWriter.draftCopy(db, ownership, sidecar.get())) {
          draft.publish(name.equals(CopyStore.WAL) ? db.wal() : db.journal());
        }
      }
    }
    overwrite(raw, 512);
  }

  /**
   * Commits by deleting the journal. Once it is gone the new content counts, even if syncing the
   * folder fails.
   */
  private void commit() throws IOException {
    try {
      pathChanges.remove(db.journal());
    } catch (IOException e) {
      if (lookup.stat(db.journal()).isPresent()) {
        throw e;
      }
    }
  }

  /**
   * Checkpoints the WAL, or rolls the journal back. This can safely be repeated after a crash,
   * until the sidecars are removed.
   */
  private void applySidecars(List<JournalReader.Overlay> overlays) throws IOException {
    for (JournalReader.Overlay overlay : overlays) {
      long size = main.size();
      long lastPage = size / overlay.pageSize();
      try {
        write(overlay, overlay.pages().tailSet(lastPage, false));
      } catch (IOException full) {
        main.resize(size);
        throw full;
      }
      write(overlay, overlay.pages().headSet(lastPage, true));
      main.resize(overlay.size());
      main.sync();
    }
  }

  private void write(JournalReader.Overlay overlay, Set<Long> pages) throws IOException {
    for (long number : pages) {
      main.write((number - 1) * overlay.pageSize(), overlay.page(number), overlay.pageSize());
    }
  }

  private void overwrite(Bytes content, int pageSize) throws IOException {
    PageComparison.differences(content, main, pageSize, main::write);
    main.resize(content.size());
    main.sync();
  }

  private void verifyWritten(Bytes content, int pageSize) throws IOException {
    PageComparison.differences(
        content,
        main,
        pageSize,
        (offset, page, length) -> {
          throw new IOException("the database does not read back as it was written");
        });
  }

  /**
   * Restores the old content from the journal. If that fails too, the journal stays, and the next
   * connection rolls it back.
   */
  private void rollBack(long size, IOException cause) {
    try {
      try (OpenFile journal = openFiles.open(db.journal(), /* writable= */ false)) {
        JournalReader.Overlay old =
            journalReader
                .ofJournal(journal)
                .orElseThrow(() -> new IOException("the journal cannot be read"));
        main.resize(size);
        write(old, old.pages());
        main.resize(size);
        main.sync();
      }
      pathChanges.remove(db.journal());
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
  }
}
