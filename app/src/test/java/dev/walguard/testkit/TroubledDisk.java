package dev.walguard.testkit;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.sqlite.io.DiskLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The real disk as walguard sees it, with trouble that a test can switch on. No file is touched.
 */
public final class TroubledDisk implements FileLookup {
  private final FileLookup real = new DiskLookup();
  private final Set<Path> hidden = ConcurrentHashMap.newKeySet();
  private volatile boolean full;

  /** From now on the database's WAL looks deleted. */
  public void deleteWalOf(Path database) throws IOException {
    hidden.add(new DatabaseFiles(resolve(database)).wal());
  }

  /** From now on every volume looks full. */
  public void fill() {
    full = true;
  }

  /** Ends all trouble. */
  public void mend() {
    hidden.clear();
    full = false;
  }

  @Override
  public Optional<FileFacts> stat(Path path) throws IOException {
    return hidden.contains(path) ? Optional.empty() : real.stat(path);
  }

  @Override
  public Path resolve(Path path) throws IOException {
    return real.resolve(path);
  }

  @Override
  public Access access(Path path) throws IOException {
    return real.access(path);
  }

  @Override
  public Optional<Space> space(Path path) {
    return real.space(path).map(space -> full ? new Space(0, space.total()) : space);
  }
}
