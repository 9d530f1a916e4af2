package dev.walguard.domain.repair;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.Capturing;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.Copies;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.OpenFile;
import dev.walguard.ports.Overlays;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A main file with the WAL and journal that lie beside it, read without SQLite. */
public final class Parts implements AutoCloseable {
  private final Ports ports;
  private final Bytes main;
  private final Map<String, OpenFile> sidecars = new LinkedHashMap<>();

  /** The caller keeps {@code main}: closing that could drop locks. */
  public Parts(Ports ports, Bytes main, Path wal, Path journal) throws IOException {
    this.ports = ports;
    this.main = main;
    try {
      open(Copies.JOURNAL, journal);
      open(Copies.WAL, wal);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  public static Parts ofCopy(Ports ports, Bytes main, Path copy) throws IOException {
    return new Parts(ports, main, copy.resolve(Copies.WAL), copy.resolve(Copies.JOURNAL));
  }

  /** The untouched bytes, by their names in a copy. */
  Map<String, Bytes> files() {
    Map<String, Bytes> files = new LinkedHashMap<>(sidecars);
    files.put(Copies.MAIN, main);
    return files;
  }

  Bytes main() {
    return main;
  }

  Optional<Bytes> sidecar(String name) {
    return Optional.ofNullable(sidecars.get(name));
  }

  /**
   * What lies over the main file, in the order that SQLite applies it. An unfinished promotion's
   * journal is never left out: the file is half written without it.
   */
  List<Overlays.Overlay> overlays(boolean withSidecars) throws IOException {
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
    return Promotion.same(content, content(true));
  }

  /** A WAL that is {@code live} grows while it is read, which would look like damage. */
  Snapshots.Beside sidecarState(FileFacts mainFile, boolean live) throws IOException {
    OpenFile wal = sidecars.get(Copies.WAL);
    long stranded =
        wal == null || live
            ? 0
            : Capturing.commitsBehindDamage(
                ports, wal, ports.tools().images().header(main).pageSize());
    return new Snapshots.Beside(
        wal().isPresent(),
        journal().isPresent() && !hasOwnJournal(),
        stranded,
        wal != null && mainFile.changed() > wal.facts().modified());
  }

  private boolean hasOwnJournal() throws IOException {
    OpenFile journal = sidecars.get(Copies.JOURNAL);
    return journal != null && ports.tools().overlays().isOwnJournal(journal);
  }

  private Optional<Overlays.Overlay> journal() throws IOException {
    OpenFile journal = sidecars.get(Copies.JOURNAL);
    return journal == null ? Optional.empty() : ports.tools().overlays().ofJournal(journal);
  }

  private Optional<Overlays.Overlay> wal() throws IOException {
    OpenFile wal = sidecars.get(Copies.WAL);
    Optional<Overlays.Overlay> frames =
        wal == null ? Optional.empty() : ports.tools().overlays().ofWal(wal);
    return frames.isEmpty()
        ? frames
        : Optional.of(ChecksummedWal.over(ports.tools().images(), main, frames.get()));
  }

  /** The database as SQLite would read it. */
  Bytes content(boolean withSidecars) throws IOException {
    Bytes content = main;
    for (Overlays.Overlay overlay : overlays(withSidecars)) {
      content = new Overlaid(content, overlay);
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
