package dev.walguard.domain.snapshot;

import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a main file together with its WAL and rollback journal, without SQLite. */
public final class DatabaseFileSet implements AutoCloseable {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    DatabaseFileSet create(Bytes main, Path wal, Optional<Path> journal) throws IOException;

    default DatabaseFileSet create(Bytes main, Path wal, Path journal) throws IOException {
      return create(main, wal, Optional.of(journal));
    }

    /** Opens the sidecars in the folder of a backup or a forensic copy. */
    default DatabaseFileSet ofCopy(Bytes main, Path copy) throws IOException {
      return create(main, copy.resolve(CopyStore.WAL), copy.resolve(CopyStore.JOURNAL));
    }
  }

  private final WalInspector walInspector;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final JournalReader journalReader;
  private final PageFiles pageFiles;
  private final Bytes main;
  private final Map<String, OpenFile> sidecars = new LinkedHashMap<>();

  /**
   * Opens the sidecars. The caller still owns {@code main}, because closing it here could drop
   * POSIX locks.
   */
  public DatabaseFileSet(
      WalInspector walInspector,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader,
      JournalReader journalReader,
      PageFiles pageFiles,
      Bytes main,
      Path wal,
      Optional<Path> journal)
      throws IOException {
    this.walInspector = walInspector;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.journalReader = journalReader;
    this.pageFiles = pageFiles;
    this.main = main;
    try {
      if (journal.isPresent()) {
        open(CopyStore.JOURNAL, journal.get());
      }
      open(CopyStore.WAL, wal);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** The raw bytes of each file, keyed by the name that the file has in a stored copy. */
  public Map<String, Bytes> files() {
    Map<String, Bytes> files = new LinkedHashMap<>(sidecars);
    files.put(CopyStore.MAIN, main);
    return files;
  }

  public Bytes main() {
    return main;
  }

  public Optional<Bytes> sidecar(String name) {
    return Optional.ofNullable(sidecars.get(name));
  }

  /**
   * The sidecars' pages to apply to the main file, in the order in which SQLite applies them. The
   * journal of an unfinished installation by walguard is included even without {@code
   * withSidecars}, because the main file is half written without it.
   */
  public List<JournalReader.Overlay> overlays(boolean withSidecars) throws IOException {
    if (withSidecars) {
      return Stream.concat(journal().stream(), wal().stream()).toList();
    }
    return hasInstallationJournal() ? journal().stream().toList() : List.of();
  }

  /** The main file without its sidecars, except that an unfinished installation is rolled back. */
  public Bytes mainAlone() throws IOException {
    return content(/* withSidecars= */ false);
  }

  /** Whether SQLite would read exactly the given content from these files. */
  public boolean hasContent(Bytes content) throws IOException {
    return PageComparison.same(content, content(/* withSidecars= */ true));
  }

  /**
   * Describes the sidecars. A {@code live} WAL is not searched for damage, because it grows while
   * it is read, which would look like damage.
   */
  public SnapshotSource.SidecarState sidecarState(FileFacts mainFile, boolean live)
      throws IOException {
    OpenFile wal = sidecars.get(CopyStore.WAL);
    long commitsAfterDamage =
        wal == null || live
            ? 0
            : walInspector.commitsBehindDamage(wal, pageFiles.header(main).pageSize());
    return new SnapshotSource.SidecarState(
        wal().isPresent(),
        journal().isPresent() && !hasInstallationJournal(),
        commitsAfterDamage,
        wal != null && mainFile.changed() > wal.facts().modified());
  }

  private boolean hasInstallationJournal() throws IOException {
    OpenFile journal = sidecars.get(CopyStore.JOURNAL);
    return journal != null && journalReader.isOwnJournal(journal);
  }

  private Optional<JournalReader.Overlay> journal() throws IOException {
    OpenFile journal = sidecars.get(CopyStore.JOURNAL);
    return journal == null ? Optional.empty() : journalReader.ofJournal(journal);
  }

  private Optional<JournalReader.Overlay> wal() throws IOException {
    OpenFile wal = sidecars.get(CopyStore.WAL);
    Optional<JournalReader.Overlay> frames = wal == null ? Optional.empty() : walReader.ofWal(wal);
    return frames.isEmpty()
        ? frames
        : Optional.of(ChecksummedWal.over(pageFiles, main, frames.get()));
  }

  /** The database as SQLite would read it. */
  public Bytes content(boolean withSidecars) throws IOException {
    Bytes content = main;
    for (JournalReader.Overlay overlay : overlays(withSidecars)) {
      content = new OverlayBytes(content, overlay);
    }
    return content;
  }

  @Override
  public void close() {
    sidecars.values().forEach(OpenFile::close);
  }

  private void open(String name, Path path) throws IOException {
    try {
      if (lookup.size(path) > 0) {
        sidecars.put(name, openFiles.open(path, /* writable= */ false));
      }
    } catch (IOException e) {
      if (lookup.stat(path).isPresent()) {
        throw e;
      }
    }
  }
}
