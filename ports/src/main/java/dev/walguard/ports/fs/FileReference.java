package dev.walguard.ports.fs;

import java.nio.file.Path;

/**
 * Keeps a file in existence after it has lost its path. Unlike an {@link OpenFile}, it does not
 * make this process a holder of the file, and closing it drops no lock.
 */
public interface FileReference extends AutoCloseable {
  /** A path that names the file until this is closed. */
  Path handle();

  @Override
  void close();
}
