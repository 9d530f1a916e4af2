package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Opens existing files as descriptors that can take SQLite's locks. It never creates a file. */
public interface OpenFiles {
  OpenFile open(Path path, boolean writable) throws IOException;

  /**
   * Takes a reference that keeps the file in existence; empty if the system has no such references.
   */
  default Optional<FileReference> reference(Path path) throws IOException {
    return Optional.empty();
  }

  /**
   * The reason why these descriptors cannot protect a database; empty if they can. They can always
   * read.
   */
  Optional<String> whyUnprotected();

  /**
   * Whether an ordinary {@code fsync} lets the drive reorder writes, so that SQLite must use {@code
   * F_FULLFSYNC}.
   */
  default boolean needsFullSync() {
    return false;
  }
}
