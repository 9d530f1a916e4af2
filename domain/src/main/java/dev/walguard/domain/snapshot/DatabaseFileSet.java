package dev.walguard.domain.snapshot;

import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A main file with the WAL and journal that lie beside it, read without SQLite. */
public final class DatabaseFileSet implements AutoCloseable {
  private final Ports ports;
  private final Bytes main;
  private final Map<String, OpenFile> sidecars = new LinkedHashMap<>();

  /** The caller keeps {@code main}: closing that could drop locks. */
  public DatabaseFileSet(Ports ports, Bytes main, Path wal, Path journal) throws IOException {
    this.ports = ports;
    this.main = main;
    try {
      open(CopyStore.JOURNAL, journal);
      open(CopyStore.WAL, wal);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  public static DatabaseFileSet ofCopy(Ports ports, Bytes main, Path copy) throws IOException {
    return new DatabaseFileSet(
        ports, main, copy.resolve(CopyStore.WAL), copy.resolve(CopyStore.JOURNAL));
  }

  /** The untouched bytes, by their names in a copy. */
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
   * What lies over the main file, in the order that SQLite applies it. An unfinished promotion's
   * journal is never left out: the file is half written without it.
   */
  public List<JournalReader.Overlay> overlays(boolean withSidecars) throws IOException {
    if (withSidecars) {
      return Stream.concat(journal().stream(), wal().stream()).toList();
    }
    return hasOwnJournal() ? journal().stream().toList() : List.of();
  }

  /** The main file without its WAL, and without what an unfinished promotion has written. */
  public Bytes mainAlone() throws IOException {
    return content(false);
  }

  /** Whether SQLite would read just this. */
  public boolean holds(Bytes content) throws IOException {
    return PageComparison.same(content, content(true));
  }

  /** A WAL that is {@code live} grows while it is read, which would look like damage. */
  public SnapshotSource.SidecarState sidecarState(FileFacts mainFile, boolean live)
      throws IOException {
    OpenFile wal = sidecars.get(CopyStore.WAL);
    long stranded =
        wal == null || live
            ? 0
            : WalCapturer.commitsBehindDamage(
                ports, wal, ports.tools().images().header(main).pageSize());
    return new SnapshotSource.SidecarState(
        wal().isPresent(),
        journal().isPresent() && !hasOwnJournal(),
        stranded,
        wal != null && mainFile.changed() > wal.facts().modified());
  }

  private boolean hasOwnJournal() throws IOException {
    OpenFile journal = sidecars.get(CopyStore.JOURNAL);
    return journal != null && ports.tools().overlays().isOwnJournal(journal);
  }

  private Optional<JournalReader.Overlay> journal() throws IOException {
    OpenFile journal = sidecars.get(CopyStore.JOURNAL);
    return journal == null ? Optional.empty() : ports.tools().overlays().ofJournal(journal);
  }

  private Optional<JournalReader.Overlay> wal() throws IOException {
    OpenFile wal = sidecars.get(CopyStore.WAL);
    Optional<JournalReader.Overlay> frames =
        wal == null ? Optional.empty() : ports.frames().ofWal(wal);
    return frames.isEmpty()
        ? frames
        : Optional.of(ChecksummedWal.over(ports.tools().images(), main, frames.get()));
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
      if (ports.lookup().size(path) > 0) {
        sidecars.put(name, ports.files().open(path, false));
      }
    } catch (IOException e) {
      if (ports.lookup().stat(path).isPresent()) {
        throw e;
      }
    }
  }
}
