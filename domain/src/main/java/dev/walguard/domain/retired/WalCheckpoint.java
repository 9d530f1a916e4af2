package dev.walguard.domain.retired;

import dev.walguard.domain.Ports;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;

/**
 * Checkpoints the WAL at the path into the main file without SQLite, and removes the WAL. It is
 * used for a WAL that the user believes to be gone. Left in place, such a WAL would corrupt a
 * backup that is later copied over the main file.
 *
 * <p>The caller holds SQLite's exclusive lock. After a crash the WAL is still at its path, and any
 * SQLite finishes the checkpoint.
 */
final class WalCheckpoint implements AutoCloseable {
  private final Ports ports;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final Optional<OpenFile.Mark> overwriteMark;

  /**
   * Starts to detect copies over the main file. Call this before checking that the WAL belongs to
   * the file: {@code cp} takes no lock, and only a copy that begins after this call is noticed.
   */
  WalCheckpoint(Ports ports, DatabaseFiles db, OpenFile main) {
    this.ports = ports;
    this.db = db;
    this.main = main;
    this.overwriteMark = main.mark();
  }

  /**
   * Runs the checkpoint. Returns false, and leaves the WAL at its path, if something has begun to
   * copy over the main file.
   */
  boolean run() throws IOException {
    try (OpenFile wal = ports.files().open(db.wal(), false)) {
      Optional<JournalReader.Overlay> commits = ports.walReader().ofWal(wal);
      if (commits.isPresent() && !write(commits.get())) {
        return false;
      }
    }
    ports.paths().remove(db.wal());
    ports.paths().remove(db.shm());
    return true;
  }

  /**
   * Writes the highest page first, so that a full disk is detected before any existing page
   * changes.
   */
  private boolean write(JournalReader.Overlay commits) throws IOException {
    for (long number : commits.pages().descendingSet()) {
      byte[] page = commits.page(number);
      if (isCopiedOver()) {
        return false;
      }
      main.write((number - 1) * commits.pageSize(), page, commits.pageSize());
    }
    if (isCopiedOver()) {
      return false;
    }
    main.resize(commits.size());
    main.sync();
    return true;
  }

  private boolean isCopiedOver() throws IOException {
    return overwriteMark.isPresent() && overwriteMark.get().erased();
  }

  @Override
  public void close() {
    overwriteMark.ifPresent(OpenFile.Mark::close);
  }
}
