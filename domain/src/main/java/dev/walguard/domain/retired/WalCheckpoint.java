package dev.walguard.domain.retired;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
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
public final class WalCheckpoint implements AutoCloseable {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WalCheckpoint create(DatabaseFiles db, OpenFile main);
  }

  private final OpenFiles openFiles;
  private final PathChanges pathChanges;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final Optional<OpenFile.Mark> overwriteMark;

  /**
   * Starts to detect copies over the main file. Call this before checking that the WAL belongs to
   * the file: {@code cp} takes no lock, and only a copy that begins after this call is noticed.
   */
  public WalCheckpoint(
      OpenFiles openFiles,
      PathChanges pathChanges,
      WalReader walReader,
      DatabaseFiles db,
      OpenFile main) {
    this.openFiles = openFiles;
    this.pathChanges = pathChanges;
    this.walReader = walReader;
    this.db = db;
    this.main = main;
    this.overwriteMark = main.mark();
  }

  /**
   * Runs the checkpoint. Returns false, and leaves the WAL at its path, if something has begun to
   * copy over the main file.
   */
  boolean run() throws IOException {
    try (OpenFile wal = openFiles.open(db.wal(), /* writable= */ false)) {
      Optional<JournalReader.Overlay> commits = walReader.ofWal(wal);
      if (commits.isPresent() && !write(commits.get())) {
        return false;
      }
    }
    pathChanges.remove(db.wal());
    pathChanges.remove(db.shm());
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
