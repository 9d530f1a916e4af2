package dev.walguard.ports;

import java.io.IOException;
import java.nio.file.Path;

/** Takes files off their paths, durably. */
public interface PathChanges {
  /** Does nothing if the path names nothing. */
  void remove(Path path) throws IOException;

  /** Never replaces a file. */
  void rename(Path from, Path to) throws IOException;
}
