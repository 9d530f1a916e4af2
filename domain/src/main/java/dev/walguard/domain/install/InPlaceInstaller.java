package dev.walguard.domain.install;

import dev.walguard.domain.Ports;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.PageComparison;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Puts new content into the database's own inode, as one transaction of SQLite's own kind: the old
 * pages go into a rollback journal first, and deleting that journal is the commit. After a crash at
 * any point, any SQLite reads the old content or the new.
 */
public final class InPlaceInstaller {

  private final Ports ports;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final Ownership ownership;

  InPlaceInstaller(Ports ports, DatabaseFiles db, OpenFile main, Ownership ownership) {
    this.ports = ports;
    this.db = db;
    this.main = main;
    this.ownership = ownership;
  }

  /**
   * If this throws, the database holds its old content. Without {@code keepSidecars}, they are
   * dropped.
   */
  void install(DatabaseFileSet old, boolean keepSidecars, Bytes content) throws IOException {
    int stated = ports.tools().images().header(content).pageSize();
    int pageSize = Geometry.isPageSize(stated) ? stated : 512;
    Bytes before = old.content(keepSidecars);
    BitSet changing = PageComparison.differing(before, content, pageSize);
    try (JournalWriter.Draft journal =
        ports.tools().journals().draft(db, ownership, before, pageSize, changing)) {
      applySidecars(old.overlays(keepSidecars));
      old.close();
      // SQLite would lay a WAL over whatever the journal restores, so the WAL must go first.
      for (Path sidecar : List.of(db.journal(), db.wal(), db.shm())) {
        ports.paths().remove(sidecar);
      }
      journal.publish(db.journal());
    }
    long size = main.size();
    try {
      overwrite(content, pageSize);
      readBack(content, pageSize);
      commit();
    } catch (IOException e) {
      rollBack(size, e);
      throw e;
    }
  }

  /**
   * Turns installed content back into the very files that it was read from. Each step leaves the
   * content as it is, since the sidecars cover every page in which the main file differs.
   */
  public void restoreSidecars(DatabaseFileSet original) throws IOException {
    Bytes raw = original.main();
    if (raw.size() == 0) {
      return;
    }
    for (String name : List.of(CopyStore.WAL, CopyStore.JOURNAL)) {
      Optional<Bytes> sidecar = original.sidecar(name);
      if (sidecar.isPresent()) {
        try (JournalWriter.Draft draft =
            ports.tools().journals().draftCopy(db, ownership, sidecar.get())) {
          draft.publish(name.equals(CopyStore.WAL) ? db.wal() : db.journal());
        }
      }
    }
    overwrite(raw, 512);
  }

  /** Once the journal is gone the content is the new one, even if syncing its folder fails. */
  private void commit() throws IOException {
    try {
      ports.paths().remove(db.journal());
    } catch (IOException e) {
      if (ports.lookup().stat(db.journal()).isPresent()) {
        throw e;
      }
    }
  }

  /**
   * Checkpoints the WAL, or rolls the journal back. Until they are removed, this can be repeated.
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

  private void readBack(Bytes content, int pageSize) throws IOException {
    PageComparison.differences(
        content,
        main,
        pageSize,
        (offset, page, length) -> {
          throw new IOException("the database does not read back as it was written");
        });
  }

  /** If this fails too, the journal stays, and the next connection rolls it back. */
  private void rollBack(long size, IOException cause) {
    try {
      try (OpenFile journal = ports.files().open(db.journal(), false)) {
        JournalReader.Overlay old =
            ports
                .tools()
                .overlays()
                .ofJournal(journal)
                .orElseThrow(() -> new IOException("the journal cannot be read"));
        main.resize(size);
        write(old, old.pages());
        main.resize(size);
        main.sync();
      }
      ports.paths().remove(db.journal());
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
  }
}
