package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.NavigableSet;
import java.util.Optional;

/** Reads a rollback journal without SQLite. */
public interface JournalReader {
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

  /** Whether a journal is that of the first transaction of an empty database. */
  boolean journalOfEmptyDatabase(Bytes journal) throws IOException;
}
