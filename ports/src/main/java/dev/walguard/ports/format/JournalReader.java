package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.NavigableSet;
import java.util.Optional;

/** Reads the pages that a WAL or a hot journal lays over a main file. */
public interface JournalReader {
  /** Up to the last valid commit; empty if there is none. */
  Optional<Overlay> ofWal(Bytes wal) throws IOException;

  /**
   * How many commit frames of the WAL lie behind its last valid one, also if its header is gone.
   * The page size is a fallback, and may be 0.
   */
  long strandedCommits(Bytes wal, int pageSize) throws IOException;

  /** Whether the journal is that of a promotion which did not finish. */
  boolean isOwnJournal(Bytes journal) throws IOException;

  /** What rolling it back would write; empty if SQLite would not roll it back. */
  Optional<Overlay> ofJournal(Bytes journal) throws IOException;

  /** Pages that replace a main file's own. It reads from its source, which must stay open. */
  interface Overlay {
    int pageSize();

    /** The database's length in bytes with these pages in place. */
    long size();

    NavigableSet<Long> pages();

    byte[] page(long number) throws IOException;
  }
}
