package dev.walguard.domain.generation;

import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Detects a WAL or journal that holds data while its main file is missing, empty or not a database.
 */
public final class StrandedSidecars {
  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final HeaderReader headerReader;
  private final WalReader walReader;
  private final JournalReader journalReader;

  public StrandedSidecars(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      HeaderReader headerReader,
      WalReader walReader,
      JournalReader journalReader) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.headerReader = headerReader;
    this.walReader = walReader;
    this.journalReader = journalReader;
  }

  /**
   * Returns a refusal if a sidecar is stranded. Opening the database would lose that data: SQLite
   * deletes the WAL or journal of a database that it considers empty, even in a read-only open.
   */
  public Optional<Refusal> find(DatabaseFiles db) throws IOException {
    Optional<FileFacts> main = lookup.stat(db.main());
    Optional<Path> sidecar = sidecarWithData(db);
    if (sidecar.isEmpty() || (main.isPresent() && isSafeToOpen(db))) {
      return Optional.empty();
    }
    // A database that is being created is briefly in this state, so check that nothing has changed.
    if (!lookup.stat(db.main()).equals(main) || !sidecarWithData(db).equals(sidecar)) {
      return Optional.empty();
    }
    String state =
        main.map(facts -> facts.size() == 0 ? "is empty" : "has no SQLite header")
            .orElse("is missing");
    return Optional.of(GuardErrors.strandedSidecar(db, state, sidecar.get()));
  }

  private boolean isSafeToOpen(DatabaseFiles db) throws IOException {
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      return main.file().lockedByAnother(LockRange.RESERVED).isPresent()
          || headerReader.database(main.file()).isPresent()
          || sidecarHasFirstPage(db, main.file().size());
    }
  }

  /**
   * Whether the WAL or journal has a valid first page for a main file of this size. SQLite then
   * ignores the main file's own first page, and writes the valid page over it. A main file that is
   * not a whole number of pages is rejected, because it is some other file, which that write would
   * destroy.
   */
  private boolean sidecarHasFirstPage(DatabaseFiles db, long size) throws IOException {
    boolean wal = lookup.size(db.wal()) > 0;
    Path path = wal ? db.wal() : db.journal();
    try (OpenFile sidecar = openFiles.open(path, /* writable= */ false)) {

      Optional<JournalReader.Overlay> pages =
          wal ? walReader.ofWal(sidecar) : journalReader.ofJournal(sidecar);
      return pages.isPresent()
          && size > 0
          && size % pages.get().pageSize() == 0
          && headerReader.database(new OverlayBytes(Bytes.NONE, pages.get())).isPresent();
    } catch (IOException e) {
      // The sidecar may just have been removed. The caller checks for that.
      return false;
    }
  }

  private Optional<Path> sidecarWithData(DatabaseFiles db) throws IOException {
    if (lookup.size(db.wal()) > 0) {
      return Optional.of(db.wal());
    }
    if (lookup.size(db.journal()) == 0) {
      return Optional.empty();
    }
    try (OpenFile journal = openFiles.open(db.journal(), /* writable= */ false)) {
      return journalReader.journalOfEmptyDatabase(journal)
          ? Optional.empty()
          : Optional.of(db.journal());
    } catch (IOException e) {
      return lookup.size(db.journal()) == 0 ? Optional.empty() : Optional.of(db.journal());
    }
  }
}
