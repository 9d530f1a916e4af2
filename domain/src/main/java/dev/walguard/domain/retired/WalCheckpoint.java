package dev.walguard.domain.retired;

import dev.walguard.domain.Ports;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;

/**
 * Writes the commits of the WAL at the path into the main file, and removes the WAL. It is for a
 * WAL that the user believes to be gone: if that stayed, it would corrupt a backup that is copied
 * over the main file.
 *
 * <p>The caller holds SQLite's exclusive lock. After a crash the WAL is still at its path, and any
 * SQLite finishes the work.
 */
final class WalCheckpoint implements AutoCloseable {
  private final Ports ports;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final Optional<OpenFile.Mark> mark;

  /**
   * Create it before checking that the WAL belongs on the file. A copy takes no lock, but one that
   * begins later is noticed.
   */
  WalCheckpoint(Ports ports, DatabaseFiles db, OpenFile main) {
    this.ports = ports;
    this.db = db;
    this.main = main;
    this.mark = main.mark();
  }

  /**
   * Says false, and leaves the WAL at its path, if something has begun to copy over the main file.
   */
  boolean run() throws IOException {
    try (OpenFile wal = ports.files().open(db.wal(), false)) {
      Optional<JournalReader.Overlay> commits = ports.frames().ofWal(wal);
      if (commits.isPresent() && !write(commits.get())) {
        return false;
      }
    }
    ports.paths().remove(db.wal());
    ports.paths().remove(db.shm());
    return true;
  }

  /** The last page goes first, so that a full disk shows before an existing page is changed. */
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
    return mark.isPresent() && mark.get().erased();
  }

  @Override
  public void close() {
    mark.ifPresent(OpenFile.Mark::close);
  }
}
