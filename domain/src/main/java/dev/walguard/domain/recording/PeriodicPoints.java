package dev.walguard.domain.recording;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Optional;

/**
 * Records the state of a database with a rollback journal from time to time. Such a database cannot
 * be followed, because a reader's lock would block its writers. So it is read without a lock, and
 * the result is dropped if a commit came in between.
 */
public final class PeriodicPoints {
  private final DescriptorLeases descriptorLeases;
  private final Resumption resumption;
  private final HeaderReader headerReader;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final Time time;

  /** What a commit changes. */
  private record Version(FileStamp stamp, Optional<FileHeader> header) {}

  public PeriodicPoints(
      DescriptorLeases descriptorLeases,
      Resumption resumption,
      HeaderReader headerReader,
      FileLookup lookup,
      OpenFiles openFiles,
      Time time) {
    this.time = time;
    this.descriptorLeases = descriptorLeases;
    this.resumption = resumption;
    this.headerReader = headerReader;
    this.lookup = lookup;
    this.openFiles = openFiles;
  }

  /**
   * Records the database if it has changed.
   *
   * @throws Discontinuity if it was written meanwhile
   */
  void record(DatabaseFiles db, HistoryWriter writer, Change.Kind kind, Progress progress)
      throws IOException {
    if (writer.saved().imageAge().commit() > 0
        && lookup.stat(db.main()).map(FileStamp::of).equals(writer.saved().checkpointedMain())) {
      return;
    }
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      Version before = versionAtRest(db, main.file());
      boolean valid = false;
      WalView view;
      try {
        view = resumption.recordMainFile(main.file(), writer, kind, progress);
        valid = versionAtRest(db, main.file()).equals(before);
      } finally {
        if (!valid) {
          writer.discardUnsealed();
        }
      }
      if (!valid) {
        throw new Discontinuity("it keeps changing while it is read, which WAL mode would avoid");
      }
      PageHasher hasher = new PageHasher();
      Change.RecordedPages recorded =
          page -> {
            byte[] content = view.page(page);
            return hasher.of(page, content).matches(writer.table().hash(page)) ? content : null;
          };
      writer.afterWrite();
      while (writer.advanceImage(recorded)) {
        progress.step("writing an image", 0, 0);
      }
      writer.endImage(recorded);
      // A commit within the same tick of the clock could leave the stamp as it is.
      time.pause(AttachedWal.CLOCK_TICK);
      boolean unchanged =
          new Version(FileStamp.of(main.file().facts()), headerReader.database(main.file()))
              .equals(before);
      writer.seal(Optional.of(before.stamp).filter(stamp -> unchanged));
    }
  }

  private Version versionAtRest(DatabaseFiles db, OpenFile main) throws IOException {
    Version version = new Version(FileStamp.of(main.facts()), headerReader.database(main));
    if (main.lockedByAnother(LockRange.PENDING).equals(Optional.of(OpenFile.Lock.WRITE))
        || hasHotJournal(db, main)
        || lookup.size(db.wal()) > 0) {
      throw new Discontinuity("it is being written, or has an unfinished transaction");
    }
    return version;
  }

  /**
   * A journal that a writer still owns has not led to any change of the main file, unless that
   * writer has the pending lock.
   */
  private boolean hasHotJournal(DatabaseFiles db, OpenFile main) throws IOException {
    if (lookup.size(db.journal()) == 0 || main.lockedByAnother(LockRange.RESERVED).isPresent()) {
      return false;
    }
    try (OpenFile journal = openFiles.open(db.journal(), /* writable= */ false)) {
      return !Arrays.equals(journal.read(0, 1), new byte[1]);
    } catch (NoSuchFileException e) {
      return false;
    }
  }
}
