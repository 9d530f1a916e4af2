package dev.walguard.domain.merge;

import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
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
 * Tells how far an earlier merge got, from the forensic copy that it took.
 *
 * <p>The side folder cannot change in the same step as the database. So a merge raises the schema
 * cookie by far more than an application's own schema changes do. The cookie is committed with the
 * merged rows, survives later writes, and goes back with an undo.
 */
public final class MergeAttempts {
  public static final int COOKIE_STEP = 1 << 20;

  /** How many schema changes may follow a merge before its step is no longer recognised. */
  private static final int MAX_LATER_SCHEMA_CHANGES = 1 << 16;

  private static final int CHUNK_SIZE = 1 << 20;

  /** How the database relates to the forensic copy. */
  enum Progress {
    /** It holds exactly what the copy holds. */
    UNCHANGED,
    /** It has been written to since, but not by a merge. */
    WRITTEN_SINCE,
    MERGE_INSTALLED,
    UNKNOWN
  }

  /** Something done with the content of a forensic copy. */
  interface ContentReader<T> {
    T read(Bytes content) throws IOException;
  }

  private final FileLookup lookup;
  private final OpenFiles files;
  private final JournalReader journalReader;
  private final PageFiles pageFiles;

  MergeAttempts(
      FileLookup lookup, OpenFiles files, JournalReader journalReader, PageFiles pageFiles) {
    this.lookup = lookup;
    this.files = files;
    this.journalReader = journalReader;
    this.pageFiles = pageFiles;
  }

  /** The forensic copy that the generation's last merge took, whether or not that was installed. */
  public static Optional<Path> replacedCopy(RetiredGeneration retired) {
    return retired.captures().stream()
        .flatMap(capture -> capture.status().replaced().stream())
        .findFirst();
  }

  /** {@code database} is a copy of the database's content, without sidecars. */
  Progress since(Path forensicCopy, Path database) throws IOException {
    if (lookup.size(forensicCopy.resolve(CopyStore.MAIN)) == 0) {
      return Progress.UNKNOWN;
    }
    try (OpenFile current = files.open(database, false)) {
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
    try (OpenFile main = files.open(forensicCopy.resolve(CopyStore.MAIN), false)) {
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
    try (OpenFile file = files.open(sidecar, false)) {
      Optional<JournalReader.Overlay> overlay =
          sidecar.endsWith(CopyStore.WAL)
              ? journalReader.ofWal(file)
              : journalReader.ofJournal(file);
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
