package dev.walguard.domain.generation;

import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Answers questions about the content of a WAL file: which commits it has, whether it is damaged,
 * and whether it was checkpointed. It changes nothing.
 */
public final class WalInspector {
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final HeaderReader headerReader;
  private final WalReader walReader;

  public WalInspector(
      FileLookup lookup, OpenFiles openFiles, HeaderReader headerReader, WalReader walReader) {
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.headerReader = headerReader;
    this.walReader = walReader;
  }

  /**
   * Reads the frame list of the WAL that is now at the {@code -wal} path. The file is closed on
   * return, so page contents cannot be read through the result.
   */
  public WalReader.Log readAtPath(DatabaseFiles db) throws IOException {
    try (OpenFile wal = openFiles.open(db.wal(), /* writable= */ false)) {
      return walReader.read(wal);
    } catch (IOException e) {
      if (lookup.size(db.wal()) > 0) {
        throw e;
      }
      return walReader.read(Bytes.NONE);
    }
  }

  /**
   * Reads the frame list of the WAL in this file. Page contents cannot be read through the result.
   */
  public WalReader.Log read(Path file) throws IOException {
    try (OpenFile wal = openFiles.open(file, /* writable= */ false)) {
      return walReader.read(wal);
    }
  }

  /** Whether the WAL in this file has every page of its database. */
  public boolean hasEveryPage(Path file) throws IOException {
    try (OpenFile wal = openFiles.open(file, /* writable= */ false)) {
      return walReader
          .ofWal(wal)
          .filter(all -> all.pages().size() == all.size() / all.pageSize())
          .isPresent();
    }
  }

  /**
   * Counts the commits that follow a damaged frame in the WAL at this path; zero if there is no
   * such file.
   */
  public long commitsBehindDamage(Path file) throws IOException {
    if (lookup.size(file) == 0) {
      return 0;
    }
    try (OpenFile wal = openFiles.open(file, /* writable= */ false)) {
      return commitsBehindDamage(wal, walReader.read(wal).pageSize());
    } catch (NoSuchFileException e) {
      // The last connection has just closed and deleted the WAL.
      return 0;
    }
  }

  /**
   * Counts the commits that follow the last valid one. A single such commit counts as zero, because
   * a failed commit leaves one behind in an undamaged WAL.
   */
  public long commitsBehindDamage(Bytes wal, int pageSize) throws IOException {
    long stranded = walReader.strandedCommits(wal, pageSize);
    return stranded > 1 ? stranded : 0;
  }

  /** Whether the wal-index or the pages prove that the main file has every commit of a WAL. */
  public boolean isCheckpointed(OpenSidecars files, Bytes main) throws IOException {
    OptionalLong salts = files.salts();
    // Count the frames in the WAL itself. A copy of this WAL that was then written separately has
    // the same salts, and may have used the same -shm.
    long frames = files.committedFrames();
    if (salts.isEmpty()
        || files
            .index()
            .filter(index -> CheckpointEvidence.checkpointed(salts.getAsLong(), frames, index))
            .isPresent()) {
      return true;
    }
    Optional<JournalReader.Overlay> commits = walReader.ofWal(files.wal());
    if (commits.isEmpty()) {
      return true;
    }
    boolean leftWalMode = headerReader.database(main).filter(header -> !header.wal()).isPresent();
    Bytes newest = new OverlayBytes(Bytes.NONE, commits.get());
    int pageSize = commits.get().pageSize();
    // A checkpoint skips the pages beyond the end of a database that VACUUM has shrunk.
    for (long page : commits.get().pages().headSet(commits.get().size() / pageSize, true)) {
      byte[] expected = newest.read((page - 1) * pageSize, pageSize);
      byte[] found = main.read((page - 1) * pageSize, pageSize);
      if (page == 1 && leftWalMode && found.length == expected.length) {
        clearJournalModeChange(expected);
        clearJournalModeChange(found);
      }
      if (!Arrays.equals(expected, found)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Zeroes the header fields that SQLite rewrites after the last checkpoint when it leaves WAL
   * mode: the format versions, the change counter and its copy, and the SQLite version.
   */
  private static void clearJournalModeChange(byte[] firstPage) {
    Arrays.fill(firstPage, 18, 20, (byte) 0);
    Arrays.fill(firstPage, 24, 28, (byte) 0);
    Arrays.fill(firstPage, 92, 100, (byte) 0);
  }

  /**
   * Whether the file {@code wal} has every commit of the file {@code start}. Nothing may be writing
   * to either.
   */
  public boolean startsWith(Path wal, Path start) throws IOException {
    return CheckpointEvidence.startsWith(read(wal), read(start));
  }
}
