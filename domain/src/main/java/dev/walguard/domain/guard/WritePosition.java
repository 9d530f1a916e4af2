package dev.walguard.domain.guard;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileId;
import java.util.Optional;

/**
 * The state of a database that another writer would change. It is recorded when a transaction has
 * the write lock, and compared again if that lock is lost.
 *
 * @param walEnd in WAL mode, the last commit; empty if the wal-index cannot be read
 * @param header with a rollback journal, the main file's header, which has the change counter
 * @param journal with a rollback journal, the identity of the journal if there is one
 */
record WritePosition(
    boolean walMode,
    Optional<WalEnd> walEnd,
    Optional<FileHeader> header,
    Optional<FileId> journal) {
  /** The salts and the number of committed frames that the wal-index records. */
  record WalEnd(long salts, long frames) {}

  static WritePosition inWalMode(Optional<WalReader.WalIndex> index) {
    Optional<WalEnd> end = index.map(found -> new WalEnd(found.salts(), found.frames()));
    return new WritePosition(/* walMode= */ true, end, Optional.empty(), Optional.empty());
  }

  static WritePosition inJournalMode(Optional<FileHeader> header, Optional<FileId> journal) {
    return new WritePosition(/* walMode= */ false, Optional.empty(), header, journal);
  }

  /**
   * Whether nothing has changed since {@code start}, except that a journal may have appeared. Such
   * a journal is the transaction's own: another writer with a journal would also hold the write
   * lock, which the caller has ruled out.
   */
  boolean isUnchangedSince(WritePosition start) {
    return equals(start)
        || new WritePosition(/* walMode= */ false, walEnd, header, Optional.empty()).equals(start);
  }
}
