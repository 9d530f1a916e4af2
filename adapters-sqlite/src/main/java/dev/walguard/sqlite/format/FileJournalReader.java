package dev.walguard.sqlite.format;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Optional;

/** Decodes rollback journals without SQLite. */
public final class FileJournalReader implements JournalReader {

  @Override
  public boolean isOwnJournal(Bytes journal) throws IOException {
    return JournalFile.isSigned(journal);
  }

  @Override
  public Optional<Overlay> ofJournal(Bytes journal) throws IOException {
    return JournalFile.overlay(journal);
  }

  @Override
  public boolean journalOfEmptyDatabase(Bytes journal) throws IOException {
    return JournalFile.ofEmptyDatabase(journal);
  }
}
