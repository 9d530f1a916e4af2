package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;

/** Changes what paths name, durably. */
public interface PathChanges {
  /** Does nothing if the path names nothing. */
  void remove(Path path) throws IOException;

  /** Never replaces a file. */
  void rename(Path from, Path to) throws IOException;

  /** Makes an empty file and its folders, for this user alone. Does nothing to what is there. */
  void createPrivately(Path file) throws IOException;

  /**
   * Makes a folder with this mode and, if this process may give it away, this owner. Missing
   * folders above it are made for this user alone. Does nothing to what is there.
   */
  void createFolder(Path folder, Ownership ownership) throws IOException;

  /** Gives a file this mode and, if this process may give it away, this owner. */
  void setOwnership(Path file, Ownership ownership) throws IOException;
}
