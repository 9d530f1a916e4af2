package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;

/** Writes rollback journals that any SQLite plays back. */
public interface JournalWriter {
  /**
   * Durably saves the chosen pages of {@code content}, and its size, where SQLite does not look.
   */
  Draft draft(
      DatabaseFiles database, Ownership ownership, Bytes content, int pageSize, BitSet pages)
      throws IOException;

  /** Durably copies a WAL or journal to where SQLite does not look. */
  Draft draftCopy(DatabaseFiles database, Ownership ownership, Bytes content) throws IOException;

  /** A file that closing removes, unless it was published. */
  interface Draft extends AutoCloseable {
    /** One rename, which replaces any file of that name. */
    void publish(Path target) throws IOException;

    @Override
    void close() throws IOException;
  }
}
