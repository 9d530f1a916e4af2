package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.NavigableSet;
import java.util.Optional;

/** Reads a rollback journal without SQLite. */
public interface JournalReader {
  /** Whether walguard wrote the journal, for an in-place installation that did not finish. */
  boolean isOwnJournal(Bytes journal) throws IOException;

  /**
   * Returns the pages that rolling the journal back would write; empty if SQLite would not roll it
   * back.
   */
  Optional<Overlay> ofJournal(Bytes journal) throws IOException;

  /**
   * Pages from a WAL or journal that replace the main file's pages. They are read on demand, so
   * that WAL or journal must stay open.
   */
  interface Overlay {
    int pageSize();

    /** The database's length in bytes with these pages in place. */
    long size();

    NavigableSet<Long> pages();

    byte[] page(long number) throws IOException;
  }

  /** Whether the journal belongs to the first transaction of an empty database. */
  boolean journalOfEmptyDatabase(Bytes journal) throws IOException;
}
