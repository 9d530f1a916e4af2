package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;

/** Creates, renames and removes files and folders, durably. */
public interface PathChanges {
  /** Does nothing if the path names nothing. */
  void remove(Path path) throws IOException;

  /** Never replaces a file. */
  void rename(Path from, Path to) throws IOException;

  /**
   * Creates an empty file and its missing folders, accessible to this user alone. An existing file
   * is left as it is.
   */
  void createPrivately(Path file) throws IOException;

  /**
   * Creates a folder with this mode and, if this process may change owners, this owner. Missing
   * folders above it are accessible to this user alone. An existing folder is left as it is.
   */
  void createFolder(Path folder, Ownership ownership) throws IOException;

  /** Gives a file this mode and, if this process may change owners, this owner. */
  void setOwnership(Path file, Ownership ownership) throws IOException;
}
