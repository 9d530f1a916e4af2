package dev.walguard.sqlite.format;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Optional;

/** WALs and hot journals, as the pages that they hold. */
public final class FileJournalReader implements JournalReader {
  @Override
  public Optional<Overlay> ofWal(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    WalFile.Committed committed = file.get().committed();
    return committed.commits() == 0
        ? Optional.empty()
        : Optional.of(
            new PageOverlay(
                wal, file.get().pageSize(), committed.databasePages(), committed.offsets()));
  }

  @Override
  public long strandedCommits(Bytes wal, int pageSize) throws IOException {
    return StrandedCommits.in(wal, pageSize);
  }

  @Override
  public boolean isOwnJournal(Bytes journal) throws IOException {
    return JournalFile.isSigned(journal);
  }

  @Override
  public Optional<Overlay> ofJournal(Bytes journal) throws IOException {
    return JournalFile.overlay(journal);
  }
}
