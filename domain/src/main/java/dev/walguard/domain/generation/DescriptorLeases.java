package dev.walguard.domain.generation;

import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Opens main files and {@code -shm} files through the process's {@link DescriptorCache}. Closing
 * such a file directly would drop the locks that this process's SQLite holds on it.
 */
public final class DescriptorLeases {
  private final DescriptorCache descriptorCache;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final OpenFileScanner openFileScanner;

  public DescriptorLeases(
      DescriptorCache descriptorCache,
      FileLookup lookup,
      OpenFiles openFiles,
      OpenFileScanner openFileScanner) {
    this.descriptorCache = descriptorCache;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.openFileScanner = openFileScanner;
  }

  /** Borrows a descriptor on the file that the path names now, for the caller's use alone. */
  public DescriptorCache.Lease lease(Path path, boolean writable) throws IOException {
    return descriptorCache.lease(lookup, openFiles, openFileScanner, path, writable);
  }

  /** Closes the cached descriptors that can safely be closed. */
  public void sweep() {
    descriptorCache.sweep();
  }
}
