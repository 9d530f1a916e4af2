package dev.walguard.domain.follow;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.model.Cause;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Saves the main file and WAL that are at the database's path while another process holds a retired
 * generation. Unless walguard is there to prevent it, that holder's exit would checkpoint into this
 * main file and unlink this WAL.
 */
public final class CurrentGenerationSaver implements AutoCloseable {
  /** The state that is compared to decide whether the generation must be saved again. */
  private record SavedState(FileStamp main, Optional<WalState> wal) {}

  private record WalState(FileId id, long size, long modified) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    CurrentGenerationSaver create(DatabaseFiles db);
  }

  private final DescriptorLeases descriptorLeases;
  private final WalCapturer walCapturer;
  private final CaptureLocator captureLocator;
  private final WalInspector walInspector;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final Map<FileId, DescriptorCache.Lease> shmLeases = new HashMap<>();
  private final Set<Path> captures = new LinkedHashSet<>();
  private Optional<FileStamp> savedMain = Optional.empty();
  private Optional<Path> latestWal = Optional.empty();
  private Optional<SavedState> lastSaved = Optional.empty();

  public CurrentGenerationSaver(
      DescriptorLeases descriptorLeases,
      WalCapturer walCapturer,
      CaptureLocator captureLocator,
      WalInspector walInspector,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader,
      DatabaseFiles db) {
    this.descriptorLeases = descriptorLeases;
    this.walCapturer = walCapturer;
    this.captureLocator = captureLocator;
    this.walInspector = walInspector;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.db = db;
  }

  /**
   * Blocks the current generation's checkpoints, so that the main file remains the common ancestor
   * of both generations for a merge.
   */
  void blockCheckpoints() throws IOException {
    try {
      if (lookup.identity(db.shm()).filter(shm -> !shmLeases.containsKey(shm)).isPresent()) {
        DescriptorCache.Lease shm = descriptorLeases.lease(db.shm(), /* writable= */ false);
        if (shmLeases.putIfAbsent(shm.id(), shm) != null) {
          shm.close();
        }
      }
    } catch (IOException e) {
      if (lookup.stat(db.shm()).isPresent()) {
        throw e;
      }
    }
    for (DescriptorCache.Lease shm : shmLeases.values()) {
      // Lock only a wal-index that is complete and in use. A program needs this lock to build the
      // wal-index, and could not start otherwise.
      if (shm.file().lockedByAnother(LockRange.IN_USE).isPresent()
          && walReader.walIndex(shm.file()).isPresent()) {
        shm.file().tryLock(LockRange.CHECKPOINT, OpenFile.Lock.READ);
      } else {
        shm.file().unlock(LockRange.CHECKPOINT);
      }
    }
  }

  /**
   * Saves the current generation, unless it has nothing that the retired generations lack. The main
   * file is copied again only if it has changed.
   *
   * @param retired the files of the retired generations
   * @param mainIsCommonAncestor whether the main file is the proven base of all retired generations
   */
  void save(OpenFile main, Set<FileId> retired, boolean mainIsCommonAncestor) throws IOException {
    Optional<FileFacts> secondWal =
        lookup.stat(db.wal()).filter(wal -> !retired.contains(wal.id()));
    FileFacts facts = main.facts();
    FileStamp stamp = FileStamp.of(facts);
    SavedState now =
        new SavedState(
            stamp, secondWal.map(wal -> new WalState(wal.id(), wal.size(), wal.modified())));
    if (lastSaved.equals(Optional.of(now))) {
      return;
    }
    try (OpenFile walFile =
        secondWal.isPresent() ? openFiles.open(db.wal(), /* writable= */ false) : null) {
      Bytes wal = walFile == null ? Bytes.NONE : walFile;
      if (!mainIsCommonAncestor || !walReader.read(wal).committed().isEmpty()) {
        boolean withMain = !savedMain.equals(Optional.of(stamp));

        ImmutableCaptureManifest.Builder manifest =
            walCapturer
                .manifest(Cause.DELETED_WAL, main)
                // Without a second WAL, the main file was changed by the holder itself, or by a
                // restore.
                .witnessed(secondWal.isPresent())
                .base(
                    Optional.of(new SidecarLinkStore.Baseline(stamp, Optional.empty()))
                        .filter(unused -> mainIsCommonAncestor));
        Optional<WalCapturer.Saved> saved =
            walCapturer.save(
                db,
                facts.ownership(),
                manifest,
                wal,
                withMain ? Optional.of(main) : Optional.empty());
        if (saved.isPresent()) {
          recordCapture(saved.get().folder(), withMain);
        }
        savedMain = Optional.of(stamp);
      }
    }
    lastSaved = Optional.of(now);
  }

  /**
   * Removes this object's captures if the main file is unchanged and the WAL still has their
   * commits. That is so when the holders of the retired generation exited without a checkpoint.
   */
  void removeIfUnharmed(OpenFile main) throws IOException {
    if (savedMain.equals(Optional.of(FileStamp.of(main.facts()))) && walAtPathHasSavedCommits()) {
      for (Path capture : captures) {
        captureLocator.remove(capture);
      }
    }
  }

  @Override
  public void close() throws IOException {
    allowCheckpoints();
  }

  void allowCheckpoints() throws IOException {
    for (DescriptorCache.Lease shm : shmLeases.values()) {
      try (shm) {
        shm.file().unlock(LockRange.CHECKPOINT);
      }
    }
    shmLeases.clear();
  }

  private boolean walAtPathHasSavedCommits() throws IOException {
    WalReader.Log atPath = walInspector.readAtPath(db);
    for (CaptureStore.Stored capture : captureLocator.list(db, /* verify= */ false)) {
      try (OpenFile wal =
          captures.contains(capture.folder())
              ? openFiles.open(capture.wal(), /* writable= */ false)
              : null) {
        if (wal != null && !CheckpointEvidence.startsWith(atPath, walReader.read(wal))) {
          return false;
        }
      }
    }
    return true;
  }

  private void recordCapture(Path capture, boolean withMain) throws IOException {
    captures.add(capture);
    if (!withMain) {
      if (latestWal.isPresent()
          && !latestWal.get().equals(capture)
          && walInspector.startsWith(
              capture.resolve(CopyStore.WAL), latestWal.get().resolve(CopyStore.WAL))) {
        captureLocator.remove(latestWal.get());
        captures.remove(latestWal.get());
      }
      latestWal = Optional.of(capture);
    }
  }
}
