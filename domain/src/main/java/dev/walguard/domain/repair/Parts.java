package dev.walguard.domain.repair;

import dev.walguard.domain.Ports;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.Copies;
import dev.walguard.ports.OpenFile;
import dev.walguard.ports.Overlays;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A main file with the WAL and journal that lie beside it, read without SQLite. */
final class Parts implements AutoCloseable {
  private final Ports ports;
  private final Bytes main;
  private final Map<String, OpenFile> sidecars = new LinkedHashMap<>();

  /** The caller keeps {@code main}: closing that could drop locks. */
  Parts(Ports ports, Bytes main, Path wal, Path journal) throws IOException {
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

  /** The untouched bytes, by their names in a copy. */
  Map<String, Bytes> files() {
    Map<String, Bytes> files = new LinkedHashMap<>(sidecars);
    files.put(Copies.MAIN, main);
    return files;
  }

  Bytes main() {
    return main;
  }

  long size() throws IOException {
    long size = 0;
    for (Bytes file : files().values()) {
      size += file.size();
    }
    return size;
  }

  Optional<Bytes> sidecar(String name) {
    return Optional.ofNullable(sidecars.get(name));
  }

  /** What lies over the main file, in the order that SQLite applies it. */
  List<Overlays.Overlay> overlays(boolean withWal) throws IOException {
    List<Overlays.Overlay> overlays = new ArrayList<>();
    if (sidecars.containsKey(Copies.JOURNAL)) {
      ports.tools().overlays().ofJournal(sidecars.get(Copies.JOURNAL)).ifPresent(overlays::add);
    }
    if (withWal && sidecars.containsKey(Copies.WAL)) {
      ports.tools().overlays().ofWal(sidecars.get(Copies.WAL)).ifPresent(overlays::add);
    }
    return overlays;
  }

  /** The database as SQLite would read it. */
  Bytes content(boolean withWal) throws IOException {
    Bytes content = main;
    for (Overlays.Overlay overlay : overlays(withWal)) {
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
