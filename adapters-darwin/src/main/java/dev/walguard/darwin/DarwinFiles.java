package dev.walguard.darwin;

import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Opens files on macOS through the C library, because Java offers neither the locks nor the full
 * sync that walguard needs.
 */
public final class DarwinFiles implements OpenFiles {
  private final LibSystem system;
  private final FileLookup lookup;

  public DarwinFiles(LibSystem system, FileLookup lookup) {
    this.system = system;
    this.lookup = lookup;
  }

  @Override
  public OpenFile open(Path path, boolean writable) throws IOException {
    int flags = (writable ? Layout.O_RDWR : Layout.O_RDONLY) | Layout.O_CLOEXEC | Layout.O_NONBLOCK;
    return new DarwinFile(
        system,
        lookup,
        path,
        (int) DarwinFile.call(system, path, () -> system.open(Layout.name(path), flags)));
  }

  @Override
  public Optional<String> whyUnprotected() {
    return Optional.empty();
  }

  @Override
  public boolean needsFullSync() {
    return true;
  }
}
