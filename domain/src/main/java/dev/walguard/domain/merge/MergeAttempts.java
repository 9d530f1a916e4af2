package dev.walguard.domain.merge;

import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * Finds out whether an earlier merge was installed, by comparing the database with the forensic
 * copy that the merge took first.
 *
 * <p>The side folder and the database cannot be changed in one atomic step, so a record in the side
 * folder cannot tell. Instead, a merge raises the schema cookie by far more than an application's
 * own schema changes do. The cookie is committed with the merged rows, survives later writes, and
 * is reverted by an undo.
 */
public final class MergeAttempts {
  /** The amount by which a merge raises the schema cookie. */
  public static final int COOKIE_STEP = 1 << 20;

  /**
   * How many schema changes may follow a merge before its {@link #COOKIE_STEP} is no longer
   * recognised.
   */
  private static final int MAX_LATER_SCHEMA_CHANGES = 1 << 16;

  private static final int CHUNK_SIZE = 1 << 20;

  /** What has happened to the database since the forensic copy was taken. */
  enum Progress {
    /** The database has exactly the content of the copy. */
    UNCHANGED,
    /** The database has been written to, but not by a merge. */
    WRITTEN_SINCE,
    MERGE_INSTALLED,
    UNKNOWN
  }

  /** A callback that reads the content of a forensic copy while its files are open. */
  interface ContentReader<T> {
    T read(Bytes content) throws IOException;
  }

  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final JournalReader journalReader;
  private final PageFiles pageFiles;

  public MergeAttempts(
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader,
      JournalReader journalReader,
      PageFiles pageFiles) {
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.journalReader = journalReader;
    this.pageFiles = pageFiles;
  }

  /**
   * Compares the database with a forensic copy.
   *
   * @param database a copy of the database's present content, which needs no WAL or journal
   */
  Progress progressSince(Path forensicCopy, Path database) throws IOException {
    if (lookup.size(forensicCopy.resolve(CopyStore.MAIN)) == 0) {
      return Progress.UNKNOWN;
    }
    try (OpenFile current = openFiles.open(database, /* writable= */ false)) {
      return read(
          forensicCopy,
          earlier -> {
            int cookieIncrease =
                pageFiles.header(current).schemaCookie() - pageFiles.header(earlier).schemaCookie();
            if (cookieIncrease == 0) {
              return sameBytes(earlier, current) ? Progress.UNCHANGED : Progress.WRITTEN_SINCE;
            }
            return cookieIncrease >= COOKIE_STEP
                    && cookieIncrease < COOKIE_STEP + MAX_LATER_SCHEMA_CHANGES
                ? Progress.MERGE_INSTALLED
                : Progress.UNKNOWN;
          });
    }
  }

  /** Reads the copy's main file with its journal and its WAL applied. */
  <T> T read(Path forensicCopy, ContentReader<T> reader) throws IOException {
    try (OpenFile main =
        openFiles.open(forensicCopy.resolve(CopyStore.MAIN), /* writable= */ false)) {
      return withSidecarApplied(
          main,
          forensicCopy.resolve(CopyStore.JOURNAL),
          rolledBack ->
              withSidecarApplied(rolledBack, forensicCopy.resolve(CopyStore.WAL), reader));
    }
  }

  private <T> T withSidecarApplied(Bytes base, Path sidecar, ContentReader<T> reader)
      throws IOException {
    if (lookup.size(sidecar) == 0) {
      return reader.read(base);
    }
    try (OpenFile file = openFiles.open(sidecar, /* writable= */ false)) {
      Optional<JournalReader.Overlay> overlay =
          sidecar.endsWith(CopyStore.WAL) ? walReader.ofWal(file) : journalReader.ofJournal(file);
      return reader.read(overlay.isPresent() ? new OverlayBytes(base, overlay.get()) : base);
    }
  }

  private static boolean sameBytes(Bytes one, Bytes other) throws IOException {
    long size = one.size();
    boolean same = size == other.size();
    for (long offset = 0; same && offset < size; offset += CHUNK_SIZE) {
      int length = (int) Math.min(CHUNK_SIZE, size - offset);
      same = Arrays.equals(one.read(offset, length), other.read(offset, length));
    }
    return same;
  }
}
