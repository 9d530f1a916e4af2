package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Opens existing files. Never creates one. */
public interface OpenFiles {
  OpenFile open(Path path, boolean writable) throws IOException;

  /** Empty where the system has no such thing. */
  default Optional<FileReference> reference(Path path) throws IOException {
    return Optional.empty();
  }

  /** Why these descriptors cannot protect a database, if they cannot. They can always read. */
  Optional<String> whyUnprotected();

  /**
   * Whether a descriptor's locks are its own, as {@link OpenFile} says. If not, read locks are
   * granted without being taken.
   */
  default boolean hasOwnLocks() {
    return true;
  }

  /** Whether SQLite's usual syncs leave the order of writes to the drive. */
  default boolean needsFullSync() {
    return false;
  }
}
