package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;

/**
 * Writes rollback journals that any SQLite can play back. A journal is first written as a draft,
 * and takes effect when the draft is published.
 */
public interface JournalWriter {
  /**
   * Durably writes a draft journal that restores the chosen pages of {@code content}, and its size.
   * SQLite does not see a draft.
   */
  Draft draft(
      DatabaseFiles database, Ownership ownership, Bytes content, int pageSize, BitSet pages)
      throws IOException;

  /** Durably copies a WAL or journal to a draft, which SQLite does not see. */
  Draft draftCopy(DatabaseFiles database, Ownership ownership, Bytes content) throws IOException;

  /** A finished file that is not yet in place. Closing removes it, unless it was published. */
  interface Draft extends AutoCloseable {
    /** Moves the draft into place with one rename, which replaces any file of that name. */
    void publish(Path target) throws IOException;

    @Override
    void close() throws IOException;
  }
}
