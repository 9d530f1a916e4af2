package dev.walguard.domain.install;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Records and finds the forensic copy that {@code undo} puts back. */
public final class UndoPoints {
  /** A callback that reads a forensic copy while its files are open. */
  public interface CopyReader<T> {
    T read(DatabaseFileSet copy) throws Refusal, IOException;
  }

  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final FileLookup lookup;
  private final PageFiles pageFiles;
  private final RepairRecords repairRecords;

  public UndoPoints(
      DatabaseFileSet.Factory databaseFileSetFactory,
      FileLookup lookup,
      PageFiles pageFiles,
      RepairRecords repairRecords) {
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.lookup = lookup;
    this.pageFiles = pageFiles;
    this.repairRecords = repairRecords;
  }

  /** The paths that the main file and the sidecars have in a forensic copy. */
  public static List<Path> filesOf(Path copy) {
    return Stream.of(CopyStore.MAIN, CopyStore.WAL, CopyStore.JOURNAL).map(copy::resolve).toList();
  }

  public Optional<RepairRecords.UndoPoint> recorded(DatabaseFiles db) throws IOException {
    return repairRecords.undoPoint(db);
  }

  /**
   * The forensic copy that an undo would put back over these files. It is empty if there is none,
   * or if the record cannot be read.
   */
  public Optional<Path> find(DatabaseFiles db, DatabaseFileSet currentFiles) throws IOException {
    Optional<RepairRecords.UndoPoint> point = recordedIfReadable(db);
    return point.isPresent() ? Optional.of(chosen(point.get(), currentFiles)) : Optional.empty();
  }

  /**
   * Returns the copy to put back. If the last installation was killed and the database still has
   * the content that it would have replaced, that installation is ignored and the earlier copy is
   * chosen.
   */
  public Path chosen(RepairRecords.UndoPoint point, DatabaseFileSet currentFiles)
      throws IOException {
    Path copy = point.copy();
    if (point.earlier().isEmpty() || lookup.stat(copy).isEmpty()) {
      return copy;
    }
    try (PageFiles.PageFile saved = pageFiles.open(copy.resolve(CopyStore.MAIN));
        DatabaseFileSet savedFiles = databaseFileSetFactory.ofCopy(saved, copy)) {
      return currentFiles.hasContent(savedFiles.content(/* withSidecars= */ true))
          ? point.earlier().get()
          : copy;
    }
  }

  public <T> T read(Path copy, CopyReader<T> reader) throws Refusal, IOException {
    try (PageFiles.PageFile main = pageFiles.open(copy.resolve(CopyStore.MAIN));
        DatabaseFileSet files = databaseFileSetFactory.ofCopy(main, copy)) {
      return reader.read(files);
    }
  }

  /** The size of the larger of the copies that the undo point names. */
  public long sizeOf(RepairRecords.UndoPoint point) throws IOException {
    return Math.max(sizeOf(point.copy()), sizeOf(point.earlier().orElse(point.copy())));
  }

  private long sizeOf(Path copy) throws IOException {
    return lookup.size(copy.resolve(CopyStore.MAIN)) + lookup.size(copy.resolve(CopyStore.WAL));
  }

  Optional<RepairRecords.UndoPoint> recordedIfReadable(DatabaseFiles db) {
    try {
      return recorded(db);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /**
   * Records both copies before an installation, so that the right one is found if the job is
   * killed.
   */
  void begin(DatabaseFiles db, Ownership ownership, Path replaced, Optional<Path> earlier)
      throws IOException {
    repairRecords.setUndoPoint(
        db, ownership, Optional.of(new RepairRecords.UndoPoint(replaced, earlier)));
  }

  /** Records the one copy that counts after an installation has succeeded or failed. */
  void finish(DatabaseFiles db, Ownership ownership, Optional<Path> copy) {
    BestEffort.run(
        () ->
            repairRecords.setUndoPoint(
                db,
                ownership,
                copy.map(path -> new RepairRecords.UndoPoint(path, Optional.empty()))));
  }
}
